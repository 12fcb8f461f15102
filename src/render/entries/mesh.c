/* A mesh's vertices and faces, by number. */
#include "plugins/mesh/formulas.h"
#include "render/entries/entry.h"

bl_mesh_vertex bl_shape_vertex(bl_shape shape, uint32_t i) BL_NAMED("shape.vertex");
bl_face bl_shape_face(bl_shape shape, uint32_t i) BL_NAMED("shape.face");

BL_ENTRY(bl_mesh_vertex, vertex, uint32_t mesh, uint32_t i) { return bl_shape_vertex(bl_shape_of(mesh), i); }
BL_ENTRY(bl_face, face, uint32_t mesh, uint32_t i) { return bl_shape_face(bl_shape_of(mesh), i); }

static bl_vec3 position(bl_shape shape, uint32_t i) { return bl_vec3_of(bl_shape_vertex(shape, i).position); }

/* By its winding, even if the mesh's normals are flipped. */
BL_ENTRY(bl_vec3, face_normal, uint32_t mesh, uint32_t i) {
    bl_shape shape = bl_shape_of(mesh);
    bl_face face = bl_shape_face(shape, i);
    bl_vec3 a = position(shape, face.a);
    return bl_unit_or_zero(bl_cross(position(shape, face.b) - a, position(shape, face.c) - a));
}
