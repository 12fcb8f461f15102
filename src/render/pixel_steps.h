/* What is done to whole pictures around the passes, for one pixel. The host compiles these natively, and the
 * card as kernel C. Sums have their weight first. `n` is a channel or a count of them, and `x` a number. */
#pragma once

#include <stdint.h>

/* X(name, type of `to`, type of `from`) */
#define BL_PIXEL_STEPS(X) \
    X(add_mean, float, float) \
    X(add_precise_mean, double, double) \
    X(add_scaled, float, float) \
    X(add_divided, float, float) \
    X(add_rounded, float, double) \
    X(add_as_weighted, float, float) \
    X(set, float, float) \
    X(set_precisely, double, double) \
    X(divide_by_product, float, float) \
    X(offset_tangents, float, float) \
    X(offset_adjoints, float, float)

#define BL_PIXEL_STEP(name, To, From) \
    static inline void bl_pixel_##name(To *to, __attribute__((unused)) const From *from, \
                                       __attribute__((unused)) const float *other, \
                                       __attribute__((unused)) uint32_t n, __attribute__((unused)) double x)

static inline float bl_or_one(float weight) { return weight != 0 ? weight : 1; }

BL_PIXEL_STEP(add_mean, float, float) { *to += (float)x * from[n] / bl_or_one(from[0]); }

BL_PIXEL_STEP(add_precise_mean, double, double) {
    if (from[0] != 0) *to += x * from[n] / from[0];
}

BL_PIXEL_STEP(add_scaled, float, float) { *to += (float)x * *from; }
BL_PIXEL_STEP(add_divided, float, float) { *to += (float)x * *from / bl_or_one(*other); }
BL_PIXEL_STEP(add_rounded, float, double) { *to += (float)*from; }

/* From means to sums. */
BL_PIXEL_STEP(add_as_weighted, float, float) {
    for (uint32_t c = 1; c < n; c++) to[c] += from[c] * bl_or_one(to[0]);
}

BL_PIXEL_STEP(set, float, float) { *to = (float)x; }
BL_PIXEL_STEP(set_precisely, double, double) { *to = x; }

BL_PIXEL_STEP(divide_by_product, float, float) {
    float weight = *from * *other, scale = weight != 0 ? 1 / weight : 0;
    for (uint32_t c = 0; c < n; c++) to[c] *= scale;
}

/* The quotient rule at the sums `from`, and its transpose. */
BL_PIXEL_STEP(offset_tangents, float, float) {
    for (uint32_t c = 1; c < n && from[0] != 0; c++) to[c] -= to[0] * from[c] / from[0];
}

BL_PIXEL_STEP(offset_adjoints, float, float) {
    for (uint32_t c = 1; c < n && from[0] != 0; c++) to[0] -= to[c] * from[c] / from[0];
}
