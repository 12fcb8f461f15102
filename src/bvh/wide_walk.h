/* One ray's walk through a wide tree, in kernel C. Its promises, its rays and its tests of primitives are
 * those of walk.h. The children that a ray enters wait as one mask, so a node takes one place on the stack.
 */
#pragma once

#include "bvh/walk.h"
#include "bvh/wide.h"

/* Of one node. Those that are left are bits 0 to 7 of `state`, nearest first, and above them are its kinds.
 */
typedef struct bl_wide_children {
    uint32_t first, state;
} bl_wide_children;

static inline bool bl_wide_has_more(bl_wide_children c) { return c.state & 255; }

/* A slot's number, exclusive-or this, is its place in the ray's order. */
static inline uint32_t bl_wide_octant(const bl_walk_course *c) {
    return (c->slope.x > 0 ? 0 : 1) | (c->slope.y > 0 ? 0 : 2) | (c->slope.z > 0 ? 0 : 4);
}

static inline bl_wide_children bl_wide_root(const bl_walk_course *c, uint32_t root) {
    return (bl_wide_children){root, BL_WIDE_NODE << 8 | 1U << bl_wide_octant(c)};
}

static inline float bl_wide_plane(uint32_t word, uint32_t k) { return (float)(int32_t)(word >> 8 * k & 255); }

/* Which of the four slots of that half the ray enters. */
static inline uint32_t bl_wide_enter_half(const bl_walker *w, const bl_wide_node *node, uint32_t half) {
    const bl_walk_course *c = &w->course;
    bl_walk_vector start = (bl_walk_vector_at(node->origin) - c->origin) * c->slope, step = 0;
    uint32_t nears[3], fars[3], entered = 0;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t lower = node->planes[axis][0][half], upper = node->planes[axis][1][half];
        nears[axis] = c->slope[axis] > 0 ? lower : upper, fars[axis] = c->slope[axis] > 0 ? upper : lower;
        step[axis] = bl_wide_step(node->steps, axis) * c->slope[axis];
    }
    for (uint32_t k = 0; k < 4; k++) {
        float near = 0, far = w->best.t;
        for (int axis = 0; axis < 3; axis++) {
            near = bl_walk_greater(near, bl_wide_plane(nears[axis], k) * step[axis] + start[axis]);
            far = bl_walk_lesser(far, bl_wide_plane(fars[axis], k) * step[axis] + start[axis]);
        }
        entered |= near * BL_BVH_NEAR_SLACK <= far ? 1U << k : 0;
    }
    return entered;
}

static inline bl_wide_children bl_wide_enter(const bl_walker *w, bl_wide_node node) {
    uint32_t octant = bl_wide_octant(&w->course);
    uint32_t mask = bl_wide_enter_half(w, &node, 0) | bl_wide_enter_half(w, &node, 1) << 4;
    mask &= (node.kinds | node.kinds >> 8) & 255;
    mask = octant & 1 ? (mask & 0x55) << 1 | (mask >> 1 & 0x55) : mask;
    mask = octant & 2 ? (mask & 0x33) << 2 | (mask >> 2 & 0x33) : mask;
    mask = octant & 4 ? (mask & 0x0f) << 4 | mask >> 4 : mask;
    return (bl_wide_children){node.first, node.kinds << 8 | mask};
}

static inline void bl_wide_meet(bl_walker *w, bl_wide_primitive row, bl_walk_options options) {
    bl_walk_ray local = {w->course.origin, w->course.direction, w->best.t};
    bl_walk_vector tuv = row.given == BL_FLAT_NOTHING ? bl_walk_meet_corners(&w->course, row.corners)
                                                      : bl_walk_meet_other(row.shape, row.primitive, local);
    bl_walk_keep(w, row.shape, row.primitive, tuv, options);
}

/* Takes the nearest child that is left, and gives those to go on with. */
static inline bl_wide_children bl_wide_take(bl_walker *w, bl_wide_children *stack, bl_wide_children left,
                                            const uint32_t *tree, const bl_walk_ray *ray,
                                            bl_walk_options options) {
    uint32_t slot = (uint32_t)__builtin_ctz(left.state) ^ bl_wide_octant(&w->course);
    uint32_t kind = bl_wide_kind(left.state >> 8, slot);
    const uint32_t *record = tree + left.first + bl_wide_offset(left.state >> 8, slot);
    left.state &= left.state - 1;
    if (kind == BL_WIDE_PRIMITIVE) {
        bl_wide_meet(w, *(const bl_wide_primitive *)record, options);
        return left;
    }
    if (bl_wide_has_more(left)) stack[w->height++] = left;
    if (!options.instances | (kind == BL_WIDE_NODE)) return bl_wide_enter(w, *(const bl_wide_node *)record);
    bl_flat_instance row = *(const bl_flat_instance *)record;
    bl_walk_go_in(w, &row, ray);
    return bl_wide_root(&w->course, row.root);
}

static inline bl_walk_hit bl_walk_wide_tree(const uint32_t *tree, bl_walk_ray ray, bl_walk_options options) {
    bl_wide_children stack[BL_WIDE_STACK];
    bl_walker w = bl_walk_begin(&ray);
    bl_wide_children left = bl_wide_root(&w.course, 0);
    for (bool going = (ray.limit > 0) & bl_walk_is_sound(ray.origin, ray.direction); going;) {
        left = bl_wide_take(&w, stack, left, tree, &ray, options);
        if (!bl_wide_has_more(left) & (w.height > 0)) {
            bl_walk_come_out(&w, &ray, options);
            left = stack[--w.height];
        }
        going = bl_wide_has_more(left) & !(options.any & (w.best.shape != BL_FLAT_NOTHING));
    }
    return w.best;
}
