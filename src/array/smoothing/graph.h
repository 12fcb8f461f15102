/* An undirected graph, as each vertex's list of neighbours. These functions throw. */
#pragma once

#include "base/arena.h"

typedef struct bl_adjacency {
    uint32_t count;
    const size_t *starts; /* count + 1 places in `neighbours` */
    const uint32_t *neighbours;
} bl_adjacency;

/* The edges of triangles, each once, whose corners are `names[faces[i]]` and lie below `count`. */
bl_adjacency bl_adjacency_of_faces(bl_arena *arena, uint32_t count, const uint32_t *names,
                                   const uint32_t *faces, size_t face_count);

/* The vertices, in an order of elimination that keeps a Cholesky factor sparse. */
uint32_t *bl_dissect(bl_arena *arena, const bl_adjacency *graph);
