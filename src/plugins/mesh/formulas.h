/* What is derived from a mesh's positions. The host finds the values, and on_arrays.c their derivatives. */
#pragma once

#include "plugins/mesh/mesh.h"

/* Zero stays zero. */
static inline bl_vec3 bl_unit_or_zero(bl_vec3 v) {
    float largest = bl_detach(bl_largest(bl_abs3(v)));
    return largest > 0 && isfinite(largest) ? bl_normalise(v / largest) : (bl_vec3)0;
}

/* Normals go by the cofactors, which unlike the inverse exist for a transform that flattens. */
static inline bl_vec3 bl_placed_normal(const bl_affine *a, bl_vec3 n) {
    bl_frame cofactors = {bl_cross(a->y, a->z), bl_cross(a->z, a->x), bl_cross(a->x, a->y)};
    return bl_unit_or_zero(bl_to_world(&cofactors, bl_dot(a->x, cofactors.s) < 0 ? -n : n));
}

typedef struct bl_triangle {
    bl_vec3 a, b, c;
} bl_triangle;

static inline bl_triangle bl_triangle_of(const bl_float3 *positions, bl_face face) {
    return (bl_triangle){bl_vec3_of(positions[face.a]), bl_vec3_of(positions[face.b]),
                         bl_vec3_of(positions[face.c])};
}

static inline float bl_triangle_area(bl_triangle t) { return bl_length(bl_cross(t.b - t.a, t.c - t.a)) / 2; }

/* What a face adds to the normal at each corner. It counts by its angle there: Thürmer and Wüthrich,
 * "Computing Vertex Normals from Polygonal Facets", JGT 1998. */
static inline bl_triangle bl_corner_normals(bl_triangle t) {
    bl_vec3 ab = t.b - t.a, bc = t.c - t.b, ca = t.a - t.c, n = bl_cross(ca, ab);
    float twice_area = bl_length(n);
    if (!(twice_area > 0) || isinf(twice_area)) return (bl_triangle){0};
    n /= twice_area;
    return (bl_triangle){n * atan2f(twice_area, -bl_dot(ca, ab)), n * atan2f(twice_area, -bl_dot(ab, bc)),
                         n * atan2f(twice_area, -bl_dot(bc, ca))};
}

/* The tables of on_arrays.c. */
enum {
    BL_MESH_TABLE_VALUES = 1,
    BL_MESH_TABLE_FACES,
    BL_MESH_TABLE_POINTS,
    BL_MESH_TABLE_UVS,
    BL_MESH_TABLE_COUNT
};

extern const char bl_mesh_on_arrays_ir[];
