/* The sRGB transfer function (IEC 61966-2-1). */
#pragma once

#include <math.h>

static inline float bl_srgb_to_linear(float encoded) {
    return encoded <= 0.04045F ? encoded / 12.92F : (float)pow((encoded + 0.055) / 1.055, 2.4);
}
