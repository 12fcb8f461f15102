/* A point that shines evenly in all directions. */
#include "plugins/emitters/emitter.h"

#define FIELDS(X) \
    BL_SAMPLING_WEIGHT(X) \
    X(BL_VALUE, bl_float3, position, 0, "Where it is", BL_MOVES_LIGHT) \
    X(BL_CHILD, bl_texture, intensity, 1, "Power per solid angle", BL_EMISSION)
BL_RECORD(point, FIELDS);

static bl_spectrum eval(const point *m, const bl_light *light) {
    float square = bl_square(light->distance);
    return bl_emitted(m->intensity, light) * (square > 0 ? 1 / square : 0);
}

static bl_light_sample sample(const point *m, bl_vec3 from, bl_vec2 u) {
    (void)u;
    bl_vec3 p = bl_vec3_of(m->position);
    float distance = bl_length(p - from);
    bl_light light = {
        .direction = (p - from) * (1 / bl_max(distance, FLT_MIN)), .distance = distance, .p = p};
    return (bl_light_sample){light, distance > 0 ? 1 : 0, true};
}

static void configure(bl_object *object, bl_reading *r) {
    point *m = object->record;
    bl_need_one_colour(object, BL_SLOT(object, intensity));
    bl_forbid_both(r, "position", "to_world");
    bl_transform to_world = bl_ask_transform(r, "to_world");
    m->position = bl_float3_of(bl_transform_point(&to_world, bl_vec3_of(m->position)));
}

static void save(const bl_object *object, bl_writing *w) {
    if (BL_SLOT(object, position)->edited) bl_write_nothing(w, "to_world");
}

BL_DELTA_EMITTER_METHODS(point, eval, sample)
BL_PLUGIN(emitter, point, .doc = "A bulb without size", .configure = configure, .save = save);
