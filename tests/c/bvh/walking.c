/* The walks in kernel C, and the refit of the wide one's tree, compiled natively, against the hand-written
 * traversal. */
#include "bvh/wide_refit.h"
#include "bvh/wide_walk.h"
#include "bvh/world.h"

#include "base/memory.h"
#include "bvh/flatten.h"
#include "bvh/wide_plan.h"

#include <string.h>

static const bl_bvh_query *current;
static const world *current_world;

static const float *bl_wide_corner(uint32_t shape, uint32_t primitive, uint32_t corner) {
    const world *w =
        shape - current_world->first_id < current_world->count ? current_world : current_world->group;
    const bl_bvh_shape *mesh = &w->shapes[shape - w->first_id];
    return mesh->positions + (size_t)3 * mesh->faces[3 * primitive + corner];
}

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

typedef bl_walk_hit walk_fn(const uint32_t *tree, bl_walk_ray ray, bl_walk_options options);

static void check_ray(walk_fn *walk, const uint32_t *tree, const bl_bvh_query *query, uint32_t i) {
    size_t n = query->stride;
    const float *r = query->rays + i;
    const uint32_t *wanted = query->hits + i;
    bl_walk_ray ray = {{r[0], r[n], r[2 * n]}, {r[3 * n], r[4 * n], r[5 * n]}, r[6 * n]};
    bl_walk_hit hit = walk(tree, ray, (bl_walk_options){query->any, .instances = true});
    if ((hit.shape == MISS) != (*wanted == MISS)) FAIL("only one traversal hits with ray %u", i);
    if (query->any || hit.shape == MISS) return;
    float t;
    memcpy(&t, &wanted[BL_HIT_T * n], sizeof t);
    bool same = hit.shape == *wanted && hit.primitive == wanted[BL_HIT_PRIMITIVE * n] &&
                hit.instance == wanted[BL_HIT_INSTANCE * n];
    /* Another primitive will do only in a tie. */
    if (!(fabsf(hit.t - t) <= t * (same ? 1e-3F : 1e-6F))) FAIL("ray %u ends at %g, not %g", i, hit.t, t);
}

static void refit(const bl_wide_plan *plan, const bl_bvh *bvh) {
    float *given = BL_ALLOC(float, plan->given_count);
    bl_wide_refit r = {plan->words, BL_ALLOC(bl_flat_box, plan->node_count), given};
    CHECK_OK(bl_wide_plan_give(given, plan, bvh));
    for (uint32_t level = plan->level_count; level--;)
        for (uint32_t n = plan->level_starts[level]; n < plan->level_starts[level + 1]; n++)
            bl_wide_refit_node(&r, plan->nodes[n]);
    bl_free(r.boxes);
    bl_free(given);
}

/* The plan is kept for as long as it fits, so after a refit it is that of the earlier positions. */
static const uint32_t *wide_tree_of(const bl_bvh *bvh) {
    static bl_wide_plan plan;
    if (!bl_wide_plan_fits(&plan, bvh)) {
        bl_wide_plan_clear(&plan);
        CHECK_OK(bl_wide_plan_make(&plan, bvh));
    }
    refit(&plan, bvh);
    return plan.words;
}

void check_walks(const world *w, const bl_bvh_query *query) {
    uint32_t *flat;
    size_t count;
    current = query, current_world = w;
    CHECK_OK(bl_bvh_flatten(&flat, &count, w->bvh));
    const uint32_t *wide = wide_tree_of(w->bvh);
    for (uint32_t i = 0; i < query->count; i++) {
        check_ray(bl_walk_tree, flat, query, i);
        check_ray(bl_walk_wide_tree, wide, query, i);
    }
    bl_free(flat);
}
