/* The one arithmetic on f16: adding to memory. */
#pragma once

#include <stdint.h>

static inline __attribute__((always_inline)) uint16_t bl_add_halves(uint16_t a, uint16_t b) {
    _Float16 sum = __builtin_bit_cast(_Float16, a) + __builtin_bit_cast(_Float16, b);
    return __builtin_bit_cast(uint16_t, sum);
}
