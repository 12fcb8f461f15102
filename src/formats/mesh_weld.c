#include "formats/mesh_weld.h"

#include <string.h>

typedef struct welder {
    const bl_corner *corners;
    /* Both hold 1 + the first corner of a vertex. Most positions have one vertex, and never need `others`. */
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
    uint32_t *slot = &w->first[c.position];
    size_t at = ((c.position * golden + c.uv) * golden + c.normal) * golden >> 32;
    while (holds_another(w, slot, c)) slot = &w->others[at++ & w->mask];
    if (!*slot) *slot = corner + 1;
    return *slot - 1;
}

static void copy_row(float *out, size_t to, const float *values, size_t from, size_t width) {
    if (values) memcpy(out + to * width, values + from * width, width * sizeof *out);
}

void bl_mesh_weld(bl_mesh_reader *r, const bl_corner_mesh *source) {
    bl_mesh_data *mesh = &r->mesh;
    mesh->face_count = source->corner_count / 3;
    welder w = {.corners = source->corners, .mask = 1};
    while (w.mask < source->corner_count + (size_t)mesh->face_count) w.mask = w.mask * 2 + 1;
    w.others = BL_NEW(&r->scratch, uint32_t, w.mask + 1);
    w.first = BL_NEW(&r->scratch, uint32_t, source->position_count);

    uint32_t *faces = mesh->faces = bl_mesh_array(mesh->face_count, 3);
    for (uint32_t i = 0; i < source->corner_count; i++) {
        uint32_t leader = leader_of(&w, i);
        faces[i] = leader == i ? mesh->vertex_count++ : faces[leader];
    }
    mesh->positions = bl_mesh_array(mesh->vertex_count, 3);
    if (source->uvs) mesh->uvs = bl_mesh_array(mesh->vertex_count, 2);
    if (source->normals) mesh->normals = bl_mesh_array(mesh->vertex_count, 3);
    for (uint32_t i = 0, vertex = 0; i < source->corner_count; i++) {
        if (faces[i] != vertex) continue;
        bl_corner c = source->corners[i];
        copy_row(mesh->positions, vertex, source->positions, c.position, 3);
        copy_row(mesh->uvs, vertex, source->uvs, c.uv, 2);
        copy_row(mesh->normals, vertex++, source->normals, c.normal, 3);
    }
}
