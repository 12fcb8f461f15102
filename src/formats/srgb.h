/* sRGB (IEC 61966-2-1): its primaries, its curve, and tables for the integers that the curve encodes. */
#pragma once

#include "base/status.h"

#include <math.h>

/* Here, so that kernel C can fold them. */
static const float bl_srgb_to_xyz[3][3] = {
    {0.412453F, 0.357580F, 0.180423F}, {0.212671F, 0.715160F, 0.072169F}, {0.019334F, 0.119193F, 0.950227F}};
static const float bl_xyz_to_srgb[3][3] = {{3.240479F, -1.537150F, -0.498535F},
                                           {-0.969256F, 1.875991F, 0.041556F},
                                           {0.055648F, -0.204043F, 1.057311F}};

static inline double bl_srgb_to_linear(double encoded) {
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

static inline double bl_linear_to_srgb(double linear) {
    return linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

/* Narrower than the step between the darkest codes, 1 / (255 × 12.92), so a bin spans two codes at most. */
enum { BL_SRGB_BINS = 4096 };

typedef struct bl_srgb_tables {
    float linear[256];
    float upper_edges[256]; /* the least value that rounds to the next code */
    uint8_t first_codes[BL_SRGB_BINS + 1];
} bl_srgb_tables;

const bl_srgb_tables *bl_srgb_tables_8(void);
const float *bl_srgb_table_16(void); /* the linear value of each code */

/* The nearest code. The value is clamped, and NaN is 0. */
static inline uint8_t bl_srgb_code(const bl_srgb_tables *tables, float linear) {
    linear = linear > 0 ? BL_MIN(linear, 1) : 0;
    uint8_t code = tables->first_codes[(int)(linear * BL_SRGB_BINS)];
    return code + (linear >= tables->upper_edges[code]);
}
