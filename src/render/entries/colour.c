/* The observer, and the spectra of colours, for programs. */
#include "formats/srgb.h"
#include "plugins/upsample.h"
#include "plugins/wavelengths.h"
#include "render/entries/entry.h"
#include "render/tables.h"

static bl_vec3 times(const float m[3][3], bl_vec3 v) {
    return (bl_vec3){m[0][0], m[1][0], m[2][0]} * v.x + (bl_vec3){m[0][1], m[1][1], m[2][1]} * v.y +
           (bl_vec3){m[0][2], m[1][2], m[2][2]} * v.z;
}

BL_ENTRY(bl_vec3, srgb_to_xyz, bl_vec3 rgb) { return times(bl_srgb_to_xyz, rgb); }
BL_ENTRY(bl_vec3, xyz_to_srgb, bl_vec3 xyz) { return times(bl_xyz_to_srgb, xyz); }

BL_ENTRY(bl_cie_row, cie, float nm) {
    bl_cie_row row = bl_cie_at(BL_READ(bl_cie_row, CIE), nm);
    row.d65 /= BL_D65_LUMINANCE;
    return row;
}

BL_ENTRY(bl_spectrum, shifted, float u) { return bl_shifted(u); }

BL_ENTRY(bl_vec2, draw_visible, float u) {
    float nm = bl_visible_wavelength(u);
    return (bl_vec2){nm, bl_visible_weight(nm)};
}

BL_ENTRY(float, visible_density, float nm) {
    return nm >= BL_FIRST_NM && nm <= BL_LAST_NM ? 1 / bl_visible_weight(nm) : 0;
}

BL_ENTRY(bl_vec3, to_srgb, bl_spectrum s) { return bl_rgb_of(s); }
BL_ENTRY(float, luminance, bl_spectrum s) { return bl_spectrum_luminance(s); }
BL_ENTRY(bl_spectrum, reflectance, bl_vec3 rgb) { return bl_spectrum_of(rgb, BL_AS_REFLECTANCE); }

/* --- The spectrum of a reflectance at any wavelength --- */

BL_ENTRY(float, model, bl_vec3 rgb, float nm) {
    return bl_sigmoid_at(bl_sigmoid_of(rgb, BL_AS_REFLECTANCE), nm).x;
}

BL_ENTRY(float, model_mean, bl_vec3 rgb) {
    enum { STEPS = 16 };
    bl_sigmoid curve = bl_sigmoid_of(rgb, BL_AS_REFLECTANCE);
    float sum = 0;
    for (int i = 0; i < STEPS; i++)
        sum += bl_sigmoid_at(curve, BL_FIRST_NM + (float)i * (2 * BL_HALF_RANGE_NM / (STEPS - 1))).x;
    return sum / STEPS;
}
