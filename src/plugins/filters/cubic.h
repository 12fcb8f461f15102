/* The cubics of Mitchell and Netravali, "Reconstruction Filters in Computer Graphics", SIGGRAPH 1988. */
#pragma once

#include "plugins/kernel.h"

static inline float bl_cubic_filter(float x, float B, float C) {
    float t = fabsf(x), u = 2 - t; /* the outer piece has a double root at 2 */
    float inner = ((2 - 1.5f * B - C) * t + (2 * B + C - 3)) * t * t + (1 - B / 3);
    float outer = ((B / 6 + C) * u - C) * u * u;
    return t < 1 ? inner : t < 2 ? outer : 0;
}
