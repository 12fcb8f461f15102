/* A trilinear function on the unit cube, and its zeros along a ray. */
#pragma once

#include "plugins/kernel.h"

/* Voxels reach this far into their neighbours, so that no ray slips between two. */
#define BL_VOXEL_OVERLAP 0x1p-12f

typedef struct bl_voxel {
    float v[8]; /* at the corners, of which x changes fastest */
} bl_voxel;

static inline bool bl_voxel_has_zero(const bl_voxel *c) {
    float least = c->v[0], most = least;
    for (int k = 1; k < 8; k++) least = bl_min(least, c->v[k]), most = bl_max(most, c->v[k]);
    return least <= 0 && most >= 0 && least < most;
}

/* The function is f + first · (x, y, z) + second · (yz, zx, xy) + third xyz. */
typedef struct bl_trilinear {
    float f;
    bl_vec3 first, second;
    float third;
} bl_trilinear;

/* The same function, with p as its origin. */
static inline bl_trilinear bl_voxel_around(const bl_voxel *c, bl_vec3 p) {
    const float *v = c->v;
    bl_vec3 first = (bl_vec3){v[1], v[2], v[4]} - v[0];
    bl_vec3 second = (bl_vec3){v[6], v[5], v[3]} - v[0] - first.yzx - first.zxy;
    float third = v[7] - v[0] - bl_dot(first + second, 1);
    bl_vec3 pairs = p.yzx * p.zxy;
    return (bl_trilinear){v[0] + bl_dot(first, p) + bl_dot(second, pairs) + third * pairs.x * p.x,
                          first + second.yzx * p.zxy + second.zxy * p.yzx + pairs * third, second + p * third,
                          third};
}

static inline float bl_voxel_value(const bl_voxel *c, bl_vec3 p) { return bl_voxel_around(c, p).f; }
static inline bl_vec3 bl_voxel_slope(const bl_voxel *c, bl_vec3 p) { return bl_voxel_around(c, p).first; }

static inline float bl_cubic(const float c[4], float s) { return c[0] + s * (c[1] + s * (c[2] + s * c[3])); }

/* In [0, 1], or else infinite. Between its turning points a cubic has one zero at most, which bisection
 * finds: Marmitt et al., "Fast and Accurate Ray-Voxel Intersection Techniques for Iso-Surface Ray Tracing",
 * 2004. */
static inline float bl_cubic_first_zero(const float c[4]) {
    float q = -(c[2] + copysignf(bl_safe_sqrt(c[2] * c[2] - 3 * c[3] * c[1]), c[2]));
    float one = bl_clamp(q / (3 * c[3]), 0, 1), other = bl_clamp(c[1] / q, 0, 1);
    float sign = copysignf(1, c[0]), first = bl_min(one, other), second = bl_max(one, other);
    float high = bl_cubic(c, first) * sign <= 0    ? first
                 : bl_cubic(c, second) * sign <= 0 ? second
                                                   : 1,
          low = 0;
    if (!(bl_cubic(c, high) * sign <= 0)) return INFINITY;
    for (int step = 0; step < 22; step++) {
        float middle = (low + high) / 2;
        if (bl_cubic(c, middle) * sign <= 0) high = middle;
        else low = middle;
    }
    return (low + high) / 2;
}

/* The least t in (0, limit) at which the ray meets a zero, or else infinity. */
static inline float bl_voxel_first_zero(const bl_voxel *c, bl_vec3 origin, bl_vec3 direction, float limit) {
    bl_vec3 a = (-BL_VOXEL_OVERLAP - origin) / direction, b = (1 + BL_VOXEL_OVERLAP - origin) / direction;
    float enter = 0, leave = limit;
    for (int axis = 0; axis < 3; axis++) {
        enter = bl_max(bl_min(a[axis], b[axis]), enter);
        leave = bl_min(bl_max(a[axis], b[axis]), leave);
    }
    if (!(enter < leave)) return INFINITY;
    bl_trilinear g = bl_voxel_around(c, origin + direction * enter);
    bl_vec3 d = direction * (leave - enter), pairs = d.yzx * d.zxy;
    float cubic[4] = {g.f, bl_dot(g.first, d), bl_dot(g.second, pairs), g.third * pairs.x * d.x};
    float t = enter + bl_cubic_first_zero(cubic) * (leave - enter);
    return t > 0 && t < limit ? t : INFINITY;
}
