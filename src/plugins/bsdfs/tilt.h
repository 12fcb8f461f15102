/* What normal and bump maps share: a BSDF that shades about a tilted normal. */
#pragma once

#include "plugins/bsdfs/bsdf.h"

#define BL_TILT_FIELDS(X) \
    X(BL_DERIVED, bl_bsdf, nested_bsdf, 0, "The BSDF within it") \
    X(BL_SWITCH, uint32_t, flip_invalid_normals, true, "Mirror a normal that faces away from the ray", \
      BL_BOOLEAN) \
    X(BL_SWITCH, uint32_t, use_shadowing_function, true, "Soften the edges of shadows", BL_BOOLEAN)

typedef struct bl_tilt {
    bl_bsdf bsdf;
    bl_frame frame; /* within the hit's */
    bl_hit hit;     /* as the BSDF sees it */
    bool shadowing;
} bl_tilt;

/* `n` is in the hit's frame, and of any length. */
static inline bl_tilt bl_tilt_to(bl_vec3 n, const bl_hit *hit, bl_bsdf bsdf, bool flip, bool shadowing) {
    if (flip & (bl_dot(hit->wi, n) * hit->wi.z <= 0)) n.xy = -n.xy;
    n = bl_normalise(n);
    bl_vec3 s = bl_normalise((bl_vec3){1, 0, 0} - n * n.x);
    bl_tilt t = {bsdf, {s, bl_cross(n, s), n}, *hit, shadowing};
    t.hit.wi = bl_to_local(&t.frame, hit->wi);
    t.hit.frame = (bl_frame){bl_to_world(&hit->frame, s), bl_to_world(&hit->frame, t.frame.t),
                             bl_to_world(&hit->frame, n)};
    return t;
}

/* Conty Estevez et al., "A Microfacet-Based Shadowing Function to Solve the Bump Terminator Problem", Ray
 * Tracing Gems 2019: G1 of GGX facets with α² = tan² θn / 8. */
static inline float bl_tilt_shadow(const bl_tilt *t, bl_vec3 wo) {
    if (!t->shadowing) return 1;
    bl_vec3 n = t->frame.n;
    float alpha2 = bl_min(0.125f * (n.x * n.x + n.y * n.y) / (n.z * n.z), 1), z = fabsf(wo.z);
    return 2 * z / (z + sqrtf(z * z + alpha2 * (wo.x * wo.x + wo.y * wo.y)));
}

/* Light would leak along a direction that the two normals put on different sides. */
static inline bl_bsdf_value bl_tilt_eval(const void *m, const bl_hit *hit, bl_tilt t, bl_vec3 wo) {
    (void)m, (void)hit;
    bl_vec3 tilted = bl_to_local(&t.frame, wo);
    bl_bsdf_value f = bl_bsdf_eval(t.bsdf, t.hit, tilted);
    f.value *= bl_tilt_shadow(&t, wo);
    return wo.z * tilted.z > 0 ? f : (bl_bsdf_value){0};
}

static inline bl_bsdf_sample bl_tilt_sample(const void *m, const bl_hit *hit, bl_tilt t, bl_vec3 u) {
    (void)m, (void)hit;
    bl_bsdf_sample s = bl_bsdf_draw(t.bsdf, t.hit, u);
    bl_vec3 wo = bl_to_world(&t.frame, s.wo);
    s.pdf = wo.z * s.wo.z > 0 ? s.pdf : 0;
    s.weight *= bl_tilt_shadow(&t, wo);
    s.wo = wo;
    return s;
}

/* From the BSDF's matrix towards `tilted`, which is in its own frame. */
static inline bl_mueller bl_tilt_mueller(const bl_tilt *t, bl_mueller a, bl_vec3 tilted) {
    bl_vec3 wo = bl_to_world(&t->frame, tilted);
    return bl_mueller_reframed(a, t->frame, bl_route_to(&t->hit, tilted),
                               wo.z * tilted.z > 0 ? bl_tilt_shadow(t, wo) : 0);
}

/* bl_vec3 normal(const record *m, const bl_hit *hit) */
#define BL_TILT_METHODS(record, normal_) \
    static bl_tilt tilt_at(const record *m, const bl_hit *hit) { \
        return bl_tilt_to(normal_(m, hit), hit, m->nested_bsdf, m->flip_invalid_normals, \
                          m->use_shadowing_function); \
    } \
    BL_BSDF_METHODS(record, tilt_at, bl_tilt_eval, bl_tilt_sample) \
    BL_METHOD(bl_frame, frame, record m, bl_hit hit) { return tilt_at(&m, &hit).hit.frame; } \
    BL_METHOD(bl_spectrum, albedo, record m, bl_hit hit) { return bl_bsdf_albedo(m.nested_bsdf, hit); } \
    BL_METHOD(bl_spectrum, transparency, record m, bl_hit hit) { \
        bl_tilt t = tilt_at(&m, &hit); \
        return bl_bsdf_transparency(t.bsdf, t.hit) * bl_tilt_shadow(&t, hit.wi); \
    } \
    BL_METHOD(bl_mueller, mueller, record m, bl_hit hit, bl_vec3 wo) { \
        bl_tilt t = tilt_at(&m, &hit); \
        bl_vec3 tilted = bl_to_local(&t.frame, wo); \
        return bl_tilt_mueller(&t, bl_bsdf_mueller(t.bsdf, t.hit, tilted), tilted); \
    } \
    BL_METHOD(bl_mueller, mueller_delta, record m, bl_hit hit, bl_vec3 u) { \
        bl_tilt t = tilt_at(&m, &hit); \
        return bl_tilt_mueller(&t, bl_bsdf_mueller_delta(t.bsdf, t.hit, u), \
                               bl_bsdf_draw(t.bsdf, t.hit, u).wo); \
    } \
    BL_METHOD(bl_mueller, mueller_through, record m, bl_hit hit) { \
        bl_tilt t = tilt_at(&m, &hit); \
        return bl_mueller_reframed(bl_bsdf_mueller_through(t.bsdf, t.hit), t.frame, \
                                   bl_route_to(&t.hit, -t.hit.wi), bl_tilt_shadow(&t, hit.wi)); \
    }

/* For the `update` hook. `map` is the slot of the texture. */
static inline void bl_tilt_update(bl_object *object, const bl_object *nested, bl_slot *map) {
    bl_clear_components(object);
    bl_inherit_components(object, nested, 0);
    object->flags |= BL_LOBE_ANISOTROPIC;
    map->steers = nested->flags & (BL_LOBE_DELTA_REFLECTION | BL_LOBE_DELTA_TRANSMISSION);
}
