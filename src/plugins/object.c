/* An object's words and arrays, and questions about its transforms. */
#include "plugins/host.h"

#include "base/memory.h"

#include <string.h>

const bl_slot *bl_object_slot(const bl_object *object, const char *field) {
    for (uint32_t i = 0; i < object->plugin->field_count; i++)
        if (!strcmp(object->plugin->fields[i].name, field)) return &object->slots[i];
    return NULL;
}

const void *bl_object_words(const bl_object *object, const char *field) {
    const bl_slot *slot = bl_object_slot(object, field);
    return slot ? (const uint32_t *)object->record + object->plugin->fields[slot - object->slots].offset
                : NULL;
}

void bl_object_clear(bl_object *object) {
    for (uint32_t i = 0; i < object->plugin->field_count; i++) {
        bl_free(object->slots[i].data);
        object->slots[i].data = NULL;
    }
}

void *bl_slot_renew(bl_slot *slot, size_t count, size_t size) {
    void *data = bl_alloc(count, size);
    if (!data) bl_rethrow(BL_NO_MEMORY);
    slot->count = count * size / 4;
    return slot->data = data;
}

bool bl_transform_is_similarity(const bl_transform *t, float *scale) {
    float square = bl_dot(bl_column(t, 0), bl_column(t, 0));
    *scale = sqrtf(square);
    for (int i = 0; i < 3; i++)
        for (int j = i; j < 3; j++)
            if (!(fabsf(bl_dot(bl_column(t, i), bl_column(t, j)) / square - (i == j)) <= 1e-3F)) return false;
    return true;
}

float bl_transform_determinant(const bl_transform *t) {
    return bl_dot(bl_cross(bl_column(t, 0), bl_column(t, 1)), bl_column(t, 2));
}
