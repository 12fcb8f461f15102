/* Measures the radiance along one ray, its own z axis. */
#include "plugins/sensors/sensor.h"

#define FIELDS(X) \
    BL_SENSOR_FIELDS(X) \
    X(BL_PARSED, bl_transform, to_world, 0, "Places it")
BL_RECORD(radiancemeter, FIELDS);

static bl_sensed_ray ray(const radiancemeter *m, bl_vec2 position, bl_vec2 aperture) {
    (void)position, (void)aperture;
    bl_vec3 direction = bl_unit(bl_column(&m->to_world, 2));
    return (bl_sensed_ray){{bl_column(&m->to_world, 3) + direction * BL_RAY_EPSILON, direction, INFINITY}, 1};
}

/* As in Mitsuba, "to_world" overrides the other two. */
static void configure(bl_object *object, bl_reading *r) {
    radiancemeter *m = object->record;
    bl_sensor_configure(object, r, 0);
    bl_need_one_pixel(object);
    bool has_origin = bl_ask(r, "origin"), has_direction = bl_ask(r, "direction");
    if (!bl_ask(r, "to_world") && has_origin != has_direction)
        bl_throw_at(BL_INVALID, object->place,
                    "a radiancemeter needs both \"origin\" and \"direction\", or neither");
    if (!bl_ask(r, "to_world") && has_origin)
        m->to_world = bl_pose_facing(bl_ask_direction(r), bl_ask_vector(r, "origin", 0));
    bl_need_direction(&m->to_world);
}

BL_SENSOR_METHODS(radiancemeter, ray)
BL_UP_METHOD(radiancemeter)
BL_PLUGIN(sensor, radiancemeter, .doc = "The radiance along one ray",
          .also = BL_SENSOR_PROPERTIES "; `origin` and `direction` in place of `to_world`",
          .configure = configure, .update = bl_sensor_update, .save = bl_sensor_save);
