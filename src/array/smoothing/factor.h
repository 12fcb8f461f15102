/* The matrix I + λL, where L is a graph's Laplacian, factored as U D Uᵀ with U unit lower triangular. */
#pragma once

#include "array/smoothing/graph.h"

typedef struct bl_triple {
    double x, y, z;
} bl_triple;

static inline void bl_triple_add(bl_triple *sum, double weight, bl_triple term) {
    sum->x += weight * term.x, sum->y += weight * term.y, sum->z += weight * term.z;
}

/* Rows and columns are numbered in the order of elimination. */
typedef struct bl_factor {
    uint32_t count;
    uint32_t *places; /* each vertex's row */
    size_t *starts;   /* count + 1 places in `rows` and `values`: each column of U, below the diagonal */
    uint32_t *rows;
    double *values, *diagonal;
} bl_factor;

/* Throws. The factor lives in `arena`. */
bl_factor bl_factor_make(bl_arena *arena, bl_arena *scratch, const bl_adjacency *graph, double lambda);

/* Divides by the matrix, in place. The triples are in the order of the rows. */
void bl_factor_solve(const bl_factor *factor, bl_triple *x);
