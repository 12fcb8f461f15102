/* The working memory of queries, and the traversal that is compiled for each instruction set. */
#pragma once

#include "bvh/layout.h"
#include "bvh/vector.h"

enum {
    BL_BVH_FLIGHT = 64,        /* rays under way at once; a set of them is a uint64_t */
    BL_BVH_STACK_ROOM = 16384, /* shared among them: in a very deep tree fewer fly */
};

/* A ray in flight, in the space of the tree that it is in. */
typedef struct bl_bvh_ray {
    /* For nodes: it meets the plane at p at t = p × slope + intercept. */
    _Alignas(64) float slope[3];
    float limit;
    float intercept[3];
    uint32_t octant;
    uint8_t entry[4], exit[4]; /* which of a node's planes it meets first and last, on each axis */
    const void *at;            /* the record that it visits next */
    const uint32_t *words;     /* of `tree` */
    uint32_t *top;             /* one past the newest link on its stack */

    /* For triangles: axes in turn so that the direction is longest in the last. */
    float from[3], shear[3];
    uint8_t axes[4];
    uint32_t index; /* in the query */
    uint32_t instance;
    uint32_t *bottom;
    const bl_bvh *tree;

    float4 origin, direction;
} bl_bvh_ray;

struct bl_bvh_scratch {
    bl_bvh_candidates candidates;
    bl_bvh_ray rays[BL_BVH_FLIGHT];
    _Alignas(64) uint8_t kinds[BL_BVH_FLIGHT]; /* of each ray's next record: the work lists */
    /* Links, and BL_BVH_NEARS words after each the distance at which the ray enters its box. */
    _Alignas(64) uint32_t stacks[2 * BL_BVH_STACK_ROOM + 512];
};

enum { BL_BVH_NEARS = BL_BVH_STACK_ROOM + 512 };

bl_bvh_trace_fn bl_bvh_trace_portable, bl_bvh_trace_avx2, bl_bvh_trace_avx512;

/* Finds the closest hits of up to BL_BVH_FLIGHT rays from `first` on, where packets suit them.
 * Returns the set of rays that it has settled. */
typedef uint64_t bl_bvh_packets_fn(const bl_bvh *bvh, const bl_bvh_query *query, uint32_t first,
                                   uint32_t *stack);
bl_bvh_packets_fn bl_bvh_packets_portable, bl_bvh_packets_avx2, bl_bvh_packets_avx512;
