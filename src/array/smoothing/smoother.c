#include "array/smoothing/smoother.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rounding takes about λ times 2⁻⁵³ of a solution's accuracy. */
static const double MOST_LAMBDA = 1e8;

static bl_triple load(const void *data, size_t i, bl_array_type type) {
    if (type == BL_ARRAY_F64) return ((const bl_triple *)data)[i];
    const float *p = (const float *)data + 3 * i;
    return (bl_triple){p[0], p[1], p[2]};
}

static void store(void *data, size_t i, bl_array_type type, bl_triple value) {
    if (type == BL_ARRAY_F64) {
        ((bl_triple *)data)[i] = value;
    } else {
        float *p = (float *)data + 3 * i;
        p[0] = (float)value.x, p[1] = (float)value.y, p[2] = (float)value.z;
    }
}

/* --- Making one --- */

typedef struct placed {
    bl_triple p;
    uint32_t vertex;
} placed;

static int compare(double a, double b) { return (a > b) - (a < b); }

static int compare_positions(bl_triple a, bl_triple b) {
    return a.x != b.x ? compare(a.x, b.x) : a.y != b.y ? compare(a.y, b.y) : compare(a.z, b.z);
}

static int by_position(const void *first, const void *second) {
    const placed *a = first, *b = second;
    int order = compare_positions(a->p, b->p);
    return order ? order : compare(a->vertex, b->vertex);
}

/* Gives the number of points. */
static uint32_t find_points(bl_smoother *s, bl_arena *scratch, const bl_smoother_mesh *mesh) {
    placed *sorted = BL_NEW(scratch, placed, s->vertex_count);
    for (uint32_t v = 0; v < s->vertex_count; v++) {
        bl_triple p = load(mesh->positions, v, mesh->doubles ? BL_ARRAY_F64 : BL_ARRAY_F32);
        if (!isfinite(p.x) || !isfinite(p.y) || !isfinite(p.z))
            bl_throw(BL_INVALID, "the position of vertex %u is not finite", v);
        sorted[v] = (placed){p, v};
    }
    qsort(sorted, s->vertex_count, sizeof *sorted, by_position);
    s->points = BL_NEW(&s->arena, uint32_t, s->vertex_count);
    s->vertices = BL_NEW(&s->arena, uint32_t, s->vertex_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < s->vertex_count; i++) {
        if (!i || compare_positions(sorted[i - 1].p, sorted[i].p)) s->vertices[count++] = sorted[i].vertex;
        s->points[sorted[i].vertex] = count - 1;
    }
    return count;
}

typedef struct job {
    bl_smoother *smoother;
    const bl_smoother_mesh *mesh;
    bl_arena scratch;
} job;

static void prepare(void *argument) {
    job *j = argument;
    bl_smoother *s = j->smoother;
    const bl_smoother_mesh *mesh = j->mesh;
    if (!(s->lambda >= 0 && s->lambda <= MOST_LAMBDA))
        bl_throw(BL_INVALID, "the smoothing weight lambda must lie between 0 and %g, unlike %g", MOST_LAMBDA,
                 s->lambda);
    if (!mesh->vertex_count || mesh->vertex_count >= UINT32_MAX)
        bl_throw(BL_INVALID, "a mesh of %zu vertices cannot be smoothed", mesh->vertex_count);
    s->vertex_count = (uint32_t)mesh->vertex_count;
    for (size_t i = 0; i < 3 * mesh->face_count; i++)
        if (mesh->faces[i] >= s->vertex_count)
            bl_throw(BL_INVALID, "face %zu uses vertex %u of %u", i / 3, mesh->faces[i], s->vertex_count);
    uint32_t count = find_points(s, &j->scratch, mesh);
    s->graph = bl_adjacency_of_faces(&s->arena, count, s->points, mesh->faces, mesh->face_count);
    s->factor = bl_factor_make(&s->arena, &j->scratch, &s->graph, s->lambda);
}

bl_status bl_smoother_new(bl_smoother **out, const bl_smoother_mesh *mesh, double lambda) {
    *out = NULL;
    job j = {.smoother = BL_ALLOC(bl_smoother, 1), .mesh = mesh};
    if (!j.smoother) return BL_NO_MEMORY;
    atomic_init(&j.smoother->references, 1);
    j.smoother->lambda = lambda;
    bl_status status = bl_protect(prepare, &j);
    bl_arena_clear(&j.scratch);
    if (status == BL_OK) *out = j.smoother;
    else bl_smoother_release(j.smoother);
    return status;
}

void bl_smoother_release(bl_smoother *smoother) {
    if (!smoother || atomic_fetch_sub(&smoother->references, 1) > 1) return;
    bl_arena_clear(&smoother->arena);
    bl_free(smoother);
}

bl_smoother_info bl_smoother_describe(const bl_smoother *s) {
    return (bl_smoother_info){s->vertex_count, s->graph.count, s->points, s->vertices};
}

/* --- Applying it. The matrix is symmetric, so a transpose differs only in how vertices meet points. --- */

static void multiply(void *out, const bl_smoother *s, bool transposed, const void *in, bl_array_type type) {
    const bl_adjacency *g = &s->graph;
    if (transposed) memset(out, 0, 3 * bl_array_type_size(type) * s->vertex_count);
    for (uint32_t point = 0; point < g->count; point++) {
        bl_triple own = load(in, transposed ? point : s->vertices[point], type), sum = own;
        for (size_t at = g->starts[point]; at < g->starts[point + 1]; at++) {
            uint32_t other = g->neighbours[at];
            bl_triple difference = own;
            bl_triple_add(&difference, -1, load(in, transposed ? other : s->vertices[other], type));
            bl_triple_add(&sum, s->lambda, difference);
        }
        store(out, transposed ? s->vertices[point] : point, type, sum);
    }
}

static bl_status solve(void *out, const bl_smoother *s, bool transposed, const void *in, bl_array_type type) {
    const uint32_t *rows = s->factor.places;
    bl_triple *x = BL_ALLOC(bl_triple, s->graph.count);
    if (!x) return BL_NO_MEMORY;
    for (uint32_t i = 0; i < (transposed ? s->vertex_count : s->graph.count); i++)
        bl_triple_add(&x[rows[transposed ? s->points[i] : i]], 1, load(in, i, type));
    bl_factor_solve(&s->factor, x);
    for (uint32_t i = 0; i < (transposed ? s->graph.count : s->vertex_count); i++)
        store(out, i, type, x[rows[transposed ? i : s->points[i]]]);
    bl_free(x);
    return BL_OK;
}

bl_status bl_smoother_apply(void *out, const bl_smoother *smoother, bl_smoother_map map, const void *in,
                            bl_array_type type) {
    if (map.solves) return solve(out, smoother, map.transposed, in, type);
    multiply(out, smoother, map.transposed, in, type);
    return BL_OK;
}
