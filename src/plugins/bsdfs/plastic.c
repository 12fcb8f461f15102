/* A matte base under a smooth coat, on the normal's side only. In the terms of coat.h, T = 1 - F. */
#include "plugins/bsdfs/coat.h"

#define FIELDS(X) \
    BL_PLASTIC_FIELDS(X) \
    BL_ETA_FIELD(X, .refusal = "the coat's internal reflectance is derived from it outside the kernel") \
    X(BL_DERIVED, float, internal, 0, "Fi") \
    X(BL_DERIVED, float, gain, 0, "1 / η², and unless nonlinear 1 / (1 - Fi) too")
BL_RECORD(plastic, FIELDS);

/* What does not depend on wo. */
typedef struct layers {
    bl_spectrum base;
    float fresnel;
    bl_layer_chances chance;
} layers;

static layers layers_at(const plastic *m, const bl_hit *hit) {
    bl_spectrum rho = bl_texture_eval(m->diffuse_reflectance, *hit);
    if (m->nonlinear) rho /= 1 - rho * m->internal;
    float fresnel = bl_fresnel(fabsf(hit->wi.z), m->eta);
    return (layers){rho * (m->gain * (1 - fresnel)), fresnel,
                    bl_layer_chances_at(hit, BL_LOBE_DELTA_REFLECTION, 1 - fresnel, m->preference)};
}

static bl_bsdf_value eval(const plastic *m, const bl_hit *hit, layers l, bl_vec3 wo) {
    float lambert = bl_wants(hit, BL_LOBE_DIFFUSE_REFLECTION, 1) ? bl_lambert(hit->wi, wo) : 0;
    return (bl_bsdf_value){l.base * (lambert * (1 - bl_fresnel(fabsf(wo.z), m->eta))),
                           lambert * l.chance.base};
}

static bl_bsdf_sample sample(const plastic *m, const bl_hit *hit, layers l, bl_vec3 u) {
    bl_spectrum tint = bl_texture_or_white(m->specular_reflectance, hit);
    bl_vec3 scattered = bl_cosine_direction(u.yz);
    bool coat = bl_picks(u.x, l.chance.coat);
    float chance = coat ? l.chance.coat : l.chance.base;
    float passed = coat ? l.fresnel : 1 - bl_fresnel(scattered.z, m->eta);
    return (bl_bsdf_sample){.wo = coat ? bl_reflect(hit->wi) : scattered,
                            .weight = (coat ? tint : l.base) * (passed / chance),
                            .pdf = hit->wi.z > 0 ? chance * (coat ? 1 : scattered.z * BL_INV_PI) : 0,
                            .eta = 1,
                            .delta = coat,
                            .lobe = coat ? BL_LOBE_DELTA_REFLECTION : BL_LOBE_DIFFUSE_REFLECTION,
                            .component = !coat};
}

/* The mean of F over diffuse light, for eta >= 1, where F is smooth. */
static double diffuse_fresnel(float eta) {
    enum { STEPS = 512 };
    double sum = 0;
    for (int i = 0; i < STEPS; i++) sum += 2 * (i + 0.5) * bl_fresnel((i + 0.5F) / STEPS, eta);
    return sum / STEPS / STEPS;
}

/* 1 - Fi. For common coats it is the fit of Egan and Hilgeman (1973), as in Mitsuba; beyond them that fit
 * makes energy, and then turns negative. */
static double escaping(float eta) {
    if (eta <= 1) return 1 - diffuse_fresnel(1 / eta);
    if (eta > 2.5) return (1 - diffuse_fresnel(eta)) / eta / eta;
    return 1 - (-1.4399 / eta / eta + 0.7099 / eta + 0.6681 + 0.0636 * eta);
}

static void update(bl_object *object, const bl_slot *edited) {
    plastic *m = object->record;
    if (bl_is_stale(BL_SLOT(object, eta), edited)) {
        double escapes = escaping(m->eta);
        m->internal = (float)(1 - escapes);
        m->gain = (float)(1 / (m->nonlinear ? 1 : escapes) / m->eta / m->eta);
    }
    m->preference = bl_coat_preference(BL_SLOT(object, specular_reflectance)->child,
                                       BL_SLOT(object, diffuse_reflectance)->child);
}

static void configure(bl_object *object, bl_reading *r) {
    ((plastic *)object->record)->eta = bl_ask_eta(r, 1.49F); /* polypropylene */
    BL_SET_COMPONENTS(object, BL_LOBE_DELTA_REFLECTION | BL_LOBE_FRONT,
                      BL_LOBE_DIFFUSE_REFLECTION | BL_LOBE_FRONT);
}

BL_BSDF_METHODS(plastic, layers_at, eval, sample)
BL_METHOD(bl_spectrum, albedo, plastic m, bl_hit hit) { return bl_texture_eval(m.diffuse_reflectance, hit); }
BL_PLUGIN(
    bsdf, plastic, .doc = "A matte colour under a glossy coat",
    .also = "`int_ior` (\"polypropylene\") and `ext_ior` (\"air\"), each a number or a name, give `eta`",
    .configure = configure, .update = update, .save = bl_save_eta);
