/* The linear maps of <backlight/smoothing.h>, on plain memory. */
#pragma once

#include <backlight/smoothing.h>

#include "array/smoothing/factor.h"

#include <stdatomic.h>

/* A point is one of the distinct positions among the vertices. */
struct bl_smoother {
    atomic_size_t references;
    bl_arena arena;
    uint32_t vertex_count;
    uint32_t *points;   /* of each vertex */
    uint32_t *vertices; /* the first at each point */
    double lambda;
    bl_adjacency graph; /* of the points */
    bl_factor factor;
};

typedef struct bl_smoother_map {
    bool solves; /* from the differential form, not to it */
    bool transposed;
} bl_smoother_map;

/* Whether it takes three numbers for each vertex and gives three for each point, rather than the reverse. */
static inline bool bl_smoother_takes_vertices(bl_smoother_map map) { return map.solves == map.transposed; }

/* Fills `out`. Both it and `in` hold floats of `type`, which is F32 or F64. A solve may work in place. */
bl_status bl_smoother_apply(void *out, const bl_smoother *smoother, bl_smoother_map map, const void *in,
                            bl_array_type type);
