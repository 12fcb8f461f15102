/* The CIE's 1931 standard observer and its illuminant D65. Both are linear between their rows. */
#pragma once

enum { BL_FIRST_NM = 360, BL_LAST_NM = 830, BL_CIE_STEP = 5, BL_CIE_ROWS = 95 };

typedef struct bl_cie_row {
    float x, y, z, d65;
} bl_cie_row;

extern const bl_cie_row bl_cie[BL_CIE_ROWS];

/* Mitsuba's divisors, by which a spectrum of 1, and daylight, have a luminance of 1 to within 0.1%. */
#define BL_CIE_Y_INTEGRAL 106.75026f
#define BL_D65_LUMINANCE 98.997418f

/* Zeros beyond the rows. */
static inline bl_cie_row bl_cie_at(const bl_cie_row *rows, float nm) {
    _Bool inside = (nm >= BL_FIRST_NM) & (nm <= BL_LAST_NM);
    float place = inside ? (nm - BL_FIRST_NM) * (1.0f / BL_CIE_STEP) : 0;
    int row = place < BL_CIE_ROWS - 2 ? (int)place : BL_CIE_ROWS - 2;
    float t = place - (float)row, s = inside ? 1 - t : 0;
    bl_cie_row a = rows[row], b = rows[row + 1];
    return (bl_cie_row){a.x * s + b.x * t, a.y * s + b.y * t, a.z * s + b.z * t, a.d65 * s + b.d65 * t};
}
