/* Planck's law, in W / m² sr nm, as a colour:
 *     L = 2 h c² / λ⁵ (exp(h c / λ k T) - 1) */
#include "plugins/colour.h"
#include "plugins/plugin.h"

#define FIELDS(X) \
    X(BL_VALUE | BL_HOST, float, temperature, 0, "T, in kelvin", BL_POSITIVE, .required = true, \
      .refusal = "the colour is derived from it outside the kernel") \
    X(BL_PARSED | BL_HOST, float, wavelength_min, 360, "Below this many nm there is no light") \
    X(BL_PARSED | BL_HOST, float, wavelength_max, 830, "Nor above these") \
    X(BL_DERIVED, bl_float3, colour, 0, "In linear sRGB")
BL_RECORD(blackbody, FIELDS);

static bl_vec3 colour(const blackbody *m, const bl_hit *hit) {
    (void)hit;
    return bl_vec3_of(m->colour);
}

static double planck(const void *record, double nm) {
    const blackbody *m = record;
    const double h = 6.62607015e-34, c = 299792458, k = 1.380649e-23, lambda = nm * 1e-9;
    if (nm < m->wavelength_min || nm > m->wavelength_max) return 0;
    return 2e-9 * h * c * c / (pow(lambda, 5) * expm1(h * c / (lambda * k * m->temperature)));
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    blackbody *m = object->record;
    m->colour = bl_float3_of(bl_rgb_of_function(planck, m, false));
    object->mean = bl_dot(colour(m, NULL), 1.0F / 3);
}

BL_COLOUR_TEXTURE_METHODS(blackbody, colour)
BL_PLUGIN(texture, blackbody, .doc = "The light of a hot body", .update = update);
