/* Lays out a forest: a tree of all the items and one of each group, built by src/bvh and flattened. */
#include "array/across/across.h"
#include "array/function.h"
#include "array/spatial/refit.h"
#include "base/memory.h"
#include "bvh/flatten.h"
#include "bvh/margins.h"
#include "context/context.h"

#include <math.h>
#include <string.h>

#define WORDS(type) (sizeof(type) / sizeof(uint32_t))

typedef struct builder {
    const bl_spatial_items *items;
    const int32_t *groups;
    bool dipoles;
    const bl_context *context;
    float *coordinates; /* of the points or boxes */
    uint32_t *order;    /* of the items, by group */
    bl_bvh_shape *runs; /* of neighbouring items in one group; the id is the first one's number */
    size_t run_capacity;
    uint32_t *words;
    size_t count, capacity;
} builder;

/* --- What src/bvh is given --- */

/* Every item gets a place in the tree, since a refit may bring it back into range. */
static float tamed(float x) { return fabsf(x) <= BL_BVH_RANGE ? x : 0; }

static bl_status list_coordinates(builder *b) {
    const bl_spatial_items *items = b->items;
    bool is_mesh = items->kind == BL_SPATIAL_MESH;
    size_t count = is_mesh ? (size_t)3 * items->point_count : (size_t)6 * items->count;
    b->coordinates = BL_ALLOC(float, count);
    if (!b->coordinates) return BL_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const float *corners = i % 6 < 3 ? items->points : items->uppers;
        b->coordinates[i] = tamed(is_mesh ? items->points[i] : corners[i / 6 * 3 + i % 3]);
    }
    return BL_OK;
}

static bl_bvh_shape run_from(const builder *b, uint32_t first, uint32_t count) {
    bl_bvh_shape run = {.id = first, .count = count, .vertex_count = b->items->point_count};
    run.positions = b->coordinates;
    if (b->items->kind == BL_SPATIAL_BOXES) run.boxes = b->coordinates + (size_t)6 * first;
    else if (count) run.faces = (const uint32_t *)b->items->indices + (size_t)3 * first;
    return run;
}

/* --- Trees --- */

static bl_status grow(builder *b, size_t count) {
    if (b->count + count > INT32_MAX / sizeof(uint32_t))
        return bl_fail(BL_UNSUPPORTED, "a tree for kernels cannot pass 2 GiB");
    BL_TRY(BL_RESERVE(b->words, b->capacity, b->count + count));
    b->count += count;
    return BL_OK;
}

/* Gives where the dipoles end. It recurses no deeper than BL_FLAT_STACK. */
static size_t write_notes(uint32_t *tree, uint32_t link, uint32_t after, size_t dipoles) {
    if ((link & BL_FLAT_KIND_MASK) != BL_FLAT_FORK) return dipoles;
    bl_flat_fork *fork = (bl_flat_fork *)(tree + link);
    fork->notes[BL_NOTE_AFTER] = after;
    fork->notes[BL_NOTE_DIPOLES] = (uint32_t)dipoles;
    dipoles = write_notes(tree, fork->links[0], link + 1, dipoles + 2 * WORDS(bl_dipole));
    return write_notes(tree, fork->links[1], after, dipoles);
}

static bl_status append(builder *b, uint32_t *flat, size_t count, int32_t group) {
    size_t start = b->count, with_dipoles = write_notes(flat, 0, BL_FLAT_NOTHING, count);
    bl_forest *forest = (bl_forest *)b->words;
    bool is_first = forest->root_count == 0;
    forest->roots[forest->root_count++] = (struct bl_forest_root){group, (uint32_t)start};
    BL_TRY(grow(b, b->dipoles && is_first ? with_dipoles : count));
    memcpy(b->words + start, flat, count * sizeof *flat);
    return BL_OK;
}

static bl_status plant(builder *b, const bl_bvh_shape *runs, size_t run_count, int32_t group) {
    bl_bvh *bvh;
    BL_TRY(bl_bvh_build(&bvh, runs, run_count, b->context->target.isa, b->context->pool));
    uint32_t *flat;
    size_t count;
    bl_status status = bl_bvh_flatten(&flat, &count, bvh);
    bl_bvh_free(bvh);
    if (status == BL_OK) status = append(b, flat, count, group);
    bl_free(flat);
    return status;
}

/* --- Groups --- */

static bool ends_group(const builder *b, uint32_t i) {
    return i + 1 == b->items->count || b->groups[b->order[i]] != b->groups[b->order[i + 1]];
}

static bl_status sort_groups(builder *b, size_t *group_count) {
    uint32_t count = b->items->count;
    b->order = BL_ALLOC(uint32_t, count);
    if (!b->order) return BL_NO_MEMORY;
    BL_TRY(bl_across_sort(NULL, b->order, b->context->pool, (bl_element){BL_I32, true}, b->groups, count,
                          count, false));
    for (uint32_t i = 0; i < count; i++) *group_count += ends_group(b, i);
    return BL_OK;
}

static bl_status plant_groups(builder *b) {
    size_t runs = 0;
    for (uint32_t i = 0; i < b->items->count; i++) {
        BL_TRY(BL_RESERVE(b->runs, b->run_capacity, runs + 1));
        if (runs && b->order[i] == b->order[i - 1] + 1) b->runs[runs - 1].count++;
        else b->runs[runs++] = run_from(b, b->order[i], 1);
        if (!ends_group(b, i)) continue;
        BL_TRY(plant(b, b->runs, runs, b->groups[b->order[i]]));
        runs = 0;
    }
    return BL_OK;
}

/* --- The forest --- */

static bl_status build(void *user, bl_context *context) {
    builder *b = user;
    b->context = context;
    size_t groups = 0;
    BL_TRY(list_coordinates(b));
    if (b->groups && b->items->count) BL_TRY(sort_groups(b, &groups));
    BL_TRY(grow(b, WORDS(bl_forest) + (1 + groups) * WORDS(struct bl_forest_root)));
    *(bl_forest *)b->words = (bl_forest){b->items->kind, b->items->count, .has_dipoles = b->dipoles};
    bl_bvh_shape all = run_from(b, 0, b->items->count);
    BL_TRY(plant(b, &all, 1, 0));
    if (groups) BL_TRY(plant_groups(b));
    bl_forest_fill((bl_forest *)b->words, b->items);
    return BL_OK;
}

bl_status bl_spatial_tree_new(void **structure, size_t *size, const bl_spatial_items *items,
                              const int32_t *groups, bool dipoles) {
    if (items->device == BL_DEVICE_CUDA) return bl_card_tree_new(structure, size, items, groups, dipoles);
    builder b = {items, groups, .dipoles = dipoles && items->kind == BL_SPATIAL_MESH};
    bl_status status = bl_spatial_check(items);
    if (status == BL_OK) status = bl_array_with_context(build, &b);
    bl_free(b.coordinates);
    bl_free(b.order);
    bl_free(b.runs);
    if (status != BL_OK) bl_free(b.words);
    *structure = status == BL_OK ? b.words : NULL;
    *size = b.count * sizeof *b.words;
    return status;
}

void bl_spatial_tree_free(void *structure) { bl_free(structure); }
