#include "formats/mesh_weld.h"

#include <string.h>

typedef struct welder {
    const bl_corner *corners;
    /* Both hold 1 + the first corner of a vertex. Most positions have one vertex, and never need `others`.
     * There is no `first` where it would be mostly empty. */
    uint32_t *first, *others;
    size_t mask;
} welder;

static bool holds_another(const welder *w, const uint32_t *slot, bl_corner c) {
    return *slot && memcmp(&w->corners[*slot - 1], &c, sizeof c) != 0;
}

/* The first corner that has the same indices as this one. */
static uint32_t leader_of(welder *w, uint32_t corner) {
    const uint64_t golden = 0x9e3779b97f4a7c15U;
    bl_corner c = w->corners[corner];
    size_t at = ((c.position * golden + c.uv) * golden + c.normal) * golden >> 32;
    uint32_t *slot = w->first ? &w->first[c.position] : &w->others[at++ & w->mask];
    while (holds_another(w, slot, c)) slot = &w->others[at++ & w->mask];
    if (!*slot) *slot = corner + 1;
    return *slot - 1;
}

const bl_corner *bl_mesh_number(bl_mesh_reader *r, const bl_corner *corners, uint32_t count,
                                uint32_t position_count) {
    bl_mesh_data *mesh = &r->mesh;
    mesh->face_count = count / 3;
    welder w = {.corners = corners, .mask = 1};
    while (w.mask < count + (size_t)mesh->face_count) w.mask = w.mask * 2 + 1;
    w.others = BL_NEW(&r->scratch, uint32_t, w.mask + 1);
    if (position_count && position_count <= count) w.first = BL_NEW(&r->scratch, uint32_t, position_count);

    uint32_t *faces = mesh->faces = bl_mesh_array(mesh->face_count, 3);
    mesh->vertex_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t leader = leader_of(&w, i);
        faces[i] = leader == i ? mesh->vertex_count++ : faces[leader];
    }
    bl_corner *vertices = BL_NEW(&r->scratch, bl_corner, mesh->vertex_count);
    for (uint32_t i = 0, vertex = 0; i < count; i++)
        if (faces[i] == vertex) vertices[vertex++] = corners[i];
    return vertices;
}

static void copy_row(float *out, size_t to, const float *values, size_t from, size_t width) {
    if (values) memcpy(out + to * width, values + from * width, width * sizeof *out);
}

void bl_mesh_weld(bl_mesh_reader *r, const bl_corner_mesh *source) {
    bl_mesh_data *mesh = &r->mesh;
    const bl_corner *vertices =
        bl_mesh_number(r, source->corners, source->corner_count, source->position_count);
    mesh->positions = bl_mesh_array(mesh->vertex_count, 3);
    if (source->uvs) mesh->uvs = bl_mesh_array(mesh->vertex_count, 2);
    if (source->normals) mesh->normals = bl_mesh_array(mesh->vertex_count, 3);
    float *colours =
        source->colours ? bl_mesh_new_attribute(r, "vertex_color", false, 3, mesh->vertex_count) : NULL;
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        copy_row(mesh->positions, i, source->positions, vertices[i].position, 3);
        copy_row(colours, i, source->colours, vertices[i].position, 3);
        copy_row(mesh->uvs, i, source->uvs, vertices[i].uv, 2);
        copy_row(mesh->normals, i, source->normals, vertices[i].normal, 3);
    }
}
