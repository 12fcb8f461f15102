/* Henyey and Greenstein, "Diffuse Radiation in the Galaxy", 1941.
 *     f = (1 - g²) / (4π (1 + g² - 2 g μ)^(3/2)) */
#include "plugins/phases/phase.h"

#define FIELDS(X) \
    X(BL_VALUE, float, g, 0.8, "The mean of μ: above 0 light goes on, and below it turns back", \
      .low = -0.9999f, .high = 0.9999f)
BL_RECORD(hg, FIELDS);

static bl_phase_value eval(const hg *m, const bl_speck *at, bl_vec3 wo) {
    /* Its squared length is the bracket, without the cancellation at a sharp peak. */
    bl_vec3 gap = wo + at->wi * m->g;
    float bracket = bl_dot(gap, gap),
          f = (1 - m->g) * (1 + m->g) * (BL_INV_PI / 4) / (bracket * sqrtf(bracket));
    return (bl_phase_value){f, f};
}

/* The inverse of the cumulative distribution, arranged not to divide by g. */
static bl_phase_sample sample(const hg *m, const bl_speck *at, bl_vec3 u) {
    float g = m->g, s = 2 * u.y - 1, inverse = 1 / (1 + g * s);
    float mu = (s + g + 0.5f * g * (1 - g * g) * (1 - s * s) * inverse) * inverse;
    bl_vec3 wo = bl_turned_by(at, mu, u.z);
    return (bl_phase_sample){wo, 1, eval(m, at, wo).pdf};
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    float g = ((const hg *)object->record)->g;
    if (fabsf(g) >= 1) bl_throw(BL_INVALID, "\"g\" is %g, and must lie strictly between -1 and 1", g);
    bl_one_component(object, BL_PHASE_ANISOTROPIC);
}

BL_PHASE_METHODS(hg, eval, sample)
BL_PLUGIN(phase, hg, .doc = "Henyey and Greenstein's lobe, forwards or backwards", .update = update);
