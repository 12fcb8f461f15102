/* Affine maps between a shape's own space and the world, in kernel C. */
#pragma once

#include "plugins/kernel.h"

/* Acts on column vectors: x, y and z are the images of the axes. */
typedef struct bl_affine {
    bl_vec3 x, y, z, origin;
} bl_affine;

static inline bl_affine bl_affine_of(const bl_transform *t) {
    return (bl_affine){bl_column(t, 0), bl_column(t, 1), bl_column(t, 2), bl_column(t, 3)};
}

static inline bl_vec3 bl_map_vector(const bl_affine *a, bl_vec3 v) {
    return a->x * v.x + a->y * v.y + a->z * v.z;
}

static inline bl_vec3 bl_map_point(const bl_affine *a, bl_vec3 p) { return bl_map_vector(a, p) + a->origin; }

/* The rows of the inverse, by cofactors. */
static inline bl_frame bl_reciprocal_axes(const bl_affine *a) {
    bl_vec3 first = bl_cross(a->y, a->z);
    float scale = 1 / bl_dot(a->x, first);
    return (bl_frame){first * scale, bl_cross(a->z, a->x) * scale, bl_cross(a->x, a->y) * scale};
}

static inline bl_vec3 bl_unmap_vector(const bl_affine *a, bl_vec3 v) {
    bl_frame rows = bl_reciprocal_axes(a);
    return bl_to_local(&rows, v);
}

static inline bl_vec3 bl_unmap_point(const bl_affine *a, bl_vec3 p) {
    return bl_unmap_vector(a, p - a->origin);
}

/* Of unit length. */
static inline bl_vec3 bl_map_normal(const bl_affine *a, bl_vec3 n) {
    bl_frame rows = bl_reciprocal_axes(a);
    return bl_normalise(bl_to_world(&rows, n));
}

/* The same point, but it moves with the map. */
static inline bl_vec3 bl_carried_by(const bl_affine *a, bl_vec3 p) {
    return bl_map_point(a, bl_detach3(bl_unmap_point(a, p)));
}

static inline bl_transform bl_inverse_of(const bl_affine *a) {
    bl_frame r = bl_reciprocal_axes(a);
    bl_vec3 o = -bl_to_local(&r, a->origin);
    return (bl_transform){
        {{r.s.x, r.s.y, r.s.z, o.x}, {r.t.x, r.t.y, r.t.z, o.y}, {r.n.x, r.n.y, r.n.z, o.z}, {0, 0, 0, 1}}};
}

/* How the direction of v changes as v changes by dv. Zero has none. */
static inline bl_vec3 bl_turning(bl_vec3 v, bl_vec3 dv) {
    float inverse = 1 / bl_max(bl_dot(v, v), 0x1p-126f);
    return (dv - v * (bl_dot(v, dv) * inverse)) * sqrtf(inverse);
}
