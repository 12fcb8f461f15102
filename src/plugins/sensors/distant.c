/* Looks along its z axis from outside the scene, and averages the radiance that leaves its target: a point,
 * a shape, or by default the cross section of the scene's sphere. */
#include "plugins/sensors/sensor.h"

enum { SCENE, POINT, SHAPE };

#define FIELDS(X) \
    BL_SENSOR_FIELDS(X) \
    X(BL_PARSED, bl_transform, to_world, 0, "Turns it") \
    X(BL_FIXED, uint32_t, aim, SCENE, "What \"target\" is") \
    X(BL_DERIVED, bl_float3, target_point, 0, "If it is a point") \
    X(BL_DERIVED, bl_shape, target_shape, 0, "If it is a shape")
BL_RECORD(distant, FIELDS);

static bl_sensed_ray ray(const distant *m, bl_vec2 position, bl_vec2 aperture) {
    (void)position;
    bl_vec3 direction = bl_unit(bl_column(&m->to_world, 2));
    if (m->aim == SCENE) return (bl_sensed_ray){bl_parallel_ray(direction, aperture), 1};
    bl_vec3 target = m->aim == POINT ? bl_vec3_of(m->target_point)
                                     : bl_shape_draw_point(m->target_shape, aperture).surface.p;
    return (bl_sensed_ray){{target - direction * (2 * bl_scene_bounds().radius), direction, INFINITY}, 1};
}

static void ask_target(bl_object *object, bl_reading *r) {
    distant *m = object->record;
    bl_object *shape = bl_ask_object(r, BL_KIND_shape);
    if (shape) {
        m->aim = SHAPE;
        bl_adopt_child(r, BL_SLOT(object, target_shape), shape);
        BL_SLOT(object, target_shape)->hidden = true;
    } else if (bl_ask(r, "target")) {
        m->aim = POINT;
        m->target_point = bl_float3_of(bl_ask_vector(r, "target", 0));
    }
}

static void configure(bl_object *object, bl_reading *r) {
    distant *m = object->record;
    bl_sensor_configure(object, r, BL_SENSOR_USES_POSITION | BL_SENSOR_USES_APERTURE | BL_SENSOR_DISTANT);
    bl_need_one_pixel(object);
    bl_forbid_both(r, "direction", "to_world");
    if (bl_ask(r, "direction")) {
        bl_frame f = bl_frame_around(bl_ask_direction(r));
        m->to_world = bl_pose_of(f.s, f.t, f.n, 0);
    }
    bl_need_direction(&m->to_world);
    ask_target(object, r);
}

BL_SENSOR_METHODS(distant, ray)
BL_UP_METHOD(distant)
BL_PLUGIN(sensor, distant, .doc = "The radiance that leaves the scene in one direction",
          .also = BL_SENSOR_PROPERTIES "; `direction` in place of `to_world`; `target`, a point or a shape",
          .configure = configure, .update = bl_sensor_update, .save = bl_sensor_save);
