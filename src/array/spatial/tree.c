/* A mesh's or some boxes' trees: one of all the items and one of each group, built and refitted by src/bvh
 * and flattened into a forest. */
#include "array/across/across.h"
#include "array/function.h"
#include "array/spatial/notes.h"
#include "base/memory.h"
#include "bvh/flatten.h"
#include "bvh/margins.h"
#include "context/context.h"

#include <math.h>
#include <string.h>

#define WORDS(type) (sizeof(type) / sizeof(uint32_t))

typedef struct root {
    int32_t group;
    size_t first, count; /* its runs */
    bl_bvh *bvh;
} root;

typedef struct words {
    uint32_t *items;
    size_t count, capacity;
} words;

struct bl_spatial_tree {
    bl_spatial_kind kind;
    uint32_t count;
    bool dipoles;
    bl_bvh_shape *runs; /* of neighbouring items in one group; the id is the first one's number */
    size_t run_count, run_capacity;
    root *roots;
    size_t root_count, root_capacity;
    words forest;
};

/* --- Roots and runs --- */

static bl_status add_root(bl_spatial_tree *tree, int32_t group) {
    BL_TRY(BL_RESERVE(tree->roots, tree->root_capacity, tree->root_count + 1));
    tree->roots[tree->root_count++] = (root){.group = group, .first = tree->run_count};
    return BL_OK;
}

static bl_status add_run(bl_spatial_tree *tree, uint32_t first, uint32_t count) {
    BL_TRY(BL_RESERVE(tree->runs, tree->run_capacity, tree->run_count + 1));
    tree->runs[tree->run_count++] = (bl_bvh_shape){.id = first, .count = count};
    tree->roots[tree->root_count - 1].count++;
    return BL_OK;
}

static bl_status add_sorted_groups(bl_spatial_tree *tree, const int32_t *groups, const uint32_t *order) {
    for (uint32_t i = 0; i < tree->count; i++) {
        bool begins = i == 0 || groups[order[i]] != groups[order[i - 1]];
        if (begins) BL_TRY(add_root(tree, groups[order[i]]));
        if (begins || order[i] != order[i - 1] + 1) BL_TRY(add_run(tree, order[i], 0));
        tree->runs[tree->run_count - 1].count++;
    }
    return BL_OK;
}

static bl_status add_groups(bl_spatial_tree *tree, const int32_t *groups) {
    uint32_t *order = BL_ALLOC(uint32_t, tree->count);
    if (!order) return BL_NO_MEMORY;
    bl_status status =
        bl_across_sort(NULL, order, NULL, (bl_element){BL_I32, true}, groups, tree->count, tree->count, false);
    if (status == BL_OK) status = add_sorted_groups(tree, groups, order);
    bl_free(order);
    return status;
}

/* --- Fitting --- */

static bl_status check(const bl_spatial_items *items) {
    if (items->kind == BL_SPATIAL_BOXES) return BL_OK;
    if (items->kind != BL_SPATIAL_MESH) return bl_fail(BL_INVALID, "a tree is of a mesh or of boxes");
    for (size_t i = 0; i < (size_t)3 * items->count; i++)
        if ((uint32_t)items->indices[i] >= items->point_count)
            return bl_fail(BL_INVALID, "triangle %zu uses point %d of %u", i / 3, items->indices[i],
                           items->point_count);
    return BL_OK;
}

/* So that a box without end, such as the ground's, is still found. NaN stays. */
static float within_range(float x) {
    return x > BL_BVH_RANGE ? BL_BVH_RANGE : x < -BL_BVH_RANGE ? -BL_BVH_RANGE : x;
}

static void join_corners(float *boxes, const bl_spatial_items *items) {
    for (size_t i = 0; i < items->count; i++)
        for (size_t axis = 0; axis < 3; axis++) {
            boxes[6 * i + axis] = within_range(items->points[3 * i + axis]);
            boxes[6 * i + 3 + axis] = within_range(items->uppers[3 * i + axis]);
        }
}

static void aim_runs(bl_spatial_tree *tree, const bl_spatial_items *items, const float *boxes) {
    for (bl_bvh_shape *run = tree->runs; run < tree->runs + tree->run_count; run++) {
        if (boxes) run->boxes = boxes + (size_t)6 * run->id;
        else if (run->count) run->faces = (const uint32_t *)items->indices + (size_t)3 * run->id;
        run->positions = items->points;
        run->vertex_count = items->point_count;
    }
}

static bl_status fit_roots(bl_spatial_tree *tree, const bl_context *context) {
    for (root *r = tree->roots; r < tree->roots + tree->root_count; r++) {
        const bl_bvh_shape *runs = tree->runs + r->first;
        if (r->bvh) BL_TRY(bl_bvh_refit(r->bvh, runs, r->count, context->pool));
        else BL_TRY(bl_bvh_build(&r->bvh, runs, r->count, context->target.isa, context->pool));
    }
    return BL_OK;
}

/* --- The forest --- */

static float mean_edge(const bl_spatial_items *items) {
    if (items->kind != BL_SPATIAL_MESH || !items->count) return 0;
    double sum = 0;
    for (const int32_t *face = items->indices; face < items->indices + (size_t)3 * items->count; face += 3)
        for (int k = 0; k < 3; k++) {
            const float *a = items->points + (size_t)3 * face[k];
            const float *b = items->points + (size_t)3 * face[(k + 1) % 3];
            float x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2], edge = sqrtf(x * x + y * y + z * z);
            sum += isfinite(edge) ? edge : 0;
        }
    return (float)(sum / (3.0 * items->count));
}

static bl_status grow(words *forest, size_t count) {
    if (forest->count + count > INT32_MAX / sizeof(uint32_t))
        return bl_fail(BL_UNSUPPORTED, "a tree for kernels cannot pass 2 GiB");
    BL_TRY(BL_RESERVE(forest->items, forest->capacity, forest->count + count));
    forest->count += count;
    return BL_OK;
}

static bl_status plant(words *forest, const bl_bvh *bvh, bool dipoles) {
    uint32_t *flat;
    size_t count, start = forest->count;
    BL_TRY(bl_bvh_flatten(&flat, &count, bvh));
    size_t forks = bl_note_order(flat);
    bl_status status = grow(forest, count + (dipoles ? 2 * forks * WORDS(bl_dipole) : 0));
    if (status == BL_OK) memcpy(forest->items + start, flat, count * sizeof *flat);
    if (status == BL_OK && dipoles) bl_note_dipoles(forest->items + start, (uint32_t)count);
    bl_free(flat);
    return status;
}

static bl_status write_forest(words *forest, const bl_spatial_tree *tree, const bl_spatial_items *items) {
    BL_TRY(grow(forest, WORDS(bl_forest) + tree->root_count * WORDS(struct bl_forest_root)));
    *(bl_forest *)forest->items = (bl_forest){mean_edge(items), tree->dipoles, (uint32_t)tree->root_count};
    for (size_t i = 0; i < tree->root_count; i++) {
        ((bl_forest *)forest->items)->roots[i] =
            (struct bl_forest_root){tree->roots[i].group, (uint32_t)forest->count};
        BL_TRY(plant(forest, tree->roots[i].bvh, tree->dipoles && i == 0));
    }
    return BL_OK;
}

/* --- The interface --- */

typedef struct fitting {
    bl_spatial_tree *tree;
    const bl_spatial_items *items;
    words forest;
} fitting;

static bl_status fit(void *user, bl_context *context) {
    fitting *f = user;
    float *boxes = NULL;
    if (f->items->kind == BL_SPATIAL_BOXES) {
        boxes = BL_ALLOC(float, (size_t)6 * f->items->count);
        if (!boxes) return BL_NO_MEMORY;
        join_corners(boxes, f->items);
    }
    aim_runs(f->tree, f->items, boxes);
    bl_status status = fit_roots(f->tree, context);
    bl_free(boxes);
    return status == BL_OK ? write_forest(&f->forest, f->tree, f->items) : status;
}

bl_status bl_spatial_tree_refit(bl_spatial_tree *tree, const bl_spatial_items *items) {
    if (items->kind != tree->kind || items->count != tree->count)
        return bl_fail(BL_INVALID, "cannot refit a tree of %u items to %u", tree->count, items->count);
    BL_TRY(check(items));
    fitting f = {.tree = tree, .items = items};
    bl_status status = bl_array_with_context(fit, &f);
    bl_free(status == BL_OK ? tree->forest.items : f.forest.items);
    if (status == BL_OK) tree->forest = f.forest;
    return status;
}

static bl_status start(bl_spatial_tree *tree, const bl_spatial_items *items, const int32_t *groups) {
    BL_TRY(add_root(tree, 0));
    BL_TRY(add_run(tree, 0, items->count));
    if (groups && items->count) BL_TRY(add_groups(tree, groups));
    return bl_spatial_tree_refit(tree, items);
}

bl_status bl_spatial_tree_new(bl_spatial_tree **out, const bl_spatial_items *items, const int32_t *groups,
                              bool dipoles) {
    bl_spatial_tree *tree = BL_ALLOC(bl_spatial_tree, 1);
    *out = NULL;
    if (!tree) return BL_NO_MEMORY;
    *tree = (bl_spatial_tree){items->kind, items->count, .dipoles = dipoles && items->kind == BL_SPATIAL_MESH};
    bl_status status = start(tree, items, groups);
    if (status == BL_OK) *out = tree;
    else bl_spatial_tree_release(tree);
    return status;
}

const void *bl_spatial_tree_peek(const bl_spatial_tree *tree, size_t *size) {
    *size = tree->forest.count * sizeof(uint32_t);
    return tree->forest.items;
}

void bl_spatial_tree_release(bl_spatial_tree *tree) {
    if (!tree) return;
    for (size_t i = 0; i < tree->root_count; i++) bl_bvh_free(tree->roots[i].bvh);
    bl_free(tree->roots);
    bl_free(tree->runs);
    bl_free(tree->forest.items);
    bl_free(tree);
}
