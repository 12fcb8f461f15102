/* Typed access to a node's properties, and the report of those left over. */
#include "plugins/reading.h"

#include "base/memory.h"
#include "base/text.h"
#include "plugins/remainders.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

const bl_property *bl_ask(bl_reading *r, const char *name) {
    if (r->asked_count < BL_COUNT(r->asked)) r->asked[r->asked_count++] = name;
    bl_property *p = bl_node_find(r->node, name);
    if (p) p->used = true;
    return p;
}

bl_place bl_place_of(const bl_reading *r, const char *name) {
    const bl_property *p = bl_node_find(r->node, name);
    return p ? p->place : r->node->place;
}

void bl_forbid_both(bl_reading *r, const char *one, const char *other) {
    if (bl_node_find(r->node, one) && bl_node_find(r->node, other))
        bl_throw_at(BL_INVALID, bl_place_of(r, other), "give \"%s\" or \"%s\", not both", one, other);
}

void bl_wrong_type(const bl_property *p, const char *wanted) {
    const char *given =
        p->kind == BL_PROPERTY_NODE ? bl_tag_name(p->node->tag) : bl_property_kind_name(p->kind);
    bl_throw_at(BL_INVALID, p->place, "\"%s\" has the wrong type: it is <%s>, and must be %s", p->name, given,
                wanted);
}

static const bl_property *ask_kind(bl_reading *r, const char *name, bl_property_kind kind,
                                   const char *wanted) {
    const bl_property *p = bl_ask(r, name);
    if (p && p->kind != kind) bl_wrong_type(p, wanted);
    return p;
}

static double narrow(const bl_property *p, double value) {
    if (!(fabs(value) <= FLT_MAX))
        bl_throw_at(BL_INVALID, p->place, "\"%s\" holds %g, which is no finite float", p->name, value);
    return value;
}

bool bl_ask_boolean(bl_reading *r, const char *name, bool fallback) {
    const bl_property *p = ask_kind(r, name, BL_PROPERTY_BOOLEAN, "<boolean>");
    return p ? p->boolean : fallback;
}

int64_t bl_ask_integer(bl_reading *r, const char *name, int64_t fallback, int64_t low, int64_t high) {
    const bl_property *p = ask_kind(r, name, BL_PROPERTY_INTEGER, "<integer>");
    if (p && (p->integer < low || p->integer > high))
        bl_throw_at(BL_INVALID, p->place, "\"%s\" is %" PRId64 ", and must lie in [%" PRId64 ", %" PRId64 "]",
                    name, p->integer, low, high);
    return p ? p->integer : fallback;
}

double bl_ask_number(bl_reading *r, const char *name, double fallback) {
    const bl_property *p = bl_ask(r, name);
    if (!p) return fallback;
    if (p->kind == BL_PROPERTY_INTEGER) return (double)p->integer;
    if (p->kind != BL_PROPERTY_FLOAT) bl_wrong_type(p, "<float>");
    return narrow(p, p->number);
}

const char *bl_ask_string(bl_reading *r, const char *name, const char *fallback) {
    const bl_property *p = ask_kind(r, name, BL_PROPERTY_STRING, "<string>");
    return p ? p->string : fallback;
}

uint32_t bl_ask_choice(bl_reading *r, const char *name, const char *const *choices, uint32_t fallback) {
    bl_nearest nearest = {.typed = bl_ask_string(r, name, NULL)};
    if (!nearest.typed) return fallback;
    for (uint32_t i = 0; choices[i]; i++) {
        if (!strcasecmp(choices[i], nearest.typed)) return i;
        bl_nearest_offer(&nearest, choices[i]);
    }
    bl_throw_at(BL_INVALID, bl_place_of(r, name), "unknown %s \"%s\"; the nearest is \"%s\"", name,
                nearest.typed, nearest.best);
}

bl_vec3 bl_ask_vector(bl_reading *r, const char *name, bl_vec3 fallback) {
    const bl_property *p = bl_ask(r, name);
    if (!p) return fallback;
    if (p->kind != BL_PROPERTY_VECTOR && p->kind != BL_PROPERTY_RGB)
        bl_wrong_type(p, "<point>, <vector> or <rgb>");
    return (bl_vec3){narrow(p, p->vector[0]), narrow(p, p->vector[1]), narrow(p, p->vector[2])};
}

static void check_affine(const char *name, const float *last_row, int size) {
    for (int i = 0; i < size; i++)
        if (fabsf(last_row[i] - (i == size - 1)) > 1e-5F)
            bl_throw(BL_INVALID, "\"%s\" must be affine: its last row is zeros and then 1", name);
}

static void check_value(const bl_field *field, const char *name, double value) {
    if (!isfinite(value)) bl_throw(BL_INVALID, "\"%s\" holds %g, which is not finite", name, value);
    bool has_gradient = field->role & BL_PARAM && !field->refusal;
    if (has_gradient || !bl_field_has_range(field) || (value >= field->low && value <= field->high)) return;
    if (field->low == FLT_MIN) bl_throw(BL_INVALID, "\"%s\" is %g, and must be positive", name, value);
    bl_throw(BL_INVALID, "\"%s\" is %g, and must lie in [%g, %g]", name, value, field->low, field->high);
}

void bl_field_check(const bl_field *field, const void *words) {
    const float *floats = words;
    for (uint32_t i = 0; i < field->words; i++)
        check_value(field, field->name,
                    field->type == BL_FIELD_INTEGER ? (double)((const int32_t *)words)[i] : floats[i]);
    if (field->type == BL_FIELD_TRANSFORM) check_affine(field->name, floats + 12, 4);
    if (field->type == BL_FIELD_UV_TRANSFORM) check_affine(field->name, floats + 6, 3);
}

typedef struct field_check {
    const bl_field *field;
    const void *words;
} field_check;

static void run_check(void *argument) {
    const field_check *check = argument;
    bl_field_check(check->field, check->words);
}

static void check_at(bl_place place, const bl_field *field, const void *words) {
    bl_status status = bl_protect(run_check, &(field_check){field, words});
    if (status != BL_OK) bl_throw_at(status, place, "%s", bl_last_error());
}

bl_transform bl_ask_transform(bl_reading *r, const char *name) {
    const bl_property *p = ask_kind(r, name, BL_PROPERTY_TRANSFORM, "<transform>");
    bl_transform t = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
    if (!p) return t;
    for (int i = 0; i < 16; i++) t.m[i / 4][i % 4] = (float)narrow(p, p->transform.m[i / 4][i % 4]);
    check_at(p->place, &(bl_field){.name = name, .type = BL_FIELD_TRANSFORM, .words = 16}, &t);
    return t;
}

/* A scene has only transforms of space: z is dropped. */
static bl_uv_transform ask_uv_transform(bl_reading *r, const char *name) {
    bl_transform t = bl_ask_transform(r, name);
    return (bl_uv_transform){
        {{t.m[0][0], t.m[0][1], t.m[0][3]}, {t.m[1][0], t.m[1][1], t.m[1][3]}, {0, 0, 1}}};
}

static int32_t ask_word(bl_reading *r, const bl_field *field, const char *name) {
    if (field->boolean) return bl_ask_boolean(r, name, field->initial != 0);
    if (field->choices) return (int32_t)bl_ask_choice(r, name, field->choices, (uint32_t)field->initial);
    return (int32_t)bl_ask_integer(r, name, (int64_t)field->initial, INT32_MIN, INT32_MAX);
}

void bl_read_value(bl_reading *r, const bl_field *field, void *words) {
    const char *name = bl_property_of(field);
    if (field->required && !bl_node_find(r->node, name)) r->missing = name;
    switch (field->type) {
    case BL_FIELD_FLOAT: *(float *)words = (float)bl_ask_number(r, name, field->initial); break;
    case BL_FIELD_INTEGER: *(int32_t *)words = ask_word(r, field, name); break;
    case BL_FIELD_FLOAT3:
        *(bl_float3 *)words = bl_float3_of(bl_ask_vector(r, name, (float)field->initial));
        break;
    case BL_FIELD_TRANSFORM: *(bl_transform *)words = bl_ask_transform(r, name); return;
    default: *(bl_uv_transform *)words = ask_uv_transform(r, name); return;
    }
    check_at(bl_place_of(r, name), field, words);
}

/* Word i of a field of floats, as the description has it; or NaN. */
static double given_word(const bl_property *p, const bl_field *field, uint32_t i) {
    if (!p) return field->initial;
    switch (p->kind) {
    case BL_PROPERTY_INTEGER: return (double)p->integer;
    case BL_PROPERTY_FLOAT: return p->number;
    case BL_PROPERTY_VECTOR:
    case BL_PROPERTY_RGB: return i < 3 ? p->vector[i] : NAN;
    case BL_PROPERTY_TRANSFORM: return field->words == 16 ? p->transform.m[i / 4][i % 4] : NAN;
    default: return NAN;
    }
}

void bl_keep_remainders(bl_reading *r, const bl_field *field) {
    if (!(field->role & BL_PARAM) || field->type == BL_FIELD_INTEGER || field->type >= BL_FIELD_ARRAY) return;
    const bl_property *p = bl_node_find(r->node, bl_property_of(field));
    const float *words = (const float *)r->object->record + field->offset;
    for (uint32_t i = 0; i < field->words; i++) {
        double given = given_word(p, field, i);
        if ((float)given == words[i]) bl_remainders(r->object)[field->offset + i] = bl_remainder(given);
    }
}

void bl_ask_file(bl_reading *r) {
    const char *name = bl_ask_string(r, "filename", NULL), *path = NULL;
    if (!name) {
        r->missing = "filename";
        return;
    }
    bl_must(bl_document_resolve(&path, r->factory->document, name, bl_place_of(r, "filename")));
    bl_free(r->object->path);
    if (!(r->object->path = bl_strdup(path))) bl_rethrow(BL_NO_MEMORY);
}

bool bl_ask_tensor(bl_reading *r, const char *name, bl_slot *slot) {
    const bl_property *p = ask_kind(r, name, BL_PROPERTY_TENSOR, "a tensor");
    if (!p) return false;
    bl_slot_share(slot, p->tensor->array);
    bl_slot_set_shape(slot, p->tensor->rank, p->tensor->shape);
    slot->srgb = p->tensor->srgb;
    return true;
}

static _Noreturn void report_unused(const bl_reading *r, const bl_property *p) {
    const char *type = r->node->type, *tag = bl_tag_name(r->node->tag);
    if (p->kind == BL_PROPERTY_NODE) {
        if (!p->node->live && !bl_factory_foreign_type(r->factory, p->node))
            bl_plugin_find(p->node->tag, p->node->type, p->node->place); /* which says what is unsupported */
        if (p->unnamed)
            bl_throw_at(BL_INVALID, p->place, "the %s \"%s\" has no use for this %s", tag, type,
                        bl_tag_name(p->node->tag));
    }
    bl_nearest nearest = {.typed = p->name};
    for (uint32_t i = 0; i < r->asked_count; i++) bl_nearest_offer(&nearest, r->asked[i]);
    if (!nearest.best)
        bl_throw_at(BL_INVALID, p->place, "the %s \"%s\" has no property \"%s\"", tag, type, p->name);
    bl_throw_at(BL_INVALID, p->place, "the %s \"%s\" has no property \"%s\"; the nearest is \"%s\"", tag,
                type, p->name, nearest.best);
}

void bl_reading_finish(const bl_reading *r) {
    for (uint32_t i = 0; i < r->node->properties.count; i++)
        if (!r->node->properties.items[i].used) report_unused(r, &r->node->properties.items[i]);
    if (r->missing)
        bl_throw_at(BL_INVALID, r->node->place, "the %s \"%s\" needs the property \"%s\"",
                    bl_tag_name(r->node->tag), r->node->type, r->missing);
}

void bl_check_scene_settings(bl_factory *factory, bl_node *scene) {
    bl_reading r = {.factory = factory, .node = scene};
    bl_ask_boolean(&r, "allow_thread_reordering", true);
    bl_ask_boolean(&r, "embree_use_robust_intersections", false);
    for (uint32_t i = 0; i < scene->properties.count; i++)
        if (scene->properties.items[i].kind == BL_PROPERTY_NODE) scene->properties.items[i].used = true;
    bl_reading_finish(&r);
}
