/* Where a shape can begin or cease to hide things: the boundary segments of Zhang, Roussel and Jakob,
 * "Projective Sampling for Differentiable Rendering of Geometry", SIGGRAPH Asia 2023. All is in the shape's
 * space, which for a member of a group is not the world. Only `bl_shape_edge_point` carries a gradient. */
#pragma once

#include "plugins/interfaces/shape.h"

/* As Mitsuba's DiscontinuityFlags. */
enum bl_edge_kind {
    BL_EDGE_PERIMETER = 1 << 0, /* a rim, or an edge of a mesh */
    BL_EDGE_INTERIOR = 1 << 1,  /* a smooth surface, seen edge-on */
};

/* A line that grazes a shape, and the point at which it does. */
typedef struct bl_edge {
    bl_vec3 p;
    bl_vec3 direction; /* of the line */
    bl_vec3 tangent;   /* of the silhouette at p */
    bl_vec3 n;         /* square to both, away from the side on which the shape blocks the line */
    bl_vec2 uv;
    uint32_t primitive, part; /* `part` is the shape's to use, as for which edge of a face */
    bl_vec2 within;
    float foreshortening; /* on a perimeter the sine between line and tangent; else the curvature along the
                             line */
    float clearance;      /* a ray that starts this far along n misses the shape near p */
    float pdf;            /* 0: there is none, whatever the rest */
    uint32_t kind;
} bl_edge;

/* Any such line of those kinds. The density is per length and solid angle on a perimeter, and else per area
 * and angle. */
bl_edge bl_shape_draw_edge(bl_shape shape, bl_vec3 u, uint32_t kinds) BL_NAMED("shape.sample_edge");
/* The numbers that draw it. */
bl_vec3 bl_shape_undraw_edge(bl_shape shape, bl_edge edge, uint32_t kinds) BL_NAMED("shape.invert_edge");

/* A point, or with `finite` 0 the direction towards one that is infinitely far away. */
typedef struct bl_viewpoint {
    bl_vec3 p;
    float finite;
} bl_viewpoint;

/* A line from the viewpoint that grazes the shape near a hit. Its pdf is 1, or 0 if none was found. */
bl_edge bl_shape_edge_near(bl_shape shape, bl_viewpoint from, uint32_t primitive, bl_vec2 within, bl_vec3 p,
                           float u) BL_NAMED("shape.project_edge");

/* The silhouette from a viewpoint is made of pieces, such as the edges of a mesh. A piece's weight is roughly
 * the angle that it takes up, or for a distant viewpoint its length, and 0 only if it is no part of the
 * silhouette. */
uint32_t bl_shape_piece_count(bl_shape shape) BL_NAMED("shape.piece_count");
float bl_shape_piece_weight(bl_shape shape, bl_viewpoint from, uint32_t piece) BL_NAMED("shape.piece_weight");
/* The line leads away from the viewpoint, and the density is per length of the piece. */
bl_edge bl_shape_draw_piece(bl_shape shape, bl_viewpoint from, uint32_t piece, float u)
    BL_NAMED("shape.sample_piece");

/* edge.p again, but it moves with the shape. */
bl_vec3 bl_shape_edge_point(bl_shape shape, bl_edge edge) BL_NAMED("shape.edge_point");
