/* A matte base under a smooth clear coat, on the normal's side only. Light passes the coat twice, and in
 * between the coat sends a part Fi of it back to the base, again and again:
 *     f = (1 - F(θi)) (1 - F(θo)) / η² · ρ / π (1 - Fi ρ),   where the last ρ is 1 unless `nonlinear` */
#include "plugins/fresnel.h"
#include "plugins/plugin.h"
#include "plugins/warp.h"

#define FIELDS(X) \
    X(BL_PARAM, float, eta, 0, "int_ior / ext_ior", .low = BL_LEAST_ETA, .high = BL_GREATEST_ETA, \
      .refusal = "the coat's internal reflectance is derived from it outside the kernel") \
    X(BL_DERIVED, float, internal, 0, "Fi") \
    X(BL_DERIVED, float, gain, 0, "1 / η², and unless nonlinear 1 / (1 - Fi) too") \
    X(BL_DERIVED, float, preference, 0, "For sampling the coat, between 0 and 1") \
    X(BL_SWITCH, uint32_t, nonlinear, false, "The base's colour deepens with each bounce", BL_BOOLEAN) \
    X(BL_CHILD, bl_texture, diffuse_reflectance, 0.5, "The base's albedo, ρ", BL_UNIT_RANGE) \
    X(BL_CHILD, bl_texture, specular_reflectance, 1, "Tints the coat", BL_UNIT_RANGE, .optional = true)
BL_RECORD(plastic, FIELDS);

/* What does not depend on wo. */
typedef struct layers {
    bl_spectrum base;
    float fresnel, coat_chance;
} layers;

static layers layers_at(const plastic *m, const bl_hit *hit) {
    bl_spectrum rho = bl_texture_eval(m->diffuse_reflectance, *hit);
    if (m->nonlinear) rho /= 1 - rho * m->internal;
    float fresnel = bl_fresnel(fabsf(hit->wi.z), m->eta);
    float coat = fresnel * m->preference, base = (1 - fresnel) * (1 - m->preference);
    return (layers){rho * (m->gain * (1 - fresnel)), fresnel, coat / (coat + base)};
}

static bl_bsdf_value eval(const plastic *m, const bl_hit *hit, layers l, bl_vec3 wo) {
    float lambert = bl_min(hit->wi.z, wo.z) > 0 ? wo.z * BL_INV_PI : 0;
    return (bl_bsdf_value){l.base * (lambert * (1 - bl_fresnel(fabsf(wo.z), m->eta))),
                           lambert * (1 - l.coat_chance)};
}

static bl_bsdf_sample sample(const plastic *m, const bl_hit *hit, layers l, bl_vec3 u) {
    bl_spectrum tint = bl_texture_or_white(m->specular_reflectance, hit);
    bl_vec3 scattered = bl_cosine_direction(u.yz);
    bool coat = u.x < l.coat_chance;
    float chance = coat ? l.coat_chance : 1 - l.coat_chance;
    float passed = coat ? l.fresnel : 1 - bl_fresnel(scattered.z, m->eta);
    return (bl_bsdf_sample){.wo = coat ? bl_reflect(hit->wi) : scattered,
                            .weight = (coat ? tint : l.base) * (passed / chance),
                            .pdf = hit->wi.z > 0 ? chance * (coat ? 1 : scattered.z * BL_INV_PI) : 0,
                            .eta = 1,
                            .delta = coat};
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
    /* Neither lobe may go unsampled: a black one still has a gradient. */
    const bl_object *tint = BL_SLOT(object, specular_reflectance)->child;
    float coat = tint ? tint->mean : 1, both = coat + BL_SLOT(object, diffuse_reflectance)->child->mean;
    m->preference = both > 0 ? bl_clamp(coat / both, 0.05F, 0.95F) : 0.5F;
}

static void configure(bl_object *object, bl_reading *r) {
    ((plastic *)object->record)->eta = bl_ask_eta(r, 1.49F); /* polypropylene */
}

static void save(const bl_object *object, bl_writing *w) {
    bl_write_eta(w, ((plastic *)object->record)->eta);
}

BL_BSDF_METHODS(plastic, layers_at, eval, sample)
BL_PLUGIN(bsdf, plastic, .doc = "A matte colour under a glossy coat", .configure = configure,
          .update = update, .save = save);
