#include "formats/mesh_weld.h"

#include <string.h>

/* What tells vertices apart. */
typedef struct key {
    uint32_t position, mirrored;
    uint32_t uv[2], normal[3]; /* as bits */
} key;

typedef struct welder {
    const bl_corner_mesh *source;
    bool *mirrored; /* for each triangle */
    /* Both hold 1 + the first corner of a vertex. Most positions have one vertex, and never need `others`. */
    uint32_t *first, *others;
    size_t mask;
} welder;

static void copy_bits(uint32_t *out, const float *values, size_t index, size_t width) {
    for (size_t i = 0; values && i < width; i++) {
        float value = values[index * width + i] + 0.0F; /* -0 becomes 0 */
        memcpy(&out[i], &value, sizeof value);
    }
}

static key key_of(const welder *w, uint32_t corner) {
    bl_corner c = w->source->corners[corner];
    key k = {.position = c.position, .mirrored = w->mirrored[corner / 3]};
    copy_bits(k.uv, w->source->uvs, c.uv, 2);
    copy_bits(k.normal, w->source->normals, c.normal, 3);
    return k;
}

static bool same_vertex(const welder *w, uint32_t a, uint32_t b) {
    const bl_corner *corners = w->source->corners;
    if (w->mirrored[a / 3] != w->mirrored[b / 3]) return false;
    if (!memcmp(&corners[a], &corners[b], sizeof *corners)) return true;
    key first = key_of(w, a), second = key_of(w, b);
    return !memcmp(&first, &second, sizeof first);
}

static size_t hash(key k) {
    uint32_t words[sizeof k / 4];
    memcpy(words, &k, sizeof k);
    uint64_t h = 0;
    for (size_t i = 0; i < BL_COUNT(words); i++) h = (h ^ h >> 29 ^ words[i]) * 0x9e3779b97f4a7c15U;
    return h >> 32;
}

/* The first corner that has the same vertex as this one. */
static uint32_t leader_of(welder *w, uint32_t corner) {
    uint32_t *slot = &w->first[w->source->corners[corner].position];
    if (*slot && !same_vertex(w, *slot - 1, corner)) {
        size_t at = hash(key_of(w, corner));
        do slot = &w->others[at++ & w->mask];
        while (*slot && !same_vertex(w, *slot - 1, corner));
    }
    if (!*slot) *slot = corner + 1;
    return *slot - 1;
}

static bool is_mirrored(const float *uvs, const bl_corner corners[3]) {
    const float *a = uvs + (size_t)2 * corners[0].uv, *b = uvs + (size_t)2 * corners[1].uv,
                *c = uvs + (size_t)2 * corners[2].uv;
    return !((b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]));
}

/* Turns each position's count of vertices into the number of its first, and makes room for them. */
static void number_vertices(bl_mesh_data *mesh, uint32_t *counts, const bl_corner_mesh *source) {
    for (uint32_t i = 0; i < source->position_count; i++) {
        mesh->point_count += counts[i] > 0;
        mesh->vertex_count += counts[i];
    }
    mesh->positions = bl_mesh_array(mesh->vertex_count, 3);
    if (source->uvs) mesh->uvs = bl_mesh_array(mesh->vertex_count, 2);
    if (source->normals) mesh->normals = bl_mesh_array(mesh->vertex_count, 3);
    if (mesh->point_count < mesh->vertex_count) mesh->points = bl_mesh_array(mesh->vertex_count, 1);
    for (uint32_t i = 0, vertex = 0, point = 0; i < source->position_count; i++) {
        uint32_t count = counts[i];
        for (uint32_t j = 0; mesh->points && j < count; j++) mesh->points[vertex + j] = point;
        counts[i] = vertex;
        vertex += count;
        point += count > 0;
    }
}

static void copy_row(float *out, size_t to, const float *values, size_t from, size_t width) {
    if (values) memcpy(out + to * width, values + from * width, width * sizeof *out);
}

void bl_mesh_weld(bl_mesh_reader *r, const bl_corner_mesh *source) {
    bl_mesh_data *mesh = &r->mesh;
    mesh->face_count = source->corner_count / 3;
    welder w = {.source = source, .mask = 1};
    while (w.mask < source->corner_count + (size_t)mesh->face_count) w.mask = w.mask * 2 + 1;
    w.others = BL_NEW(&r->scratch, uint32_t, w.mask + 1);
    w.first = BL_NEW(&r->scratch, uint32_t, source->position_count);
    w.mirrored = BL_NEW(&r->scratch, bool, mesh->face_count);
    if (source->uvs && !r->options.face_normals)
        for (size_t i = 0; i < mesh->face_count; i++)
            w.mirrored[i] = is_mirrored(source->uvs, source->corners + 3 * i);

    uint32_t *faces = mesh->faces = bl_mesh_array(mesh->face_count, 3);
    uint32_t *next_vertex = BL_NEW(&r->scratch, uint32_t, source->position_count);
    for (uint32_t i = 0; i < source->corner_count; i++) {
        faces[i] = leader_of(&w, i);
        next_vertex[source->corners[i].position] += faces[i] == i;
    }
    number_vertices(mesh, next_vertex, source);
    for (uint32_t i = 0; i < source->corner_count; i++) {
        bl_corner c = source->corners[i];
        bool leads = faces[i] == i;
        faces[i] = leads ? next_vertex[c.position]++ : faces[faces[i]];
        if (!leads) continue;
        copy_row(mesh->positions, faces[i], source->positions, c.position, 3);
        copy_row(mesh->uvs, faces[i], source->uvs, c.uv, 2);
        copy_row(mesh->normals, faces[i], source->normals, c.normal, 3);
    }
}
