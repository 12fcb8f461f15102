/* The tables of a mesh's edges. They are made when a bake first asks for them.
 *
 * A *side* is an edge of one face: 3 × face + k leads from its corner k to the next. Vertices at one place
 * are one point, and the sides between two points are one edge, however many there are and whichever way they
 * run. */
#pragma once

#include "plugins/mesh/mesh.h"

/* `adjacency` holds these lists one after another. It lasts while the faces do and no point comes apart. */
typedef struct bl_adjacency {
    uint32_t *edge_of;   /* by side: BL_NONE in a face with less than three points */
    uint32_t *next_side; /* by side: another of its edge, or BL_NONE */
    uint32_t *point_of;  /* by vertex: the first one at its place */
    uint32_t *first;     /* by edge: twice its first side, plus 1 if it runs against that */
    uint32_t edge_count;
} bl_adjacency;

/* A row of `edges`, which lasts while the vertices do. Of the faces that meet there it has the outermost two.
 */
typedef struct bl_mesh_edge {
    float upto;        /* the chance of drawing it or an earlier one */
    uint32_t from, to; /* vertices */
    uint32_t tips[2];  /* the faces' third vertices, anticlockwise about the edge; the same on a boundary */
    uint32_t sides[2]; /* likewise */
    float wedge;       /* the angle by which the faces fall short of a plane */
    float crease;      /* roughly, the part by which their shading differs */
} bl_mesh_edge;

/* Among the kinds, Mitsuba's DirectionSphere: any direction is drawn, and those outside the wedge fail. */
enum { BL_EDGE_OVER_SPHERE = 1 << 3 };

static inline uint32_t bl_side_after(uint32_t side) { return side % 3 == 2 ? side - 2 : side + 1; }

/* These throw. */

/* adjacency.c: brings it up to date. */
bl_adjacency bl_mesh_adjacency(bl_object *object, bl_arena *scratch);
/* edge_order.c: renumbers the edges, and turns them, so that neighbours in the list continue each other. */
void bl_mesh_order_edges(const bl_adjacency *adjacency, bl_outline o, bl_arena *scratch);
/* edge_table.c: makes `edges`, unless it is there. Threads may call it at once. */
void bl_mesh_need_edges(bl_object *object);
