/* Gives a surface a back, by showing a one-sided BSDF the mirror image of what happens there. */
#include "plugins/plugin.h"

#define FIELDS(X) \
    X(BL_DERIVED, bl_bsdf, brdf_0, 0, "The front") \
    X(BL_DERIVED, bl_bsdf, brdf_1, 0, "The back, if it differs")
BL_RECORD(twosided, FIELDS);

static bl_vec3 mirrored(bl_vec3 v, const bl_hit *hit) {
    return (bl_vec3){v.x, v.y, hit->wi.z < 0 ? -v.z : v.z};
}

static bl_hit from_front(bl_hit hit) {
    hit.wi.z = fabsf(hit.wi.z);
    return hit;
}

/* Each method goes to the child's own, which shares what work it can. */
#define ON_ITS_SIDE(method, ...) \
    (BL_HAS(m.brdf_1) && hit.wi.z < 0 ? method(m.brdf_1, from_front(hit), __VA_ARGS__) \
                                      : method(m.brdf_0, from_front(hit), __VA_ARGS__))

BL_METHOD(bl_bsdf_value, eval, twosided m, bl_hit hit, bl_vec3 wo) {
    return ON_ITS_SIDE(bl_bsdf_eval, mirrored(wo, &hit));
}

BL_METHOD(bl_bsdf_sample, sample, twosided m, bl_hit hit, bl_vec3 u) {
    bl_bsdf_sample s = ON_ITS_SIDE(bl_bsdf_draw, u);
    s.wo = mirrored(s.wo, &hit);
    return s;
}

BL_METHOD(bl_scattering, scatter, twosided m, bl_hit hit, bl_vec3 wo, bl_vec3 u) {
    bl_scattering s = ON_ITS_SIDE(bl_bsdf_scatter, mirrored(wo, &hit), u);
    s.next.wo = mirrored(s.next.wo, &hit);
    return s;
}

BL_METHOD(bl_responses, respond, twosided m, bl_hit hit, bl_vec3 wo, bl_vec3 u) {
    return ON_ITS_SIDE(bl_bsdf_respond, mirrored(wo, &hit), u);
}

static bl_object *ask_side(bl_reading *r) {
    bl_object *side = bl_ask_object(r, BL_KIND_bsdf);
    if (side && side->plugin->transmits)
        bl_throw_at(BL_INVALID, side->place, "\"%s\" lets light through, so it cannot be within \"twosided\"",
                    side->plugin->name);
    return side;
}

static void configure(bl_object *object, bl_reading *r) {
    bl_object *front = ask_side(r), *back = ask_side(r);
    if (!front) bl_throw_at(BL_INVALID, object->place, "\"twosided\" needs one or two BSDFs within it");
    bl_adopt_child(r, BL_SLOT(object, brdf_0), front);
    if (back != front) bl_adopt_child(r, BL_SLOT(object, brdf_1), back);
}

BL_PLUGIN(bsdf, twosided, .doc = "One BSDF on both sides, or one on each", .configure = configure);
