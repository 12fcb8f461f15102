/* The working memory of queries, and the traversal that is compiled for each instruction set. */
#pragma once

#include "bvh/layout.h"
#include "bvh/vector.h"

enum {
    BL_BVH_FLIGHT = 64,        /* rays under way at once; a set of them is a uint64_t */
    BL_BVH_STACK_ROOM = 16384, /* shared among them: in a very deep tree fewer fly */
};

/* The rays in flight, in columns with an entry for each slot, so that they are aimed a vector at a time.
 * Each is in the space of the tree that it is in. */
struct bl_bvh_scratch {
    bl_bvh_candidates candidates;
    _Alignas(64) uint8_t kinds[BL_BVH_FLIGHT]; /* of each ray's next record: the work lists */
    float origin[3][BL_BVH_FLIGHT], direction[3][BL_BVH_FLIGHT], limit[BL_BVH_FLIGHT];

    /* What `aim` derives from those. */
    float slope[3][BL_BVH_FLIGHT], intercept[3][BL_BVH_FLIGHT];
    float from[3][BL_BVH_FLIGHT], shear[3][BL_BVH_FLIGHT];
    uint32_t octant[BL_BVH_FLIGHT];
    uint32_t entry[3][BL_BVH_FLIGHT];   /* the byte offset in a node of the planes that it meets first */
    uint32_t corners[3][BL_BVH_FLIGHT]; /* and in a leaf, of the coordinates on each turned axis */

    uint32_t index[BL_BVH_FLIGHT]; /* in the query */
    uint32_t instance[BL_BVH_FLIGHT];
    const bl_bvh *tree[BL_BVH_FLIGHT];
    const uint32_t *words[BL_BVH_FLIGHT]; /* of `tree` */
    const void *at[BL_BVH_FLIGHT];        /* the record that it visits next */
    uint32_t *bottom[BL_BVH_FLIGHT];
    uint32_t *top[BL_BVH_FLIGHT]; /* one past the newest link on its stack */

    /* Links, and BL_BVH_NEARS words after each the distance at which the ray enters its box. */
    _Alignas(64) uint32_t stacks[2 * BL_BVH_STACK_ROOM + 512];
};

enum { BL_BVH_NEARS = BL_BVH_STACK_ROOM + 512 };

bl_bvh_trace_fn bl_bvh_trace_portable, bl_bvh_trace_avx2, bl_bvh_trace_avx512;

/* Finds the closest hits of up to BL_BVH_FLIGHT rays from `first` on, of which `live`, not empty, are those
 * with a positive limit. False, with nothing written, if they do not make a good packet. */
typedef bool bl_bvh_packet_fn(const bl_bvh *bvh, const bl_bvh_query *query, uint32_t first, uint64_t live,
                              uint32_t *stack);
bl_bvh_packet_fn bl_bvh_packet_portable, bl_bvh_packet_avx2, bl_bvh_packet_avx512;
