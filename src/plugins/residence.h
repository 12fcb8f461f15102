/* Arrays that an edit leaves on the card, so that a step of a fit moves no texture to the host. */
#pragma once

#include "plugins/object.h"

static inline bool bl_slot_is_on_card(const bl_slot *slot) { return slot->count && !slot->data; }

static inline bool bl_slots_share_memory(const bl_slot *a, const bl_slot *b) {
    if (!bl_slot_is_on_card(a) && !bl_slot_is_on_card(b)) return a->data == b->data;
    return a->array && b->array && bl_array_id(a->array) == bl_array_id(b->array);
}

/* If `*data` is NULL, sets it to the array's memory on the host, which lasts as long as the array. That may
 * be NULL. */
bl_status bl_fetch_to_host(void **data, bl_array *array);

/* The rest throw. */

/* The slot's floats, wherever they are. */
const float *bl_slot_floats(const bl_slot *slot);

bool bl_slot_is_finite(const bl_slot *slot);

/* Copies the texels at those places. */
void bl_slot_pick_texels(float *out, const bl_slot *slot, const uint32_t *texels, size_t count);
