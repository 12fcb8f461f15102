/* A glTF file's primitives as parts, through its accessors. */
#include "formats/model/gltf.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, INT, UNSIGNED_INT, FLOAT };
enum { TRIANGLES = 4, STRIP, FAN };

/* Rows of numbers. Without data they are zeros. */
typedef struct table {
    const uint8_t *data;
    size_t count, stride, type;
    bool normalised;
} table;

/* A sparse one replaces some of its rows, which are listed in order. */
typedef struct accessor {
    table rows, places, replacements;
    size_t width;
} accessor;

typedef struct primitive {
    bl_mesh_reader reader;
    bl_gltf *gltf;
    const json_t *json;
    const bl_model_material *material;
    uint32_t *used; /* the accessors' row for each vertex, or NULL if they are the same */
    size_t row_count;
} primitive;

static size_t size_of(size_t type) { return type <= UNSIGNED_BYTE ? 1 : type <= UNSIGNED_SHORT ? 2 : 4; }

static table table_of(const bl_gltf *g, const json_t *of, size_t type, size_t width, size_t count) {
    if (type < BYTE || type > FLOAT || type == INT) bl_gltf_throw(g, "%zu is no \"componentType\"", type);
    table t = {.count = count, .type = type};
    if (!json_object_get(of, "bufferView")) return t;
    bl_gltf_bytes bytes = bl_gltf_view(g, of);
    size_t row = width * size_of(type);
    t.data = bytes.data;
    t.stride = bl_gltf_count(g, bl_gltf_follow(g, of, "bufferView", "bufferViews"), "byteStride", 0);
    if (!t.stride) t.stride = row;
    if (count && (row > bytes.size || count - 1 > (bytes.size - row) / t.stride))
        bl_gltf_throw(g, "an accessor promises %zu rows, which its %zu bytes cannot hold", count, bytes.size);
    return t;
}

static double value_in(const table *t, size_t row, size_t column) {
    static const double ones[] = {127, 255, 32767, 65535, 1, UINT32_MAX};
    union {
        int8_t i8;
        int16_t i16;
        uint32_t u32;
        float f32;
    } v = {.u32 = 0};
    if (t->data) memcpy(&v, t->data + row * t->stride + column * size_of(t->type), size_of(t->type));
    if (t->type == FLOAT) return v.f32;
    double whole = t->type == BYTE ? (double)v.i8 : t->type == SHORT ? (double)v.i16 : (double)v.u32;
    return t->normalised ? fmax(whole / ones[t->type - BYTE], -1) : whole;
}

static double value_of(const accessor *a, size_t row, size_t column) {
    for (size_t low = 0, high = a->places.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        double place = value_in(&a->places, middle, 0);
        if (place == (double)row) return value_in(&a->replacements, middle, column);
        if (place < (double)row) low = middle + 1;
        else high = middle;
    }
    return value_in(&a->rows, row, column);
}

/* Its width is 0 if it is absent. */
static accessor accessor_of(const bl_gltf *g, const json_t *of, const char *name, size_t least_width) {
    const json_t *json = bl_gltf_follow(g, of, name, "accessors"), *sparse = json_object_get(json, "sparse");
    if (!json) return (accessor){0};
    const char *shape = bl_gltf_text(g, json, "type", "");
    accessor a = {.width = !strcmp(shape, "SCALAR")    ? 1
                           : !strncmp(shape, "VEC", 3) ? (size_t)(shape[3] - '0')
                                                       : 0};
    if (a.width < least_width || a.width > 4)
        bl_gltf_throw(g, "%s cannot be of the type \"%.20s\"", name, shape);
    size_t type = bl_gltf_count(g, json, "componentType", 0), replaced = bl_gltf_count(g, sparse, "count", 0);
    a.rows = table_of(g, json, type, a.width, bl_gltf_count(g, json, "count", 0));
    if (a.rows.count > BL_MAX_MESH_SIZE) bl_gltf_rethrow(g, bl_fail(BL_UNSUPPORTED, "the mesh is too large"));
    if (sparse) {
        const json_t *places = json_object_get(sparse, "indices");
        a.places = table_of(g, places, bl_gltf_count(g, places, "componentType", 0), 1, replaced);
        a.replacements = table_of(g, json_object_get(sparse, "values"), type, a.width, replaced);
    }
    a.rows.normalised = a.replacements.normalised = json_is_true(json_object_get(json, "normalized"));
    return a;
}

static size_t corner_in(size_t mode, size_t face, size_t k) {
    if (mode == STRIP) return face + (face % 2 && k ? 3 - k : k);
    return mode == FAN ? (k == 2 ? 0 : face + 1 + k) : 3 * face + k;
}

static void read_faces(primitive *p) {
    bl_gltf *g = p->gltf;
    bl_mesh_data *mesh = &p->reader.mesh;
    accessor indices = accessor_of(g, p->json, "indices", 1);
    size_t mode = bl_gltf_count(g, p->json, "mode", TRIANGLES),
           count = indices.width ? indices.rows.count : p->row_count;
    if (count < 3 || (mode == TRIANGLES && count % 3))
        bl_gltf_throw(g, "%zu corners do not make triangles", count);
    mesh->face_count = (uint32_t)(mode == TRIANGLES ? count / 3 : count - 2);
    bl_gltf_spend(g, (size_t)3 * mesh->face_count);
    mesh->faces = bl_mesh_array(mesh->face_count, 3);
    for (size_t i = 0; i < (size_t)3 * mesh->face_count; i++) {
        size_t corner = corner_in(mode, i / 3, i % 3);
        double vertex = indices.width ? value_of(&indices, corner, 0) : (double)corner;
        if (!(vertex >= 0 && vertex < (double)p->row_count))
            bl_gltf_throw(g, "face %zu uses vertex %g of %zu", i / 3, vertex, p->row_count);
        mesh->faces[i] = (uint32_t)vertex;
    }
}

static int by_value(const void *a, const void *b) {
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

/* Many primitives may share one list of vertices, and each then keeps only its own, in their order. */
static void choose_vertices(primitive *p) {
    bl_mesh_data *mesh = &p->reader.mesh;
    size_t corners = (size_t)3 * mesh->face_count;
    mesh->vertex_count = (uint32_t)p->row_count;
    if (p->row_count <= corners) return;
    p->used = memcpy(BL_NEW(&p->reader.scratch, uint32_t, corners), mesh->faces, corners * sizeof *p->used);
    qsort(p->used, corners, sizeof *p->used, by_value);
    mesh->vertex_count = 0;
    for (size_t i = 0; i < corners; i++)
        if (!i || p->used[i] != p->used[i - 1]) p->used[mesh->vertex_count++] = p->used[i];
    for (size_t i = 0; i < corners; i++)
        mesh->faces[i] = (uint32_t)((uint32_t *)bsearch(&mesh->faces[i], p->used, mesh->vertex_count,
                                                        sizeof *p->used, by_value) -
                                    p->used);
}

static void add_rows(float *out, primitive *p, const accessor *a, size_t width, double weight) {
    size_t count = p->reader.mesh.vertex_count;
    if (a->rows.count < p->row_count)
        bl_gltf_throw(p->gltf, "an attribute has %zu rows for %zu vertices", a->rows.count, p->row_count);
    bl_gltf_spend(p->gltf, count * width);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < width; k++)
            *out++ += (float)(weight * value_of(a, p->used ? p->used[i] : i, k));
}

/* With the morph targets, at the mesh's own weights. */
static void read_attribute(float **out, primitive *p, const char *name, size_t width) {
    bl_gltf *g = p->gltf;
    accessor a = accessor_of(g, json_object_get(p->json, "attributes"), name, width);
    if (!a.width) return;
    add_rows(*out = bl_mesh_array(p->reader.mesh.vertex_count, width), p, &a, width, 1);
    const json_t *targets = bl_gltf_list(g, p->json, "targets");
    const json_t *weights =
        bl_gltf_list(g, json_array_get(json_object_get(g->root, "meshes"), g->item), "weights");
    for (size_t i = 0; i < json_array_size(targets); i++) {
        double weight = json_number_value(json_array_get(weights, i));
        if (weight != 0 && (a = accessor_of(g, json_array_get(targets, i), name, width)).width)
            add_rows(*out, p, &a, width, weight);
    }
}

static void read_colours(primitive *p) {
    accessor a = accessor_of(p->gltf, json_object_get(p->json, "attributes"), "COLOR_0", 3);
    if (!a.width) return;
    size_t count = p->reader.mesh.vertex_count;
    float *colours = bl_mesh_new_attribute(&p->reader, "vertex_color", false, 3, count);
    add_rows(colours, p, &a, 3, 1);
    for (size_t i = 0; i < 3 * count; i++) colours[i] *= (float)p->material->colour.value[i % 3];
    bool faded = false;
    for (size_t i = 0; a.width == 4 && p->material->opacity.channel && i < count; i++)
        faded |= value_of(&a, p->used ? p->used[i] : i, 3) < 1;
    if (faded) bl_gltf_warn(p->gltf, "the %s of its vertices' colours is left out", "alpha");
}

static void read_primitive(void *argument) {
    primitive *p = argument;
    bl_mesh_data *mesh = &p->reader.mesh;
    p->row_count = accessor_of(p->gltf, json_object_get(p->json, "attributes"), "POSITION", 3).rows.count;
    read_faces(p);
    choose_vertices(p);
    read_attribute(&mesh->positions, p, "POSITION", 3);
    read_attribute(&mesh->normals, p, "NORMAL", 3);
    read_attribute(&mesh->uvs, p, "TEXCOORD_0", 2);
    read_colours(p);
    mesh->face_normals = !mesh->normals;
}

/* The default material follows the file's own. */
static void add_part(bl_gltf *g, const json_t *json) {
    bl_model *model = g->model;
    size_t mode = bl_gltf_count(g, json, "mode", TRIANGLES);
    if (mode < TRIANGLES || mode > FAN || !json_object_get(json_object_get(json, "attributes"), "POSITION")) {
        bl_gltf_warn(g, "%s are left out", "points, lines and primitives without positions");
        return;
    }
    size_t material = bl_gltf_index(g, json_object_get(json, "material"),
                                    json_object_get(g->root, "materials"), "materials");
    material = BL_MIN(material, model->materials.count - 1);
    primitive p = {.gltf = g, .json = json, .material = &model->materials.items[material]};
    bl_must(bl_mesh_read(bl_model_add_part(model, (uint32_t)material), read_primitive, &p.reader, model->path,
                         NULL));
}

void bl_gltf_read_meshes(bl_gltf *g) {
    bl_model *model = g->model;
    const json_t *meshes = bl_gltf_list(g, g->root, "meshes");
    for (g->list = "meshes", g->item = 0; g->item < json_array_size(meshes); g->item++) {
        const json_t *primitives = bl_gltf_list(g, json_array_get(meshes, g->item), "primitives");
        uint32_t first = model->parts.count;
        for (size_t i = 0; i < json_array_size(primitives); i++) add_part(g, json_array_get(primitives, i));
        BL_APPEND(&model->arena, model->meshes, (bl_model_mesh){first, model->parts.count - first, 0});
    }
}
