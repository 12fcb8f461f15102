/* Gives a mesh its arrays, in the world. */
#include "plugins/mesh/mesh.h"

#include "base/memory.h"

#include <string.h>

/* Zero stays zero. */
static bl_float3 unit(bl_vec3 v) {
    float largest = bl_largest(bl_abs3(v));
    return bl_float3_of(largest > 0 && isfinite(largest) ? bl_normalise(v / largest) : (bl_vec3)0);
}

/* Normals go by the cofactors, which unlike the inverse exist for a transform that flattens. */
static void move_into_world(bl_object *object) {
    const bl_transform *t = &((bl_mesh *)object->record)->to_world;
    bl_float3 *positions = BL_SLOT(object, vertex_positions)->data,
              *normals = BL_SLOT(object, vertex_normals)->data;
    bl_vec3 x = bl_column(t, 0), y = bl_column(t, 1), z = bl_column(t, 2);
    float sign = bl_transform_determinant(t) < 0 ? -1 : 1;
    bl_frame cofactors = {bl_cross(y, z) * sign, bl_cross(z, x) * sign, bl_cross(x, y) * sign};
    for (size_t i = 0; i < BL_SLOT(object, vertex_positions)->count / 3; i++) {
        bl_vec3 p = bl_transform_point(t, bl_vec3_of(positions[i]));
        if (!isfinite(p.x) || !isfinite(p.y) || !isfinite(p.z))
            bl_throw(BL_INVALID, "\"to_world\" takes vertex %zu to infinity", i);
        positions[i] = bl_float3_of(p);
        if (normals) normals[i] = unit(bl_to_world(&cofactors, bl_vec3_of(normals[i])));
    }
}

/* Each face counts by its angle at the vertex: Thürmer and Wüthrich, "Computing Vertex Normals from
 * Polygonal Facets", JGT 1998. */
static void add_face(bl_float3 *sums, const bl_float3 *positions, const uint32_t *points,
                     const uint32_t *face) {
    bl_vec3 p[3] = {bl_vec3_of(positions[face[0]]), bl_vec3_of(positions[face[1]]),
                    bl_vec3_of(positions[face[2]])};
    bl_vec3 n = bl_cross(p[1] - p[0], p[2] - p[0]);
    float twice_area = bl_length(n);
    if (!(twice_area > 0) || isinf(twice_area)) return;
    for (int k = 0; k < 3; k++) {
        float angle = atan2f(twice_area, bl_dot(p[(k + 1) % 3] - p[k], p[(k + 2) % 3] - p[k]));
        bl_float3 *sum = &sums[points ? points[face[k]] : face[k]];
        *sum = bl_float3_of(bl_vec3_of(*sum) + n * (angle / twice_area));
    }
}

void bl_mesh_compute_normals(bl_object *object) {
    const bl_slot *positions = BL_SLOT(object, vertex_positions), *faces = BL_SLOT(object, faces);
    const uint32_t *points = BL_SLOT(object, points)->data;
    size_t count = positions->count / 3;
    bl_float3 *normals = bl_slot_renew(BL_SLOT(object, vertex_normals), count, sizeof *normals);
    bl_float3 *sums = points ? BL_ALLOC(bl_float3, count) : normals;
    if (!sums) bl_rethrow(BL_NO_MEMORY);
    for (size_t i = 0; i < faces->count; i += 3)
        add_face(sums, positions->data, points, (const uint32_t *)faces->data + i);
    for (size_t i = 0; i < count; i++) normals[i] = unit(bl_vec3_of(sums[points ? points[i] : i]));
    if (points) bl_free(sums);
}

#define TAKE(slot, array, words) \
    ((slot)->data = (array), (slot)->count = (array) ? (words) : 0, (array) = NULL)

void bl_mesh_load_file(bl_object *object, bl_mesh_read_fn *read) {
    bl_mesh *m = object->record;
    bl_mesh_data data;
    bl_must(
        read(&data, object->path, &(bl_mesh_options){m->face_normals, m->flip_tex_coords, m->shape_index}));
    size_t count = data.vertex_count;
    bool computed = !m->face_normals && !data.normals;
    TAKE(BL_SLOT(object, faces), data.faces, (size_t)3 * data.face_count);
    TAKE(BL_SLOT(object, vertex_positions), data.positions, 3 * count);
    TAKE(BL_SLOT(object, vertex_normals), data.normals, 3 * count);
    TAKE(BL_SLOT(object, vertex_texcoords), data.uvs, 2 * count);
    /* A file with normals of its own splits vertices at creases too, and those must stay apart. */
    if (computed) TAKE(BL_SLOT(object, points), data.points, count);
    bl_mesh_data_clear(&data);
    BL_SLOT(object, to_world)->hidden = true;
    move_into_world(object);
    if (computed) bl_mesh_compute_normals(object);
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
