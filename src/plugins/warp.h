/* From uniform numbers in [0, 1) to other distributions. */
#pragma once

#include "plugins/kernel.h"

static inline bl_vec2 bl_on_circle(float u) {
    float angle = 2 * BL_PI * u;
    return (bl_vec2){cosf(angle), sinf(angle)};
}

/* Its density is z / π, and z is never 0. */
static inline bl_vec3 bl_cosine_direction(bl_vec2 u) {
    bl_vec2 disk = bl_on_circle(u.y) * sqrtf(u.x);
    return (bl_vec3){disk.x, disk.y, sqrtf(1 - u.x)};
}

static inline bl_vec3 bl_uniform_direction(bl_vec2 u) {
    bl_vec2 ring = bl_on_circle(u.y) * (2 * sqrtf(u.x * (1 - u.x)));
    return (bl_vec3){ring.x, ring.y, 1 - 2 * u.x};
}

/* On [-1, 1], with density 1 - |x|. */
static inline float bl_tent_offset(float u) {
    float x = 2 * u - 1;
    return copysignf(1 - bl_safe_sqrt(1 - fabsf(x)), x);
}

/* From a density over a surface to one over the directions that see it. It is 0 edge on. */
static inline float bl_per_solid_angle(float per_area, float distance, float cosine) {
    return cosine != 0 ? per_area * distance * distance / fabsf(cosine) : 0;
}
