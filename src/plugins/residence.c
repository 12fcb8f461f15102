#include "plugins/residence.h"

#include "plugins/host.h"

#include <string.h>

bl_status bl_fetch_to_host(void **data, bl_array *array) {
    if (*data || !array) return BL_OK;
    bl_array *keeper;
    BL_TRY(bl_array_export(&keeper, (const void **)data, array));
    bl_array_release(keeper);
    return BL_OK;
}

const float *bl_slot_floats(const bl_slot *slot) {
    void *data = slot->data;
    bl_must(bl_fetch_to_host(&data, slot->array));
    return data;
}

/* Only a finite number less itself is zero. */
static bl_status sum_differences(bl_array_number *out, bl_array *array) {
    bl_array *differences, *sum = NULL;
    BL_TRY(bl_array_apply(&differences, BL_ARRAY_SUB, (bl_array *[]){array, array}));
    bl_status status = bl_array_reduce(&sum, BL_REDUCE_ADD, differences, NULL);
    bl_array_release(differences);
    if (status == BL_OK) status = bl_array_read(out, sum, 0);
    bl_array_release(sum);
    return status;
}

bool bl_slot_is_finite(const bl_slot *slot) {
    if (!bl_slot_is_on_card(slot)) return bl_first_not_finite(slot->data, slot->count) == slot->count;
    bl_array_number sum;
    bl_must(sum_differences(&sum, slot->array));
    return sum.real == 0;
}

static bl_status pick_on_card(float *out, const bl_slot *slot, const uint32_t *texels, size_t count) {
    size_t channels = slot->channels;
    bl_array *index, *picked = NULL, *keeper = NULL;
    uint32_t *places;
    const void *values;
    BL_TRY(bl_array_allocate(&index, (void **)&places, BL_ARRAY_U32, count * channels));
    for (size_t i = 0; i < count * channels; i++)
        places[i] = (uint32_t)(texels[i / channels] * channels + i % channels);
    bl_status status = bl_array_gather(&picked, slot->array, index, NULL);
    if (status == BL_OK) status = bl_array_export(&keeper, &values, picked);
    if (status == BL_OK) memcpy(out, values, count * channels * sizeof(float));
    bl_array_release(keeper);
    bl_array_release(picked);
    bl_array_release(index);
    return status;
}

void bl_slot_pick_texels(float *out, const bl_slot *slot, const uint32_t *texels, size_t count) {
    size_t channels = slot->channels;
    if (bl_slot_is_on_card(slot)) bl_must(pick_on_card(out, slot, texels, count));
    for (size_t i = 0; slot->data && i < count; i++)
        memcpy(out + i * channels, (const float *)slot->data + texels[i] * channels,
               channels * sizeof(float));
}
