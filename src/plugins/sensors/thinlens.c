/* A camera with a round, thin lens, and so with depth of field: Cook, Porter and Carpenter, "Distributed Ray
 * Tracing", SIGGRAPH 1984. Its frame is that of `perspective`. */
#include "plugins/sensors/camera.h"

#define FIELDS(X) \
    BL_CAMERA_FIELDS(X) \
    X(BL_VALUE, float, aperture_radius, 0, "Of the lens", BL_NOT_NEGATIVE, .required = true) \
    X(BL_VALUE, float, focus_distance, 1e4, "The depth that is sharp; by default far_clip", BL_POSITIVE) \
    BL_FOV_FIELDS(X) \
    X(BL_VALUE, bl_transform, to_world, 0, "Places it")
BL_RECORD(thinlens, FIELDS);

static void derive(thinlens *m) { m->width = bl_width_of(m->x_fov); }

static bl_lens lens_of(const thinlens *m, bl_vec2 aperture) {
    bl_vec2 disk = bl_concentric_disk(aperture) * m->aperture_radius;
    bl_vec3 opening = {disk.x, disk.y, 0};
    bl_screen screen = {bl_film_extent(m->width, m->film_size), 0};
    return (bl_lens){m->to_world, screen, m->near_clip, m->far_clip, opening, opening / m->focus_distance};
}

static bl_sensed_ray ray(const thinlens *m, bl_vec2 position, bl_vec2 aperture) {
    bl_lens lens = lens_of(m, aperture);
    return bl_lens_ray(&lens, position);
}

static bl_sighting sight(const thinlens *m, bl_vec3 from, bl_vec2 aperture) {
    bl_lens lens = lens_of(m, aperture);
    bl_sighting s = bl_lens_sight(&lens, from);
    const bl_light *light = &s.sample.light;
    float area = BL_PI * bl_square(m->aperture_radius);
    if (area > 0) {
        s.sample.pdf = bl_per_solid_angle(1 / area, light->distance, bl_dot(light->direction, light->n));
        s.sample.delta = false;
    }
    return s;
}

static bl_projection projection(const thinlens *m, float x, bl_vec2 aperture) {
    (void)x;
    bl_lens lens = lens_of(m, aperture);
    return bl_lens_projection(&lens);
}

static void configure(bl_object *object, bl_reading *r) {
    bl_camera_configure(object, r, BL_SENSOR_USES_APERTURE);
    ((thinlens *)object->record)->x_fov = bl_ask_x_fov(object, r);
}

BL_DERIVE_METHOD(thinlens, derive)
BL_SENSOR_METHODS(thinlens, ray)
BL_UP_METHOD(thinlens)
BL_SIGHT_METHOD(thinlens, sight)
BL_PROJECTION_METHOD(thinlens, projection)
BL_PLUGIN(sensor, thinlens, .doc = "A camera with depth of field",
          .also = BL_SENSOR_PROPERTIES "; " BL_FOV_PROPERTIES, .configure = configure,
          .update = bl_lens_update, .save = bl_lens_save);
