/* Lays a tree out as wide.h has it, but for what depends on positions, which wide_refit.h fills in. */
#pragma once

#include "bvh/bvh.h"
#include "bvh/wide.h"

typedef struct bl_wide_plan {
    uint32_t *words;
    uint32_t *nodes; /* their offsets, by number. Those of one level follow each other, the roots first */
    size_t word_count, node_count;
    uint32_t level_starts[BL_WIDE_STACK + 1], level_count;
    struct bl_wide_source *sources; /* of the given numbers */
    size_t source_count, given_count;
    uint64_t build; /* the latest among those of its trees */
} bl_wide_plan;

/* Clear it whether or not this fails. BL_UNSUPPORTED if the words would pass 2 GiB, or it is too deep. */
bl_status bl_wide_plan_make(bl_wide_plan *out, const bl_bvh *bvh);
void bl_wide_plan_clear(bl_wide_plan *plan);

/* For a tree that has come from the plan's: whether that was by refits and copies alone. */
bool bl_wide_plan_fits(const bl_wide_plan *plan, const bl_bvh *bvh);

/* Writes the boxes of what is no triangle, and the transforms of instances, as a tree that fits has them. */
bl_status bl_wide_plan_give(float *given, const bl_wide_plan *plan, const bl_bvh *bvh);
