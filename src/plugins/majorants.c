#include "plugins/majorants.h"

#include "plugins/host.h"

/* The time of a tentative collision over that of a step to the next cell. */
#define COLLISION_COST 3.0

typedef struct range {
    size_t first, end;
} range;

/* The voxels that a cell's points blend: its own, and one more on either side. */
static range range_of(uint32_t cell, uint32_t side, uint32_t size) {
    return (range){BL_MAX(cell * side, 1) - 1, BL_MIN((cell + 1) * side + 1, size)};
}

static size_t count_of(const bl_majorants *level) {
    return (size_t)level->cells[0] * level->cells[1] * level->cells[2];
}

static bl_majorants level_of(const bl_slot *voxels, uint32_t side, size_t first) {
    bl_majorants level = {.first = (uint32_t)first, .side = side};
    for (int k = 0; k < 3; k++) level.cells[k] = (voxels->shape[2 - k] + side - 1) / side;
    return level;
}

static bl_majorants coarser(const bl_slot *voxels, const bl_majorants *level) {
    return level_of(voxels, 2 * level->side, level->first + count_of(level));
}

/* Whole rows of voxels are folded into `row` first, in a loop that the compiler vectorises. */
static void bound_row(float *cells, float *restrict row, const bl_slot *voxels, const bl_majorants *level,
                      range ys, range zs) {
    size_t channels = voxels->shape[3], width = voxels->shape[2] * channels;
    for (size_t i = 0; i < width; i++) row[i] = 0;
    for (size_t z = zs.first; z < zs.end; z++)
        for (size_t y = ys.first; y < ys.end; y++) {
            const float *from = (const float *)voxels->data + (z * voxels->shape[1] + y) * width;
            for (size_t i = 0; i < width; i++) row[i] = bl_max(fabsf(from[i]), row[i]);
        }
    for (uint32_t x = 0; x < level->cells[0]; x++) {
        range xs = range_of(x, level->side, voxels->shape[2]);
        for (size_t i = xs.first * channels; i < xs.end * channels; i++) cells[x] = bl_max(row[i], cells[x]);
    }
}

static void bound_finest(float *cells, float *row, const bl_slot *voxels, const bl_majorants *level) {
    for (uint32_t z = 0; z < level->cells[2]; z++)
        for (uint32_t y = 0; y < level->cells[1]; y++, cells += level->cells[0])
            bound_row(cells, row, voxels, level, range_of(y, level->side, voxels->shape[1]),
                      range_of(z, level->side, voxels->shape[0]));
}

static void coarsen(float *all, const bl_majorants *fine, const bl_majorants *coarse) {
    const float *from = all + fine->first;
    for (size_t z = 0; z < fine->cells[2]; z++)
        for (size_t y = 0; y < fine->cells[1]; y++) {
            float *to = all + coarse->first + (z / 2 * coarse->cells[1] + y / 2) * coarse->cells[0];
            for (size_t x = 0; x < fine->cells[0]; x++) to[x / 2] = bl_max(*from++, to[x / 2]);
        }
}

/* Of three rays across the whole grid, one along each axis. */
static double cost_of(const float *all, const bl_majorants *level, const bl_slot *voxels,
                      const float depth[3]) {
    double sum = 0, cost = 0;
    for (size_t i = 0; i < count_of(level); i++) sum += all[level->first + i];
    for (int k = 0; k < 3; k++)
        cost += level->cells[k] +
                COLLISION_COST * sum / (double)count_of(level) * depth[k] * voxels->shape[2 - k];
    return cost;
}

bl_majorants bl_build_majorants(bl_slot *out, const bl_slot *voxels, const float depth[3], bool whole) {
    enum { FEW_VOXELS = 1 << 15 };
    bl_majorants level = level_of(voxels, voxels->count <= FEW_VOXELS ? 2 : 4, 0), last = level;
    while (count_of(&last) > 1) last = coarser(voxels, &last);
    size_t row = (size_t)voxels->shape[2] * voxels->shape[3]; /* of scratch, after the cells */
    float *all = bl_slot_renew(out, last.first + 1 + row, sizeof(float));
    bound_finest(all, all + last.first + 1, voxels, &level);
    bl_majorants best = last;
    for (double least = INFINITY;;) {
        double cost = cost_of(all, &level, voxels, depth);
        if (cost <= least && !whole) least = cost, best = level;
        if (count_of(&level) == 1) break;
        bl_majorants next = coarser(voxels, &level);
        coarsen(all, &level, &next);
        level = next;
    }
    best.largest = all[last.first];
    return best;
}
