/* A mesh from a glTF or GLB file. */
#include "plugins/mesh/model.h"

static void configure(bl_object *object, bl_reading *r) {
    bl_ask_file(r);
    bl_ask_model_part(object, r, BL_MODEL_GLTF);
}

BL_MESH_PLUGIN(
    gltf, .doc = "The triangles of a glTF or GLB file, as one mesh",
    .also = "`filename`; `shape_index` chooses one primitive, in its own space; `materials` (false) makes a "
            "shape of each, with its material",
    .configure = configure);
