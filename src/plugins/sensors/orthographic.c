/* A camera whose rays are parallel to its z axis. Its film spans -1 < x < 1, so `to_world` gives its size. */
#include "plugins/sensors/camera.h"

#define FIELDS(X) \
    BL_CAMERA_FIELDS(X) \
    X(BL_VALUE, bl_transform, to_world, 0, "Places and scales it") \
    BL_IDLE_FOCUS(X)
BL_RECORD(orthographic, FIELDS);

static bl_screen screen_of(const orthographic *m) { return (bl_screen){bl_film_extent(2, m->film_size), 0}; }

static bl_sensed_ray ray(const orthographic *m, bl_vec2 position, bl_vec2 aperture) {
    (void)aperture;
    bl_vec3 local = bl_screen_point(screen_of(m), position) * (bl_vec3){1, 1, m->near_clip};
    bl_vec3 axis = bl_normalise(bl_column(&m->to_world, 2));
    return (bl_sensed_ray){{bl_transform_point(&m->to_world, local), axis, m->far_clip - m->near_clip}, 1};
}

/* The importance is one over the area of the beam's cross section. */
static bl_sighting sight(const orthographic *m, bl_vec3 from, bl_vec2 aperture) {
    (void)aperture;
    bl_vec3 z = bl_column(&m->to_world, 2), axis = bl_normalise(z);
    bl_vec3 local = bl_pose_undo(&m->to_world, from - bl_column(&m->to_world, 3));
    float distance = (local.z - m->near_clip) * bl_length(z);
    if (!(distance > 0 && distance <= m->far_clip - m->near_clip)) return (bl_sighting){0};
    bl_screen screen = screen_of(m);
    bl_light light = {-axis, distance, from - axis * distance, axis,
                      bl_screen_position(screen, (bl_vec3){local.x, local.y, 1})};
    float section = screen.size.x * screen.size.y * fabsf(bl_pose_volume(&m->to_world)) / bl_length(z);
    return (bl_sighting){{light, 1, true}, 1 / section};
}

static bl_projection projection(const orthographic *m, float x, bl_vec2 aperture) {
    (void)x, (void)aperture;
    bl_affine pose = bl_affine_of(&m->to_world);
    bl_frame undo = bl_reciprocal_axes(&pose);
    bl_vec2 size = screen_of(m).size;
    return (bl_projection){.rows = {-undo.s / size.x, -undo.t / size.y, 0},
                           .origin = pose.origin,
                           .bias = {0.5f, 0.5f, 1},
                           .axis = bl_normalise(pose.z)};
}

static void configure(bl_object *object, bl_reading *r) { bl_camera_configure(object, r, 0); }

static void update(bl_object *object, const bl_slot *edited) {
    bl_camera_update(object, edited);
    if (!isnormal(bl_pose_volume(&((orthographic *)object->record)->to_world)))
        bl_throw(BL_INVALID, "the camera's \"to_world\" is singular, or too large or small");
}

BL_SENSOR_METHODS(orthographic, ray)
BL_UP_METHOD(orthographic)
BL_SIGHT_METHOD(orthographic, sight)
BL_PROJECTION_METHOD(orthographic, projection)
BL_PLUGIN(sensor, orthographic, .doc = "A camera without perspective", .also = BL_SENSOR_PROPERTIES,
          .configure = configure, .update = update, .save = bl_sensor_save);
