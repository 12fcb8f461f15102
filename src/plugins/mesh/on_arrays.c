/* The formulas as functions of the number of a face or a vertex, in kernel C, for sources.c. */
#include "plugins/mesh/formulas.h"

const void *table(uint32_t handle, uint32_t flags) BL_NAMED("bl.buffer");
#define READ(type, name) ((const type *)table(BL_MESH_TABLE_##name, 1))
#define EXPORT(result, name) \
    result name(uint32_t i) BL_NAMED("mesh." #name); \
    result name(uint32_t i)

static uint32_t point_of(uint32_t vertex) {
    const uint32_t *points = READ(uint32_t, POINTS);
    return bl_size(points, sizeof *points) ? points[vertex] : vertex;
}

static bl_triangle triangle_at(uint32_t i) {
    return bl_triangle_of(READ(bl_float3, VALUES), READ(bl_face, FACES)[i]);
}

typedef struct shares {
    bl_face points;
    bl_triangle normals;
} shares;

/* In these two the values are the positions. */
EXPORT(float, area) { return bl_triangle_area(triangle_at(i)); }

EXPORT(shares, corner_normals) {
    bl_face face = READ(bl_face, FACES)[i];
    return (shares){{point_of(face.a), point_of(face.b), point_of(face.c)},
                    bl_corner_normals(triangle_at(i))};
}

/* The values are the sums of the corners' normals. */
EXPORT(bl_vec3, normal) { return bl_unit_or_zero(bl_vec3_of(READ(bl_float3, VALUES)[point_of(i)])); }

/* The values are a rectangle's transform. */
static bl_affine placement(void) { return bl_affine_of(READ(bl_transform, VALUES)); }

EXPORT(bl_vec3, rectangle_position) {
    const float *uv = READ(float, UVS) + 2 * i;
    bl_affine a = placement();
    return bl_map_point(&a, (bl_vec3){2 * uv[0] - 1, 2 * uv[1] - 1, 0});
}

EXPORT(bl_vec3, rectangle_normal) {
    (void)i;
    bl_affine a = placement();
    return bl_placed_normal(&a, (bl_vec3){0, 0, 1});
}
