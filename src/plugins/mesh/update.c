/* Checks a mesh's parameters, and derives from them what its methods read. */
#include "plugins/mesh/formulas.h"

#include "array/graph/split.h"
#include "base/memory.h"
#include "plugins/alias.h"

#include <string.h>

enum { ITEMS_AT_ONCE = 4096 };

const bl_field bl_mesh_fields[] = {BL_MESH_FIELDS(BL_FIELD_ROW)};

bl_outline bl_mesh_outline(const bl_object *object) {
    const bl_slot *faces = BL_SLOT(object, faces), *positions = BL_SLOT(object, vertex_positions);
    return (bl_outline){.count = (uint32_t)(faces->count / 3),
                        .vertex_count = (uint32_t)(positions->count / 3),
                        .positions = positions->data,
                        .faces = faces->data};
}

static void check_triples(const bl_slot *slot) {
    if (slot->count % 3 || slot->count > UINT32_MAX)
        bl_throw(BL_INVALID, "%s has %zu values, which are no whole number of triples", slot->field->name,
                 slot->count);
}

static void check_faces(bl_outline o) {
    uint32_t strays = 0; /* found in a loop without an exit, which is vectorised */
    for (size_t i = 0; i < (size_t)3 * o.count; i++) strays |= o.faces[i] >= o.vertex_count;
    for (size_t i = 0; strays && i < (size_t)3 * o.count; i++)
        if (o.faces[i] >= o.vertex_count)
            bl_throw(BL_INVALID, "face %zu uses vertex %u of %u", i / 3, o.faces[i], o.vertex_count);
}

/* As in Mitsuba, values that an edit leaves behind at the wrong size become zeros. */
static void fit(bl_slot *slot, size_t items, size_t width) {
    if (!slot->array || slot->count == items * width) return;
    if (slot->given && slot->changed)
        bl_throw(BL_INVALID, "%s has %zu values, not %zu for each of %zu",
                 slot->name ? slot->name : slot->field->name, slot->count, width, items);
    slot->given = false;
    bl_slot_renew(slot, items, width * sizeof(float));
}

/* An empty array takes them away. */
static void fit_optional(bl_slot *slot, size_t items, size_t width) {
    if (slot->changed && !slot->count && items) bl_slot_fill(slot, NULL, 0);
    fit(slot, items, width);
}

static void fit_sizes(bl_object *object, bl_outline o) {
    fit_optional(BL_SLOT(object, vertex_normals), o.vertex_count, 3);
    fit_optional(BL_SLOT(object, vertex_texcoords), o.vertex_count, 2);
    for (uint32_t k = 0; k < BL_MAX_ATTRIBUTES; k++) {
        const bl_attribute_row *row = bl_mesh_attribute_at(object, k);
        if (row->key)
            fit(bl_mesh_attribute_slot(object, k), row->per_face ? o.count : o.vertex_count, row->channels);
    }
    if (BL_SLOT(object, faces)->changed || BL_SLOT(object, points)->count != o.vertex_count)
        bl_slot_fill(BL_SLOT(object, points), NULL, 0);
    if (BL_SLOT(object, faces)->changed ||
        BL_SLOT(object, vertices)->count * 4 != o.vertex_count * sizeof(bl_mesh_vertex))
        bl_slot_fill(BL_SLOT(object, adjacency), NULL, 0);
}

/* Walls and boxes are met by many rays, and this spares each a wait for its face's indices. */
static void list_corners(bl_object *object, const bl_mesh_vertex *vertices) {
    enum { MOST_FACES = 32 };
    bl_outline o = bl_mesh_outline(object);
    bool few = ((bl_mesh *)object->record)->has_corners = o.count <= MOST_FACES;
    if (!few) {
        bl_slot_fill(BL_SLOT(object, corners), NULL, 0);
        return;
    }
    bl_mesh_vertex *corners = bl_slot_renew(BL_SLOT(object, corners), (size_t)3 * o.count, sizeof *corners);
    for (size_t i = 0; i < (size_t)3 * o.count; i++) corners[i] = vertices[o.faces[i]];
}

static void interleave_range(void *user, size_t first, size_t end) {
    const bl_object *object = user;
    const bl_float3 *positions = BL_SLOT(object, vertex_positions)->data;
    const bl_float3 *normals = BL_SLOT(object, vertex_normals)->data;
    const float *uvs = BL_SLOT(object, vertex_texcoords)->data;
    bl_mesh_vertex *vertices = (bl_mesh_vertex *)BL_SLOT(object, vertices)->data;
    for (size_t i = first; i < end; i++) {
        vertices[i].position = positions[i];
        if (normals) vertices[i].normal = normals[i];
        if (uvs) vertices[i].u = uvs[2 * i], vertices[i].v = uvs[2 * i + 1];
    }
}

static void interleave(bl_object *object) {
    size_t count = bl_mesh_outline(object).vertex_count;
    const bl_mesh_vertex *vertices = bl_slot_renew(BL_SLOT(object, vertices), count, sizeof *vertices);
    bl_graph_split(count, ITEMS_AT_ONCE, interleave_range, object);
    ((bl_mesh *)object->record)->has_uvs = BL_SLOT(object, vertex_texcoords)->data != NULL;
    list_corners(object, vertices);
    bl_slot_fill(BL_SLOT(object, edges), NULL, 0);
}

typedef struct measuring {
    bl_outline o;
    float *areas;
} measuring;

static double measure_faces(void *user, size_t first, size_t end) {
    const measuring *m = user;
    const bl_float3 *positions = (const bl_float3 *)m->o.positions;
    double total = 0;
    for (size_t i = first; i < end; i++)
        total += m->areas[i] = bl_triangle_area(bl_triangle_of(positions, ((const bl_face *)m->o.faces)[i]));
    return total;
}

/* The grid's spare rows have no area, and so always give their alias. A mesh whose area is no usable number
 * counts as having none. */
static void build_choices(bl_object *object, bl_outline o) {
    bl_mesh *m = object->record;
    m->grid.x = BL_MAX((uint32_t)ceil(sqrt(o.count)), 1);
    m->grid.y = (o.count + m->grid.x - 1) / m->grid.x;
    uint32_t count = m->grid.x * m->grid.y;
    bl_alias *rows = bl_slot_renew(BL_SLOT(object, choices), count, sizeof *rows);
    float *areas = BL_ALLOC(float, count);
    if (!areas) bl_rethrow(BL_NO_MEMORY);
    bl_sum sum;
    bl_graph_sum(&sum, o.count, ITEMS_AT_ONCE, measure_faces, &(measuring){o, areas});
    double total = sum.total;
    m->area = total >= FLT_MIN && total <= FLT_MAX ? (float)total : 0;
    bl_status status = m->area > 0 ? bl_alias_build(rows, areas, count, total) : BL_OK;
    bl_free(areas);
    bl_must(status);
    /* Rounding may leave a spare row to itself. */
    for (uint32_t i = o.count; i < count; i++) rows[i] = (bl_alias){0, BL_MIN(rows[i].other, o.count - 1)};
    /* A mesh that a program fills may be given its emitter first. */
    if (m->area == 0 && object->attached[BL_KIND_emitter] && strcmp(object->plugin->name, "mesh") != 0)
        bl_throw(BL_INVALID, "a mesh of area %g cannot emit", total);
}

void bl_mesh_update(bl_object *object, const bl_slot *edited) {
    bl_mesh *m = object->record;
    const bl_slot *faces = BL_SLOT(object, faces), *positions = BL_SLOT(object, vertex_positions);
    const bl_slot *normals = BL_SLOT(object, vertex_normals);
    bool reshaped = bl_is_stale(faces, edited) || bl_is_stale(positions, edited);
    bl_outline o = bl_mesh_outline(object);
    check_triples(faces), check_triples(positions);
    if (reshaped) check_faces(o);
    fit_sizes(object, o);
    bool outdated = (edited && reshaped) || BL_SLOT(object, computed_normals)->changed;
    if (outdated && normals->array && !normals->given) bl_mesh_compute_normals(object);
    if (reshaped || outdated || normals->changed || BL_SLOT(object, vertex_texcoords)->changed)
        interleave(object);
    if (reshaped) build_choices(object, o);
    m->side = m->flip_normals ? -1 : 1;
    m->face_count = o.count;
    object->flags = BL_SHAPE_MESH;
    bl_mesh_name_attributes(object);
}

/* Positions that need a gradient are about to move, and then a file's own normals give way to computed ones.
 */
void bl_mesh_attach(bl_object *object) {
    bl_mesh *m = object->record;
    const bl_slot *positions = BL_SLOT(object, vertex_positions), *normals = BL_SLOT(object, vertex_normals);
    bool fitted = (positions->given && positions->source) || (positions->wanted && !normals->wanted);
    if (normals->given) m->computed_normals &= !normals->changed && !normals->source && !positions->changed;
    else if (fitted && normals->array && !m->computed_normals) {
        bl_mesh_compute_normals(object);
        interleave(object);
    }
    bl_mesh_follow_positions(object);
}
