/* Fills a forest's triangles, boxes and dipoles from its items. It recurses no deeper than BL_FLAT_STACK. */
#include "array/spatial/refit.h"

#include "array/spatial/fit.h"

static bounds fit_below(bl_fitting *f, uint32_t link) {
    if (!is_fork(link)) return fit_leaf(f, link);
    const bl_flat_fork *fork = (const bl_flat_fork *)(f->tree + link);
    bounds sides[2];
    for (int side = 0; side < 2; side++) {
        sides[side] = fit_below(f, fork->links[side]);
        set_side(f, link, side, sides[side]);
    }
    return join(sides[0], sides[1]);
}

static bl_forest_tally fit_tree(bl_forest *forest, uint32_t root, const bl_spatial_items *items) {
    bl_fitting f = {items->points, items->uppers, items->indices,
                    .tree = (uint32_t *)forest + forest->roots[root].offset,
                    .has_dipoles = forest->has_dipoles && root == 0};
    fit_below(&f, 0);
    return f.tally;
}

bl_status bl_spatial_check(const bl_spatial_items *items) {
    if (items->kind == BL_SPATIAL_BOXES) return BL_OK;
    if (items->kind != BL_SPATIAL_MESH) return bl_fail(BL_INVALID, "a tree is of a mesh or of boxes");
    for (size_t i = 0; i < (size_t)3 * items->count; i++)
        if ((uint32_t)items->indices[i] >= items->point_count)
            return bl_fail(BL_INVALID, "triangle %zu uses point %d of %u", i / 3, items->indices[i],
                           items->point_count);
    return BL_OK;
}

bl_status bl_forest_check(const bl_forest *forest, const bl_spatial_items *items) {
    if (items->kind == forest->kind && items->count == forest->item_count) return BL_OK;
    return bl_fail(BL_INVALID, "cannot refit a tree to items of another kind or number");
}

void bl_forest_conclude(bl_forest *forest, bl_forest_tally tally) {
    forest->mean_edge = (float)(tally.edges / (3.0 * BL_MAX(forest->item_count - tally.lost, 1)));
    if (tally.lost)
        bl_log(BL_LOG_WARNING, "no query will find %u items whose coordinates are NaN or beyond %g",
               tally.lost, BL_BVH_RANGE);
}

void bl_forest_fill(bl_forest *forest, const bl_spatial_items *items) {
    bl_forest_conclude(forest, fit_tree(forest, 0, items));
    for (uint32_t root = 1; root < forest->root_count; root++) fit_tree(forest, root, items);
}

bl_status bl_spatial_tree_refit(void *structure, const bl_spatial_items *items) {
    if (items->device == BL_DEVICE_CUDA) return bl_card_tree_refit(structure, items);
    BL_TRY(bl_forest_check(structure, items));
    BL_TRY(bl_spatial_check(items));
    bl_forest_fill(structure, items);
    return BL_OK;
}
