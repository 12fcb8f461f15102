/* A mesh whose arrays start as zeros, for a program to fill. */
#include "plugins/mesh/mesh.h"

enum { MOST = 1 << 30 };

static void configure(bl_object *object, bl_reading *r) {
    size_t vertices = (size_t)bl_ask_integer(r, "vertex_count", 0, 0, MOST);
    size_t faces = (size_t)bl_ask_integer(r, "face_count", 0, 0, MOST);
    bl_slot_renew(BL_SLOT(object, faces), faces, sizeof(bl_face));
    bl_slot_renew(BL_SLOT(object, vertex_positions), vertices, sizeof(bl_float3));
    if (bl_ask_boolean(r, "has_vertex_normals", false))
        bl_slot_renew(BL_SLOT(object, vertex_normals), vertices, sizeof(bl_float3));
    if (bl_ask_boolean(r, "has_vertex_texcoords", false))
        bl_slot_renew(BL_SLOT(object, vertex_texcoords), vertices, sizeof(bl_vec2));
    BL_SLOT(object, to_world)->hidden = true;
    if (bl_ask(r, "to_world"))
        bl_warn_of(object, "\"to_world\" does not move a mesh whose vertices are set by a program");
}

BL_MESH_PLUGIN(
    mesh, .doc = "A mesh that is all zeros until a program sets its parameters",
    .also = "`vertex_count` and `face_count` (0); `has_vertex_normals` and `has_vertex_texcoords` (false)",
    .configure = configure);
