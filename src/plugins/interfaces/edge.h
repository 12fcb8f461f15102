/* Where a shape can begin or cease to hide things: the boundary segments of Zhang, Roussel and Jakob,
 * "Projective Sampling for Differentiable Rendering of Geometry", SIGGRAPH Asia 2023. A shape's methods work
 * in its own space, which for a member of a group is not the world; the scene's, below, work in the world.
 * Only `edge_point` carries a gradient that means anything. All of this needs a bake with `edges`. */
#pragma once

#include "plugins/interfaces/edge_kinds.h"
#include "plugins/interfaces/geometry.h"

/* A line that grazes a shape, and the point at which it does. */
typedef struct bl_edge {
    bl_vec3 p;
    bl_vec3 direction;        /* of the line */
    bl_vec3 tangent;          /* of the silhouette at p, either way along it */
    bl_vec3 n;                /* square to both, away from the side on which the shape blocks the line */
    bl_vec2 uv;               /* on a mesh, the same as `within` */
    uint32_t primitive, part; /* `part` is the shape's to use, as for which edge of a face */
    bl_vec2 within;           /* a crossing's u and v */
    float foreshortening; /* on a perimeter the sine between line and tangent; else the curvature along the
                             line, which is not negative */
    float clearance;      /* a ray that starts this far along n misses the shape near p */
    float pdf;            /* 0: there is none, whatever the rest */
    uint32_t kind;
} bl_edge;

/* Any such line of those kinds; each is drawn in both of its directions. The density is per length and solid
 * angle on a perimeter, and else per area and angle. u.x chooses the kind, and with u.y on a smooth surface
 * the point; the rest give the direction. */
bl_edge bl_shape_draw_edge(bl_shape shape, bl_vec3 u, uint32_t kinds) BL_NAMED("shape.sample_edge");
/* The numbers that draw it. */
bl_vec3 bl_shape_undraw_edge(bl_shape shape, bl_edge edge, uint32_t kinds) BL_NAMED("shape.invert_edge");

/* A point with `finite` 1, or with `finite` 0 the direction towards one that is infinitely far away. */
typedef struct bl_viewpoint {
    bl_vec3 p;
    float finite;
} bl_viewpoint;

/* From the viewpoint to p. Only for a finite one is its length the distance. */
static inline bl_vec3 bl_sight(bl_viewpoint from, bl_vec3 p) { return p * from.finite - from.p; }

/* A line that leads from the viewpoint and grazes the shape near a hit. Its pdf is 1, or 0 if none was found.
 */
bl_edge bl_shape_edge_near(bl_shape shape, bl_viewpoint from, uint32_t primitive, bl_vec2 within, bl_vec3 p,
                           float u, uint32_t kinds) BL_NAMED("shape.project_edge");

/* The silhouette from a viewpoint is made of pieces, such as the edges of a mesh. A piece's weight is roughly
 * the angle that it takes up, or for a distant viewpoint its length, and 0 only if it is no part of the
 * silhouette. */
uint32_t bl_shape_piece_count(bl_shape shape) BL_NAMED("shape.piece_count");
float bl_shape_piece_weight(bl_shape shape, bl_viewpoint from, uint32_t piece, uint32_t kinds)
    BL_NAMED("shape.piece_weight");
/* The line leads away from the viewpoint, and the density is per length of the piece. */
bl_edge bl_shape_draw_piece(bl_shape shape, bl_viewpoint from, uint32_t piece, float u)
    BL_NAMED("shape.sample_piece");

/* edge.p again, but it moves with the shape. */
bl_vec3 bl_shape_edge_point(bl_shape shape, bl_edge edge) BL_NAMED("shape.edge_point");

/* --- The same in the world --- */

bl_edge bl_scene_draw_edge(bl_placed of, bl_vec3 u, uint32_t kinds) BL_NAMED("scene.sample_edge");
bl_vec3 bl_scene_undraw_edge(bl_placed of, bl_edge edge, uint32_t kinds) BL_NAMED("scene.invert_edge");
/* p is the contact's point. */
bl_edge bl_scene_edge_near(bl_contact contact, bl_vec3 p, bl_viewpoint from, float u, uint32_t kinds)
    BL_NAMED("scene.project_edge");
float bl_scene_piece_weight(bl_placed of, bl_viewpoint from, uint32_t piece, uint32_t kinds)
    BL_NAMED("scene.piece_weight");
bl_edge bl_scene_draw_piece(bl_placed of, bl_viewpoint from, uint32_t piece, float u)
    BL_NAMED("scene.sample_piece");
/* It moves with the shape, and with its instance. */
bl_vec3 bl_scene_edge_point(bl_placed of, bl_edge edge) BL_NAMED("scene.edge_point");

/* For a shape's file, which defines these, each with `const record *m` first: draw_edge, undraw_edge,
 * edge_near, piece_weight, draw_piece and edge_point. */
#define BL_EDGE_METHODS(record) \
    BL_METHOD(bl_edge, sample_edge, record m, bl_vec3 u, uint32_t kinds) { return draw_edge(&m, u, kinds); } \
    BL_METHOD(bl_vec3, invert_edge, record m, bl_edge edge, uint32_t kinds) { \
        return undraw_edge(&m, &edge, kinds); \
    } \
    BL_METHOD(bl_edge, project_edge, record m, bl_viewpoint from, uint32_t primitive, bl_vec2 within, \
              bl_vec3 p, float u, uint32_t kinds) { \
        return edge_near(&m, from, &(bl_edge_seed){p, within, primitive, kinds, u}); \
    } \
    BL_METHOD(uint32_t, piece_count, record m) { return m.piece_count; } \
    BL_METHOD(float, piece_weight, record m, bl_viewpoint from, uint32_t piece, uint32_t kinds) { \
        return piece_weight(&m, from, piece, kinds); \
    } \
    BL_METHOD(bl_edge, sample_piece, record m, bl_viewpoint from, uint32_t piece, float u) { \
        return draw_piece(&m, from, piece, u); \
    } \
    BL_METHOD(bl_vec3, edge_point, record m, bl_edge edge) { return edge_point(&m, &edge); }

/* What `edge_near` starts from. */
typedef struct bl_edge_seed {
    bl_vec3 p;
    bl_vec2 within;
    uint32_t primitive, kinds;
    float u;
} bl_edge_seed;
