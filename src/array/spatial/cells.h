/* Which cell of a hash grid a point lies in. This is both host C and kernel C. */
#pragma once

#include "array/spatial/layout.h"

#include <math.h>

static inline double bl_grid_rounded(bl_spatial_kind kind, double x) {
    if (kind == BL_SPATIAL_GRID_F16) return (_Float16)x;
    return kind == BL_SPATIAL_GRID_F32 ? (float)x : x;
}

static inline double bl_grid_coordinate(bl_spatial_kind kind, const void *points, size_t i) {
    if (kind == BL_SPATIAL_GRID_F16) return ((const _Float16 *)points)[i];
    return kind == BL_SPATIAL_GRID_F32 ? ((const float *)points)[i] : ((const double *)points)[i];
}

/* The cell above the group. It rounds as a query does, so that a point always finds itself. */
static inline uint64_t bl_grid_key(const bl_grid *grid, bl_spatial_kind kind, const void *points,
                                   const int32_t *groups, size_t point) {
    uint64_t cell = 0;
    for (int axis = 2; axis >= 0; axis--) {
        double place = bl_grid_coordinate(kind, points, 3 * point + axis) * grid->density;
        int32_t cube = bl_grid_cube(floor(bl_grid_rounded(kind, place)));
        cell = cell * grid->cells[axis] + bl_grid_wrap(cube, grid->cells[axis]);
    }
    return cell << 32 | (grid->has_groups ? (uint32_t)groups[point] : 0);
}
