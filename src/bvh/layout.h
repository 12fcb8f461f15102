/* A tree in memory: one buffer of 32-bit words, holding nodes (the root first) and then leaves.
 * A link is the offset of a record in words, a multiple of 8, plus the record's kind. */
#pragma once

#include "bvh/bvh.h"
#include "bvh/margins.h"

enum { BL_BVH_WIDTH = 8 }; /* children in a node, and triangles in a leaf */

typedef enum bl_bvh_kind {
    BL_BVH_NODE,
    BL_BVH_TRIANGLES,
    BL_BVH_BOX,
    BL_BVH_INSTANCE,
    BL_BVH_NOTHING,
} bl_bvh_kind;

enum { BL_BVH_KIND_MASK = 7 };

typedef struct bl_bvh_node {
    float planes[3][2][BL_BVH_WIDTH]; /* [axis][lower, upper][child]; an empty box runs from +∞ to -∞ */
    uint32_t links[BL_BVH_WIDTH];
    /* The children from back to front, four bits each from the lowest, for each octant of directions.
     * Bit a of an octant is the sign bit of the direction's component a. */
    uint32_t orders[8];
} bl_bvh_node;

/* In leaves, `shape` is a position in the list that the tree was built from. */
typedef struct bl_bvh_triangles {
    float vertices[3][3][BL_BVH_WIDTH]; /* [axis][corner][triangle]; NaN where there is nothing to hit */
    uint32_t shape[BL_BVH_WIDTH];       /* BL_BVH_UNUSED after the last triangle */
    uint32_t primitive[BL_BVH_WIDTH];
} bl_bvh_triangles;

#define BL_BVH_UNUSED UINT32_MAX

typedef struct bl_bvh_box {
    _Alignas(32) uint32_t shape;
    uint32_t primitive;
} bl_bvh_box;

typedef struct bl_bvh_instance {
    _Alignas(32) uint32_t shape;
    float to_group[3][4];
} bl_bvh_instance;

/* What a tree remembers of a shape. */
typedef struct bl_bvh_member {
    uint32_t id, count;
    bl_bvh_kind kind;
    const bl_bvh *group;
} bl_bvh_member;

/* How many boxes a ray can expect to enter: in the whole tree, and within one node. The first misses what
 * happens to a small mesh on a large floor, and the second what happens near the root. */
typedef struct bl_bvh_cost {
    double whole, local;
} bl_bvh_cost;

typedef bl_status bl_bvh_trace_fn(const bl_bvh *bvh, const bl_bvh_query *query, bl_bvh_scratch *scratch);

struct bl_bvh {
    uint32_t *words;
    size_t word_count, node_count; /* a node comes after its parent */
    bl_bvh_member *members;
    size_t member_count;
    bool has_instances;
    uint32_t stack_need, group_stack_need; /* the most links a ray can have waiting, here and in any group */
    bl_bvh_cost cost, built_cost;
    uint64_t build; /* rises with each one. Refits and copies keep it */
    bl_bvh_trace_fn *trace;
};

static inline bl_bvh_kind bl_bvh_kind_of(uint32_t link) { return link & BL_BVH_KIND_MASK; }

static inline void *bl_bvh_follow(const bl_bvh *bvh, uint32_t link) {
    return bvh->words + (link & ~(uint32_t)BL_BVH_KIND_MASK);
}
