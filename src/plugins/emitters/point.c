/* A point that shines evenly in all directions. */
#include "plugins/emitters/emitter.h"

#define FIELDS(X) \
    BL_SAMPLING_WEIGHT(X) \
    X(BL_VALUE, bl_float3, position, 0, "Where it is", BL_MOVES_LIGHT) \
    X(BL_CHILD, bl_texture, intensity, 1, "Power per solid angle", BL_EMISSION)
BL_RECORD(point, FIELDS);

static bl_spectrum eval(const point *m, const bl_light *light) {
    return bl_emitted(m->intensity, light) * bl_inverse_square(bl_beam(light, bl_vec3_of(m->position)));
}

static bl_light_sample sample(const point *m, bl_vec3 from, bl_vec2 u) {
    (void)u;
    return bl_point_sample(from, bl_vec3_of(m->position), 0);
}

static bl_emitted_ray emit(const point *m, bl_vec2 u_position, bl_vec2 u_direction) {
    (void)u_position;
    bl_ray ray = {bl_vec3_of(m->position), bl_uniform_direction(u_direction.yx), INFINITY};
    return (bl_emitted_ray){ray, bl_emitted(m->intensity, &(bl_light){.p = ray.origin}) * (4 * BL_PI)};
}

static void configure(bl_object *object, bl_reading *r) {
    point *m = object->record;
    object->flags = BL_EMITTER_DELTA_POSITION;
    bl_need_one_colour(object, BL_SLOT(object, intensity));
    bl_forbid_both(r, "position", "to_world");
    bl_transform to_world = bl_ask_transform(r, "to_world");
    m->position = bl_float3_of(bl_transform_point(&to_world, bl_vec3_of(m->position)));
}

static void save(const bl_object *object, bl_writing *w) {
    if (BL_SLOT(object, position)->edited) bl_write_nothing(w, "to_world");
}

BL_DELTA_EMITTER_METHODS(point, eval, sample)
BL_EMIT_METHOD(point, emit)
BL_PLUGIN(emitter, point, .doc = "A bulb without size", .also = "`to_world` in place of `position`",
          .configure = configure, .save = save);
