/* From corners that index positions, uvs and normals separately, as OBJ's do, to vertices. */
#pragma once

#include "formats/mesh_reader.h"

typedef struct bl_corner {
    uint32_t position, uv, normal;
} bl_corner;

typedef struct bl_corner_mesh {
    const float *positions, *uvs, *normals; /* the last two may be NULL */
    uint32_t position_count, corner_count;
    const bl_corner *corners; /* three for each triangle */
} bl_corner_mesh;

/* Fills r->mesh, or throws. The vertices are Mitsuba's: in the order of their positions, then of first use.
 * Corners share one if they have the same position index and equal uvs and normals, and, unless shading is
 * flat, their triangles have the same handedness in uv space. */
void bl_mesh_weld(bl_mesh_reader *r, const bl_corner_mesh *source);
