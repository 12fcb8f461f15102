/* The walk in kernel C, compiled natively, against the hand-written traversal. */
#include "bvh/walk.h"
#include "bvh/world.h"

#include "base/memory.h"
#include "bvh/flatten.h"

#include <string.h>

static const bl_bvh_query *current;

static bl_walk_vector bl_walk_meet_other(uint32_t shape, uint32_t primitive, bl_walk_ray ray) {
    static bl_bvh_candidates one = {.count = 1};
    for (int axis = 0; axis < 3; axis++) {
        one.rays[BL_RAY_ORIGIN + axis][0] = ray.origin[axis];
        one.rays[BL_RAY_DIRECTION + axis][0] = ray.direction[axis];
    }
    one.rays[BL_RAY_LIMIT][0] = ray.limit;
    one.hits[BL_HIT_SHAPE][0] = shape, one.hits[BL_HIT_PRIMITIVE][0] = primitive;
    CHECK_OK(current->intersect(current->user, &one));
    float t;
    memcpy(&t, one.hits[BL_HIT_T], sizeof t);
    return (bl_walk_vector){t, 0, 0};
}

static void check_ray(const uint32_t *tree, const bl_bvh_query *query, uint32_t i) {
    size_t n = query->stride;
    const float *r = query->rays + i;
    const uint32_t *wanted = query->hits + i;
    bl_walk_ray ray = {{r[0], r[n], r[2 * n]}, {r[3 * n], r[4 * n], r[5 * n]}, r[6 * n]};
    bl_walk_hit hit = bl_walk_tree(tree, ray, (bl_walk_options){query->any, .instances = true});
    if ((hit.shape == MISS) != (*wanted == MISS)) FAIL("only one traversal hits with ray %u", i);
    if (query->any || hit.shape == MISS) return;
    float t;
    memcpy(&t, &wanted[BL_HIT_T * n], sizeof t);
    bool same = hit.shape == *wanted && hit.primitive == wanted[BL_HIT_PRIMITIVE * n] &&
                hit.instance == wanted[BL_HIT_INSTANCE * n];
    /* Another primitive will do only in a tie. */
    if (!(fabsf(hit.t - t) <= t * (same ? 1e-3F : 1e-6F))) FAIL("ray %u ends at %g, not %g", i, hit.t, t);
}

void check_walk(const bl_bvh *bvh, const bl_bvh_query *query) {
    uint32_t *tree;
    size_t count;
    CHECK_OK(bl_bvh_flatten(&tree, &count, bvh));
    current = query;
    for (uint32_t i = 0; i < query->count; i++) check_ray(tree, query, i);
    bl_free(tree);
}
