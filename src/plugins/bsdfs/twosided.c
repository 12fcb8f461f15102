/* Gives a surface a back, by showing a one-sided BSDF the mirror image of what happens there. */
#include "plugins/bsdfs/bsdf.h"

#define FIELDS(X) \
    X(BL_DERIVED, bl_bsdf, brdf_0, 0, "The front") \
    X(BL_DERIVED, bl_bsdf, brdf_1, 0, "The back, if it differs") \
    X(BL_FIXED, uint32_t, front_components, 0, "The back's are numbered after these, if it differs") \
    X(BL_PARSED | BL_HOST, uint32_t, allow_transmission, false, "Take BSDFs that let light through", \
      BL_BOOLEAN)
BL_RECORD(twosided, FIELDS);

static bool shows_back(const twosided *m, const bl_hit *hit) { return BL_HAS(m->brdf_1) && hit->wi.z < 0; }

static bl_hit from_front(bl_hit hit, uint32_t first_component) {
    hit.wi.z = fabsf(hit.wi.z);
    hit.lobes = bl_lobes_from(hit.lobes, first_component);
    return hit;
}

/* Each method goes to the child's own, which shares what work it can. */
#define ON_ITS_SIDE(method, ...) \
    (shows_back(&m, &hit) ? method(m.brdf_1, from_front(hit, m.front_components), ##__VA_ARGS__) \
                          : method(m.brdf_0, from_front(hit, 0), ##__VA_ARGS__))

static bl_bsdf_sample mirrored(const twosided *m, const bl_hit *hit, bl_bsdf_sample s) {
    s.wo = bl_on_side_of(s.wo, hit->wi);
    if (shows_back(m, hit)) s.component += m->front_components;
    return s;
}

BL_METHOD(bl_bsdf_value, eval, twosided m, bl_hit hit, bl_vec3 wo) {
    return ON_ITS_SIDE(bl_bsdf_eval, bl_on_side_of(wo, hit.wi));
}

BL_METHOD(bl_bsdf_sample, sample, twosided m, bl_hit hit, bl_vec3 u) {
    return mirrored(&m, &hit, ON_ITS_SIDE(bl_bsdf_draw, u));
}

BL_METHOD(bl_scattering, scatter, twosided m, bl_hit hit, bl_vec3 wo, bl_vec3 u) {
    bl_scattering s = ON_ITS_SIDE(bl_bsdf_scatter, bl_on_side_of(wo, hit.wi), u);
    return (bl_scattering){s.light, mirrored(&m, &hit, s.next)};
}

BL_METHOD(bl_responses, respond, twosided m, bl_hit hit, bl_vec3 wo, bl_vec3 u) {
    return ON_ITS_SIDE(bl_bsdf_respond, bl_on_side_of(wo, hit.wi), u);
}

static bl_mueller on_side_of(bl_mueller a, const bl_hit *hit) {
    return hit->wi.z < 0 ? bl_mueller_mirrored(a) : a;
}

BL_METHOD(bl_mueller, mueller, twosided m, bl_hit hit, bl_vec3 wo) {
    return on_side_of(ON_ITS_SIDE(bl_bsdf_mueller, bl_on_side_of(wo, hit.wi)), &hit);
}

BL_METHOD(bl_mueller, mueller_delta, twosided m, bl_hit hit, bl_vec3 u) {
    return on_side_of(ON_ITS_SIDE(bl_bsdf_mueller_delta, u), &hit);
}

BL_METHOD(bl_mueller, mueller_through, twosided m, bl_hit hit) {
    return on_side_of(ON_ITS_SIDE(bl_bsdf_mueller_through), &hit);
}

BL_METHOD(bl_frame, frame, twosided m, bl_hit hit) { return ON_ITS_SIDE(bl_bsdf_frame); }
BL_METHOD(bl_spectrum, albedo, twosided m, bl_hit hit) { return ON_ITS_SIDE(bl_bsdf_albedo); }
BL_METHOD(bl_spectrum, transparency, twosided m, bl_hit hit) { return ON_ITS_SIDE(bl_bsdf_transparency); }

static void configure(bl_object *object, bl_reading *r) {
    bl_slot *front = BL_SLOT(object, brdf_0);
    bl_ask_nested(r, object, front);
    bl_object *back = bl_ask_object(r, BL_KIND_bsdf);
    if (back != front->child) bl_adopt_child(r, BL_SLOT(object, brdf_1), back);
}

static void update(bl_object *object, const bl_slot *edited) {
    twosided *m = object->record;
    const bl_object *front = BL_SLOT(object, brdf_0)->child, *back = BL_SLOT(object, brdf_1)->child;
    m->front_components = back ? front->component_count : 0;
    bl_clear_components(object);
    bl_inherit_components(object, front, BL_LOBE_FRONT);
    bl_inherit_components(object, back ? back : front, BL_LOBE_BACK);
    /* Not after an edit: asking for all of a principled BSDF's gradients gives it such a lobe. */
    if (!edited && !m->allow_transmission && object->flags & BL_LOBE_TRANSMISSION)
        bl_throw(BL_INVALID, "\"%s\" lets light through, so it cannot be within \"twosided\"",
                 (front->flags & BL_LOBE_TRANSMISSION || !back ? front : back)->plugin->name);
}

BL_PLUGIN(bsdf, twosided, .doc = "One BSDF on both sides, or one on each", .also = "One or two BSDFs",
          .configure = configure, .update = update);
