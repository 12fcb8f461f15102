/* Fills in all that depends on positions in one node of a wide tree, in kernel C. */
#pragma once

#include "bvh/margins.h"
#include "bvh/wide.h"

#include <math.h>
#include <stdbool.h>

/* In steps. It covers the rounding errors of a ray's test that grow with the node. */
#define BL_WIDE_MARGIN 0x1p-6F

/* A step times a slope does not underflow. */
#define BL_WIDE_LEAST_STEP 0x1p-60F

#define BL_WIDE_NO_BOX ((bl_flat_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

/* The including file defines this: the x, y and z of a triangle's corner. */
static const float *bl_wide_corner(uint32_t shape, uint32_t primitive, uint32_t corner);

typedef struct bl_wide_refit {
    uint32_t *tree;
    bl_flat_box *boxes; /* exact, by the numbers of the nodes */
    const float *given;
} bl_wide_refit;

static inline void bl_wide_join(bl_flat_box *box, const float *lower, const float *upper) {
    for (int axis = 0; axis < 3; axis++) {
        box->lower[axis] = fminf(box->lower[axis], lower[axis]);
        box->upper[axis] = fmaxf(box->upper[axis], upper[axis]);
    }
}

static inline bl_flat_box bl_wide_refit_triangle(bl_wide_primitive *row) {
    bl_flat_box box = BL_WIDE_NO_BOX;
    float corners[3][3], reach = 0;
    bool sound = true;
    for (uint32_t k = 0; k < 3; k++) {
        const float *corner = bl_wide_corner(row->shape, row->primitive, k);
        for (int axis = 0; axis < 3; axis++) {
            corners[k][axis] = corner[axis];
            sound &= fabsf(corners[k][axis]) <= BL_BVH_RANGE;
            reach = fmaxf(reach, fabsf(corners[k][axis]));
        }
        bl_wide_join(&box, corners[k], corners[k]);
    }
    for (int axis = 0; axis < 3; axis++) {
        for (int k = 0; k < 3; k++) row->corners[k][axis] = sound ? corners[k][axis] : NAN;
        box.lower[axis] -= BL_BVH_PADDING * reach, box.upper[axis] += BL_BVH_PADDING * reach;
    }
    return sound ? box : BL_WIDE_NO_BOX;
}

static inline bl_flat_box bl_wide_refit_child(const bl_wide_refit *r, uint32_t *record, uint32_t kind) {
    if (!kind) return BL_WIDE_NO_BOX;
    if (kind == BL_WIDE_NODE) return r->boxes[((bl_wide_node *)record)->number];
    if (kind == BL_WIDE_PRIMITIVE) {
        bl_wide_primitive *row = (bl_wide_primitive *)record;
        if (row->given == BL_FLAT_NOTHING) return bl_wide_refit_triangle(row);
        return *(const bl_flat_box *)(r->given + row->given);
    }
    bl_wide_instance *row = (bl_wide_instance *)record;
    const float *given = r->given + row->given;
    for (int i = 0; i < 12; i++) row->placement.to_group[i / 4][i % 4] = given[6 + i];
    return *(const bl_flat_box *)given;
}

/* Rounds the boxes outwards along one axis, and gives the exponent of the step. An empty one runs from 255
 * to 0. */
static inline uint32_t bl_wide_quantise(bl_wide_node *node, const bl_flat_box *boxes, const bl_flat_box *all,
                                        int axis) {
    float origin = all->lower[axis] <= all->upper[axis] ? all->lower[axis] : 0;
    float least = fmaxf((all->upper[axis] - origin) / 253, BL_WIDE_LEAST_STEP);
    uint32_t exponent = (__builtin_bit_cast(uint32_t, least) + 0x7fffff) >> 23;
    float scale = 1 / bl_wide_step(exponent, 0);
    node->origin[axis] = origin;
    for (int half = 0; half < 2; half++) {
        uint32_t lowers = 0, uppers = 0;
        for (int k = 0; k < 4; k++) {
            const bl_flat_box *box = &boxes[4 * half + k];
            float lower = floorf((box->lower[axis] - origin) * scale - BL_WIDE_MARGIN);
            float upper = ceilf((box->upper[axis] - origin) * scale + BL_WIDE_MARGIN);
            lowers |= (uint32_t)fminf(fmaxf(lower, 0), 255) << 8 * k;
            uppers |= (uint32_t)fmaxf(upper, 0) << 8 * k;
        }
        node->planes[axis][0][half] = lowers, node->planes[axis][1][half] = uppers;
    }
    return exponent;
}

/* The nodes below it must have been refitted. */
static inline void bl_wide_refit_node(const bl_wide_refit *r, uint32_t at) {
    bl_wide_node *node = (bl_wide_node *)(r->tree + at);
    bl_flat_box boxes[BL_WIDE_SLOTS], all = BL_WIDE_NO_BOX;
    for (uint32_t slot = 0; slot < BL_WIDE_SLOTS; slot++) {
        uint32_t *record = r->tree + node->first + bl_wide_offset(node->kinds, slot);
        boxes[slot] = bl_wide_refit_child(r, record, bl_wide_kind(node->kinds, slot));
        bl_wide_join(&all, boxes[slot].lower, boxes[slot].upper);
    }
    uint32_t steps = 0;
    for (int axis = 0; axis < 3; axis++) steps |= bl_wide_quantise(node, boxes, &all, axis) << 8 * axis;
    node->steps = steps;
    r->boxes[node->number] = all;
}
