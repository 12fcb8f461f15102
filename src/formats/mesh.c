#include "formats/mesh_reader.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

enum { MAX_ATTRIBUTES = 256 };

void bl_mesh_data_clear(bl_mesh_data *mesh) {
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        bl_free(mesh->attributes[i].name);
        bl_free(mesh->attributes[i].values);
    }
    void *arrays[] = {mesh->positions, mesh->normals, mesh->uvs, mesh->faces, mesh->points, mesh->attributes};
    for (size_t i = 0; i < BL_COUNT(arrays); i++) bl_free(arrays[i]);
    *mesh = (bl_mesh_data){0};
}

void *bl_mesh_array(size_t count, size_t width) {
    void *array = bl_alloc(count, width * 4);
    if (!array) bl_rethrow(BL_NO_MEMORY);
    return array;
}

float *bl_mesh_new_attribute(bl_mesh_reader *r, const char *name, bool per_face, uint32_t channels,
                             size_t count) {
    bl_mesh_data *mesh = &r->mesh;
    if (mesh->attribute_count == MAX_ATTRIBUTES)
        bl_throw_at(BL_UNSUPPORTED, r->place, "there are more than %d attributes", MAX_ATTRIBUTES);
    if (!mesh->attributes && !(mesh->attributes = BL_ALLOC(bl_mesh_attribute, MAX_ATTRIBUTES)))
        bl_rethrow(BL_NO_MEMORY);
    bl_mesh_attribute *added = &mesh->attributes[mesh->attribute_count++];
    *added = (bl_mesh_attribute){.name = bl_strdup(name), .per_face = per_face, .channels = channels};
    if (!added->name) bl_rethrow(BL_NO_MEMORY);
    return added->values = bl_mesh_array(count, channels);
}

void bl_mesh_flip_uvs(bl_mesh_reader *r) {
    if (!r->options.flip_tex_coords || !r->mesh.uvs) return;
    for (size_t i = 0; i < r->mesh.vertex_count; i++) r->mesh.uvs[2 * i + 1] = 1 - r->mesh.uvs[2 * i + 1];
}

int bl_word_length(const char *text) { return (int)BL_MIN(strcspn(text, " \t\r\n"), 60); }

static void check_finite(const bl_mesh_reader *r, const float *values, size_t width, const char *what) {
    for (size_t i = 0; values && i < width * r->mesh.vertex_count; i++)
        if (!isfinite(values[i])) bl_mesh_throw(r, "the %s of vertex %zu is not finite", what, i / width);
}

static void check(void *argument) {
    bl_mesh_reader *r = argument;
    bl_mesh_data *mesh = &r->mesh;
    r->place.line = 0;
    if (!mesh->face_count) bl_mesh_throw(r, "there are no faces");
    for (size_t i = 0; i < (size_t)3 * mesh->face_count; i++)
        if (mesh->faces[i] >= mesh->vertex_count)
            bl_mesh_throw(r, "face %zu uses vertex %u of %u", i / 3, mesh->faces[i], mesh->vertex_count);
    for (uint32_t i = 0; mesh->points && i < mesh->vertex_count; i++)
        if (mesh->points[i] >= mesh->point_count)
            bl_mesh_throw(r, "vertex %u is at point %u of %u", i, mesh->points[i], mesh->point_count);
    if (!mesh->points) mesh->point_count = mesh->vertex_count;
    check_finite(r, mesh->positions, 3, "position");
    check_finite(r, mesh->normals, 3, "normal");
    check_finite(r, mesh->uvs, 2, "texture coordinate");
}

bl_status bl_mesh_read(bl_mesh_data *out, void (*read)(void *), bl_mesh_reader *reader, const char *path,
                       const bl_mesh_options *options) {
    reader->place.file = path;
    if (options) reader->options = *options;
    bl_status status = bl_protect(read, reader);
    if (status == BL_OK) status = bl_protect(check, reader);
    if (status != BL_OK) bl_mesh_data_clear(&reader->mesh);
    bl_arena_clear(&reader->scratch);
    *out = reader->mesh;
    return status;
}
