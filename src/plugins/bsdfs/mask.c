/* A BSDF with holes too small to see, through which the rest of the light goes straight on. */
#include "plugins/bsdfs/bsdf.h"

#define FIELDS(X) \
    X(BL_CHILD, bl_texture, opacity, 0.5, "The part of the surface that is there", BL_UNIT_RANGE) \
    X(BL_DERIVED, bl_bsdf, nested_bsdf, 0, "The BSDF within it") \
    X(BL_FIXED, uint32_t, holes, 0, "The number of their component, which is the last") \
    X(BL_FIXED, float, least, 0, "The least chance of sampling the surface, or a hole")
BL_RECORD(mask, FIELDS);

typedef struct cover {
    float opacity, chance; /* of sampling the nested BSDF */
} cover;

static float opacity_at(const mask *m, const bl_hit *hit) {
    return bl_within(bl_texture_number(m->opacity, *hit), 0, 1);
}

static cover cover_at(const mask *m, const bl_hit *hit) {
    bool nested = hit->lobes.only <= m->holes;
    float opacity = nested ? opacity_at(m, hit) : 0;
    return (cover){opacity, bl_chance_of_first(bl_within(opacity, m->least, 1 - m->least), nested,
                                               bl_wants(hit, BL_LOBE_NULL, m->holes))};
}

static bl_bsdf_value eval(const mask *m, const bl_hit *hit, cover c, bl_vec3 wo) {
    bl_bsdf_value nested = bl_bsdf_eval(m->nested_bsdf, *hit, wo);
    return (bl_bsdf_value){nested.value * c.opacity, nested.pdf * c.chance};
}

static bl_bsdf_sample sample(const mask *m, const bl_hit *hit, cover c, bl_vec3 u) {
    if (bl_picks(u.x, c.chance))
        return bl_part_of(bl_bsdf_draw(m->nested_bsdf, *hit, (bl_vec3){u.x / c.chance, u.y, u.z}), c.opacity,
                          c.chance);
    bl_bsdf_sample through = {.wo = -hit->wi, .eta = 1, .lobe = BL_LOBE_NULL, .component = m->holes};
    return bl_delta(through, 1, 1 - opacity_at(m, hit),
                    bl_wants(hit, BL_LOBE_NULL, m->holes) ? 1 - c.chance : 0);
}

BL_METHOD(bl_frame, frame, mask m, bl_hit hit) { return bl_bsdf_frame(m.nested_bsdf, hit); }
BL_METHOD(bl_spectrum, albedo, mask m, bl_hit hit) { return bl_bsdf_albedo(m.nested_bsdf, hit); }

BL_METHOD(bl_spectrum, transparency, mask m, bl_hit hit) {
    return 1 - opacity_at(&m, &hit) * (1 - bl_bsdf_transparency(m.nested_bsdf, hit));
}

BL_METHOD(bl_mueller, mueller, mask m, bl_hit hit, bl_vec3 wo) {
    return bl_mueller_scaled(bl_bsdf_mueller(m.nested_bsdf, hit, wo), cover_at(&m, &hit).opacity);
}

BL_METHOD(bl_mueller, mueller_delta, mask m, bl_hit hit, bl_vec3 u) {
    cover c = cover_at(&m, &hit);
    if (!bl_picks(u.x, c.chance)) return bl_absorber(1 - opacity_at(&m, &hit));
    u.x /= c.chance;
    return bl_mueller_scaled(bl_bsdf_mueller_delta(m.nested_bsdf, hit, u), c.opacity);
}

BL_METHOD(bl_mueller, mueller_through, mask m, bl_hit hit) {
    float opacity = opacity_at(&m, &hit);
    return bl_mueller_mix(bl_bsdf_mueller_through(m.nested_bsdf, hit), opacity, bl_absorber(1), 1 - opacity);
}

static void configure(bl_object *object, bl_reading *r) {
    bl_ask_nested(r, object, BL_SLOT(object, nested_bsdf));
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    mask *m = object->record;
    m->least = bl_least_chance(bl_is_fitted(BL_SLOT(object, opacity)->child));
    bl_clear_components(object);
    bl_inherit_components(object, BL_SLOT(object, nested_bsdf)->child, 0);
    m->holes = object->component_count;
    bl_add_component(object, BL_LOBE_NULL | BL_LOBE_BOTH_SIDES);
}

BL_BSDF_METHODS(mask, cover_at, eval, sample)
BL_PLUGIN(bsdf, mask, .doc = "A BSDF made partly invisible", .also = "One BSDF", .configure = configure,
          .update = update);
