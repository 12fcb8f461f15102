/* The box and triangle tests, on LANES lanes, which the including file defines. A lane is a child or a
 * triangle for one ray, or a ray of a packet: the arithmetic is the same, and so are the results. */
#pragma once

#include "bvh/isa.h"

typedef VECTOR(float, LANES) floats;
typedef VECTOR(int32_t, LANES) ints;

/* Of all lanes, none of which may be NaN. */
INLINE float least(floats values) {
    float4 quarters[LANES / 4];
    memcpy(quarters, &values, sizeof values);
    float4 four = quarters[0];
    for (int i = 1; i < LANES / 4; i++) four = LESSER(four, quarters[i]);
    four = LESSER(four, four.zwxy);
    return BL_MIN(four.x, four.y);
}

INLINE float most(floats values) { return -least(-values); }

/* What the tests need to know of a ray. */
typedef struct course {
    floats slope[3], intercept[3]; /* it meets the plane at p at t = p × slope + intercept */
    ints axes[3];                  /* turned, so that the direction is longest on the last */
    floats from[3], shear[3];      /* on those axes: the origin, and x / z, y / z, 1 / z of the direction */
    ints sound;                    /* if not, it misses everything */
} course;

INLINE course aim(const floats origin[3], const floats direction[3]) {
    const floats shortest = 1 / BL_BVH_RANGE;
    course c = {.sound = -1};
    floats size[3];
    UNROLLED(axis, 3) {
        size[axis] = ABS(direction[axis]);
        /* Slopes stay finite, so that no box test meets a NaN. */
        c.slope[axis] = 1 / __builtin_elementwise_copysign(GREATER(size[axis], shortest), direction[axis]);
        c.intercept[axis] = -origin[axis] * c.slope[axis];
        c.sound &= (ABS(origin[axis]) <= BL_BVH_RANGE) & (size[axis] <= BL_BVH_RANGE);
    }
    floats across = GREATER(size[0], size[1]);
    c.sound &= GREATER(across, size[2]) >= shortest;
    ints z = size[2] > across, y = size[1] > size[0];
#define TURNED(values, k) (z ? (values)[k] : y ? (values)[((k) + 2) % 3] : (values)[((k) + 1) % 3])
    c.shear[2] = TURNED(c.slope, 2);
    UNROLLED(k, 2) c.shear[k] = TURNED(direction, k) * c.shear[2];
    UNROLLED(k, 3) c.from[k] = TURNED(origin, k);
    UNROLLED(k, 3) c.axes[k] = TURNED(((ints[]){0, 1, 2}), k);
#undef TURNED
    return c;
}

typedef struct span {
    floats near, far; /* the ray is in the box if near <= far */
} span;

/* Cuts a span to the part between two planes. Rounding is monotonic, so a ray that passes a box also
 * passes any box around it. */
INLINE span clip(span s, floats entry, floats exit, floats slope, floats intercept) {
    floats near = MULTIPLY_ADD(entry, slope, intercept), far = MULTIPLY_ADD(exit, slope, intercept);
    return (span){GREATER(s.near, near), LESSER(s.far, far)};
}

/* Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", JCGT 2013. Corners are sheared so that
 * the ray is the z axis, each in the same way whichever triangle it is in. An edge's weight is the
 * difference of two rounded products, so its sign is right or it is zero, and zero counts as inside. */
typedef struct crossing {
    floats weight[3], z[3];
} crossing;

INLINE crossing cross(const floats corners[3][3], const floats from[3], const floats shear[2]) {
    crossing c;
    floats x[3], y[3];
    UNROLLED(k, 3) {
        c.z[k] = corners[2][k] - from[2];
        x[k] = corners[0][k] - from[0] - shear[0] * c.z[k];
        y[k] = corners[1][k] - from[1] - shear[1] * c.z[k];
    }
    c.weight[0] = x[2] * y[1] - y[2] * x[1];
    c.weight[1] = x[0] * y[2] - y[0] * x[2];
    c.weight[2] = x[1] * y[0] - y[1] * x[0];
    return c;
}

INLINE ints is_inside(const crossing *c) {
    const floats *w = c->weight;
    return (LESSER(LESSER(w[0], w[1]), w[2]) >= 0) | (GREATER(GREATER(w[0], w[1]), w[2]) <= 0);
}

typedef struct hits {
    floats t, u, v;
    ints found;
} hits;

/* A triangle seen edge on has weights of zero, and then t is NaN. */
INLINE hits locate(const crossing *c, floats z_slope, floats limit) {
    floats scale = 1 / (c->weight[0] + c->weight[1] + c->weight[2]);
    floats u = c->weight[1] * scale, v = c->weight[2] * scale;
    floats t = (c->z[0] + u * (c->z[1] - c->z[0]) + v * (c->z[2] - c->z[0])) * z_slope;
    return (hits){t, u, v, is_inside(c) & (t > 0) & (t < limit)};
}

/* Which of the rays from `first` on, up to LANES of them, exist in a column. The rest read as zero. */
INLINE floats load_column(const bl_bvh_query *query, int column, size_t first) {
    const float *values = query->rays + column * query->stride;
    if (first + LANES <= query->count) return LOAD(floats, values + first);
    floats some = 0;
    for (size_t i = first; i < query->count; i++) some[i - first] = values[i];
    return some;
}

INLINE void write_hit(const bl_bvh_query *query, uint32_t index, const uint32_t hit[BL_HIT_COLUMNS]) {
    uint32_t *column = query->hits + index;
    size_t stride = query->stride;
    UNROLLED(c, BL_HIT_COLUMNS) column[c * stride] = hit[c];
}

INLINE uint32_t word_of(float value) { return __builtin_bit_cast(uint32_t, value); }
