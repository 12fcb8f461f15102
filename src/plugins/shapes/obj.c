/* A mesh from a Wavefront OBJ file. */
#include "plugins/mesh/model.h"

static void configure(bl_object *object, bl_reading *r) {
    bl_ask_file(r);
    ((bl_mesh *)object->record)->flip_tex_coords = bl_ask_boolean(r, "flip_tex_coords", true);
    bl_ask_model_part(object, r, BL_MODEL_OBJ);
}

static void load(bl_object *object) {
    if (!BL_SLOT(object, faces)->array) bl_mesh_load_file(object, bl_mesh_read_obj);
}

BL_MESH_PLUGIN(obj, .doc = "A mesh from a Wavefront OBJ file",
               .also =
                   "`filename`; `flip_tex_coords` (true); `shape_index` chooses the faces of one material; "
                   "`materials` (false) makes a shape of each, with its material from the MTL file",
               .configure = configure, .load = load);
