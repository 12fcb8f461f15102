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

/* Fills r->mesh, or throws. The vertices are Mitsuba's: one for each distinct corner, in order of first use.
 */
void bl_mesh_weld(bl_mesh_reader *r, const bl_corner_mesh *source);
