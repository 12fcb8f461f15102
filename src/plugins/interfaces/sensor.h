/* Sensors. */
#pragma once

#include "plugins/interfaces/common.h"

/* A sensor's `flags`. */
enum bl_sensor_flags {
    BL_SENSOR_USES_POSITION = 1 << 0,
    BL_SENSOR_USES_APERTURE = 1 << 1,
    BL_SENSOR_SIGHTS = 1 << 2,  /* it has `sight` */
    BL_SENSOR_DISTANT = 1 << 3, /* its rays depend on the scene's bounds */
    BL_SENSOR_PROJECTS = 1 << 4 /* it has `projection` */
};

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

/* A camera, seen through one point of its lens, is a projective map from the world to its film. */
typedef struct bl_projection {
    bl_frame rows;
    bl_vec3 origin, bias;
    bl_vec3 axis; /* of its rays, if they are parallel */
    float finite; /* 1 if they come from `origin`, and 0 if they are parallel */
} bl_projection;

/* Where there are several views, that of the one which has the position `x`. */
bl_projection bl_sensor_projection(bl_sensor sensor, float x, bl_vec2 aperture) BL_NAMED("sensor.projection");

/* The image of a point, or with `finite` 0 of a direction. Its position is xy / z, and z is positive in
 * front. */
static inline bl_vec3 bl_project(const bl_projection *camera, bl_vec3 p, float finite) {
    return bl_to_local(&camera->rows, p - camera->origin * finite) + camera->bias * finite;
}

/* The world's direction that is up in its picture. */
bl_vec3 bl_sensor_up(bl_sensor sensor) BL_NAMED("sensor.up");

#define BL_UP_METHOD(record) \
    BL_METHOD(bl_vec3, up, record m) { return bl_column(&m.to_world, 1); }

/* Its film, in pixels. */
typedef struct bl_window {
    bl_uint2 size, crop_size, crop_offset;
} bl_window;

bl_window bl_sensor_window(bl_sensor sensor) BL_NAMED("sensor.window");

/* bl_sensed_ray ray(const record *m, bl_vec2 position, bl_vec2 aperture) */
#define BL_SENSOR_METHODS(record, ray_) \
    BL_METHOD(bl_sensed_ray, ray, record m, bl_vec2 position, bl_vec2 aperture) { \
        return ray_(&m, position, aperture); \
    } \
    BL_METHOD(bl_window, window, record m) { return (bl_window){m.film_size, m.crop_size, m.crop_offset}; }

/* bl_sighting sight(const record *m, bl_vec3 from, bl_vec2 aperture) */
#define BL_SIGHT_METHOD(record, sight_) \
    BL_METHOD(bl_sighting, sight, record m, bl_vec3 from, bl_vec2 aperture) { \
        return sight_(&m, from, aperture); \
    }

/* bl_projection projection(const record *m, float x, bl_vec2 aperture) */
#define BL_PROJECTION_METHOD(record, projection_) \
    BL_METHOD(bl_projection, projection, record m, float x, bl_vec2 aperture) { \
        return projection_(&m, x, aperture); \
    }
