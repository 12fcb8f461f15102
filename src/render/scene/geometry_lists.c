/* The primitives of a scene that is too small for a tree. */
#include "render/scene/geometry.h"

#include <float.h>
#include <math.h>

typedef struct point {
    double x, y, z;
} point;

static point minus(point a, point b) { return (point){a.x - b.x, a.y - b.y, a.z - b.z}; }
static bl_float3 rounded(point p) { return (bl_float3){(float)p.x, (float)p.y, (float)p.z}; }

static point widened(bl_float3 p) { return (point){p.x, p.y, p.z}; }
static double dot(point a, point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static double length(point p) { return sqrt(dot(p, p)); }

static point cross(point a, point b) {
    return (point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static bl_triangle_row triangle_row(const bl_outline *outline, bl_primitive_row is) {
    point p[3];
    for (size_t k = 0; k < 3; k++) {
        const float *at = outline->positions + 3 * (size_t)outline->faces[3 * (size_t)is.primitive + k];
        p[k] = (point){at[0], at[1], at[2]};
    }
    point normal = cross(minus(p[1], p[0]), minus(p[2], p[0]));
    bl_triangle_row row = {
        .normal = rounded(normal), .height = (float)dot(normal, p[0]), .stretch = 1, .is = is};
    for (int k = 0; k < 3; k++) {
        point from = p[(k + 1) % 3], to = p[(k + 2) % 3];
        row.edges[k] = (bl_line){rounded(cross(from, to)), rounded(minus(to, from))};
    }
    return row;
}

/* Whether their planes differ by no more than rounding would move one of them. */
static bool share_plane(const bl_triangle_row *first, const bl_triangle_row *next, double stretch) {
    point normal = widened(first->normal), other = widened(next->normal);
    point tilt = minus(normal, (point){other.x * stretch, other.y * stretch, other.z * stretch});
    double gap = first->height - next->height * stretch, slack = 4 * FLT_EPSILON;
    return length(tilt) <= slack * length(normal) && fabs(gap) <= slack * fabsf(first->height);
}

static void find_runs(bl_triangle_row *rows, uint32_t count) {
    for (uint32_t first = 0, end = 0; first < count; rows[first].run_end = end, first = end)
        for (end = first + 1; end < count && rows[end].is.body == rows[first].is.body; end++) {
            float stretch = (float)(length(widened(rows[first].normal)) / length(widened(rows[end].normal)));
            /* A row whose numbers overflow must not take its neighbours with it. */
            bool alike = stretch > 0x1p-20F && stretch < 0x1p20F && isfinite(rows[first].height);
            if (!alike || !share_plane(&rows[first], &rows[end], stretch)) break;
            rows[end].stretch = stretch;
        }
}

static bl_status allocate(bl_array **array, void *rows, size_t count, size_t size) {
    return bl_array_allocate(array, rows, BL_ARRAY_U32, count * size / sizeof(uint32_t));
}

bl_status bl_geometry_list(bl_geometry *g) {
    size_t triangles = 0, others = 0;
    for (uint32_t body = 0; body < g->body_count; body++) {
        bl_outline outline = bl_outline_of(g->bodies[body]);
        *(outline.faces ? &triangles : &others) += outline.count;
    }
    BL_TRY(allocate(&g->triangle_array, (void *)&g->triangles, triangles, sizeof *g->triangles));
    BL_TRY(allocate(&g->other_array, (void *)&g->others, others, sizeof *g->others));
    for (uint32_t body = 0; body < g->body_count; body++) {
        bl_outline outline = bl_outline_of(g->bodies[body]);
        for (bl_primitive_row is = {body, 0}; is.primitive < outline.count; is.primitive++)
            if (outline.faces) g->triangles[g->triangle_count++] = triangle_row(&outline, is);
            else g->others[g->other_count++] = is;
    }
    find_runs(g->triangles, g->triangle_count);
    return BL_OK;
}
