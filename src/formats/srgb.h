/* The sRGB transfer function (IEC 61966-2-1), and pixels to and from the integers that it encodes. */
#pragma once

#include "base/status.h"

#include <math.h>

static inline float bl_srgb_to_linear(float encoded) {
    return encoded <= 0.04045F ? encoded / 12.92F : (float)pow((encoded + 0.055) / 1.055, 2.4);
}

/* A pixel of two or four channels ends in alpha, which is linear. With `raw`, all of them are. */
void bl_srgb_decode_8(float *out, const uint8_t *codes, size_t pixels, uint32_t channels, bool raw);
void bl_srgb_decode_16(float *out, const uint16_t *codes, size_t pixels, uint32_t channels, bool raw);

/* The nearest codes for the first `kept` channels of each pixel. Values are clamped, and NaN is 0. */
void bl_srgb_encode_8(uint8_t *out, const float *values, size_t pixels, uint32_t channels, uint32_t kept);
