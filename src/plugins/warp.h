/* From uniform numbers in [0, 1) to other distributions. */
#pragma once

#include "plugins/kernel.h"

/* The cosine and sine of 2π u, within 5e-7. Whole turns drop out exactly, and least-squares fits to the half
 * angle need no quadrants, so this is far shorter than cosf and sinf. */
static inline bl_vec2 bl_on_circle(float u) {
    float t = u - rintf(u), z = t * t;
    float s = t * (3.1415925f + z * (-5.167707f + z * (2.5500312f + z * (-0.5980437f + z * 0.07721731f))));
    float c = 1 + z * (-4.9347954f + z * (4.058447f + z * (-1.3320665f + z * 0.22002634f)));
    return (bl_vec2){c * c - s * s, 2 * s * c};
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

/* A point of the unit disk. The radius may be negative. */
typedef struct bl_polar {
    bl_vec2 direction;
    float radius;
} bl_polar;

/* Takes squares round the middle to circles, which keeps strata compact: Shirley and Chiu, "A Low Distortion
 * Map Between Disk and Square", JGT 1997. */
static inline bl_polar bl_concentric(bl_vec2 u) {
    bl_vec2 p = 2 * u - 1;
    bool steep = fabsf(p.x) < fabsf(p.y);
    float radius = steep ? p.y : p.x, side = steep ? p.x : p.y;
    bl_vec2 direction = bl_on_circle(radius != 0 ? side / (8 * radius) : 0);
    return (bl_polar){steep ? direction.yx : direction, radius};
}

static inline bl_vec2 bl_concentric_disk(bl_vec2 u) {
    bl_polar p = bl_concentric(u);
    return p.direction * p.radius;
}

/* Uniform where z > cos_cutoff, by Lambert's projection of the concentric disk. */
static inline bl_vec3 bl_cone_direction(bl_vec2 u, float cos_cutoff) {
    bl_polar p = bl_concentric(u);
    float height = 1 - cos_cutoff, drop = height * p.radius * p.radius;
    bl_vec2 ring = p.direction * (p.radius * bl_safe_sqrt(height * (2 - drop)));
    return (bl_vec3){ring.x, ring.y, 1 - drop};
}

/* On [0, 1], with a density that runs from a to b. This root of the quadratic also holds where a = b. */
static inline float bl_linear_offset(float u, float a, float b) {
    float below = a + bl_safe_sqrt((1 - u) * a * a + u * b * b);
    return below > 0 ? u * (a + b) / below : u;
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
