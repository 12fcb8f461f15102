/* Arrays of the ids of objects. */
#include "base/memory.h"
#include "plugins/directory.h"
#include "render/calls/kinds.h"
#include "render/scene/scene.h"

#include <backlight/array_call.h>
#include <string.h>

/* An attachment, or else the shape of an endpoint or the phase function of a medium. */
static bl_object *related(const bl_object *object, int how) {
    if (how == BL_KIND_phase)
        return object->plugin->kind == BL_KIND_medium ? bl_object_child(object, "phase_function") : NULL;
    for (uint32_t f = 0; how == BL_KIND_shape && f < object->plugin->field_count; f++)
        if (object->plugin->fields[f].type == BL_FIELD_SHAPE) return object->slots[f].child;
    return object->attached[how];
}

uint32_t bl_object_publish(bl_object *object) {
    if (!object) return 0;
    bl_directory_publish(object);
    for (int how = 0; how < BL_ATTACHMENT_COUNT; how++) {
        bl_object *other = related(object, how);
        if (other && other->plugin->kind == BL_KIND_medium) bl_object_publish(other);
        else if (other) bl_directory_publish(other);
    }
    return object->id;
}

uint64_t bl_focus_begin(const bl_scene *scene) {
    uint64_t outer = bl_directory_focus(bl_next_version());
    for (uint32_t i = 0; scene && i < scene->objects.count; i++) {
        bl_kind kind = scene->objects.items[i]->plugin->kind;
        if (kind == BL_KIND_shape || kind == BL_KIND_emitter) bl_object_publish(scene->objects.items[i]);
    }
    return outer;
}

void bl_focus_end(uint64_t outer) { bl_directory_focus(outer); }

bl_status bl_visit_published(const char *kind, bl_object_visitor *visit, void *user) {
    bl_kind number;
    bl_object **objects;
    size_t count;
    BL_TRY(bl_read_kind(&number, kind));
    BL_TRY(bl_directory_list(&objects, &count, number));
    bl_status status = BL_OK;
    for (size_t i = 0; i < count; i++) {
        if (status == BL_OK) status = visit(user, objects[i]);
        bl_object_release(objects[i]);
    }
    bl_free((void *)objects);
    return status;
}

/* --- Looking things up by them --- */

typedef struct row {
    uint32_t id, value;
} row;

typedef struct table {
    bool of_flags;
    int how;
    row *rows;
    size_t count, capacity;
} table;

static bl_status add_row(void *user, bl_object *object) {
    table *t = user;
    size_t place = bl_id_row(object->id);
    BL_TRY(BL_RESERVE(t->rows, t->capacity, place + 1));
    while (t->count <= place) t->rows[t->count++] = (row){0};
    t->rows[place] =
        (row){object->id, t->of_flags ? object->flags : bl_object_publish(related(object, t->how))};
    return BL_OK;
}

static bl_status apply(bl_array **out, bl_array_op op, bl_array *a, bl_array *b) {
    return bl_array_apply(out, op, (bl_array *[]){a, b});
}

enum { ROWS, ROW_BITS, COUNT, PLACE, INSIDE, ID, VALUE, FOUND, STEPS };

static bl_status look_up(bl_array **out, bl_array *steps[STEPS], bl_array *ids, const table *t) {
    BL_TRY(bl_array_from_memory(&steps[ROWS], BL_ARRAY_U32, t->count ? t->rows : &(row){0},
                                2 * BL_MAX(t->count, 1)));
    BL_TRY(bl_array_literal(&steps[ROW_BITS], BL_ARRAY_U32,
                            (bl_array_number){.natural = bl_id_row(UINT32_MAX)}, 1));
    BL_TRY(bl_array_opaque(&steps[COUNT], BL_ARRAY_U32, (bl_array_number){.natural = t->count}, 1));
    BL_TRY(apply(&steps[PLACE], BL_ARRAY_AND, ids, steps[ROW_BITS]));
    BL_TRY(apply(&steps[INSIDE], BL_ARRAY_LT, steps[PLACE], steps[COUNT]));
    BL_TRY(bl_array_gather_packet(&steps[ID], 2, steps[ROWS], steps[PLACE], steps[INSIDE]));
    BL_TRY(apply(&steps[FOUND], BL_ARRAY_EQ, steps[ID], ids));
    return apply(out, BL_ARRAY_AND, steps[VALUE], steps[FOUND]);
}

bl_status bl_array_of_objects(bl_array **out, bl_array *ids, const char *kind, const char *what) {
    table t = {.of_flags = strcmp(what, "flags") == 0};
    bl_array *steps[STEPS] = {0};
    *out = NULL;
    while (t.how < BL_ATTACHMENT_COUNT && strcmp(what, bl_attachment_name(t.how)) != 0) t.how++;
    if (!t.of_flags && t.how == BL_ATTACHMENT_COUNT)
        return bl_fail(BL_INVALID, "there is no kind of object called \"%s\"", what);
    bl_status status = bl_visit_published(kind, add_row, &t);
    if (status == BL_OK) status = look_up(out, steps, ids, &t);
    for (size_t i = 0; i < STEPS; i++) bl_array_release(steps[i]);
    bl_free(t.rows);
    return status;
}
