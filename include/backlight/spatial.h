/* Trees and hash grids for the spatial queries of kernels (kernel.h).
 *
 * Each becomes a block of bytes, the structure, which holds no pointers. A launch is given
 * BL_SPATIAL_RESOURCES neighbouring resources for each object, in the order below. The object's id has the
 * number of the first, divided by that count, in its low half, and the object's stamp in its high half. */
#ifndef BACKLIGHT_SPATIAL_H
#define BACKLIGHT_SPATIAL_H

#include "cuda.h"

enum {
    BL_SPATIAL_LABEL, /* two uint32: the stamp, which no earlier object had, and a bl_spatial_kind */
    BL_SPATIAL_STRUCTURE,
    BL_SPATIAL_POINTS, /* or the boxes' lower corners */
    BL_SPATIAL_POINT_SHADOWS,
    BL_SPATIAL_VELOCITIES, /* or the boxes' upper corners */
    BL_SPATIAL_VELOCITY_SHADOWS,
    BL_SPATIAL_INDICES,
    BL_SPATIAL_RESOURCES,
};

typedef enum bl_spatial_kind {
    BL_SPATIAL_MESH = 1 << 0,
    BL_SPATIAL_BOXES = 1 << 1,
    BL_SPATIAL_GRID_F16 = 1 << 2,
    BL_SPATIAL_GRID_F32 = 1 << 3,
    BL_SPATIAL_GRID_F64 = 1 << 4,
} bl_spatial_kind;

/* --- Trees --- */

typedef struct bl_spatial_items {
    bl_spatial_kind kind; /* a mesh or boxes */
    uint32_t count;       /* of triangles or boxes */
    const float *points;  /* x, y, z of each vertex, or of each box's lower corner */
    uint32_t point_count;
    const int32_t *indices; /* three for each triangle */
    const float *uppers;    /* x, y, z of each box's upper corner */
    bl_device device;       /* where these, the groups and the structure lie */
} bl_spatial_items;

/* `groups` is NULL, or has a number for each item; each group can then be searched alone. With `dipoles` a
 * mesh gives winding numbers. Fails with BL_INVALID if an index is out of range. A structure on the card
 * is built on the host and refitted on the card, and is freed by bl_cuda_free. */
BL_API bl_status bl_spatial_tree_new(void **structure, size_t *size, const bl_spatial_items *items,
                                     const int32_t *groups, bool dipoles);
BL_API void bl_spatial_tree_free(void *structure);

/* Makes a structure, or a copy of one, follow its items to new places. Fails as above, changing nothing;
 * only a failure of the card leaves it half done. */
BL_API bl_status bl_spatial_tree_refit(void *structure, const bl_spatial_items *items);

/* --- Hash grids --- */

/* Space is cut into cubes, and those whose coordinates agree modulo `cells` share a list of points. */
typedef struct bl_spatial_grid {
    bl_spatial_kind kind; /* which says the points' precision */
    uint32_t cells[3];
    double width; /* of a cube */
    uint32_t count;
    const void *points;    /* x, y, z of each */
    const int32_t *groups; /* NULL, or one for each point */
    bl_device device;      /* where these and the structure lie */
} bl_spatial_grid;

/* The structure's size in bytes. Fails with BL_INVALID, or with BL_UNSUPPORTED beyond 2 GiB. */
BL_API bl_status bl_spatial_grid_size(size_t *out, const bl_spatial_grid *grid);
/* Writes the structure to that many bytes, aligned to 8. */
BL_API bl_status bl_spatial_grid_build(void *structure, const bl_spatial_grid *grid);

#endif
