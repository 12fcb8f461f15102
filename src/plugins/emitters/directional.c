/* Parallel light, which travels along its own z axis. */
#include "plugins/emitters/emitter.h"

#define FIELDS(X) \
    BL_SAMPLING_WEIGHT(X) \
    X(BL_VALUE, bl_transform, to_world, 0, "Turns it", BL_MOVES_LIGHT) \
    X(BL_DERIVED, bl_float3, towards, 0, "Against the light's travel") \
    X(BL_CHILD, bl_texture, irradiance, 1, "Power per area that faces it", BL_EMISSION)
BL_RECORD(directional, FIELDS);

static void derive(directional *m) { m->towards = bl_float3_of(-bl_unit(bl_column(&m->to_world, 2))); }

static bl_spectrum eval(const directional *m, const bl_light *light) {
    return bl_emitted(m->irradiance, light);
}

static bl_light_sample sample(const directional *m, bl_vec3 from, bl_vec2 u) {
    (void)from, (void)u;
    return (bl_light_sample){bl_far_light(bl_vec3_of(m->towards)), 1, true};
}

static bl_emitted_ray emit(const directional *m, bl_vec2 u_position, bl_vec2 u_direction) {
    bl_light_sample s = sample(m, 0, u_direction);
    return bl_far_emit((bl_illumination){s, eval(m, &s.light)}, u_position);
}

static void configure(bl_object *object, bl_reading *r) {
    directional *m = object->record;
    object->flags = BL_EMITTER_INFINITE | BL_EMITTER_DELTA_DIRECTION;
    bl_need_one_colour(object, BL_SLOT(object, irradiance));
    bl_forbid_both(r, "direction", "to_world");
    if (bl_ask(r, "direction")) m->to_world = bl_pose_facing(bl_unit(bl_ask_vector(r, "direction", 0)), 0);
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    directional *m = object->record;
    derive(m);
    if (isnan(m->towards.x)) bl_throw(BL_INVALID, "the light's direction is zero");
}

static void save(const bl_object *object, bl_writing *w) {
    if (BL_SLOT(object, to_world)->edited) bl_write_nothing(w, "direction");
}

BL_DERIVE_METHOD(directional, derive)
BL_DELTA_EMITTER_METHODS(directional, eval, sample)
BL_EMIT_METHOD(directional, emit)
BL_PLUGIN(emitter, directional, .doc = "A sun without size", .also = "`direction` in place of `to_world`",
          .configure = configure, .update = update, .save = save);
