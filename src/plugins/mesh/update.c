/* Derives what a mesh's methods read from its parameters. */
#include "plugins/mesh/mesh.h"

#include "base/memory.h"
#include "plugins/alias.h"

const bl_field bl_mesh_fields[] = {BL_MESH_FIELDS(BL_FIELD_ROW)};

bl_outline bl_mesh_outline(const bl_object *object) {
    const bl_slot *faces = BL_SLOT(object, faces), *positions = BL_SLOT(object, vertex_positions);
    return (bl_outline){.count = (uint32_t)(faces->count / 3),
                        .vertex_count = (uint32_t)(positions->count / 3),
                        .positions = positions->data,
                        .faces = faces->data};
}

static void check_faces(bl_outline o) {
    for (size_t i = 0; i < (size_t)3 * o.count; i++)
        if (o.faces[i] >= o.vertex_count)
            bl_throw(BL_INVALID, "face %zu uses vertex %u of %u", i / 3, o.faces[i], o.vertex_count);
}

static void interleave(bl_object *object, uint32_t count) {
    const bl_float3 *positions = BL_SLOT(object, vertex_positions)->data;
    const bl_float3 *normals = BL_SLOT(object, vertex_normals)->data;
    const float *uvs = BL_SLOT(object, vertex_texcoords)->data;
    bl_mesh_vertex *vertices = bl_slot_renew(BL_SLOT(object, vertices), count, sizeof *vertices);
    for (size_t i = 0; i < count; i++) {
        vertices[i].position = positions[i];
        if (normals) vertices[i].normal = normals[i];
        if (uvs) vertices[i].u = uvs[2 * i], vertices[i].v = uvs[2 * i + 1];
    }
}

static double measure_faces(float *areas, bl_outline o) {
    const bl_float3 *p = (const bl_float3 *)o.positions;
    const bl_face *faces = (const bl_face *)o.faces;
    double total = 0;
    for (uint32_t i = 0; i < o.count; i++) {
        bl_vec3 a = bl_vec3_of(p[faces[i].a]), b = bl_vec3_of(p[faces[i].b]), c = bl_vec3_of(p[faces[i].c]);
        total += areas[i] = bl_length(bl_cross(b - a, c - a)) / 2;
    }
    return total;
}

/* The grid's spare rows have no area, and so always give their alias. */
static bl_status fill_choices(bl_mesh *m, bl_face_choice *choices, bl_alias *rows, float *areas,
                              bl_outline o) {
    if (!rows || !areas) return BL_NO_MEMORY;
    uint32_t count = m->grid.x * m->grid.y;
    double total = measure_faces(areas, o);
    if (!(total >= FLT_MIN && total <= FLT_MAX))
        return bl_fail(BL_INVALID, "a mesh of area %g cannot emit", total);
    BL_TRY(bl_alias_build(rows, areas, count));
    const bl_face *faces = (const bl_face *)o.faces;
    for (uint32_t i = 0; i < count; i++)
        choices[i] = (bl_face_choice){rows[i].share, faces[BL_MIN(i, o.count - 1)],
                                      faces[BL_MIN(rows[i].other, o.count - 1)]};
    m->inverse_area = (float)(1 / total);
    return BL_OK;
}

static void build_choices(bl_object *object, bl_outline o) {
    bl_mesh *m = object->record;
    m->grid.x = (uint32_t)ceil(sqrt(o.count));
    m->grid.y = (o.count + m->grid.x - 1) / m->grid.x;
    size_t count = (size_t)m->grid.x * m->grid.y;
    bl_face_choice *choices = bl_slot_renew(BL_SLOT(object, choices), count, sizeof *choices);
    bl_alias *rows = BL_ALLOC(bl_alias, count);
    float *areas = BL_ALLOC(float, count);
    bl_status status = fill_choices(m, choices, rows, areas, o);
    bl_free(rows);
    bl_free(areas);
    bl_must(status);
}

void bl_mesh_update(bl_object *object, const bl_slot *edited) {
    bl_mesh *m = object->record;
    bool reshaped = edited == BL_SLOT(object, faces) || edited == BL_SLOT(object, vertex_positions);
    bl_outline o = bl_mesh_outline(object);
    if (edited == BL_SLOT(object, faces)) check_faces(o);
    if (reshaped && !m->face_normals) bl_mesh_compute_normals(object);
    m->side = m->flip_normals ? -1 : 1;
    m->has_uvs = BL_SLOT(object, vertex_texcoords)->data != NULL;
    interleave(object, o.vertex_count);
    if (object->attached[BL_KIND_emitter]) build_choices(object, o);
}

void bl_mesh_save(const bl_object *object, bl_writing *w) {
    (void)w;
    for (uint32_t i = 0; i < BL_THIS_FIELD_COUNT; i++)
        if (object->slots[i].edited && bl_mesh_fields[i].type == BL_FIELD_ARRAY)
            bl_throw(BL_UNSUPPORTED, "\"%s\" is edited, and saving meshes is not supported",
                     object->slots[i].key);
}
