/* A sparse Cholesky factorisation, a row at a time. The entries of a row are found in the elimination tree
 * (Liu, "The Role of Elimination Trees in Sparse Factorization", 1990): they lie on the paths from the
 * matrix's own entries up to the diagonal. */
#include "array/smoothing/factor.h"

#include <string.h>

typedef struct builder {
    const bl_adjacency *graph;
    bl_factor factor;
    const uint32_t *order;
    uint32_t *parents; /* in the tree. A parent is the later, so 0 stands for none. */
    uint32_t *seen_by; /* the latest row that has an entry in each column */
    uint32_t *pattern;
} builder;

/* Lists the columns of a row's entries at the end of `pattern`, each before its parent. Gives their start. */
static uint32_t find_pattern(builder *b, uint32_t row) {
    const bl_adjacency *g = b->graph;
    uint32_t start = g->count, vertex = b->order[row];
    b->seen_by[row] = row;
    for (size_t at = g->starts[vertex]; at < g->starts[vertex + 1]; at++) {
        uint32_t column = b->factor.places[g->neighbours[at]], length = 0;
        for (; column < row && b->seen_by[column] != row; column = b->parents[column]) {
            if (!b->parents[column]) b->parents[column] = row;
            b->seen_by[column] = row;
            b->pattern[length++] = column;
        }
        start -= length;
        memmove(b->pattern + start, b->pattern, length * sizeof *b->pattern);
    }
    return start;
}

static void lay_out(builder *b, bl_arena *arena) {
    bl_factor *f = &b->factor;
    for (uint32_t row = 0; row < f->count; row++)
        for (uint32_t i = find_pattern(b, row); i < f->count; i++) f->starts[b->pattern[i] + 1]++;
    for (uint32_t column = 0; column < f->count; column++) f->starts[column + 1] += f->starts[column];
    f->rows = BL_NEW(arena, uint32_t, f->starts[f->count]);
    f->values = BL_NEW(arena, double, f->starts[f->count]);
}

/* Solves for a row against the rows before it. `dense` is zero before and after, and `ends` says how far
 * each column is filled. */
static void fill_row(builder *b, uint32_t row, double lambda, double *dense, size_t *ends) {
    const bl_adjacency *g = b->graph;
    bl_factor *f = &b->factor;
    double pivot = 1;
    for (size_t at = g->starts[b->order[row]]; at < g->starts[b->order[row] + 1]; at++) {
        uint32_t column = f->places[g->neighbours[at]];
        if (column < row) dense[column] = -lambda;
        pivot += lambda;
    }
    for (uint32_t i = find_pattern(b, row); i < f->count; i++) {
        uint32_t column = b->pattern[i];
        double entry = dense[column], ratio = entry / f->diagonal[column];
        size_t end = ends[column]++;
        dense[column] = 0;
        for (size_t at = f->starts[column]; at < end; at++) dense[f->rows[at]] -= entry * f->values[at];
        f->rows[end] = row, f->values[end] = ratio;
        pivot -= entry * ratio;
    }
    f->diagonal[row] = pivot;
}

bl_factor bl_factor_make(bl_arena *arena, bl_arena *scratch, const bl_adjacency *graph, double lambda) {
    uint32_t count = graph->count;
    builder b = {.graph = graph,
                 .factor = {.count = count,
                            .places = BL_NEW(arena, uint32_t, count),
                            .starts = BL_NEW(arena, size_t, (size_t)count + 1),
                            .diagonal = BL_NEW(arena, double, count)},
                 .order = bl_dissect(scratch, graph),
                 .parents = BL_NEW(scratch, uint32_t, count),
                 .seen_by = BL_NEW(scratch, uint32_t, count),
                 .pattern = BL_NEW(scratch, uint32_t, count)};
    for (uint32_t row = 0; row < count; row++) b.factor.places[b.order[row]] = row;
    lay_out(&b, arena);
    double *dense = BL_NEW(scratch, double, count);
    size_t *ends = memcpy(BL_NEW(scratch, size_t, count), b.factor.starts, count * sizeof(size_t));
    for (uint32_t row = 0; row < count; row++) fill_row(&b, row, lambda, dense, ends);
    return b.factor;
}

void bl_factor_solve(const bl_factor *f, bl_triple *x) {
    for (uint32_t column = 0; column < f->count; column++) {
        bl_triple known = x[column];
        for (size_t at = f->starts[column]; at < f->starts[column + 1]; at++)
            bl_triple_add(&x[f->rows[at]], -f->values[at], known);
    }
    for (uint32_t column = f->count; column--;) {
        bl_triple sum = {0};
        bl_triple_add(&sum, 1 / f->diagonal[column], x[column]);
        for (size_t at = f->starts[column]; at < f->starts[column + 1]; at++)
            bl_triple_add(&sum, -f->values[at], x[f->rows[at]]);
        x[column] = sum;
    }
}
