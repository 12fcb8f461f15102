/* Grids of voxels in Mitsuba's .vol files. */
#ifndef BACKLIGHT_VOLUME_H
#define BACKLIGHT_VOLUME_H

#include "core.h"

typedef struct bl_grid {
    uint32_t shape[4]; /* z, y, x, channels */
    float box[6];      /* its lower corner, and then its upper */
    float *voxels;
} bl_grid;

static inline size_t bl_grid_count(const bl_grid *grid) {
    return (size_t)grid->shape[0] * grid->shape[1] * grid->shape[2] * grid->shape[3];
}

/* Fails with BL_IO, BL_INVALID or BL_UNSUPPORTED. */
BL_API bl_status bl_grid_read(bl_grid *out, const char *path);
/* Frees the voxels of one that was read. */
BL_API void bl_grid_clear(bl_grid *grid);

/* Whole or not at all. Fails with BL_IO. */
BL_API bl_status bl_grid_write(const bl_grid *grid, const char *path);

#endif
