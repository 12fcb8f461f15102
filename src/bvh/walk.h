/* One ray's walk through a flat tree, in kernel C. It makes the promises of bvh.h, with the tests of
 * intersect.h. Each trip of its one loop takes one record, so a lane never waits long for the others. */
#pragma once

#include "bvh/flat.h"
#include "bvh/margins.h"

#include <math.h>
#include <stdbool.h>

typedef float bl_walk_vector __attribute__((ext_vector_type(3)));

typedef struct bl_walk_ray {
    bl_walk_vector origin, direction;
    float limit;
} bl_walk_ray;

typedef struct bl_walk_hit {
    uint32_t shape, primitive; /* the shape is BL_FLAT_NOTHING for a miss, and t the ray's limit */
    float t, u, v;
    uint32_t instance;
} bl_walk_hit;

/* Constants, so that what they rule out costs nothing. */
typedef struct bl_walk_options {
    bool any; /* stop at the first hit */
    bool instances;
    bool touching; /* a hit at t = 0 counts */
} bl_walk_options;

/* The including file defines this: t, u and v where the ray meets a primitive that is no triangle. */
static bl_walk_vector bl_walk_meet_other(uint32_t shape, uint32_t primitive, bl_walk_ray ray);

/* A ray in the space of the tree that it is in. */
typedef struct bl_walk_course {
    bl_walk_vector origin, direction, slope;
    bool longest_y, longest_z; /* the second overrides the first */
} bl_walk_course;

static inline float bl_walk_lesser(float a, float b) { return a < b ? a : b; }
static inline float bl_walk_greater(float a, float b) { return a > b ? a : b; }

static inline bool bl_walk_is_sound(bl_walk_vector origin, bl_walk_vector direction) {
    bool bounded = true, moves = false;
    for (int axis = 0; axis < 3; axis++) {
        bounded &= (fabsf(origin[axis]) <= BL_BVH_RANGE) & (fabsf(direction[axis]) <= BL_BVH_RANGE);
        moves |= fabsf(direction[axis]) >= 1 / BL_BVH_RANGE;
    }
    return bounded & moves;
}

/* It stays finite, so that no box test meets a NaN. */
static inline float bl_walk_slope(float d) {
    return 1 / copysignf(bl_walk_greater(fabsf(d), 1 / BL_BVH_RANGE), d);
}

static inline bl_walk_course bl_walk_aim(bl_walk_vector origin, bl_walk_vector d) {
    return (bl_walk_course){origin,
                            d,
                            {bl_walk_slope(d.x), bl_walk_slope(d.y), bl_walk_slope(d.z)},
                            fabsf(d.y) > fabsf(d.x),
                            fabsf(d.z) > bl_walk_greater(fabsf(d.x), fabsf(d.y))};
}

static inline bl_walk_vector bl_walk_vector_at(const float *xyz) {
    return (bl_walk_vector){xyz[0], xyz[1], xyz[2]};
}

/* Where the ray enters the box, or infinity. */
static inline float bl_walk_enter(const bl_walk_course *c, const bl_flat_box *box, float limit) {
    bl_walk_vector a = (bl_walk_vector_at(box->lower) - c->origin) * c->slope;
    bl_walk_vector b = (bl_walk_vector_at(box->upper) - c->origin) * c->slope;
    float near = 0, far = limit;
    for (int axis = 0; axis < 3; axis++) {
        near = bl_walk_greater(near, c->slope[axis] > 0 ? a[axis] : b[axis]);
        far = bl_walk_lesser(far, c->slope[axis] > 0 ? b[axis] : a[axis]);
    }
    return near * BL_BVH_NEAR_SLACK <= far ? near : INFINITY;
}

/* So that the direction is longest on the last axis. */
static inline bl_walk_vector bl_walk_turn(const bl_walk_course *c, bl_walk_vector v) {
    return c->longest_z ? v : c->longest_y ? v.zxy : v.yzx;
}

/* Where a ray's line meets a triangle's plane. */
typedef struct bl_walk_crossing {
    bl_walk_vector tuv;
    float facing; /* positive from the front */
    bool inside;
} bl_walk_crossing;

/* The rounded products are compared, so that two triangles agree about their edge even where the compiler
 * would fuse a difference. */
static inline bl_walk_crossing bl_walk_cross(const bl_walk_course *c, const bl_walk_vector corners[3]) {
    float z_slope = bl_walk_turn(c, c->slope).z;
    bl_walk_vector shear = bl_walk_turn(c, c->direction) * z_slope, x = 0, y = 0, z = 0;
    for (int k = 0; k < 3; k++) {
        bl_walk_vector p = bl_walk_turn(c, corners[k] - c->origin);
        x[k] = p.x - shear.x * p.z, y[k] = p.y - shear.y * p.z, z[k] = p.z;
    }
    bl_walk_vector left = x.zxy * y.yzx, right = y.zxy * x.yzx, weights = left - right;
    bool inside = ((left.x >= right.x) & (left.y >= right.y) & (left.z >= right.z)) |
                  ((left.x <= right.x) & (left.y <= right.y) & (left.z <= right.z));
    float sum = weights.x + weights.y + weights.z, scale = 1 / sum;
    float u = weights.y * scale, v = weights.z * scale;
    float t = (z.x + u * (z.y - z.x) + v * (z.z - z.x)) * z_slope;
    return (bl_walk_crossing){{t, u, v}, z_slope > 0 ? sum : -sum, inside};
}

/* t, u and v, with t negative or NaN for a miss. */
static inline bl_walk_vector bl_walk_meet_corners(const bl_walk_course *c, const float at[3][3]) {
    bl_walk_vector corners[] = {bl_walk_vector_at(at[0]), bl_walk_vector_at(at[1]), bl_walk_vector_at(at[2])};
    bl_walk_crossing crossing = bl_walk_cross(c, corners);
    return (bl_walk_vector){crossing.inside ? crossing.tuv.x : -1, crossing.tuv.y, crossing.tuv.z};
}

static inline bl_walk_vector bl_walk_meet_triangle(const bl_walk_course *c, const bl_flat_triangle *row) {
    return bl_walk_meet_corners(c, row->corners);
}

static inline bl_walk_course bl_walk_into(const bl_flat_instance *row, const bl_walk_ray *ray) {
    bl_walk_vector origin = 0, direction = 0;
    for (int k = 0; k < 3; k++) {
        bl_walk_vector m = bl_walk_vector_at(row->to_group[k]), o = m * ray->origin, d = m * ray->direction;
        origin[k] = o.x + o.y + o.z + row->to_group[k][3];
        direction[k] = d.x + d.y + d.z;
    }
    return bl_walk_aim(origin, direction);
}

typedef struct bl_walker {
    bl_walk_course course;
    bl_walk_hit best;
    uint32_t link, height;           /* the next record, and how many more are on the stack */
    uint32_t instance, outer_height; /* the one that it is in, and the height at which it went in */
} bl_walker;

static inline bl_walker bl_walk_begin(const bl_walk_ray *ray) {
    return (bl_walker){.course = bl_walk_aim(ray->origin, ray->direction),
                       .best = {.shape = BL_FLAT_NOTHING, .t = ray->limit, .instance = BL_FLAT_NOTHING},
                       .instance = BL_FLAT_NOTHING};
}

static inline void bl_walk_go_in(bl_walker *w, const bl_flat_instance *row, const bl_walk_ray *ray) {
    w->course = bl_walk_into(row, ray);
    w->instance = row->shape, w->outer_height = w->height;
}

/* Of the instance, if what is next on the stack lies outside it. */
static inline void bl_walk_come_out(bl_walker *w, const bl_walk_ray *ray, bl_walk_options options) {
    if (options.instances & (w->instance != BL_FLAT_NOTHING) & (w->height == w->outer_height)) {
        w->course = bl_walk_aim(ray->origin, ray->direction);
        w->instance = BL_FLAT_NOTHING;
    }
}

static inline void bl_walk_keep(bl_walker *w, uint32_t shape, uint32_t primitive, bl_walk_vector tuv,
                                bl_walk_options options) {
    if ((options.touching ? tuv.x >= 0 : tuv.x > 0) & (tuv.x < w->best.t))
        w->best = (bl_walk_hit){shape, primitive, tuv.x, tuv.y, tuv.z, w->instance};
}

static inline void bl_walk_fork(bl_walker *w, uint32_t *stack, bl_flat_fork fork) {
    float first = bl_walk_enter(&w->course, &fork.boxes[0], w->best.t);
    float second = bl_walk_enter(&w->course, &fork.boxes[1], w->best.t);
    bool swapped = second < first;
    if (bl_walk_greater(first, second) < INFINITY)
        stack[w->height++] = swapped ? fork.links[0] : fork.links[1];
    w->link = swapped ? fork.links[1] : first < INFINITY ? fork.links[0] : BL_FLAT_NOTHING;
}

static inline void bl_walk_step(bl_walker *w, uint32_t *stack, const uint32_t *tree, const bl_walk_ray *ray,
                                bl_walk_options options) {
    uint32_t kind = w->link & BL_FLAT_KIND_MASK;
    const uint32_t *record = tree + (w->link - kind);
    w->link = BL_FLAT_NOTHING;
    if (kind == BL_FLAT_FORK) bl_walk_fork(w, stack, *(const bl_flat_fork *)record);
    if (kind == BL_FLAT_TRIANGLE) {
        bl_flat_triangle row = *(const bl_flat_triangle *)record;
        bl_walk_keep(w, row.shape, row.primitive, bl_walk_meet_triangle(&w->course, &row), options);
        w->link = row.next;
    }
    if (kind == BL_FLAT_BOX) {
        bl_flat_other row = *(const bl_flat_other *)record;
        bl_walk_ray local = {w->course.origin, w->course.direction, w->best.t};
        bl_walk_keep(w, row.shape, row.primitive, bl_walk_meet_other(row.shape, row.primitive, local),
                     options);
    }
    if (options.instances & (kind == BL_FLAT_INSTANCE)) {
        bl_flat_instance row = *(const bl_flat_instance *)record;
        bl_walk_go_in(w, &row, ray);
        w->link = row.root;
    }
}

static inline void bl_walk_resume(bl_walker *w, const uint32_t *stack, const bl_walk_ray *ray,
                                  bl_walk_options options) {
    bl_walk_come_out(w, ray, options);
    w->link = stack[--w->height];
}

static inline bl_walk_hit bl_walk_tree(const uint32_t *tree, bl_walk_ray ray, bl_walk_options options) {
    uint32_t stack[BL_FLAT_STACK];
    bl_walker w = bl_walk_begin(&ray);
    for (bool going = (ray.limit > 0) & bl_walk_is_sound(ray.origin, ray.direction); going;) {
        bl_walk_step(&w, stack, tree, &ray, options);
        if ((w.link == BL_FLAT_NOTHING) & (w.height > 0)) bl_walk_resume(&w, stack, &ray, options);
        going = (w.link != BL_FLAT_NOTHING) & !(options.any & (w.best.shape != BL_FLAT_NOTHING));
    }
    return w.best;
}
