/* A hash grid: the points sorted by cell, and where each cell's begin. */
#include "array/across/card.h"
#include "array/function.h"
#include "array/launch/helper.h"
#include "array/spatial/cells.h"
#include "base/memory.h"
#include "context/context.h"

#include <math.h>

static size_t cell_count(const bl_spatial_grid *grid) {
    return (size_t)grid->cells[0] * grid->cells[1] * grid->cells[2];
}

static double density_of(const bl_spatial_grid *grid) {
    return bl_grid_rounded(grid->kind, 1 / bl_grid_rounded(grid->kind, grid->width));
}

bl_status bl_spatial_grid_size(size_t *out, const bl_spatial_grid *grid) {
    if (grid->kind != BL_SPATIAL_GRID_F16 && grid->kind != BL_SPATIAL_GRID_F32 &&
        grid->kind != BL_SPATIAL_GRID_F64)
        return bl_fail(BL_INVALID, "a hash grid's points are halves, floats or doubles");
    if (!(grid->width > 0) || isinf(density_of(grid)))
        return bl_fail(BL_INVALID, "a hash grid's cells cannot be %g wide", grid->width);
    double cells = (double)grid->cells[0] * grid->cells[1] * grid->cells[2];
    double size = sizeof(bl_grid) + sizeof(uint32_t) * (cells + 1 + (grid->groups ? 2.0 : 1.0) * grid->count);
    if (cells == 0) return bl_fail(BL_INVALID, "a hash grid needs a cell");
    if (size > INT32_MAX)
        return bl_fail(BL_UNSUPPORTED, "a hash grid of %.0f cells and %u points passes 2 GiB", cells,
                       grid->count);
    *out = (size_t)size;
    return BL_OK;
}

static void note_starts(uint32_t *starts, size_t cells, const uint64_t *sorted, uint32_t count) {
    size_t cell = 0;
    for (uint32_t i = 0, word = (uint32_t)cells + 1; i <= count; i++, word++)
        for (size_t last = i < count ? sorted[i] >> 32 : cells; cell <= last; cell++) starts[cell] = word;
}

static bl_grid head_of(const bl_spatial_grid *grid) {
    return (bl_grid){density_of(grid),
                     {grid->cells[0], grid->cells[1], grid->cells[2]},
                     grid->count,
                     grid->groups && grid->count};
}

typedef struct building {
    bl_grid *out;
    size_t size;
    const bl_spatial_grid *grid;
    uint64_t *keys; /* room for them twice */
} building;

static uint32_t *order_in(const building *b) { return b->out->words + cell_count(b->grid) + 1; }

/* --- On the host --- */

static bl_status list_points(void *user, bl_context *context) {
    const building *b = user;
    const bl_spatial_grid *grid = b->grid;
    uint32_t count = grid->count, *order = order_in(b);
    uint64_t *sorted = b->keys + count;
    for (uint32_t i = 0; i < count; i++)
        b->keys[i] = bl_grid_key(b->out, grid->kind, grid->points, grid->groups, i);
    BL_TRY(bl_across_sort(sorted, order, context->pool, (bl_element){BL_I64, false}, b->keys, count,
                          BL_MAX(count, 1), false));
    note_starts(b->out->words, cell_count(grid), sorted, count);
    for (uint32_t i = 0; grid->groups && i < count; i++) order[count + i] = (uint32_t)sorted[i];
    return BL_OK;
}

static bl_status build_on_host(building *b) {
    b->keys = BL_ALLOC(uint64_t, (size_t)2 * b->grid->count);
    if (!b->keys) return BL_NO_MEMORY;
    *b->out = head_of(b->grid);
    bl_status status = bl_array_with_context(list_points, b);
    bl_free(b->keys);
    return status;
}

/* --- On the card --- */

static bl_status sort_on_card(void *user, bl_context *context) {
    const building *b = user;
    uint32_t count = b->grid->count;
    return bl_card_sort(b->keys + count, order_in(b), context, (bl_element){BL_I64, false}, b->keys, count,
                        count, false);
}

static bl_status list_on_card(building *b) {
    const bl_spatial_grid *grid = b->grid;
    size_t count = grid->count, grouped = grid->groups ? count : 0, cells = cell_count(grid);
    size_t number = grid->kind == BL_SPATIAL_GRID_F16 ? 2 : grid->kind == BL_SPATIAL_GRID_F32 ? 4 : 8;
    if (3 * number * count > INT32_MAX || sizeof *b->keys * count > INT32_MAX)
        return bl_fail(BL_UNSUPPORTED, "on the card, a hash grid's points cannot pass 2 GiB");
    bl_kernel_argument structure = bl_memory_argument(b->out, b->size);
    bl_kernel_argument keying[] = {structure,
                                   {.bits = grid->kind},
                                   bl_memory_argument(grid->points, 3 * number * count),
                                   bl_memory_argument(grid->groups, sizeof *grid->groups * grouped),
                                   bl_memory_argument(b->keys, sizeof *b->keys * count)};
    bl_kernel_argument listing[] = {
        structure, {.bits = cells}, bl_memory_argument(b->keys + count, sizeof *b->keys * count)};
    BL_TRY(bl_helper_launch("builtin.build.key", count, keying, BL_COUNT(keying)));
    if (count) BL_TRY(bl_array_with_context(sort_on_card, b));
    return bl_helper_launch("builtin.build.list", cells + 1 + grouped, listing, BL_COUNT(listing));
}

static bl_status build_on_card(building *b) {
    bl_grid head = head_of(b->grid);
    void *room;
    BL_TRY(bl_cuda_check_memory(b->out, b->size));
    BL_TRY(bl_cuda_upload(b->out, &head, offsetof(bl_grid, words)));
    BL_TRY(bl_cuda_allocate(&room, 2 * sizeof *b->keys * BL_MAX(b->grid->count, 1)));
    b->keys = room;
    bl_status status = list_on_card(b);
    bl_cuda_free(room, false);
    return status;
}

bl_status bl_spatial_grid_build(void *structure, const bl_spatial_grid *grid) {
    building b = {structure, .grid = grid};
    BL_TRY(bl_spatial_grid_size(&b.size, grid));
    return grid->device == BL_DEVICE_CUDA ? build_on_card(&b) : build_on_host(&b);
}
