/* Planck's law, in W / m² sr nm:
 *     L = 2 h c² / λ⁵ (exp(h c / λ k T) - 1) */
#include "plugins/colour.h"
#include "plugins/plugin.h"
#include "plugins/wavelengths.h"

#define FIELDS(X) \
    X(BL_VALUE, float, temperature, 0, "T, in kelvin", BL_POSITIVE, .required = true) \
    X(BL_PARSED, float, wavelength_min, BL_FIRST_NM, "Below this many nm there is no light", BL_POSITIVE) \
    X(BL_PARSED, float, wavelength_max, BL_LAST_NM, "Nor above these") \
    X(BL_DERIVED, bl_float3, colour, 0, "In linear sRGB") \
    X(BL_DERIVED, bl_float3, slope, 0, "Its derivative in T")
BL_RECORD(blackbody, FIELDS);

/* In micrometres, and with the exponential's inverse, nothing leaves the range of a float. */
static float planck(const blackbody *m, float nm) {
    bool inside = (nm >= m->wavelength_min) & (nm <= m->wavelength_max);
    float per_um = 1000 / (inside ? nm : 1000), e = expf(-14387.769f * per_um / m->temperature);
    return inside ? 119104.297f * bl_square(per_um * per_um) * per_um * e / (1 - e) : 0;
}

BL_METHOD(bl_spectrum, eval, blackbody m, bl_hit hit) {
    (void)hit;
    if (!bl_is_spectral()) return bl_spectrum_of(bl_vec3_of(m.colour), BL_AS_LIGHT);
    bl_spectrum nm = bl_wavelengths();
    return (bl_spectrum){planck(&m, nm.x), planck(&m, nm.y), planck(&m, nm.z), planck(&m, nm.w)};
}

BL_METHOD(bl_vec3, vector, blackbody m, bl_hit hit) {
    (void)hit;
    return bl_vec3_of(m.colour);
}

/* The integral is too long for every call, so the host finds its derivative too. */
static void derive(blackbody *m) {
    float change = m->temperature - bl_detach(m->temperature);
    m->colour = bl_float3_of(bl_vec3_of(m->colour) + bl_vec3_of(m->slope) * change);
}

static double radiance(const void *record, double nm) { return planck(record, (float)nm); }

static bl_vec3 colour_at(blackbody m, float factor) {
    m.temperature *= factor;
    return bl_rgb_of_function(radiance, &m, false);
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    const float step = 0x1p-10F;
    blackbody *m = object->record;
    bl_need_wavelengths(m->wavelength_min, m->wavelength_max);
    m->colour = bl_float3_of(colour_at(*m, 1));
    m->slope =
        bl_float3_of((colour_at(*m, 1 + step) - colour_at(*m, 1 - step)) / (2 * step * m->temperature));
    object->mean = bl_dot(bl_vec3_of(m->colour), 1.0F / 3);
}

BL_DERIVE_METHOD(blackbody, derive)
BL_EVEN_WAVELENGTH_METHODS(blackbody)
BL_PLUGIN(texture, blackbody, .doc = "The light of a hot body", .update = update);
