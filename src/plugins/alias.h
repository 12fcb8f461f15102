/* Choosing among weights in constant time: Walker, "An Efficient Method for Generating Discrete Random
 * Variables with General Distributions", TOMS 1977. Take a row evenly; keep it with probability `share`, or
 * else take its `other`.
 *
 * A float has too few bits to pick one row in a million and then toss for it, so the rows form a grid, and
 * each of two random numbers picks along one side. */
#pragma once

#include "base/status.h"
#include "plugins/kernel.h"

typedef struct bl_alias {
    float share;
    uint32_t other;
} bl_alias;

double bl_sum_of(const float *weights, size_t count);

/* No weight is negative, and `total` is their sum in double precision. If that is zero the choice is even.
 * Fails with BL_INVALID if it is not finite. */
bl_status bl_alias_build(bl_alias *rows, const float *weights, uint32_t count, double total);

typedef struct bl_cell {
    int32_t x, y;
    bl_vec2 rest; /* of the random numbers, again uniform */
} bl_cell;

static inline bl_cell bl_pick_cell(bl_vec2 u, bl_uint2 size) {
    bl_vec2 whole = {(float)(int32_t)size.x, (float)(int32_t)size.y}, at = u * whole;
    bl_vec2 cell = {bl_min(floorf(at.x), whole.x - 1), bl_min(floorf(at.y), whole.y - 1)};
    return (bl_cell){(int32_t)cell.x, (int32_t)cell.y, at - cell};
}

/* What is left of `u` after comparing it with `share`, again uniform. */
static inline float bl_after_toss(float u, float share) {
    bool kept = u < share;
    return (kept ? u : u - share) / (kept ? share : bl_max(1 - share, 0x1p-24f));
}
