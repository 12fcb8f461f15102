/* Bounds on a grid of voxels, for cubes of them. */
#pragma once

#include "plugins/object.h"

typedef struct bl_majorants {
    uint32_t first;    /* the place of the first cell in the slot */
    uint32_t cells[3]; /* along x, y and z, of which x runs fastest. The last ones may be short */
    uint32_t side;     /* of a cell, in voxels */
    float largest;
} bl_majorants;

/* Fills `out` with the greatest magnitude that interpolation can give in each cell, for several sizes of
 * cell, and gives the size that is quickest to track a ray through. `depth` is the optical depth of one voxel
 * of value 1 along each axis. With `whole` there is just one cell. It throws. */
bl_majorants bl_build_majorants(bl_slot *out, const bl_slot *voxels, const float depth[3], bool whole);
