/* Fills a forest's triangles, boxes and dipoles from its items. It recurses no deeper than BL_FLAT_STACK. */
#include "array/spatial/refit.h"

#include "bvh/build.h"

static bool is_fork(uint32_t link) { return (link & BL_FLAT_KIND_MASK) == BL_FLAT_FORK; }
static float length(float4 v) { return sqrtf(v.x * v.x + v.y * v.y + v.z * v.z); }

/* --- Boxes --- */

typedef struct filling {
    const bl_spatial_items *items;
    uint32_t *tree;
    double edges; /* the sum of their lengths */
    size_t lost;  /* items that no query can find */
} filling;

static bounds fill_triangle(filling *f, bl_flat_triangle *row) {
    const int32_t *face = f->items->indices + (size_t)3 * (row->shape + row->primitive);
    float4 p[3];
    for (int k = 0; k < 3; k++) p[k] = point_at(f->items->points + (size_t)3 * face[k]);
    bounds box = bound_points(p, 3);
    if (is_empty(box)) p[0] = p[1] = p[2] = NAN, f->lost++;
    else f->edges += length(p[1] - p[0]) + length(p[2] - p[1]) + length(p[0] - p[2]);
    for (int k = 0; k < 3; k++)
        for (int axis = 0; axis < 3; axis++) row->corners[k][axis] = p[k][axis];
    return box;
}

/* It may have no end, as the ground has. */
static bounds fill_box(filling *f, const bl_flat_other *row) {
    size_t at = (size_t)3 * (row->shape + row->primitive);
    float4 a = point_at(f->items->points + at), b = point_at(f->items->uppers + at);
    if (BITS((a <= b) | (b <= a)) == 15) return (bounds){LESSER(a, b), GREATER(a, b)};
    f->lost++;
    return no_bounds();
}

static bounds fill_triangles(filling *f, uint32_t link) {
    bounds all = no_bounds();
    while (link != BL_FLAT_NOTHING) {
        bl_flat_triangle *row = (bl_flat_triangle *)(f->tree + link - BL_FLAT_TRIANGLE);
        all = join(all, fill_triangle(f, row));
        link = row->next;
    }
    return pad(all);
}

static bounds fill_below(filling *f, uint32_t link) {
    if ((link & BL_FLAT_KIND_MASK) == BL_FLAT_BOX)
        return fill_box(f, (const bl_flat_other *)(f->tree + link - BL_FLAT_BOX));
    if (!is_fork(link)) return fill_triangles(f, link);
    bl_flat_fork *fork = (bl_flat_fork *)(f->tree + link);
    bounds all = no_bounds();
    for (int side = 0; side < 2; side++) {
        bounds b = fill_below(f, fork->links[side]);
        fork->boxes[side] =
            (bl_flat_box){{b.lower.x, b.lower.y, b.lower.z}, {b.upper.x, b.upper.y, b.upper.z}};
        all = join(all, b);
    }
    return all;
}

/* --- Dipoles --- */

/* Sums over triangles; `place` is weighted by area. */
typedef struct patch {
    float4 place, moment;
    float area;
} patch;

static patch add(patch a, patch b) {
    return (patch){a.place + b.place, a.moment + b.moment, a.area + b.area};
}

static patch sum_leaf(const uint32_t *tree, uint32_t link) {
    patch sum = {0};
    while (link != BL_FLAT_NOTHING) {
        const bl_flat_triangle *row = (const bl_flat_triangle *)(tree + link - BL_FLAT_TRIANGLE);
        float4 a = point_at(row->corners[0]), b = point_at(row->corners[1]), c = point_at(row->corners[2]);
        float4 moment = ((b - a).yzxw * (c - a).zxyw - (b - a).zxyw * (c - a).yzxw) / 2;
        float area = length(moment);
        if (area > 0) sum = add(sum, (patch){(a + b + c) * (area / 3), moment, area});
        link = row->next;
    }
    return sum;
}

static bl_dipole dipole_of(patch p, const bl_flat_box *box) {
    if (!(p.area > 0)) return (bl_dipole){0};
    float4 centre = p.place / p.area;
    float radius = length(GREATER(centre - point_at(box->lower), point_at(box->upper) - centre));
    return (bl_dipole){{centre.x, centre.y, centre.z}, radius, {p.moment.x, p.moment.y, p.moment.z}};
}

static patch sum_below(uint32_t *tree, uint32_t link) {
    if (!is_fork(link)) return sum_leaf(tree, link);
    const bl_flat_fork *fork = (const bl_flat_fork *)(tree + link);
    bl_dipole *dipoles = (bl_dipole *)(tree + fork->notes[BL_NOTE_DIPOLES]);
    patch sum = {0};
    for (int side = 0; side < 2; side++) {
        patch below = sum_below(tree, fork->links[side]);
        dipoles[side] = dipole_of(below, &fork->boxes[side]);
        sum = add(sum, below);
    }
    return sum;
}

/* --- Forests --- */

bl_status bl_spatial_check(const bl_spatial_items *items) {
    if (items->kind == BL_SPATIAL_BOXES) return BL_OK;
    if (items->kind != BL_SPATIAL_MESH) return bl_fail(BL_INVALID, "a tree is of a mesh or of boxes");
    for (size_t i = 0; i < (size_t)3 * items->count; i++)
        if ((uint32_t)items->indices[i] >= items->point_count)
            return bl_fail(BL_INVALID, "triangle %zu uses point %d of %u", i / 3, items->indices[i],
                           items->point_count);
    return BL_OK;
}

void bl_forest_fill(bl_forest *forest, const bl_spatial_items *items) {
    uint32_t *words = (uint32_t *)forest;
    filling all = {items, .tree = words + forest->roots[0].offset};
    fill_below(&all, 0);
    for (uint32_t i = 1; i < forest->root_count; i++)
        fill_below(&(filling){items, .tree = words + forest->roots[i].offset}, 0);
    if (forest->has_dipoles) sum_below(all.tree, 0);
    forest->mean_edge = (float)(all.edges / (3.0 * BL_MAX(items->count - all.lost, 1)));
    if (all.lost)
        bl_log(BL_LOG_WARNING, "no query will find %zu items whose coordinates are NaN or beyond %g",
               all.lost, BL_BVH_RANGE);
}

bl_status bl_spatial_tree_refit(void *structure, const bl_spatial_items *items) {
    bl_forest *forest = structure;
    if (items->kind != forest->kind || items->count != forest->item_count)
        return bl_fail(BL_INVALID, "cannot refit a tree to items of another kind or number");
    BL_TRY(bl_spatial_check(items));
    bl_forest_fill(forest, items);
    return BL_OK;
}
