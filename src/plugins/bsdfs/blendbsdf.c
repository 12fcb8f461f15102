/* A mixture, f = (1 - w) f₀ + w f₁. One of the two is sampled, and both weigh the sample. */
#include "plugins/bsdfs/bsdf.h"

#define FIELDS(X) \
    X(BL_CHILD, bl_texture, weight, 0, "w", BL_UNIT_RANGE, .required = true) \
    X(BL_DERIVED, bl_bsdf, bsdf_0, 0, "The first BSDF within it") \
    X(BL_DERIVED, bl_bsdf, bsdf_1, 0, "The second") \
    X(BL_FIXED, uint32_t, first_components, 0, "The second's are numbered after these") \
    X(BL_FIXED, float, least, 0, "The least chance of sampling either")
BL_RECORD(blendbsdf, FIELDS);

typedef struct mixture {
    float first, second; /* their parts of the value */
    float chance;        /* of sampling the second */
    bl_hit second_hit;
} mixture;

static float weight_at(const blendbsdf *m, const bl_hit *hit) {
    return bl_within(bl_texture_number(m->weight, *hit), 0, 1);
}

static mixture mixture_at(const blendbsdf *m, const bl_hit *hit) {
    float w = weight_at(m, hit);
    uint32_t only = hit->lobes.only;
    bool first = only <= m->first_components, second = (only == 0) | !first;
    mixture x = {first ? 1 - w : 0, second ? w : 0,
                 bl_chance_of_first(bl_within(w, m->least, 1 - m->least), second, first), *hit};
    x.second_hit.lobes = bl_lobes_from(hit->lobes, m->first_components);
    return x;
}

static bl_bsdf_value mixed(const mixture *x, bl_bsdf_value first, bl_bsdf_value second) {
    return (bl_bsdf_value){first.value * x->first + second.value * x->second,
                           first.pdf * (1 - x->chance) + second.pdf * x->chance};
}

static bl_bsdf_value eval(const blendbsdf *m, const bl_hit *hit, mixture x, bl_vec3 wo) {
    return mixed(&x, bl_bsdf_eval(m->bsdf_0, *hit, wo), bl_bsdf_eval(m->bsdf_1, x.second_hit, wo));
}

/* Whether the second is sampled. What is left of the random number serves again. */
static bool picks_second(const mixture *x, bl_vec3 *u) {
    bool second = bl_picks(u->x, x->chance);
    u->x = second ? u->x / x->chance : (u->x - x->chance) / (1 - x->chance);
    return second;
}

/* Nothing else adds to a delta lobe. */
static bl_bsdf_sample sample(const blendbsdf *m, const bl_hit *hit, mixture x, bl_vec3 u) {
    bool second = picks_second(&x, &u);
    bl_bsdf_sample s = second ? bl_bsdf_draw(m->bsdf_1, x.second_hit, u) : bl_bsdf_draw(m->bsdf_0, *hit, u);
    if (second) s.component += m->first_components;
    if (s.delta) return bl_part_of(s, second ? x.second : x.first, second ? x.chance : 1 - x.chance);
    return bl_weighed(s, eval(m, hit, x, s.wo), s.pdf > 0);
}

static bl_spectrum between(bl_spectrum first, bl_spectrum second, float w) {
    return first + (second - first) * w;
}

BL_METHOD(bl_spectrum, albedo, blendbsdf m, bl_hit hit) {
    return between(bl_bsdf_albedo(m.bsdf_0, hit), bl_bsdf_albedo(m.bsdf_1, hit), weight_at(&m, &hit));
}

BL_METHOD(bl_spectrum, transparency, blendbsdf m, bl_hit hit) {
    return between(bl_bsdf_transparency(m.bsdf_0, hit), bl_bsdf_transparency(m.bsdf_1, hit),
                   weight_at(&m, &hit));
}

BL_METHOD(bl_mueller, mueller, blendbsdf m, bl_hit hit, bl_vec3 wo) {
    mixture x = mixture_at(&m, &hit);
    return bl_mueller_mix(bl_bsdf_mueller(m.bsdf_0, hit, wo), x.first,
                          bl_bsdf_mueller(m.bsdf_1, x.second_hit, wo), x.second);
}

BL_METHOD(bl_mueller, mueller_delta, blendbsdf m, bl_hit hit, bl_vec3 u) {
    mixture x = mixture_at(&m, &hit);
    bool second = picks_second(&x, &u);
    return bl_mueller_scaled(second ? bl_bsdf_mueller_delta(m.bsdf_1, x.second_hit, u)
                                    : bl_bsdf_mueller_delta(m.bsdf_0, hit, u),
                             second ? x.second : x.first);
}

BL_METHOD(bl_mueller, mueller_through, blendbsdf m, bl_hit hit) {
    float w = weight_at(&m, &hit);
    return bl_mueller_mix(bl_bsdf_mueller_through(m.bsdf_0, hit), 1 - w,
                          bl_bsdf_mueller_through(m.bsdf_1, hit), w);
}

static void configure(bl_object *object, bl_reading *r) {
    bl_ask_nested(r, object, BL_SLOT(object, bsdf_0));
    bl_ask_nested(r, object, BL_SLOT(object, bsdf_1));
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    blendbsdf *m = object->record;
    m->first_components = BL_SLOT(object, bsdf_0)->child->component_count;
    m->least = bl_least_chance(bl_is_fitted(BL_SLOT(object, weight)->child));
    bl_clear_components(object);
    bl_inherit_components(object, BL_SLOT(object, bsdf_0)->child, 0);
    bl_inherit_components(object, BL_SLOT(object, bsdf_1)->child, 0);
}

BL_BSDF_METHODS(blendbsdf, mixture_at, eval, sample)
BL_PLUGIN(bsdf, blendbsdf, .doc = "A mixture of two BSDFs", .also = "Two BSDFs", .configure = configure,
          .update = update);
