/* Between colours and the values at a path's wavelengths, in kernel C. Only spectral mode calls these. */
#include "formats/srgb.h"
#include "plugins/upsample.h"
#include "plugins/wavelengths.h"
#include "render/tables.h"

typedef struct cie_values {
    bl_spectrum x, y, z, d65;
} cie_values;

static cie_values cie_now(void) {
    const bl_cie_row *rows = BL_READ(bl_cie_row, CIE);
    bl_spectrum nm = bl_wavelengths();
    bl_cie_row a = bl_cie_at(rows, nm.x), b = bl_cie_at(rows, nm.y), c = bl_cie_at(rows, nm.z),
               d = bl_cie_at(rows, nm.w);
    return (cie_values){
        {a.x, b.x, c.x, d.x}, {a.y, b.y, c.y, d.y}, {a.z, b.z, c.z, d.z}, {a.d65, b.d65, c.d65, d.d65}};
}

bl_spectrum bl_daylight(void) { return cie_now().d65 * (1 / BL_D65_LUMINANCE); }

float bl_visible_luminance(bl_spectrum s) {
    s *= cie_now().y;
    return (s.x + s.y + s.z + s.w) / BL_MAX_CHANNELS;
}

static bl_spectrum primary(const cie_values *v, int k) {
    const float scale = 1 / (BL_MAX_CHANNELS * BL_CIE_Y_INTEGRAL), *m = bl_xyz_to_srgb[k];
    return v->x * (m[0] * scale) + v->y * (m[1] * scale) + v->z * (m[2] * scale);
}

bl_observer bl_observer_now(void) {
    bl_bands bands = bl_texture_bands(bl_texture_of(BL_GIVEN));
    if (bands.given) return bands.observer;
    cie_values v = cie_now();
    return (bl_observer){primary(&v, 0), primary(&v, 1), primary(&v, 2)};
}

bl_sigmoid bl_sigmoid_of(bl_vec3 rgb, uint32_t use) {
    return bl_sigmoid_in(BL_READ(bl_sigmoids, CURVES), rgb, use);
}

bl_spectrum bl_sigmoid_eval(bl_sigmoid curve, uint32_t use) {
    bl_spectrum s = bl_sigmoid_at(curve, bl_wavelengths());
    return use == BL_AS_LIGHT ? s * bl_daylight() : s;
}

bl_spectrum bl_upsample(bl_vec3 rgb, uint32_t use) { return bl_sigmoid_eval(bl_sigmoid_of(rgb, use), use); }

/* --- The film's wavelengths. The sensor's spectral response, if it has one, is the given texture. --- */

bl_spectrum bl_film_wavelengths(float u) {
    bl_texture response = bl_texture_of(BL_GIVEN);
    bl_spectrum four = bl_shifted(u);
    return BL_HAS(response) ? bl_texture_wavelengths(response, four)
                            : BL_PER_CHANNEL(bl_visible_wavelength, four);
}

bl_spectrum bl_film_weights(void) {
    bl_texture response = bl_texture_of(BL_GIVEN);
    bl_spectrum nm = bl_wavelengths();
    if (!BL_HAS(response)) return BL_PER_CHANNEL(bl_visible_weight, nm);
    bl_spectrum density = bl_texture_density(response, nm);
    return density > 0 ? bl_texture_eval(response, (bl_hit){0}) / density : (bl_spectrum)0;
}
