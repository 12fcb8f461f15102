/* A bake's notes on objects, and its table of memory. */
#include "render/bake/baker.h"

static bl_member **place_for(const bl_baker *k, const bl_object *object) {
    size_t i = (uintptr_t)object * 0x9e3779b97f4a7c15U >> 32, mask = k->capacity - 1;
    while (k->members[i & mask] && k->members[i & mask]->object != object) i++;
    return &k->members[i & mask];
}

static void grow(bl_baker *k) {
    bl_member **old = k->members;
    uint32_t old_capacity = k->capacity;
    k->capacity = BL_MAX(64, 4 * old_capacity);
    k->members = BL_NEW(k->arena, bl_member *, k->capacity);
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i]) *place_for(k, old[i]->object) = old[i];
}

bl_member *bl_member_of(bl_baker *k, const bl_object *object) {
    if (2 * k->member_count >= k->capacity) grow(k);
    bl_member **place = place_for(k, object);
    if (!*place) {
        *place = BL_NEW(k->arena, bl_member, 1);
        **place = (bl_member){.object = object, .acting = object};
        k->member_count++;
    }
    return *place;
}

typedef struct adopting {
    bl_baker *k;
    bl_array *array;
} adopting;

static void append(void *argument) {
    const adopting *a = argument;
    BL_APPEND(a->k->arena, a->k->out->held_arrays, a->array);
}

bl_array *bl_baker_adopt(bl_baker *k, bl_array *array) {
    bl_status status = array ? bl_protect(append, &(adopting){k, array}) : BL_OK;
    if (status != BL_OK) bl_array_release(array);
    bl_must(status);
    return array;
}

bl_array *bl_baker_hold(bl_baker *k, bl_array *array) {
    return array ? bl_baker_adopt(k, bl_array_retain(array)) : NULL;
}

uint32_t bl_baker_add_handle(bl_baker *k, bl_array *array, const void *data) {
    size_t bytes = array ? bl_array_size(array) * bl_array_type_size(bl_array_type_of(array)) : 0;
    BL_APPEND(k->arena, k->out->table, (bl_span){(void *)data, bytes});
    BL_APPEND(k->arena, k->out->arrays, bl_baker_hold(k, array));
    return k->out->table.count - 1;
}

void *bl_baker_add_table(bl_baker *k, uint32_t handle, size_t count, size_t size) {
    k->out->table.items[handle] = (bl_span){bl_arena_need(k->arena, count, size), count * size};
    return k->out->table.items[handle].data;
}
