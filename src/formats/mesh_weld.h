/* From corners that index positions, uvs and normals separately, as OBJ's do, to vertices. */
#pragma once

#include "formats/mesh_reader.h"

typedef struct bl_corner {
    uint32_t position, uv, normal;
} bl_corner;

typedef struct bl_corner_mesh {
    const float *positions, *uvs, *normals; /* the last two may be NULL */
    const float *colours;                   /* by position, or NULL */
    uint32_t position_count, corner_count;
    const bl_corner *corners; /* three for each triangle */
} bl_corner_mesh;

/* Fills r->mesh, or throws. The vertices are Mitsuba's: one for each distinct corner, in order of first use.
 */
void bl_mesh_weld(bl_mesh_reader *r, const bl_corner_mesh *source);

/* Only the faces and the two counts. Returns the corner of each vertex. A corner may be any three words if
 * `position_count` is 0, and its last two may always be. */
const bl_corner *bl_mesh_number(bl_mesh_reader *r, const bl_corner *corners, uint32_t count,
                                uint32_t position_count);

/* For such a word. Both zeros give the same. */
static inline uint32_t bl_word_of_float(float value) {
    return (union {
               float f;
               uint32_t u;
           }){value + 0.0F}
        .u;
}
static inline float bl_float_of_word(uint32_t word) {
    return (union {
               uint32_t u;
               float f;
           }){word}
        .f;
}
