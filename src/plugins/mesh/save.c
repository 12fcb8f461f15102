/* A mesh as a file. */
#include "plugins/mesh/mesh.h"

#include "plugins/factory.h"

#include <string.h>

bl_status bl_mesh_encode(bl_text *out, const bl_object *object) {
    bl_outline o = bl_mesh_outline(object);
    bl_mesh_attribute attributes[BL_MAX_ATTRIBUTES];
    bl_mesh_data data = {.vertex_count = o.vertex_count,
                         .face_count = o.count,
                         .positions = BL_SLOT(object, vertex_positions)->data,
                         .normals = BL_SLOT(object, vertex_normals)->data,
                         .uvs = BL_SLOT(object, vertex_texcoords)->data,
                         .faces = BL_SLOT(object, faces)->data,
                         .attributes = attributes};
    for (uint32_t k = 0; k < BL_MAX_ATTRIBUTES; k++) {
        const bl_attribute_row *row = bl_mesh_attribute_at(object, k);
        if (!row->key) continue;
        attributes[data.attribute_count++] = (bl_mesh_attribute){
            (char *)row->name, row->per_face, row->channels, bl_mesh_attribute_slot(object, k)->data};
    }
    return bl_mesh_encode_ply(out, &data);
}

/* An edited one becomes a PLY file, which is in the world already. */
void bl_mesh_save(const bl_object *object, bl_writing *w) {
    static const char *const spent[] = {
        "materials",    "to_world",   "flip_tex_coords",    "shape_index",
        "vertex_count", "face_count", "has_vertex_normals", "has_vertex_texcoords"};
    bool edited = false;
    for (uint32_t f = 0; f < BL_THIS_FIELD_COUNT; f++)
        edited |= object->slots[f].edited && f != BL_NUMBER_OF_silhouette_sampling_weight;
    if (!edited) return;
    for (size_t i = 0; i < BL_COUNT(spent); i++) bl_write_nothing(w, spent[i]);
    if (!BL_SLOT(object, vertex_normals)->array)
        bl_write_property(
            w, (bl_property){.name = "face_normals", .kind = BL_PROPERTY_BOOLEAN, .boolean = true});
    bl_text file = {0};
    bl_status status = bl_mesh_encode(&file, object);
    char *bytes = status == BL_OK ? bl_arena_alloc(w->arena, file.size, 1) : NULL;
    if (bytes) memcpy(bytes, file.data, file.size);
    size_t size = file.size;
    bl_text_clear(&file);
    if (!bytes) bl_rethrow(BL_NO_MEMORY);
    w->node->type = "ply";
    bl_write_file(w, BL_SLOT(object, vertex_positions), ".ply", bytes, size);
}
