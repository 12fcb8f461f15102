/* The geometry that emitters and sensors share. */
#pragma once

#include "plugins/interfaces.h"
#include "plugins/warp.h"

#define BL_RAY_EPSILON 9e-5f

/* The point p, whose normal is n, as seen from another. */
static inline bl_light bl_light_from(bl_vec3 from, bl_vec3 p, bl_vec3 n) {
    float distance = bl_length(p - from);
    return (bl_light){
        .direction = (p - from) * (distance > 0 ? 1 / distance : 0), .distance = distance, .p = p, .n = n};
}

static inline bl_light bl_far_light(bl_vec3 direction) {
    return (bl_light){.direction = direction, .distance = INFINITY};
}

/* Starts far enough from the surface that rounding cannot bring it back. */
static inline bl_ray bl_ray_leaving(const bl_surface *s, bl_vec3 direction) {
    float clearance = (1 + bl_largest(bl_abs3(s->p))) * BL_RAY_EPSILON + s->error;
    return (bl_ray){s->p + bl_detach3(s->n * copysignf(clearance, bl_dot(s->n, direction))), direction,
                    INFINITY};
}

/* Its density is cos θ / π about the shading normal. */
static inline bl_ray bl_diffuse_ray(const bl_surface *s, bl_vec2 u) {
    bl_frame frame = bl_frame_around(s->shading_normal);
    bl_polar disk = bl_concentric(u);
    bl_vec2 across = disk.direction * disk.radius;
    return bl_ray_leaving(
        s, bl_to_world(&frame,
                       (bl_vec3){across.x, across.y, sqrtf(bl_max(1 - bl_square(disk.radius), 0x1p-24f))}));
}

/* One of the parallel rays that cross the scene's sphere, evenly from a disk that touches it. */
static inline bl_ray bl_parallel_ray(bl_vec3 direction, bl_vec2 u) {
    bl_bounds bounds = bl_scene_bounds();
    bl_frame frame = bl_frame_around(direction);
    bl_vec2 disk = bl_concentric_disk(u);
    bl_vec3 offset = bl_to_world(&frame, (bl_vec3){disk.x, disk.y, -1}) * bounds.radius;
    return (bl_ray){bl_vec3_of(bounds.centre) + offset, direction, INFINITY};
}

/* 0 where there is no sample. */
static inline bl_spectrum bl_over_pdf(bl_spectrum value, float pdf) {
    return value * (pdf > 0 ? 1 / pdf : 0);
}
