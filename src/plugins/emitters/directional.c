/* Parallel light, which travels along its own z axis. */
#include "plugins/emitters/emitter.h"

#define FIELDS(X) \
    BL_SAMPLING_WEIGHT(X) \
    X(BL_VALUE | BL_HOST, bl_transform, to_world, 0, "Turns it", BL_MOVES_LIGHT) \
    X(BL_DERIVED, bl_float3, towards, 0, "Against the light's travel") \
    X(BL_CHILD, bl_texture, irradiance, 1, "Power per area that faces it", BL_EMISSION)
BL_RECORD(directional, FIELDS);

static bl_spectrum eval(const directional *m, const bl_light *light) {
    return bl_emitted(m->irradiance, light);
}

static bl_light_sample sample(const directional *m, bl_vec3 from, bl_vec2 u) {
    (void)from, (void)u;
    return (bl_light_sample){bl_far_light(bl_vec3_of(m->towards)), 1, true};
}

/* Scaled first, so that no length overflows. Zero gives NaN. */
static bl_vec3 unit(bl_vec3 v) { return bl_normalise(v / bl_largest(bl_abs3(v))); }

static void configure(bl_object *object, bl_reading *r) {
    directional *m = object->record;
    bl_need_one_colour(object, BL_SLOT(object, irradiance));
    bl_forbid_both(r, "direction", "to_world");
    if (!bl_ask(r, "direction")) return;
    bl_frame f = bl_frame_around(unit(bl_ask_vector(r, "direction", 0)));
    for (int i = 0; i < 3; i++) {
        m->to_world.m[i][0] = -f.t[i];
        m->to_world.m[i][1] = f.s[i];
        m->to_world.m[i][2] = f.n[i];
    }
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    directional *m = object->record;
    m->towards = bl_float3_of(-unit(bl_column(&m->to_world, 2)));
    if (isnan(m->towards.x)) bl_throw(BL_INVALID, "the light's direction is zero");
}

static void save(const bl_object *object, bl_writing *w) {
    if (BL_SLOT(object, to_world)->edited) bl_write_nothing(w, "direction");
}

BL_DELTA_EMITTER_METHODS(directional, eval, sample)
BL_PLUGIN(emitter, directional, .doc = "A sun without size", .configure = configure, .update = update,
          .save = save);
