/* The primitives of a scene that is too small for a tree. */
#include "render/scene/geometry.h"

typedef struct point {
    double x, y, z;
} point;

static point minus(point a, point b) { return (point){a.x - b.x, a.y - b.y, a.z - b.z}; }
static bl_float3 rounded(point p) { return (bl_float3){(float)p.x, (float)p.y, (float)p.z}; }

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
    double height = normal.x * p[0].x + normal.y * p[0].y + normal.z * p[0].z;
    bl_triangle_row row = {.normal = rounded(normal), .height = (float)height, .is = is};
    for (int k = 0; k < 3; k++) {
        point from = p[(k + 1) % 3], to = p[(k + 2) % 3];
        row.edges[k] = (bl_line){rounded(cross(from, to)), rounded(minus(to, from))};
    }
    return row;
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
    return BL_OK;
}
