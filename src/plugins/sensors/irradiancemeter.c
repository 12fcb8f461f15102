/* Measures the mean irradiance on its shape, on the normal's side:
 *     E = 1/A ∬ L cos θ dω dA */
#include "plugins/sensors/sensor.h"

#define FIELDS(X) \
    BL_SENSOR_FIELDS(X) \
    X(BL_DERIVED, bl_shape, shape, 0, "The shape that it is within")
BL_RECORD(irradiancemeter, FIELDS);

/* A position in the film's border wraps round. */
static bl_sensed_ray ray(const irradiancemeter *m, bl_vec2 position, bl_vec2 aperture) {
    bl_vec2 u = position - (bl_vec2){floorf(position.x), floorf(position.y)};
    bl_surface_sample s = bl_shape_draw_point(m->shape, u);
    return (bl_sensed_ray){bl_diffuse_ray(&s.surface, aperture), s.pdf > 0 ? BL_PI : 0};
}

static bl_sighting sight(const irradiancemeter *m, bl_vec3 from, bl_vec2 aperture) {
    bl_surface_sample s = bl_shape_draw_point(m->shape, aperture);
    bl_light light = bl_light_from(from, s.surface.p, s.surface.shading_normal);
    float cos_theta = -bl_dot(light.direction, light.n);
    if (!(cos_theta > 0)) return (bl_sighting){0};
    light.uv = aperture;
    return (bl_sighting){{light, bl_per_solid_angle(s.pdf, light.distance, cos_theta), false},
                         cos_theta / bl_square(light.distance)};
}

static void configure(bl_object *object, bl_reading *r) {
    bl_sensor_configure(object, r, BL_SENSOR_USES_POSITION | BL_SENSOR_USES_APERTURE | BL_SENSOR_SIGHTS);
}

BL_SENSOR_METHODS(irradiancemeter, ray)
BL_SIGHT_METHOD(irradiancemeter, sight)
BL_PLUGIN(sensor, irradiancemeter, .doc = "The irradiance on its shape", .also = BL_SENSOR_PROPERTIES,
          .configure = configure, .update = bl_sensor_update, .save = bl_sensor_save);
