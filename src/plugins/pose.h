/* Where a light or a sensor stands, and which way it faces. */
#pragma once

#include "plugins/kernel.h"

static inline bl_transform bl_pose_of(bl_vec3 x, bl_vec3 y, bl_vec3 z, bl_vec3 origin) {
    return (bl_transform){
        {{x.x, y.x, z.x, origin.x}, {x.y, y.y, z.y, origin.y}, {x.z, y.z, z.z, origin.z}, {0, 0, 0, 1}}};
}

/* Looks along a unit vector, and is otherwise turned as in Mitsuba. */
static inline bl_transform bl_pose_facing(bl_vec3 direction, bl_vec3 origin) {
    bl_frame f = bl_frame_around(direction);
    return bl_pose_of(-f.t, f.s, f.n, origin);
}

/* Scaled first, so that no length overflows. Zero gives NaN. */
static inline bl_vec3 bl_unit(bl_vec3 v) { return bl_normalise(v / bl_largest(bl_abs3(v))); }

static inline float bl_pose_volume(const bl_transform *t) {
    return bl_dot(bl_cross(bl_column(t, 0), bl_column(t, 1)), bl_column(t, 2));
}

/* The inverse of bl_transform_vector, by Cramer's rule. */
static inline bl_vec3 bl_pose_undo(const bl_transform *t, bl_vec3 v) {
    bl_vec3 x = bl_column(t, 0), y = bl_column(t, 1), z = bl_column(t, 2);
    bl_frame rows = {bl_cross(y, z), bl_cross(z, x), bl_cross(x, y)};
    return bl_to_local(&rows, v) * (1 / bl_pose_volume(t));
}

/* A unit vector after a linear map, and how much wider that makes a thin cone about it. */
typedef struct bl_turned {
    bl_vec3 direction;
    float spread;
} bl_turned;

static inline bl_turned bl_turned_of(bl_vec3 image, float determinant) {
    float inverse = 1 / bl_length(image);
    return (bl_turned){image * inverse, fabsf(determinant) * inverse * inverse * inverse};
}

static inline bl_turned bl_turn(const bl_transform *t, bl_vec3 direction) {
    return bl_turned_of(bl_transform_vector(t, direction), bl_pose_volume(t));
}

static inline bl_turned bl_turn_back(const bl_transform *t, bl_vec3 direction) {
    return bl_turned_of(bl_pose_undo(t, direction), 1 / bl_pose_volume(t));
}
