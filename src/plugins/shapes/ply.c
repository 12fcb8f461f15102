/* A mesh from a PLY file. */
#include "plugins/mesh/mesh.h"

static void configure(bl_object *object, bl_reading *r) {
    bl_ask_file(r);
    ((bl_mesh *)object->record)->flip_tex_coords = bl_ask_boolean(r, "flip_tex_coords", false);
}

static void load(bl_object *object) { bl_mesh_load_file(object, bl_mesh_read_ply); }

BL_MESH_PLUGIN(ply, .doc = "A mesh from a PLY file", .also = "`filename`; `flip_tex_coords` (false)",
               .configure = configure, .load = load);
