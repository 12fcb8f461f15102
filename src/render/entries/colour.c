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

/* --- Jakob and Hanika's own form, a sigmoid of a λ² + b λ + c --- */

BL_ENTRY(bl_vec3, coefficients, bl_vec3 c) {
    c = (bl_vec3){bl_clamp(c.x, 0, 1), bl_clamp(c.y, 0, 1), bl_clamp(c.z, 0, 1)};
    float lightness = bl_lightness(c), scale = 1 / sqrtf(lightness * (1 - lightness));
    if (bl_largest(c) + bl_largest(-c) < 0x1p-22f) return (bl_vec3){0, 0, (lightness - 0.5f) * scale};
    bool light = lightness > 0.5f;
    bl_vec3 v =
        bl_dark_coefficients(BL_READ(bl_sigmoids, CURVES), light ? 1 - c : c) * (light ? -scale : scale);
    float a = 1 / BL_HALF_RANGE_NM, b = -BL_MIDDLE_NM * a;
    return (bl_vec3){v.z * a * a, (v.y + 2 * v.z * b) * a, v.x + (v.y + v.z * b) * b};
}

static float model_at(bl_vec3 c, float nm) {
    float v = bl_clamp((c.x * nm + c.y) * nm + c.z, -0x1p40f, 0x1p40f);
    return bl_not_negative(0.5f + 0.5f * bl_squash(v));
}

BL_ENTRY(float, model, bl_vec3 coefficients, float nm) { return model_at(coefficients, nm); }

BL_ENTRY(float, model_mean, bl_vec3 coefficients) {
    enum { STEPS = 16 };
    float sum = 0;
    for (int i = 0; i < STEPS; i++)
        sum += model_at(coefficients, BL_FIRST_NM + (float)i * (2 * BL_HALF_RANGE_NM / (STEPS - 1)));
    return sum / STEPS;
}
