/* A mesh from an STL file. */
#include "plugins/mesh/mesh.h"

static void configure(bl_object *object, bl_reading *r) {
    bl_ask_file(r);
    ((bl_mesh *)object->record)->face_normals = bl_ask_boolean(r, "face_normals", true);
}

static void load(bl_object *object) { bl_mesh_load_file(object, bl_mesh_read_stl); }

BL_MESH_PLUGIN(stl, .doc = "A mesh from an STL file",
               .also = "`filename`. Here `face_normals` is true by default", .configure = configure,
               .load = load);
