/* Flakes whose normals are those of an ellipsoid: Heitz, Dupuy, Crassin and Dachsbacher, "The SGGX Microflake
 * Distribution", SIGGRAPH 2015. A symmetric, positive definite matrix S describes it. */
#pragma once

#include "plugins/warp.h"

typedef struct bl_symmetric {
    float xx, yy, zz, xy, xz, yz;
} bl_symmetric;

static inline bl_vec3 bl_symmetric_times(bl_symmetric s, bl_vec3 v) {
    return (bl_vec3){s.xx, s.xy, s.xz} * v.x + (bl_vec3){s.xy, s.yy, s.yz} * v.y +
           (bl_vec3){s.xz, s.yz, s.zz} * v.z;
}

/* σ(w) = √(wᵀ S w) */
static inline float bl_flake_area(bl_symmetric s, bl_vec3 w) {
    return bl_safe_sqrt(bl_dot(w, bl_symmetric_times(s, w)));
}

/* D(m) = 1 / (π √|S| (mᵀ S⁻¹ m)²), and 0 if S is singular. */
static inline float bl_flake_density(bl_symmetric s, bl_vec3 m) {
    bl_vec3 x = {s.xx, s.xy, s.xz}, y = {s.xy, s.yy, s.yz}, z = {s.xz, s.yz, s.zz}, across = bl_cross(y, z);
    float determinant = fabsf(bl_dot(x, across));
    float form = bl_dot(m, across * m.x + bl_cross(z, x) * m.y + bl_cross(x, y) * m.z); /* |S| mᵀ S⁻¹ m */
    return determinant > 0 && form != 0 ? BL_INV_PI * bl_square(determinant / form) / sqrtf(determinant) : 0;
}

/* L v, where S = L Lᵀ is Cholesky's factorisation. */
static inline bl_vec3 bl_root_times(bl_symmetric s, bl_vec3 v) {
    bl_vec3 first = (bl_vec3){s.xx, s.xy, s.xz} / sqrtf(bl_max(s.xx, 1e-30f));
    bl_vec2 rest = (bl_vec2){s.yy, s.yz} - first.yz * first.y, second = rest.x > 0 ? rest / sqrtf(rest.x) : 0;
    float third = bl_safe_sqrt(s.zz - first.z * first.z - second.y * second.y);
    return first * v.x + (bl_vec3){0, second.x, second.y} * v.y + (bl_vec3){0, 0, third * v.z};
}

/* A normal as wi sees them. L takes a sphere's normals to the ellipsoid's, and those of a sphere that a
 * direction sees lie along the sum of that direction and a uniform one. Here that is Lᵀ wi / σ. */
static inline bl_vec3 bl_flake_draw(bl_symmetric s, bl_vec3 wi, bl_vec2 u) {
    return bl_normalise(bl_symmetric_times(s, wi) / bl_flake_area(s, wi) +
                        bl_root_times(s, bl_uniform_direction(u)));
}
