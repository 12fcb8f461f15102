/* A mesh from the "vertex" and "face" elements of a PLY file. */
#include "formats/ply.h"

#include "base/memory.h"
#include "formats/mesh_weld.h"
#include "formats/number.h"
#include "formats/srgb.h"

#include <string.h>

typedef struct ply_mesh {
    bl_ply ply;
    bl_ply_element *vertices, *faces;
    const bl_ply_property *corner_list, *uv_list;
    bool strips; /* the rows of `faces` are strips of triangles, not polygons */
    /* Faces may come before vertices, so polygons are split only once all is read. */
    uint32_t *sizes, *corners;
    float *corner_uvs;
    size_t polygon_count, corner_count, uv_count, triangle_count, skipped;
    size_t polygon_capacity, corner_capacity, uv_capacity;
} ply_mesh;

/* Up to four scalar properties that together make one array. */
typedef struct group {
    bl_ply_property *members[4];
    uint32_t count;
} group;

/* NULL if there is none. */
static bl_ply_element *find_element(const bl_ply *ply, const char *name) {
    for (uint32_t i = 0; i < ply->elements.count; i++) {
        bl_ply_element *element = &ply->elements.items[i];
        if (strcmp(element->name, name) != 0) continue;
        if (element->count > BL_MAX_MESH_SIZE)
            bl_throw_at(BL_UNSUPPORTED, ply->reader.place, "the mesh is too large");
        return element;
    }
    return NULL;
}

/* Among those not yet claimed. */
static bl_ply_property *find_property(const bl_ply_element *element, const char *prefix, const char *rest,
                                      bool list) {
    size_t length = strlen(prefix);
    for (uint32_t i = 0; i < element->properties.count; i++) {
        bl_ply_property *p = &element->properties.items[i];
        if (!p->stride && (p->count_type != BL_PLY_NONE) == list && !strncmp(p->name, prefix, length) &&
            !strcmp(p->name + length, rest))
            return p;
    }
    return NULL;
}

/* As many of the names, from the first, as the element has. */
static group find_group(const bl_ply_element *element, const char *prefix, const char *const names[4]) {
    group g = {0};
    while (g.count < 4 && names[g.count] &&
           (g.members[g.count] = find_property(element, prefix, names[g.count], false)))
        g.count++;
    return g;
}

#define FIND_GROUP(element, ...) find_group(element, "", (const char *const[4]){__VA_ARGS__})

/* With no array, the values are dropped. */
static float *claim(group g, float *array) {
    for (uint32_t i = 0; i < g.count; i++) {
        g.members[i]->column = array ? array + i : NULL;
        g.members[i]->stride = g.count;
    }
    return array;
}

static void claim_geometry(bl_ply *ply, const bl_ply_element *element) {
    bl_mesh_data *mesh = &ply->reader.mesh;
    group position = FIND_GROUP(element, "x", "y", "z"), normal = FIND_GROUP(element, "nx", "ny", "nz");
    group uv = FIND_GROUP(element, "u", "v");
    if (uv.count < 2) uv = FIND_GROUP(element, "texture_u", "texture_v");
    if (uv.count < 2) uv = FIND_GROUP(element, "s", "t");
    if (position.count < 3)
        bl_ply_throw(ply, "the header gives vertices no property \"%c\"", "xyz"[position.count]);
    mesh->vertex_count = element->count;
    mesh->positions = claim(position, bl_mesh_array(element->count, 3));
    if (normal.count == 3)
        mesh->normals =
            claim(normal, ply->reader.options.face_normals ? NULL : bl_mesh_array(element->count, 3));
    if (uv.count == 2) mesh->uvs = claim(uv, bl_mesh_array(element->count, 2));
}

static void claim_attribute(ply_mesh *m, const bl_ply_element *element, group g, const char *name) {
    bl_mesh_reader *r = &m->ply.reader;
    name = bl_arena_format(&r->scratch, "%s_%s", element->name, name);
    claim(g, bl_mesh_new_attribute(r, name, element == m->faces, g.count, element->count));
}

/* Mitsuba's rule: "uv_x" and "uv_y" make "uv", and "tint_r", "tint_g" and "tint_b" make "tint_color". */
static bool claim_series(ply_mesh *m, const bl_ply_element *element, const char *first) {
    static const char *const series[][4] = {{"_x", "_y", "_z", "_w"},
                                            {"_r", "_g", "_b", "_a"},
                                            {"_0", "_1", "_2", "_3"},
                                            {"_1", "_2", "_3", "_4"}};
    const char *suffix = strrchr(first, '_');
    for (size_t i = 0; suffix && i < BL_COUNT(series); i++) {
        if (strcmp(suffix, series[i][0]) != 0) continue;
        bl_arena *scratch = &m->ply.reader.scratch;
        const char *stem = bl_arena_format(scratch, "%.*s", (int)(suffix - first), first);
        const char *name = suffix[1] == 'r' ? bl_arena_format(scratch, "%s_color", stem) : stem;
        claim_attribute(m, element, find_group(element, stem, series[i]), name);
        return true;
    }
    return false;
}

static void claim_attributes(ply_mesh *m, const bl_ply_element *element) {
    group colour = FIND_GROUP(element, "r", "g", "b", "a");
    if (colour.count < 3) colour = FIND_GROUP(element, "red", "green", "blue", "alpha");
    if (colour.count < 3)
        colour = FIND_GROUP(element, "diffuse_red", "diffuse_green", "diffuse_blue", "diffuse_alpha");
    if (colour.count >= 3) claim_attribute(m, element, colour, "color");
    for (uint32_t i = 0; i < element->properties.count; i++) {
        bl_ply_property *p = &element->properties.items[i];
        if (p->stride || p == m->corner_list || p == m->uv_list) continue;
        if (p->count_type)
            bl_log(BL_LOG_WARNING, "%s: skipped the list \"%s\"", m->ply.reader.place.file, p->name);
        else if (!claim_series(m, element, p->name)) claim_attribute(m, element, (group){{p}, 1}, p->name);
    }
}

static uint32_t checked_index(ply_mesh *m, double index, uint32_t face) {
    if (!(index >= 0 && index < m->vertices->count) || index != (uint32_t)index)
        bl_ply_throw(&m->ply, "face %u uses vertex %s of %u", face, bl_print_double(index).text,
                     m->vertices->count);
    return (uint32_t)index;
}

/* Returns the place for its corners. */
static uint32_t *add_polygon(ply_mesh *m, uint32_t count) {
    bl_must(BL_RESERVE(m->sizes, m->polygon_capacity, m->polygon_count + 1));
    bl_must(BL_RESERVE(m->corners, m->corner_capacity, m->corner_count + count + 1));
    m->sizes[m->polygon_count++] = count;
    m->corner_count += count;
    m->triangle_count += BL_MAX(count, 2) - 2;
    m->skipped += count < 3;
    return m->corners + m->corner_count - count;
}

static void read_polygon(ply_mesh *m, uint32_t face) {
    uint32_t count = bl_ply_next_count(&m->ply, m->corner_list), *corners = add_polygon(m, count);
    for (uint32_t i = 0; i < count; i++)
        corners[i] = checked_index(m, bl_ply_next(&m->ply, m->corner_list->type), face);
}

/* -1 starts a new strip, and a triangle that repeats a corner only joins two. */
static void read_strips(ply_mesh *m, uint32_t row) {
    uint32_t a = 0, b = 0, length = 0;
    for (uint32_t left = bl_ply_next_count(&m->ply, m->corner_list); left; left--) {
        double index = bl_ply_next(&m->ply, m->corner_list->type);
        length = index == -1 ? 0 : length + 1;
        if (!length) continue;
        uint32_t c = checked_index(m, index, row), corners[] = {length % 2 ? a : b, length % 2 ? b : a, c};
        if (length >= 3 && a != b && b != c && c != a) memcpy(add_polygon(m, 3), corners, sizeof corners);
        a = b, b = c;
    }
}

static void read_uvs(ply_mesh *m) {
    uint32_t count = bl_ply_next_count(&m->ply, m->uv_list);
    bl_must(BL_RESERVE(m->corner_uvs, m->uv_capacity, m->uv_count + count));
    while (count--) m->corner_uvs[m->uv_count++] = (float)bl_ply_next(&m->ply, m->uv_list->type);
}

/* A face may have none. */
static void match_uvs(ply_mesh *m, uint32_t face) {
    size_t wanted = 2 * m->corner_count, own = (size_t)2 * m->sizes[face];
    if (m->uv_count == wanted) return;
    if (m->uv_count + own != wanted)
        bl_ply_throw(&m->ply, "face %u needs %zu numbers in its \"texcoord\"", face, own);
    bl_must(BL_RESERVE(m->corner_uvs, m->uv_capacity, wanted));
    while (m->uv_count < wanted) m->corner_uvs[m->uv_count++] = 0;
}

static void read_rows(ply_mesh *m, const bl_ply_element *element) {
    bl_ply *ply = &m->ply;
    const bl_ply_property *properties = element->properties.items;
    for (uint32_t row = 0; properties && row < element->count; row++) {
        for (const bl_ply_property *p = properties; p < properties + element->properties.count; p++) {
            if (p == m->corner_list) (m->strips ? read_strips : read_polygon)(m, row);
            else if (p == m->uv_list) read_uvs(m);
            else if (p->column) p->column[(size_t)row * p->stride] = (float)bl_ply_next(ply, p->type);
            else
                for (uint32_t n = p->count_type ? bl_ply_next_count(ply, p) : 1; n; n--)
                    bl_ply_next(ply, p->type);
        }
        if (m->uv_list && element == m->faces) match_uvs(m, row);
    }
}

static bool ends_with(const char *text, const char *end) {
    const char *underscore = strrchr(text, '_');
    return !strcmp(underscore ? underscore + 1 : text, end);
}

/* Programs write codes from 0 to 255 in any type. One letter may as well name a light's colour. */
static bool holds_codes(const bl_ply_element *element, const bl_ply_property *red) {
    if (!red->column || red->stride < 3 || !ends_with(red->name, "red") || red->type == BL_PLY_UINT8 ||
        red->type == BL_PLY_UINT16)
        return false;
    float largest = 0, least = red->type == BL_PLY_INT8 ? -128 : 0;
    for (size_t i = 0; i < (size_t)element->count * red->stride; i++) {
        float value = red->column[i];
        if (!(value >= least && value <= 255) || value != floorf(value)) return false;
        largest = fmaxf(largest, fabsf(value));
    }
    return largest > 2;
}

/* Gives such a colour the type that it should have had. */
static void find_codes(const bl_ply *ply, const bl_ply_element *element) {
    bl_ply_property *first = element->properties.items;
    for (uint32_t i = 0; i < element->properties.count; i++) {
        if (!holds_codes(element, &first[i])) continue;
        float *values = first[i].column;
        bl_log(BL_LOG_WARNING, "%s: its colours are whole numbers up to 255, and are taken to be sRGB bytes",
               ply->reader.place.file);
        for (size_t k = 0; k < (size_t)element->count * first[i].stride; k++)
            if (values[k] < 0) values[k] += 256;
        for (uint32_t j = 0; j < element->properties.count; j++)
            for (uint32_t k = 0; k < first[i].stride; k++)
                if (first[j].column == values + k) first[j].type = BL_PLY_UINT8;
    }
}

/* Colours in unsigned bytes or shorts are sRGB, and their alpha is linear. */
static void decode_colours(const bl_ply_element *element) {
    static const char *const channels[] = {"r", "g", "b", "a", "red", "green", "blue", "alpha"};
    for (uint32_t i = 0; i < element->properties.count; i++) {
        const bl_ply_property *p = &element->properties.items[i];
        size_t channel = 0;
        while (channel < BL_COUNT(channels) && !ends_with(p->name, channels[channel])) channel++;
        float white = p->type == BL_PLY_UINT8 ? 255 : p->type == BL_PLY_UINT16 ? 65535 : 0;
        if (!p->column || white == 0 || channel == BL_COUNT(channels)) continue;
        for (size_t row = 0; row < element->count; row++) {
            float *value = &p->column[row * p->stride];
            *value = channel % 4 == 3 ? *value / white : bl_srgb_to_linear(*value / white);
        }
    }
}

/* Gives each triangle the values of its polygon. */
static void spread(const ply_mesh *m, bl_mesh_attribute *attribute) {
    size_t width = attribute->channels;
    float *values = bl_mesh_array(m->triangle_count, width), *to = values;
    for (size_t face = 0; face < m->faces->count; face++)
        for (uint32_t i = 2; i < m->sizes[face]; i++, to += width)
            memcpy(to, attribute->values + face * width, width * sizeof *to);
    bl_free(attribute->values);
    attribute->values = values;
}

/* Replaces a vertex array by one for the new vertices. */
static void pick_rows(float **array, size_t width, const bl_corner *vertices, size_t count) {
    if (!*array) return;
    float *picked = bl_mesh_array(count, width);
    for (size_t i = 0; i < count; i++)
        memcpy(picked + i * width, *array + vertices[i].position * width, width * sizeof *picked);
    bl_free(*array);
    *array = picked;
}

/* A vertex becomes one for each uv that it has, and those stay one point. The faces hold numbers of corners.
 */
static void split_seams(ply_mesh *m) {
    bl_mesh_reader *r = &m->ply.reader;
    bl_mesh_data *mesh = &r->mesh;
    bl_corner *corners = BL_NEW(&r->scratch, bl_corner, 3 * m->triangle_count);
    for (size_t i = 0; i < 3 * m->triangle_count; i++) {
        const float *uv = m->corner_uvs + (size_t)2 * mesh->faces[i];
        corners[i] =
            (bl_corner){m->corners[mesh->faces[i]], bl_word_of_float(uv[0]), bl_word_of_float(uv[1])};
    }
    bl_free(mesh->faces), bl_free(mesh->uvs);
    mesh->faces = NULL, mesh->uvs = NULL;
    const bl_corner *vertices = bl_mesh_number(r, corners, 3 * mesh->face_count, m->vertices->count);
    pick_rows(&mesh->positions, 3, vertices, mesh->vertex_count);
    pick_rows(&mesh->normals, 3, vertices, mesh->vertex_count);
    for (bl_mesh_attribute *a = mesh->attributes; a && a < mesh->attributes + mesh->attribute_count; a++)
        if (!a->per_face) pick_rows(&a->values, a->channels, vertices, mesh->vertex_count);
    uint32_t *point_after = BL_NEW(&r->scratch, uint32_t, m->vertices->count);
    mesh->uvs = bl_mesh_array(mesh->vertex_count, 2);
    mesh->points = bl_mesh_array(mesh->vertex_count, 1);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        mesh->uvs[2 * i] = bl_float_of_word(vertices[i].uv);
        mesh->uvs[2 * i + 1] = bl_float_of_word(vertices[i].normal);
        if (!point_after[vertices[i].position]) point_after[vertices[i].position] = ++mesh->point_count;
        mesh->points[i] = point_after[vertices[i].position] - 1;
    }
}

static void split_polygons(ply_mesh *m) {
    bl_mesh_reader *r = &m->ply.reader;
    r->place.line = 0;
    if (m->triangle_count > BL_MAX_MESH_SIZE || m->corner_count > UINT32_MAX)
        bl_throw_at(BL_UNSUPPORTED, r->place, "the mesh is too large");
    r->mesh.face_count = (uint32_t)m->triangle_count;
    uint32_t *out = r->mesh.faces = bl_mesh_array(m->triangle_count, 3);
    for (size_t face = 0, first = 0; face < m->polygon_count; first += m->sizes[face++]) {
        if (m->sizes[face] < 3) continue;
        bl_triangulate(out, r, r->mesh.positions, m->corners + first, m->sizes[face]);
        for (uint32_t i = 0; i < 3 * (m->sizes[face] - 2); i++, out++)
            *out = m->uv_list ? (uint32_t)first + *out : m->corners[first + *out];
    }
    for (uint32_t i = 0; i < r->mesh.attribute_count; i++)
        if (r->mesh.attributes[i].per_face) spread(m, &r->mesh.attributes[i]);
    if (m->uv_list) split_seams(m);
}

static void find_parts(ply_mesh *m) {
    bl_ply *ply = &m->ply;
    m->vertices = find_element(ply, "vertex");
    m->faces = find_element(ply, "face");
    bl_ply_element *strips = find_element(ply, "tristrips");
    m->strips = strips && (!m->faces || !m->faces->count);
    if (m->strips) m->faces = strips;
    if (!m->vertices || !m->faces)
        bl_ply_throw(ply, "the header has no element \"%s\"", m->vertices ? "face" : "vertex");
    m->corner_list = find_property(m->faces, "vertex_", "indices", true);
    if (!m->corner_list) m->corner_list = find_property(m->faces, "vertex_", "index", true);
    if (!m->corner_list) bl_ply_throw(ply, "the header gives faces no list \"vertex_indices\"");
    if (!m->strips) m->uv_list = find_property(m->faces, "", "texcoord", true);
}

static void read_ply(void *argument) {
    ply_mesh *m = argument;
    bl_ply *ply = &m->ply;
    bl_ply_open(ply);
    find_parts(m);
    claim_geometry(ply, m->vertices);
    claim_attributes(m, m->vertices);
    if (!m->strips) claim_attributes(m, m->faces);
    bl_must(BL_RESERVE(m->sizes, m->polygon_capacity, m->faces->count));
    bl_must(BL_RESERVE(m->corners, m->corner_capacity, (size_t)3 * m->faces->count + 1));
    for (uint32_t i = 0; i < ply->elements.count; i++) {
        const bl_ply_element *element = &ply->elements.items[i];
        read_rows(m, element);
        find_codes(ply, element);
        decode_colours(element);
        if (element != m->vertices && element != m->faces) m->skipped += element->count;
    }
    bl_ply_expect_end(ply);
    if (m->skipped)
        bl_log(BL_LOG_WARNING,
               "%s: skipped rows that are not vertices or polygons, such as edges (%zu in all)",
               ply->reader.place.file, m->skipped);
    split_polygons(m);
    bl_mesh_flip_uvs(&ply->reader);
}

bl_status bl_mesh_read_ply(bl_mesh_data *out, const char *path, const bl_mesh_options *options) {
    ply_mesh m = {0};
    bl_status status = bl_mesh_read(out, read_ply, &m.ply.reader, path, options);
    bl_text_clear(&m.ply.file);
    bl_free(m.sizes), bl_free(m.corners), bl_free(m.corner_uvs);
    return status;
}
