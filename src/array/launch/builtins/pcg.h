/* The PCG hash of Jarzynski and Olano, "Hash Functions for GPU Rendering", JCGT 2020, used as a generator. */
#pragma once

#include "array/launch/builtins/common.h"

HELPER uint32_t pcg(uint32_t input) {
    uint32_t state = input * 747796405U + 2891336453U;
    uint32_t word = (state ^ state >> (4 + (state >> 28))) * 277803737U;
    return word ^ word >> 22;
}

HELPER uint32_t pcg_stream(uint32_t seed, uint32_t offset) { return pcg(seed + pcg(offset)); }

/* In [0, 1), from the top 24 bits. */
HELPER float next_float(uint32_t *state) {
    *state = pcg(*state);
    return (float)(int32_t)(*state >> 8) * 0x1p-24F;
}
