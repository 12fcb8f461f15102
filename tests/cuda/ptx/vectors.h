/* Registers as vectors, for the files that are compiled once for each instruction set. */
#pragma once

#include "warp.h"

#define VECTOR __attribute__((ext_vector_type(LANES), aligned(64), may_alias))

/* A type of PTX as a scalar, and as a register. Those of 16 bits are kept zero-extended. */
#define TYPE(name, scalar, width) \
    typedef scalar name; \
    typedef scalar name##v VECTOR; \
    typedef int##width##_t name##_test VECTOR;
TYPE(b32, uint32_t, 32)
TYPE(u32, uint32_t, 32)
TYPE(s32, int32_t, 32)
TYPE(f32, float, 32)
TYPE(b64, uint64_t, 64)
TYPE(u64, uint64_t, 64)
TYPE(s64, int64_t, 64)
TYPE(f64, double, 64)
TYPE(b16, uint32_t, 32)
TYPE(u16, uint32_t, 32)
TYPE(f16, uint32_t, 32)

typedef _Bool lane_bits __attribute__((ext_vector_type(LANES)));

#define AS(T, vector) __builtin_convertvector(vector, T##v)
#define REGISTER(T, k) (*(T##v *)(file + i->operand[k]))
#define ITEMS(T, k) ((T *)(file + i->operand[k]))

/* The lanes in which a comparison of vectors holds, and the reverse. */
#define WHERE(test) __builtin_bit_cast(uint32_t, __builtin_convertvector(test, lane_bits))
#define IN(T, lanes) \
    (__builtin_convertvector(__builtin_bit_cast(lane_bits, (uint32_t)(lanes)), T##_test) != 0)

#define SET(T, k, lanes, value) (REGISTER(T, k) = IN(T, lanes) ? (T##v)(value) : REGISTER(T, k))

#define JOIN(a, b) a##_##b
#define FOR_THIS_SET(table, set) JOIN(table, set)

static inline float from_half(uint32_t bits) { return (float)__builtin_bit_cast(_Float16, (uint16_t)bits); }
static inline uint32_t to_half(double x) {
    return x == x ? __builtin_bit_cast(uint16_t, (_Float16)x) : 0x7fff;
}
