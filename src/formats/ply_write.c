/* A mesh as a binary PLY file, with Mitsuba's names for its properties. */
#include "formats/mesh.h"

#include <string.h>

static void declare_attributes(bl_text *out, const bl_mesh_data *mesh, bool per_face) {
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const bl_mesh_attribute *a = &mesh->attributes[i];
        for (uint32_t c = 0; a->per_face == per_face && c < a->channels; c++)
            bl_text_printf(out, "property float %s_%u\n", strchr(a->name, '_') + 1, c);
    }
}

static void write_header(bl_text *out, const bl_mesh_data *mesh) {
    bl_text_printf(out, "ply\nformat binary_little_endian 1.0\nelement vertex %u\n%s%s%s", mesh->vertex_count,
                   "property float x\nproperty float y\nproperty float z\n",
                   mesh->normals ? "property float nx\nproperty float ny\nproperty float nz\n" : "",
                   mesh->uvs ? "property float s\nproperty float t\n" : "");
    declare_attributes(out, mesh, false);
    bl_text_printf(out, "element face %u\nproperty list uchar int vertex_indices\n", mesh->face_count);
    declare_attributes(out, mesh, true);
    bl_text_printf(out, "end_header\n");
}

static void write_words(bl_text *out, const void *rows, size_t row, size_t width) {
    if (rows) bl_text_append(out, (const char *)rows + 4 * row * width, 4 * width);
}

static void write_attributes(bl_text *out, const bl_mesh_data *mesh, bool per_face, size_t row) {
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const bl_mesh_attribute *a = &mesh->attributes[i];
        if (a->per_face == per_face) write_words(out, a->values, row, a->channels);
    }
}

bl_status bl_mesh_encode_ply(bl_text *out, const bl_mesh_data *mesh) {
    write_header(out, mesh);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        write_words(out, mesh->positions, i, 3);
        write_words(out, mesh->normals, i, 3);
        write_words(out, mesh->uvs, i, 2);
        write_attributes(out, mesh, false, i);
    }
    for (size_t i = 0; i < mesh->face_count; i++) {
        bl_text_append(out, "\3", 1);
        write_words(out, mesh->faces, i, 3);
        write_attributes(out, mesh, true, i);
    }
    return out->status;
}
