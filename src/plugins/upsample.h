/* The spectrum of a colour, after Jakob and Hanika, "A Low-Dimensional Function Space for Efficient Spectral
 * Upsampling", Eurographics 2019: a sigmoid of a quadratic v, whose coefficients come from a table.
 *     S = offset + gain v / √(1 + v²)
 *
 * Their coefficients are infinite at black and white, where a fit needs a gradient. So this table goes by
 * hue, saturation and lightness L, and holds v √(L (1 - L)), which is finite, and for greys exact. A light
 * colour is the complement of a dark one, and the darkest are dimmed copies of brighter ones. */
#pragma once

#include "plugins/cie.h"
#include "plugins/spectrum.h"

typedef struct bl_sigmoid {
    bl_float3 v; /* of 1, t and t², where t runs from -1 to 1 across the visible wavelengths */
    float offset, gain;
} bl_sigmoid;

#define BL_MIDDLE_NM (0.5f * (BL_FIRST_NM + BL_LAST_NM))
#define BL_HALF_RANGE_NM (0.5f * (BL_LAST_NM - BL_FIRST_NM))
#define BL_DARKEST 0x1p-6f /* the least lightness in the table */

/* Along each axis. There is a table for each order of red, green and blue. */
enum { BL_HUE_CELLS = 16, BL_LIGHTNESS_CELLS = 16, BL_SATURATION_CELLS = 20, BL_ORDERS = 6 };

typedef struct bl_sigmoids {
    bl_float3 at[BL_ORDERS][BL_HUE_CELLS + 1][BL_LIGHTNESS_CELLS + 1][BL_SATURATION_CELLS + 1];
    bl_float3 near_grey[3]; /* the quadratics that are red, green and blue */
} bl_sigmoids;

/* upsample.c fits them when they are first asked for. */
const bl_sigmoids *bl_sigmoid_table(void);

/* Nodes crowd towards both ends of an axis, as the coefficients change fastest near the corners of the cube.
 */
static inline float bl_sigmoid_node(int32_t node, int32_t cells) {
    float q = (float)node / (float)cells;
    return q < 0.5f ? 2 * q * q : 1 - 2 * bl_square(1 - q);
}

/* Saturation takes the second half of such an axis. */
static inline float bl_saturation_node(int32_t node) {
    return 2 * bl_sigmoid_node(BL_SATURATION_CELLS + node, 2 * BL_SATURATION_CELLS) - 1;
}

typedef struct bl_sigmoid_cell {
    int32_t index;
    float within;
} bl_sigmoid_cell;

static inline bl_sigmoid_cell bl_sigmoid_cell_at(float x, int32_t first, int32_t cells) {
    float fixed = bl_detach(x), edge = bl_safe_sqrt(0.5f * bl_min(fixed, 1 - fixed));
    float place = (fixed < 0.5f ? edge : 1 - edge) * (float)cells;
    int32_t i = (int32_t)bl_clamp(place, (float)first, (float)(cells - 1));
    float low = bl_sigmoid_node(i, cells);
    return (bl_sigmoid_cell){i - first, (x - low) / (bl_sigmoid_node(i + 1, cells) - low)};
}

static inline bl_vec3 bl_sigmoid_row(const bl_float3 *row, bl_sigmoid_cell s) {
    return bl_vec3_of(row[s.index]) * (1 - s.within) + bl_vec3_of(row[s.index + 1]) * s.within;
}

/* For a colour that is not grey, and whose lightness is at most 1/2. Where channels tie, one order is chosen
 * and kept to, so that the derivative is that of one side. */
static inline bl_vec3 bl_dark_coefficients(const bl_sigmoids *table, bl_vec3 c) {
    int32_t top = ((c.x >= c.y) & (c.x >= c.z)) ? 0 : c.y >= c.z ? 1 : 2;
    c = top == 0 ? c : top == 1 ? c.yzx : c.zxy;
    bool swapped = c.z > c.y;
    c = swapped ? c.xzy : c;
    float lightness = 0.5f * (c.x + c.z), chroma = c.x - c.z;
    float place = bl_max(0, (lightness - BL_DARKEST) * (1 / (0.5f - BL_DARKEST)));
    bl_sigmoid_cell h = bl_sigmoid_cell_at((c.y - c.z) / chroma, 0, BL_HUE_CELLS);
    bl_sigmoid_cell l = bl_sigmoid_cell_at(place, 0, BL_LIGHTNESS_CELLS);
    bl_sigmoid_cell s =
        bl_sigmoid_cell_at(0.5f + 0.25f * chroma / lightness, BL_SATURATION_CELLS, 2 * BL_SATURATION_CELLS);
    enum { ROW = BL_SATURATION_CELLS + 1, SHEET = (BL_LIGHTNESS_CELLS + 1) * ROW };
    const bl_float3 *at =
        &table->at[0][0][0][0] + ((2 * top + swapped) * (BL_HUE_CELLS + 1) + h.index) * SHEET + l.index * ROW;
    bl_vec3 near = bl_sigmoid_row(at, s) * (1 - l.within) + bl_sigmoid_row(at + ROW, s) * l.within;
    bl_vec3 far =
        bl_sigmoid_row(at + SHEET, s) * (1 - l.within) + bl_sigmoid_row(at + SHEET + ROW, s) * l.within;
    return near * (1 - h.within) + far * h.within;
}

/* Of the least and the greatest channel. */
static inline float bl_lightness(bl_vec3 c) {
    return 0.5f * (bl_max(c.x, bl_max(c.y, c.z)) + bl_min(c.z, bl_min(c.y, c.x)));
}

/* Grey has no hue, but the spectrum has a derivative there all the same. v is so small that S is linear in
 * it. */
static inline bl_sigmoid bl_grey_sigmoid(const bl_sigmoids *table, bl_vec3 c) {
    const bl_float3 *basis = table->near_grey;
    bl_vec3 v = bl_vec3_of(basis[0]) * (c.x - c.y) + bl_vec3_of(basis[2]) * (c.z - c.y);
    float gain = bl_max(bl_detach(c.y), 1);
    return (bl_sigmoid){bl_float3_of(v / gain), c.y, gain};
}

/* `use` is a bl_colour_use. For light, daylight has yet to multiply it. Negative channels count as 0. */
static inline bl_sigmoid bl_sigmoid_in(const bl_sigmoids *table, bl_vec3 c, uint32_t use) {
    c = (bl_vec3){bl_max(0, c.x), bl_max(0, c.y), bl_max(0, c.z)};
    float largest = bl_largest(c);
    if (largest + bl_largest(-c) <= largest * 0x1p-20f + 0x1p-60f) return bl_grey_sigmoid(table, c);
    float scale = use == BL_AS_REFLECTANCE ? bl_max(largest, 1) : 2 * largest;
    c /= scale;
    bool light = bl_lightness(c) > 0.5f;
    c = light ? 1 - c : c;
    float lightness = bl_lightness(c), listed = bl_max(BL_DARKEST, lightness);
    bl_vec3 v = bl_dark_coefficients(table, c) / sqrtf(listed * (1 - listed));
    float half = 0.5f * scale * (lightness < BL_DARKEST ? lightness / BL_DARKEST : 1);
    return (bl_sigmoid){bl_float3_of(v), light ? scale - half : half, light ? -half : half};
}

static inline float bl_squash(float v) { return v / sqrtf(1 + v * v); }

static inline float bl_not_negative(float x) { return bl_max(0, x); }

static inline bl_spectrum bl_sigmoid_at(bl_sigmoid curve, bl_spectrum nm) {
    bl_spectrum t = (nm - BL_MIDDLE_NM) * (1 / BL_HALF_RANGE_NM);
    bl_spectrum v = (curve.v.z * t + curve.v.y) * t + curve.v.x;
    bl_spectrum s = curve.offset + curve.gain * BL_PER_CHANNEL(bl_squash, v);
    return BL_PER_CHANNEL(bl_not_negative, s);
}

/* --- For kernels --- */

bl_sigmoid bl_sigmoid_of(bl_vec3 rgb, uint32_t use) BL_NAMED("colour.sigmoid");
/* At the path's wavelengths. */
bl_spectrum bl_sigmoid_eval(bl_sigmoid curve, uint32_t use) BL_NAMED("colour.along_sigmoid");
