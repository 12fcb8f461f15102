/* Gives a mesh its arrays, in the world. */
#include "plugins/mesh/formulas.h"
#include "plugins/mesh/model.h"

#include "base/memory.h"

#include <string.h>

static void move_into_world(bl_object *object) {
    bl_affine placement = bl_affine_of(&((bl_mesh *)object->record)->to_world);
    bl_float3 *positions = BL_SLOT(object, vertex_positions)->data,
              *normals = BL_SLOT(object, vertex_normals)->data;
    for (size_t i = 0; i < BL_SLOT(object, vertex_positions)->count / 3; i++) {
        bl_vec3 p = bl_map_point(&placement, bl_vec3_of(positions[i]));
        if (!isfinite(p.x) || !isfinite(p.y) || !isfinite(p.z))
            bl_throw(BL_INVALID, "\"to_world\" takes vertex %zu to infinity", i);
        positions[i] = bl_float3_of(p);
        if (normals) normals[i] = bl_float3_of(bl_placed_normal(&placement, bl_vec3_of(normals[i])));
    }
}

typedef struct loading {
    bl_object *object;
    bl_mesh_data data;
} loading;

static void copy(bl_slot *slot, const void *words, size_t count) {
    if (words) memcpy(bl_slot_renew(slot, count, 4), words, count * 4);
}

static void take_attribute(bl_object *object, const bl_mesh_attribute *a, const bl_mesh_data *data) {
    size_t count = (size_t)a->channels * (a->per_face ? data->face_count : data->vertex_count);
    bool fits = ((bl_mesh *)object->record)->attribute_count < BL_MAX_ATTRIBUTES &&
                strlen(a->name) < BL_ATTRIBUTE_NAME_SIZE;
    if (fits && bl_mesh_name_is_free(object, a->name))
        bl_mesh_put_attribute(object, a->name, a->channels, a->values, count);
    else
        bl_log(BL_LOG_WARNING,
               "%s: skipped \"%s\": a mesh holds %d attributes, with short names of their own", object->path,
               a->name, BL_MAX_ATTRIBUTES);
}

void bl_mesh_load_data(bl_object *object, const bl_mesh_data *data) {
    size_t count = data->vertex_count;
    copy(BL_SLOT(object, faces), data->faces, (size_t)3 * data->face_count);
    copy(BL_SLOT(object, vertex_positions), data->positions, 3 * count);
    copy(BL_SLOT(object, vertex_normals), data->normals, 3 * count);
    copy(BL_SLOT(object, vertex_texcoords), data->uvs, 2 * count);
    /* A file with normals of its own splits vertices at creases too, and those must stay apart. */
    if (!data->normals) copy(BL_SLOT(object, points), data->points, count);
    for (uint32_t i = 0; i < data->attribute_count; i++) take_attribute(object, &data->attributes[i], data);
    BL_SLOT(object, to_world)->hidden = true;
    move_into_world(object);
    if (!((bl_mesh *)object->record)->face_normals && !BL_SLOT(object, vertex_normals)->array)
        bl_mesh_compute_normals(object);
}

static void take_arrays(void *argument) {
    bl_mesh_load_data(((loading *)argument)->object, &((loading *)argument)->data);
}

void bl_mesh_load_file(bl_object *object, bl_mesh_read_fn *read) {
    bl_mesh *m = object->record;
    loading l = {.object = object};
    bl_must(
        read(&l.data, object->path, &(bl_mesh_options){m->face_normals, m->flip_tex_coords, m->shape_index}));
    bl_status status = bl_protect(take_arrays, &l);
    bl_mesh_data_clear(&l.data);
    bl_must(status);
}

void bl_mesh_place_table(bl_object *object, const bl_mesh_vertex *vertices, uint32_t count) {
    bl_float3 *positions = bl_slot_renew(BL_SLOT(object, vertex_positions), count, sizeof *positions);
    for (uint32_t i = 0; i < count; i++) positions[i] = vertices[i].position;
    if (!((bl_mesh *)object->record)->face_normals) {
        bl_float3 *normals = bl_slot_renew(BL_SLOT(object, vertex_normals), count, sizeof *normals);
        for (uint32_t i = 0; i < count; i++) normals[i] = vertices[i].normal;
    }
    move_into_world(object);
}

void bl_mesh_load_table(bl_object *object, const bl_mesh_vertex *vertices, uint32_t vertex_count,
                        const bl_face *faces, uint32_t face_count) {
    memcpy(bl_slot_renew(BL_SLOT(object, faces), face_count, sizeof *faces), faces,
           face_count * sizeof *faces);
    float *uvs = bl_slot_renew(BL_SLOT(object, vertex_texcoords), vertex_count, 2 * sizeof *uvs);
    for (uint32_t i = 0; i < vertex_count; i++) uvs[2 * i] = vertices[i].u, uvs[2 * i + 1] = vertices[i].v;
    BL_SLOT(object, to_world)->hidden = true;
    bl_mesh_place_table(object, vertices, vertex_count);
}
