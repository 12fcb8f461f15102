/* A mixture, f = (1 - w) f₀ + w f₁. One of the two is sampled, and both weigh the sample. */
#include "plugins/bsdfs/bsdf.h"
#include "plugins/phases/phase.h"

#define FIELDS(X) \
    X(BL_CHILD, bl_volume, weight, 0, "w", BL_UNIT_RANGE, .required = true) \
    X(BL_DERIVED, bl_phase, phase_0, 0, "The first phase function within it") \
    X(BL_DERIVED, bl_phase, phase_1, 0, "The second") \
    X(BL_FIXED, uint32_t, first_components, 0, "The second's are numbered after these") \
    X(BL_FIXED, float, least, 0, "The least chance of sampling either")
BL_RECORD(blendphase, FIELDS);

typedef struct mixture {
    bl_vec2 parts;   /* of the value */
    bl_vec2 chances; /* of being sampled, had all components been asked for */
    bl_speck second_at;
} mixture;

static mixture mixture_at(const blendphase *m, const bl_speck *at) {
    float w = bl_within(bl_volume_number(m->weight, at->p), 0, 1),
          chance = bl_within(w, m->least, 1 - m->least);
    bool first = at->only <= m->first_components, second = (at->only == 0) | !first;
    bl_vec2 asked = {first, second};
    mixture x = {(bl_vec2){1 - w, w} * asked, (bl_vec2){1 - chance, chance} * asked, *at};
    x.second_at.only = first ? 0 : at->only - m->first_components;
    return x;
}

static bl_phase_value mixed(const blendphase *m, const bl_speck *at, const mixture *x, bl_vec3 wo) {
    bl_phase_value first = bl_phase_eval(m->phase_0, *at, wo),
                   second = bl_phase_eval(m->phase_1, x->second_at, wo);
    return (bl_phase_value){first.value * x->parts.x + second.value * x->parts.y,
                            first.pdf * x->chances.x + second.pdf * x->chances.y};
}

static bl_phase_value eval(const blendphase *m, const bl_speck *at, bl_vec3 wo) {
    mixture x = mixture_at(m, at);
    return mixed(m, at, &x, wo);
}

static bl_phase_sample sample(const blendphase *m, const bl_speck *at, bl_vec3 u) {
    mixture x = mixture_at(m, at);
    float chance = at->only ? (float)(at->only > m->first_components) : bl_detach(x.chances.y);
    bool second = bl_picks(u.x, chance);
    u.x = second ? u.x / chance : (u.x - chance) / (1 - chance);
    bl_phase_sample s =
        second ? bl_phase_draw(m->phase_1, x.second_at, u) : bl_phase_draw(m->phase_0, *at, u);
    /* As in Mitsuba, one component's share scales both its weight and its density. */
    if (at->only)
        return (bl_phase_sample){s.wo, s.weight * (x.parts.x + x.parts.y),
                                 s.pdf * (x.chances.x + x.chances.y)};
    /* A choice has no derivative, so the direction is held and the weight has the value's. */
    bl_vec3 wo = bl_detach3(s.wo);
    bl_phase_value f = mixed(m, at, &x, wo);
    bool valid = (s.pdf > 0) & (f.pdf > 0);
    return (bl_phase_sample){wo, valid ? f.value / bl_detach(f.pdf) : 0, valid ? f.pdf : 0};
}

static void configure(bl_object *object, bl_reading *r) {
    for (bl_slot *slot = BL_SLOT(object, phase_0); slot <= BL_SLOT(object, phase_1); slot++) {
        bl_object *nested = bl_ask_object(r, BL_KIND_phase);
        if (!nested)
            bl_throw_at(BL_INVALID, object->place, "\"blendphase\" needs two phase functions within it");
        bl_adopt_child(r, slot, nested);
    }
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    blendphase *m = object->record;
    const bl_object *first = BL_SLOT(object, phase_0)->child, *second = BL_SLOT(object, phase_1)->child;
    if (first->component_count + second->component_count > BL_MAX_COMPONENTS)
        bl_throw(BL_UNSUPPORTED, "a phase function has at most %d components", BL_MAX_COMPONENTS);
    m->first_components = first->component_count;
    m->least = bl_least_chance(bl_is_fitted(BL_SLOT(object, weight)->child));
    bl_clear_components(object);
    bl_inherit_components(object, first, 0);
    bl_inherit_components(object, second, 0);
    object->flags = first->flags | second->flags;
}

BL_PHASE_METHODS(blendphase, eval, sample)
BL_PLUGIN(phase, blendphase, .doc = "A mixture of two phase functions", .also = "Two phase functions",
          .configure = configure, .update = update);
