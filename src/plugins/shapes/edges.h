/* What the edge methods of shapes share. */
#pragma once

#include "plugins/interfaces/edge.h"
#include "plugins/shapes/shape.h"

/* A ray misses a shape that it passes by this much of the size of the coordinates. */
#define BL_CLEARANCE 0x1p-19f

static inline float bl_clearance_at(bl_vec3 p, float size) {
    return (bl_largest(bl_abs3(p)) + size) * BL_CLEARANCE;
}

/* Zero stays zero. */
static inline bl_vec3 bl_unit(bl_vec3 v) { return v * (1 / sqrtf(bl_max(bl_dot(v, v), FLT_MIN))); }

/* Roughly the angle that a length at p takes up. */
static inline float bl_apparent(bl_viewpoint from, bl_vec3 p, float length) {
    return from.finite > 0 ? length / bl_max(bl_length(p - from.p), bl_max(length / 4, FLT_MIN)) : length;
}

/* Halves the range of u, and leaves it uniform. */
static inline bool bl_take_half(float *u) {
    bool second = *u >= 0.5f;
    *u = 2 * *u - (second ? 1 : 0);
    return second;
}

static inline float bl_give_half(float u, bool second) { return (u + (second ? 1 : 0)) / 2; }

/* For a shape of both kinds. If both are asked for, u chooses. */
static inline bool bl_takes_interior(float *u, uint32_t kinds) {
    kinds &= BL_EDGE_SILHOUETTES;
    return kinds == BL_EDGE_SILHOUETTES ? bl_take_half(u) : kinds == BL_EDGE_INTERIOR;
}

static inline float bl_chance_of_kind(uint32_t kinds) {
    kinds &= BL_EDGE_SILHOUETTES;
    return kinds == BL_EDGE_SILHOUETTES ? 0.5f : kinds ? 1 : 0;
}

static inline float bl_give_kind(float u, const bl_edge *edge, uint32_t kinds) {
    return bl_chance_of_kind(kinds) == 0.5f ? bl_give_half(u, edge->kind == BL_EDGE_INTERIOR) : u;
}

/* The inverse of bl_uniform_direction. */
static inline bl_vec2 bl_undraw_direction(bl_vec3 d) {
    bl_vec3 chord = d - (bl_vec3){0, 0, 1};
    return (bl_vec2){bl_min(bl_dot(chord, chord) / 4, 1), bl_turn_of(d.x, d.y)};
}

/* A point of a perimeter. */
typedef struct bl_rim {
    bl_vec3 p;
    bl_vec3 along;  /* its derivative by the number that draws it */
    bl_vec3 inward; /* towards the surface that ends here */
    float size;     /* for the clearance */
} bl_rim;

/* Its density is that of the point, per length. */
static inline bl_edge bl_edge_on_rim(const bl_rim *rim, bl_vec3 direction) {
    float speed = bl_length(rim->along);
    bl_vec3 tangent = bl_unit(rim->along), across = bl_cross(direction, tangent);
    float sine = bl_length(across);
    return (bl_edge){.p = rim->p,
                     .direction = direction,
                     .tangent = tangent,
                     .n = bl_unit(bl_dot(across, rim->inward) > 0 ? -across : across),
                     .foreshortening = sine,
                     .clearance = bl_clearance_at(rim->p, rim->size),
                     .pdf = speed > 0 && sine > 0 ? 1 / speed : 0,
                     .kind = BL_EDGE_PERIMETER};
}

/* The circle of radius 1 in x and y, at that height. */
static inline bl_rim bl_ring_of(const bl_affine *a, bl_vec2 ring, float z, bl_vec3 inward) {
    return (bl_rim){bl_map_point(a, (bl_vec3){ring.x, ring.y, z}),
                    (a->y * ring.x - a->x * ring.y) * (2 * BL_PI), inward,
                    bl_largest(bl_abs3(a->x) + bl_abs3(a->y) + bl_abs3(a->z) * z)};
}

/* A direction in the plane of a frame's s and t, and back. */
static inline bl_vec3 bl_tangent_at(const bl_frame *f, float u) {
    bl_vec2 turn = bl_on_circle(u);
    return f->s * turn.x + f->t * turn.y;
}

static inline float bl_undraw_tangent(const bl_frame *f, bl_vec3 d) {
    return bl_turn_of(bl_dot(d, f->s), bl_dot(d, f->t));
}
