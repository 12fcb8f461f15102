#include "render/scene/geometry.h"

#include "base/memory.h"
#include "context/context.h"

/* Up to this many primitives, testing them all in every lane beats walking a tree ray by ray. */
enum { MAX_SMALL = 96 };

static bl_outline outline_of(const bl_scene *scene, uint32_t body) {
    const bl_object *shape = scene->shapes.items[body].shape;
    return shape->plugin->outline(shape);
}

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
        row.edges[k] = (bl_edge){rounded(cross(from, to)), rounded(minus(to, from))};
    }
    return row;
}

static bl_status list_primitives(bl_geometry *geometry, const bl_scene *scene) {
    geometry->triangles = BL_ALLOC(bl_triangle_row, MAX_SMALL);
    geometry->others = BL_ALLOC(bl_primitive_row, MAX_SMALL);
    if (!geometry->triangles || !geometry->others) return BL_NO_MEMORY;
    for (uint32_t body = 0; body < scene->shapes.count; body++) {
        bl_outline outline = outline_of(scene, body);
        for (bl_primitive_row is = {body, 0}; is.primitive < outline.count; is.primitive++)
            if (outline.faces) geometry->triangles[geometry->triangle_count++] = triangle_row(&outline, is);
            else geometry->others[geometry->other_count++] = is;
    }
    return BL_OK;
}

static bl_status build_tree(bl_geometry *geometry, const bl_scene *scene) {
    bl_bvh_shape *shapes = BL_ALLOC(bl_bvh_shape, scene->shapes.count);
    if (!shapes) return BL_NO_MEMORY;
    for (uint32_t body = 0; body < scene->shapes.count; body++) {
        bl_outline outline = outline_of(scene, body);
        shapes[body] = (bl_bvh_shape){.id = body,
                                      .count = outline.count,
                                      .positions = outline.positions,
                                      .faces = outline.faces,
                                      .vertex_count = outline.vertex_count,
                                      .boxes = outline.boxes};
    }
    const bl_context *context = scene->context;
    bl_status status =
        bl_bvh_build(&geometry->tree, shapes, scene->shapes.count, context->target.isa, context->pool);
    bl_free(shapes);
    return status;
}

bl_status bl_geometry_new(bl_geometry **out, const bl_scene *scene) {
    *out = NULL;
    bl_geometry *geometry = BL_ALLOC(bl_geometry, 1);
    if (!geometry) return BL_NO_MEMORY;
    uint64_t count = 0;
    for (uint32_t body = 0; body < scene->shapes.count; body++) count += outline_of(scene, body).count;
    bl_status status = (count <= MAX_SMALL ? list_primitives : build_tree)(geometry, scene);
    if (status == BL_OK) *out = geometry;
    else bl_geometry_free(geometry);
    return status;
}

void bl_geometry_free(bl_geometry *geometry) {
    if (!geometry) return;
    bl_bvh_free(geometry->tree);
    bl_free(geometry->triangles);
    bl_free(geometry->others);
    bl_free(geometry);
}
