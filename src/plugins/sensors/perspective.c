/* A pinhole camera. In its own frame it looks along z, with y up and x to the picture's left. */
#include "plugins/sensors/camera.h"

#define FIELDS(X) \
    BL_CAMERA_FIELDS(X) \
    BL_FOV_FIELDS(X) \
    X(BL_VALUE, float, principal_point_offset_x, 0, "Shifts the film, by its width") \
    X(BL_VALUE, float, principal_point_offset_y, 0, "And by its height") \
    X(BL_VALUE, bl_transform, to_world, 0, "Places it") \
    BL_IDLE_FOCUS(X)
BL_RECORD(perspective, FIELDS);

static void derive(perspective *m) { m->width = bl_width_of(m->x_fov); }

static bl_lens lens_of(const perspective *m) {
    bl_screen screen = {bl_film_extent(m->width, m->film_size),
                        {m->principal_point_offset_x, m->principal_point_offset_y}};
    return (bl_lens){m->to_world, screen, m->near_clip, m->far_clip, 0, 0};
}

static bl_sensed_ray ray(const perspective *m, bl_vec2 position, bl_vec2 aperture) {
    (void)aperture;
    bl_lens lens = lens_of(m);
    return bl_lens_ray(&lens, position);
}

static bl_sighting sight(const perspective *m, bl_vec3 from, bl_vec2 aperture) {
    (void)aperture;
    bl_lens lens = lens_of(m);
    return bl_lens_sight(&lens, from);
}

static bl_projection projection(const perspective *m, float x, bl_vec2 aperture) {
    (void)x, (void)aperture;
    bl_lens lens = lens_of(m);
    return bl_lens_projection(&lens);
}

static void configure(bl_object *object, bl_reading *r) {
    bl_camera_configure(object, r, 0);
    ((perspective *)object->record)->x_fov = bl_ask_x_fov(object, r);
}

BL_DERIVE_METHOD(perspective, derive)
BL_SENSOR_METHODS(perspective, ray)
BL_UP_METHOD(perspective)
BL_SIGHT_METHOD(perspective, sight)
BL_PROJECTION_METHOD(perspective, projection)
BL_PLUGIN(sensor, perspective, .doc = "A pinhole camera", .also = BL_SENSOR_PROPERTIES "; " BL_FOV_PROPERTIES,
          .configure = configure, .update = bl_lens_update, .save = bl_lens_save);
