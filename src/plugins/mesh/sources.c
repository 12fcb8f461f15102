/* Writes the derived fields down once more, as lazy arrays of the attached ones. Their values are never
 * needed; gradients flow through them. */
#include "plugins/mesh/formulas.h"

#include "array/function.h"
#include "ir/text.h"

#include <string.h>

enum { MOST_ARRAYS = 32 };

typedef struct formula {
    bl_object *object;
    bl_array *made[MOST_ARRAYS]; /* released at the end, whatever happens */
    uint32_t count;
} formula;

static bl_array **room(formula *f, uint32_t count) {
    f->count += count;
    return f->made + f->count - count;
}

static const bl_func *find_function(bl_module *module, void *name) {
    bl_must(bl_module_parse(module, "embedded IR", bl_mesh_on_arrays_ir, strlen(bl_mesh_on_arrays_ir)));
    return bl_module_find(module, name);
}

static bl_array *counter(formula *f, size_t size) {
    bl_array **index = room(f, 1);
    bl_must(bl_array_counter(index, size));
    return *index;
}

/* The results of a function of on_arrays.c, for each element of `index`. */
static bl_array **call(formula *f, const char *name, bl_array *index, bl_array *values) {
    bl_array *tables[BL_MESH_TABLE_COUNT] = {[BL_MESH_TABLE_VALUES] = values,
                                             [BL_MESH_TABLE_FACES] = BL_SLOT(f->object, faces)->array,
                                             [BL_MESH_TABLE_POINTS] = BL_SLOT(f->object, points)->array,
                                             [BL_MESH_TABLE_UVS] =
                                                 BL_SLOT(f->object, vertex_texcoords)->array};
    bl_function *function;
    bl_must(bl_function_find(&function, (bl_span){(void *)name, strlen(name)}, find_function, (void *)name));
    bl_array **results = room(f, bl_function_result_count(function));
    bl_status status =
        bl_function_call(results, function, &(bl_function_inputs){&index, 1, tables, BL_COUNT(tables), NULL});
    bl_function_release(function);
    bl_must(status);
    return results;
}

/* Three for each vertex. */
static bl_array **zeros(formula *f) {
    bl_array **array = room(f, 1);
    bl_must(bl_array_literal(array, BL_ARRAY_F32, (bl_array_number){0},
                             BL_SLOT(f->object, vertex_positions)->count));
    return array;
}

static void derive_vectors(formula *f, bl_slot *slot, const char *name, bl_array *values) {
    bl_array *index = counter(f, slot->count / 3), **vectors = zeros(f);
    bl_must(bl_array_scatter_packet(vectors, BL_REDUCE_ADD, call(f, name, index, values), 3, index, NULL));
    bl_slot_set_source(slot, bl_array_retain(*vectors));
}

static void follow_transform(void *argument) {
    formula *f = argument;
    bl_array *transform = BL_SLOT(f->object, to_world)->source;
    bl_slot *normals = BL_SLOT(f->object, vertex_normals);
    derive_vectors(f, BL_SLOT(f->object, vertex_positions), "mesh.rectangle_position", transform);
    if (normals->array) derive_vectors(f, normals, "mesh.rectangle_normal", transform);
}

static void follow_positions(void *argument) {
    formula *f = argument;
    const bl_mesh *m = f->object->record;
    bl_array *positions = BL_SLOT(f->object, vertex_positions)->source, *faces = counter(f, m->face_count);
    bl_array **area = room(f, 1);
    bl_must(bl_array_reduce(area, BL_REDUCE_ADD, *call(f, "mesh.area", faces, positions), NULL));
    bl_slot_set_source(BL_SLOT(f->object, area), bl_array_retain(*area));
    if (!m->computed_normals) return;
    bl_array **shares = call(f, "mesh.corner_normals", faces, positions), **sums = zeros(f);
    for (size_t k = 0; k < 3; k++)
        bl_must(bl_array_scatter_packet(sums, BL_REDUCE_ADD, shares + 3 + 3 * k, 3, shares[k], NULL));
    derive_vectors(f, BL_SLOT(f->object, vertex_normals), "mesh.normal", *sums);
}

static void write_down(void (*body)(void *), bl_object *object) {
    formula f = {.object = object};
    bl_status status = bl_protect(body, &f);
    for (uint32_t i = 0; i < f.count; i++) bl_array_release(f.made[i]);
    bl_must(status);
}

void bl_mesh_follow_transform(bl_object *object) {
    bl_slot_set_source(BL_SLOT(object, vertex_positions), NULL);
    bl_slot_set_source(BL_SLOT(object, vertex_normals), NULL);
    if (BL_SLOT(object, to_world)->source) write_down(follow_transform, object);
}

void bl_mesh_follow_positions(bl_object *object) {
    const bl_mesh *m = object->record;
    bl_slot_set_source(BL_SLOT(object, area), NULL);
    if (m->computed_normals) bl_slot_set_source(BL_SLOT(object, vertex_normals), NULL);
    if (BL_SLOT(object, vertex_positions)->source && m->face_count) write_down(follow_positions, object);
}
