/* One mesh of a file in Mitsuba's own format. */
#include "plugins/mesh/mesh.h"

static void configure(bl_object *object, bl_reading *r) {
    bl_ask_file(r);
    ((bl_mesh *)object->record)->shape_index = (uint32_t)bl_ask_integer(r, "shape_index", 0, 0, INT32_MAX);
}

static void load(bl_object *object) { bl_mesh_load_file(object, bl_mesh_read_serialized); }

BL_MESH_PLUGIN(serialized, .doc = "A mesh from one of Mitsuba's files",
               .also = "`filename`; `shape_index` (0)", .configure = configure, .load = load);
