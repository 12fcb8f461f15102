/* What the host and the kernels share in the derivatives of what a camera sees directly.
 *
 * Each is a chain of three kernels. The first lists records and the probes that they need, "probe" finds what
 * the integrator gives along each of those, and the last differentiates each record. */
#pragma once

#include "plugins/interfaces/edge.h"

enum { BL_LIST_RECORDS, BL_LIST_PROBES, BL_LIST_CHANNELS };

/* A ray, and the sample whose random numbers it follows. */
typedef struct bl_probe {
    bl_float3 origin, direction;
    float limit;
    bl_uint2 pixel;
    uint32_t number;
} bl_probe;

/* What a camera's ray leads to: a point, or with `finite` 0 a direction. */
typedef struct bl_anchor {
    bl_vec3 p;
    float finite;
} bl_anchor;

/* --- Silhouettes --- */

/* How far to either side of a line its probes pass. Rounding must not take them across; but a fine mesh's
 * edges crowd together at its silhouette, and a wider gap would count one jump for each. */
static inline float bl_gap_at(bl_vec3 p, float distance) {
    return 1e-6f * (distance + bl_largest(bl_abs3(p)));
}

/* One view of a camera, through one point of its lens. It is the table EXTRA_0. */
typedef struct bl_outlook {
    bl_vec2 low, high; /* its part of the sampled rectangle, in pixels */
    bl_vec2 aperture;
    uint32_t by_camera;   /* the camera moves, not the edges */
    uint32_t first_piece; /* of those being weighed */
    uint32_t cells;       /* of the grid of paths, which is a tile wide */
    uint32_t total;       /* the last choice's end */
    float share;          /* of each path in the estimate */
} bl_outlook;

/* EXTRA_1, while pieces are weighed into EXTRA_2. They are numbered through all owners. */
typedef struct bl_piece_owner {
    uint32_t end, first;
    bl_placed placed;
    float weight;
} bl_piece_owner;

/* EXTRA_1, afterwards. A piece is chosen by the numbers from `first` to `end`. */
typedef struct bl_piece_choice {
    uint32_t end, first;
    bl_placed placed;
    uint32_t piece;
} bl_piece_choice;

typedef struct bl_seen_edge {
    bl_edge edge;
    bl_anchor behind;
    bl_vec2 at;     /* in pixels */
    bl_vec2 normal; /* on the film, out of the shape. Its length is that of the silhouette which this stands
                       for */
    bl_placed placed;
    uint32_t probe; /* behind the edge; the next is on the shape */
} bl_seen_edge;

/* A point of a mesh at which the shading normal turns away from the eye. */
typedef struct bl_seen_turn {
    bl_ray ray;
    bl_contact contact;
    bl_vec2 at;
    float area; /* on the film, that passes to the second probe's side as that normal's cosine grows by 1 */
    uint32_t probe; /* and the next */
} bl_seen_turn;

/* --- The drift of the picture under a moving camera --- */

enum bl_drift_place { BL_DRIFT_WITHIN, BL_DRIFT_ACROSS_X, BL_DRIFT_ACROSS_Y };

/* EXTRA_0. Walls cut the sampled rectangle into cells, along one axis. The grid of paths has a column for
 * each side of each cell, and a row for each pixel along a wall. */
typedef struct bl_drift_plan {
    uint32_t place, eye_moves, columns;
    bl_vec2 corner;     /* of the sampled rectangle */
    float low, high;    /* the outer walls */
    float first, width; /* the inner ones lie at first + k width */
    float view_width;   /* those at a multiple of this lie between two views */
} bl_drift_plan;

typedef struct bl_drifter {
    bl_anchor anchor;
    bl_vec3 n;    /* of the surface there */
    bl_vec3 sway; /* the difference between the two probes times this estimates the gradient by the eye */
    bl_vec2 at, aperture;
    bl_vec2 counts_at;    /* for the filter */
    float side;           /* 1 on a cell's far wall, and -1 on its near one */
    uint32_t probe, pair; /* with `pair` 1, the next probe is its too */
} bl_drifter;
