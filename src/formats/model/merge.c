/* A model's parts as one mesh. */
#include "formats/mesh_reader.h"
#include "formats/model/model.h"

#include <math.h>
#include <string.h>

typedef struct merger {
    bl_mesh_reader reader;
    const bl_model *model;
    size_t vertex_count, face_count;
    bool any_normals, any_uvs, any_colours;
    float *colours;
} merger;

static void each_part(merger *m,
                      void (*visit)(merger *m, const bl_mesh_data *part, const bl_matrix *to_world)) {
    for (uint32_t i = 0; i < m->model->placements.count; i++) {
        const bl_model_placement *p = &m->model->placements.items[i];
        const bl_model_mesh *mesh = &m->model->meshes.items[p->mesh];
        for (uint32_t k = 0; k < mesh->part_count; k++)
            visit(m, &m->model->parts.items[mesh->first_part + k].mesh, &p->to_world);
    }
}

static void measure(merger *m, const bl_mesh_data *part, const bl_matrix *to_world) {
    (void)to_world;
    m->vertex_count += part->vertex_count, m->face_count += part->face_count;
    if (BL_MAX(m->vertex_count, m->face_count) > BL_MAX_MESH_SIZE)
        bl_throw_at(BL_UNSUPPORTED, m->reader.place, "as one mesh it is too large");
    m->any_normals |= part->normals != NULL, m->any_uvs |= part->uvs != NULL,
        m->any_colours |= part->attribute_count > 0;
}

static void map_rows(float *out, const float *rows, size_t count, const bl_matrix *matrix,
                     void (*map)(double *, const bl_matrix *, const double *)) {
    for (size_t i = 0; i < 3 * count; i += 3) {
        double v[3] = {rows[i], rows[i + 1], rows[i + 2]};
        map(v, matrix, v);
        for (int k = 0; k < 3; k++) out[i + k] = (float)v[k];
    }
}

/* Normals that a part lacks stay zero, which shades its faces flat. */
static void append(merger *m, const bl_mesh_data *part, const bl_matrix *to_world) {
    bl_mesh_data *mesh = &m->reader.mesh;
    size_t first = mesh->vertex_count, count = part->vertex_count;
    bl_matrix inverse;
    map_rows(mesh->positions + 3 * first, part->positions, count, to_world, bl_matrix_point);
    if (part->normals && bl_matrix_invert(&inverse, to_world))
        map_rows(mesh->normals + 3 * first, part->normals, count, &inverse, bl_matrix_normal);
    if (part->uvs) memcpy(mesh->uvs + 2 * first, part->uvs, 2 * count * sizeof(float));
    for (size_t i = 0; m->colours && i < 3 * count; i++)
        m->colours[3 * first + i] = part->attribute_count ? part->attributes[0].values[i] : 1;
    bool mirrored = bl_matrix_determinant(to_world) < 0;
    uint32_t *faces = mesh->faces + (size_t)3 * mesh->face_count;
    for (size_t i = 0; i < (size_t)3 * part->face_count; i++)
        faces[i] = (uint32_t)first + part->faces[mirrored ? i / 3 * 3 + (3 - i % 3) % 3 : i];
    mesh->vertex_count += part->vertex_count, mesh->face_count += part->face_count;
}

static void merge(void *argument) {
    merger *m = argument;
    bl_mesh_data *mesh = &m->reader.mesh;
    each_part(m, measure);
    mesh->positions = bl_mesh_array(m->vertex_count, 3);
    mesh->faces = bl_mesh_array(m->face_count, 3);
    if (m->any_normals) mesh->normals = bl_mesh_array(m->vertex_count, 3);
    if (m->any_uvs) mesh->uvs = bl_mesh_array(m->vertex_count, 2);
    if (m->any_colours)
        m->colours = bl_mesh_new_attribute(&m->reader, "vertex_color", false, 3, m->vertex_count);
    mesh->face_normals = !m->any_normals;
    each_part(m, append);
}

bl_status bl_model_merge(bl_mesh_data *out, const bl_model *model) {
    merger m = {.model = model};
    return bl_mesh_read(out, merge, &m.reader, model->path, NULL);
}
