/* A pixel's sums are the weight, and then those of an estimate's values that the film keeps. */
#pragma once

#include "render/kernels/sample.h"

#include <string.h>

static inline int32_t bl_sum_count(void) { return 1 + __builtin_popcount(bl_scene_facts().values); }

/* Two loops, as the compiler unrolls only short ones. */
static inline void bl_move_channels(float *values, float *channels, bool to_values) {
    int32_t channel = 1;
    for (int32_t row = 0; row < BL_VALUE_COUNT / 8; row++)
        for (int32_t column = 0; column < 8; column++) {
            int32_t k = row * 8 + column;
            if (!(bl_scene_facts().values >> k & 1)) continue;
            if (to_values) values[k] = channels[channel++];
            else channels[channel++] = values[k];
        }
}

static inline void bl_pack_channels(float *channels, const bl_estimate *e, bl_spectrum weight) {
    bl_vec3 colour = bl_rgb_of(e->radiance * weight);
    float values[BL_VALUE_COUNT] = {colour.x, colour.y, colour.z, e->alpha};
    memcpy(values + BL_VALUE_EXTRAS, e->extras, sizeof e->extras);
    channels[0] = 1;
    bl_move_channels(values, channels, false);
}

static inline bl_estimate bl_unpack_channels(float *channels, bl_spectrum weight) {
    float values[BL_VALUE_COUNT] = {0};
    bl_move_channels(values, channels, true);
    bl_spectrum adjoint = bl_rgb_adjoint((bl_vec3){values[0], values[1], values[2]});
    bl_estimate e = {.radiance = bl_counted(adjoint * weight), .alpha = values[3]};
    memcpy(e.extras, values + BL_VALUE_EXTRAS, sizeof e.extras);
    return e;
}
