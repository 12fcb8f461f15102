#include "render/bake/classes.h"

#include "plugins/interfaces.h"

#include <string.h>

/* Gives how many words the child adds. */
static uint32_t describe_child(bl_classes *classes, bl_word *words, const bl_object *child, uint32_t offset) {
    words[0] = (bl_word){BL_WORD_CONSTANT, BL_NONE};
    words[1] = (bl_word){BL_WORD_CONSTANT, 0};
    if (!child) return 0;
    uint32_t id = bl_class_of(classes, child);
    words[0].value = BL_CHILD_KEY | id;
    words[1] = (bl_word){BL_WORD_OFFSET, offset};
    return classes->list.items[id].size;
}

static bl_class describe(bl_classes *classes, const bl_object *object) {
    const bl_plugin *plugin = object->plugin;
    bl_word *words = BL_NEW(classes->arena, bl_word, plugin->words);
    bl_class described = {.plugin = plugin, .words = words, .size = plugin->words};
    for (uint32_t f = 0; f < plugin->field_count; f++) {
        const bl_field *field = &plugin->fields[f];
        bl_word *at = words + field->offset;
        bool active = bl_gradient_of(classes, object, f);
        if (bl_field_is_child(field)) {
            described.size += describe_child(classes, at, object->slots[f].child, described.size);
        } else if (field->type == BL_FIELD_ARRAY) {
            at[1] = (bl_word){BL_WORD_CONSTANT, active};
        } else if (field->role & BL_FIXED) {
            const uint32_t *values = (const uint32_t *)object->record + field->offset;
            for (uint32_t i = 0; i < field->words; i++) at[i] = (bl_word){BL_WORD_CONSTANT, values[i]};
        } else if (active) {
            for (uint32_t i = 0; i < field->words; i++) at[i].source = BL_WORD_ACTIVE;
        }
    }
    return described;
}

static bool is_same(const bl_class *a, const bl_class *b) {
    return a->plugin->ir == b->plugin->ir && a->plugin->words == b->plugin->words &&
           memcmp(a->words, b->words, a->plugin->words * sizeof(bl_word)) == 0;
}

uint32_t bl_class_of(bl_classes *classes, const bl_object *object) {
    if (!classes->of[object->number]) {
        bl_class described = describe(classes, object);
        uint32_t id = 0;
        while (id < classes->list.count && !is_same(&classes->list.items[id], &described)) id++;
        if (id == classes->list.count) BL_APPEND(classes->arena, classes->list, described);
        classes->of[object->number] = id + 1;
    }
    return classes->of[object->number] - 1;
}
