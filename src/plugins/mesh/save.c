/* A mesh as a file. */
#include "plugins/mesh/mesh.h"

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

void bl_mesh_save(const bl_object *object, bl_writing *w) {
    (void)w;
    for (uint32_t i = 0; i < BL_THIS_FIELD_COUNT; i++)
        if (object->slots[i].edited && object->slots[i].key)
            bl_throw(BL_UNSUPPORTED, "\"%s\" is edited, and saving meshes is not supported",
                     object->slots[i].key);
}
