/* A hash grid: the points sorted by cell, and where each cell's begin. */
#include "array/across/across.h"
#include "array/function.h"
#include "array/spatial/layout.h"
#include "base/memory.h"
#include "context/context.h"

#include <math.h>

static size_t cell_count(const bl_spatial_grid *grid) {
    return (size_t)grid->cells[0] * grid->cells[1] * grid->cells[2];
}

static double rounded(const bl_spatial_grid *grid, double x) {
    if (grid->kind == BL_SPATIAL_GRID_F16) return (_Float16)x;
    return grid->kind == BL_SPATIAL_GRID_F32 ? (float)x : x;
}

static double coordinate(const bl_spatial_grid *grid, size_t i) {
    if (grid->kind == BL_SPATIAL_GRID_F16) return ((const _Float16 *)grid->points)[i];
    return grid->kind == BL_SPATIAL_GRID_F32 ? ((const float *)grid->points)[i]
                                             : ((const double *)grid->points)[i];
}

static double density_of(const bl_spatial_grid *grid) {
    return rounded(grid, 1 / rounded(grid, grid->width));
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

/* The cell above the group. It rounds as a query does, so that a point always finds itself. */
static uint64_t key_of(const bl_spatial_grid *grid, double density, size_t point) {
    uint64_t cell = 0;
    for (int axis = 2; axis >= 0; axis--) {
        int32_t cube = bl_grid_cube(floor(rounded(grid, coordinate(grid, 3 * point + axis) * density)));
        cell = cell * grid->cells[axis] + bl_grid_wrap(cube, grid->cells[axis]);
    }
    return cell << 32 | (grid->groups ? (uint32_t)grid->groups[point] : 0);
}

static void note_starts(uint32_t *starts, size_t cells, const uint64_t *sorted, uint32_t count) {
    size_t cell = 0;
    for (uint32_t i = 0, word = (uint32_t)cells + 1; i <= count; i++, word++)
        for (size_t last = i < count ? sorted[i] >> 32 : cells; cell <= last; cell++) starts[cell] = word;
}

typedef struct building {
    bl_grid *out;
    const bl_spatial_grid *grid;
    uint64_t *keys; /* room for them twice */
} building;

static bl_status build(void *user, bl_context *context) {
    const building *b = user;
    const bl_spatial_grid *grid = b->grid;
    uint32_t count = grid->count, *order = b->out->words + cell_count(grid) + 1;
    uint64_t *sorted = b->keys + count;
    for (uint32_t i = 0; i < count; i++) b->keys[i] = key_of(grid, b->out->density, i);
    BL_TRY(bl_across_sort(sorted, order, context->pool, (bl_element){BL_I64, false}, b->keys, count,
                          BL_MAX(count, 1), false));
    note_starts(b->out->words, cell_count(grid), sorted, count);
    for (uint32_t i = 0; grid->groups && i < count; i++) order[count + i] = (uint32_t)sorted[i];
    return BL_OK;
}

bl_status bl_spatial_grid_build(void *structure, const bl_spatial_grid *grid) {
    size_t size;
    BL_TRY(bl_spatial_grid_size(&size, grid));
    building b = {structure, grid, BL_ALLOC(uint64_t, (size_t)2 * grid->count)};
    if (!b.keys) return BL_NO_MEMORY;
    *b.out = (bl_grid){density_of(grid),
                       {grid->cells[0], grid->cells[1], grid->cells[2]},
                       grid->count,
                       grid->groups != NULL};
    bl_status status = bl_array_with_context(build, &b);
    bl_free(b.keys);
    return status;
}
