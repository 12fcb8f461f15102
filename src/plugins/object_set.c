#include "plugins/object_set.h"

static uint32_t *place_of(const bl_object_set *set, const bl_object *object) {
    for (uint32_t hash = (uint32_t)((uintptr_t)object * 0x9e3779b97f4a7c15U >> 32);; hash++) {
        uint32_t *place = &set->places[hash & (2 * set->capacity - 1)];
        if (!*place || set->items[*place - 1] == object) return place;
    }
}

static void grow(bl_arena *arena, bl_object_set *set) {
    uint32_t capacity = BL_MAX(2 * set->capacity, 8);
    bl_object_set larger = {BL_NEW(arena, bl_object *, capacity), set->count, capacity,
                            BL_NEW(arena, uint32_t, (size_t)2 * capacity)};
    for (uint32_t i = 0; i < set->count; i++) {
        larger.items[i] = set->items[i];
        *place_of(&larger, set->items[i]) = i + 1;
    }
    *set = larger;
}

uint32_t bl_object_set_find(const bl_object_set *set, const bl_object *object) {
    return set->count ? *place_of(set, object) - 1 : UINT32_MAX;
}

bool bl_object_set_add(bl_arena *arena, bl_object_set *set, bl_object *object) {
    if (bl_object_set_find(set, object) != UINT32_MAX) return false;
    if (set->count == set->capacity) grow(arena, set);
    uint32_t *place = place_of(set, object);
    set->items[set->count] = object;
    *place = ++set->count;
    return true;
}
