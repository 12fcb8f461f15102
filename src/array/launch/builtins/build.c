/* The kernels by which src/array/spatial refits trees and builds hash grids on the card. */
#include "array/spatial/cells.h"
#include "array/spatial/fit.h"

/* As in common.h, whose vectors those headers have too. */
#define THREAD(name, ...) \
    void bl_build_##name(uint32_t thread, __VA_ARGS__) __asm__("builtin.build." #name); \
    void bl_build_##name(uint32_t thread, __VA_ARGS__)

void *bl_buffer(uint32_t handle, uint32_t flags) __asm__("bl.buffer");
void add_double(double *to, double x) __asm__("bl.accumulate.f64");
void add_count(uint32_t *to, uint32_t n) __asm__("bl.accumulate.i32");

/* --- Trees --- */

/* Faults if the triangle has an index out of range. */
THREAD(check, const uint32_t *indices, uint32_t point_count) {
    for (int k = 0; k < 3; k++)
        if (indices[3 * thread + k] >= point_count) add_count(bl_buffer(0, 0), 1);
}

THREAD(fit, uint32_t first, bl_forest *forest, const float *points, const void *others,
       bl_forest_tally *tally) {
    uint32_t *words = (uint32_t *)forest;
    bl_scheduled_fork fork =
        ((const bl_scheduled_fork *)((const bl_schedule *)(words + forest->schedule) + 1))[first + thread];
    bool has_all = fork.tree == forest->roots[0].offset;
    bl_fitting f = {points, others, others, words + fork.tree, forest->has_dipoles && has_all, {0, 0}};
    bl_fit_fork(&f, fork.link);
    if (has_all && f.tally.edges > 0) add_double(&tally->edges, f.tally.edges);
    if (has_all && f.tally.lost) add_count(&tally->lost, f.tally.lost);
}

/* --- Hash grids --- */

THREAD(key, const bl_grid *grid, uint32_t kind, const void *points, const int32_t *groups, uint64_t *keys) {
    keys[thread] = bl_grid_key(grid, kind, points, groups, thread);
}

/* A thread for each cell and one more, and for each point that has a group. */
THREAD(list, bl_grid *grid, uint32_t cells, const uint64_t *sorted) {
    uint32_t first = 0, end = grid->count;
    if (thread > cells) {
        grid->words[thread + grid->count] = (uint32_t)sorted[thread - cells - 1];
        return;
    }
    while (first < end) {
        uint32_t middle = (first + end) / 2;
        if (sorted[middle] >> 32 < thread) first = middle + 1;
        else end = middle;
    }
    grid->words[thread] = cells + 1 + first;
}
