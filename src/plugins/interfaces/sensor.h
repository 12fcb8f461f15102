/* Sensors. */
#pragma once

#include "plugins/interfaces/common.h"

/* A ray, and the factor for the radiance that comes back along it. */
typedef struct bl_sensed_ray {
    bl_ray ray;
    bl_spectrum weight;
} bl_sensed_ray;

/* `position` runs from 0 to 1 across the whole film, of which the crop window is a part, from top left.
 * `aperture` is two more random numbers. */
bl_sensed_ray bl_sensor_ray(bl_sensor sensor, bl_vec2 position, bl_vec2 aperture) BL_NAMED("sensor.ray");

/* How a point reaches the film: light.uv is its `position`, and may lie outside it. `weight` is the
 * importance of the whole film over the density, per solid angle at the point, or 0 if the sensor cannot see
 * there. */
typedef struct bl_sighting {
    bl_light_sample sample;
    bl_spectrum weight;
} bl_sighting;

bl_sighting bl_sensor_sight(bl_sensor sensor, bl_vec3 from, bl_vec2 aperture) BL_NAMED("sensor.sight");

/* bl_ray ray(const record *m, bl_vec2 position, bl_vec2 aperture) */
#define BL_SENSOR_METHODS(record, ray_) \
    BL_METHOD(bl_sensed_ray, ray, record m, bl_vec2 position, bl_vec2 aperture) { \
        return (bl_sensed_ray){ray_(&m, position, aperture), 1}; \
    }
