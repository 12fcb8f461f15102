/* Puts edited parameters back into a description. */
#include "plugins/factory.h"
#include "plugins/host.h"
#include "plugins/links.h"

#include "formats/number.h"

#include <backlight/scene.h>

#include <string.h>

/* The short decimal that reads back as `value`, unless rounding twice would miss it. */
static double widen(float value) {
    double shortest = value;
    bl_scan_double(&shortest, bl_print_float(value).text);
    return (float)shortest == value ? shortest : value;
}

void bl_write_property(bl_writing *w, bl_property property) {
    bl_must(bl_node_set(w->document, w->node, &property));
}

void bl_write_number(bl_writing *w, const char *name, float value) {
    bl_write_property(w, (bl_property){.name = name, .kind = BL_PROPERTY_FLOAT, .number = widen(value)});
}

void bl_write_integer(bl_writing *w, const char *name, int64_t value) {
    bl_write_property(w, (bl_property){.name = name, .kind = BL_PROPERTY_INTEGER, .integer = value});
}

void bl_write_nothing(bl_writing *w, const char *name) { bl_node_remove(w->node, name); }

static void add_file(bl_writing *w, bl_saved_picture file, const char *ending) {
    char stem[BL_TEXTURE_NAME_SIZE];
    bl_texture_file_name(stem, file.slot->key);
    file.name = bl_arena_format(w->arena, "%.*s%s", (int)(strlen(stem) - strlen(".exr")), stem, ending);
    BL_APPEND(w->arena, w->pictures, file);
    bl_write_property(w, (bl_property){.name = "filename", .kind = BL_PROPERTY_STRING, .string = file.name});
}

void bl_write_picture(bl_writing *w, const bl_slot *slot, uint32_t margin) {
    if (slot->edited) add_file(w, (bl_saved_picture){.slot = slot, .margin = margin}, ".exr");
}

void bl_write_file(bl_writing *w, const bl_slot *slot, const char *ending, const void *bytes, size_t size) {
    add_file(w, (bl_saved_picture){.slot = slot, .bytes = bytes, .size = size}, ending);
}

static void write_value(bl_writing *w, const char *name, const bl_object *object, const bl_field *field) {
    const float *x = (const float *)object->record + field->offset;
    bl_property p = {.name = name, .kind = BL_PROPERTY_TRANSFORM, .transform = bl_matrix_identity()};
    switch (field->type) {
    case BL_FIELD_FLOAT: bl_write_number(w, name, *x); return;
    case BL_FIELD_FLOAT3:
        p.kind = object->plugin->kind == BL_KIND_texture ? BL_PROPERTY_RGB : BL_PROPERTY_VECTOR;
        for (int i = 0; i < 3; i++) p.vector[i] = widen(x[i]);
        break;
    case BL_FIELD_TRANSFORM:
        for (int i = 0; i < 16; i++) p.transform.m[i / 4][i % 4] = widen(x[i]);
        break;
    case BL_FIELD_UV_TRANSFORM:
        for (int i = 0; i < 6; i++) p.transform.m[i / 3][i % 3 == 2 ? 3 : i % 3] = widen(x[i]);
        break;
    default: bl_throw(BL_INTERNAL, "the parameter \"%s\" has no form in a scene", name);
    }
    bl_write_property(w, p);
}

static bool is_written(const bl_writing *w, const bl_object *object) {
    return bl_object_set_find(&w->described, object) < w->written_count;
}

static void note(bl_writing *w, const bl_object *object, bl_node *node) {
    if (bl_object_set_add(w->arena, &w->described, (bl_object *)object)) BL_APPEND(w->arena, w->nodes, node);
}

/* An object that was only implied is given a node, within that of the holder that implied it. */
static bl_node *node_of(bl_writing *w, const bl_object *object) {
    uint32_t known = bl_object_set_find(&w->described, object);
    if (known != UINT32_MAX) return w->nodes.items[known];
    const bl_holder *holder = bl_object_first_holder(object);
    bl_property p = {.name = holder && holder->field ? bl_property_of(holder->field) : NULL,
                     .kind = BL_PROPERTY_NODE};
    bl_must(bl_node_new(&p.node, w->document, bl_kind_tag(object->plugin->kind), object->plugin->name, NULL,
                        object->place));
    note(w, object, p.node);
    bl_must(bl_node_set(w->document, holder ? node_of(w, holder->object) : w->document->root, &p));
    return p.node;
}

/* Whether a plain <rgb> or <float> in its holder would load as this same texture. */
static bool is_plain_colour(const bl_writing *w, const bl_object *object) {
    if (is_written(w, object) || object->plugin->kind != BL_KIND_texture) return false;
    const bl_field *use = bl_object_first_holder(object)->field;
    if (!use || (strcmp(object->plugin->name, "srgb") != 0 && strcmp(object->plugin->name, "uniform") != 0))
        return false;
    const float *value = bl_object_words(object, "value");
    if (!strcmp(object->plugin->name, "uniform")) return !use->emissive || object->variant.colour == BL_MONO;
    for (int i = 0; i < 3; i++)
        if (use->high == 1 && (value[i] < 0 || value[i] > 1)) return false;
    return true;
}

static void describe(bl_writing *w, const bl_object *object) {
    const bl_plugin *plugin = object->plugin;
    if (is_plain_colour(w, object)) {
        const bl_holder *holder = bl_object_first_holder(object);
        w->node = node_of(w, holder->object);
        write_value(w, bl_property_of(holder->field), object, &plugin->fields[0]);
        return;
    }
    w->node = node_of(w, object);
    for (uint32_t i = 0; i < plugin->field_count; i++) {
        const bl_field *field = &plugin->fields[i];
        if (object->slots[i].edited && field->role & BL_PARSED)
            write_value(w, bl_property_of(field), object, field);
    }
    if (plugin->save) plugin->save(object, w);
}

static bool is_edited(const bl_object *object) {
    for (uint32_t i = 0; i < object->plugin->field_count; i++)
        if (object->slots[i].edited) return true;
    return false;
}

void bl_describe_edits(bl_writing *w, const bl_object_set *objects, bl_object *const *made) {
    for (uint32_t i = 0; i < w->document->nodes.count; i++)
        if (made[i]) note(w, made[i], w->document->nodes.items[i]);
    w->written_count = w->nodes.count;
    for (uint32_t i = 0; i < objects->count; i++)
        if (is_edited(objects->items[i])) describe(w, objects->items[i]);
}
