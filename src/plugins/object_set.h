/* Objects in the order they were added, each once. It lives in an arena, holds no references, and is empty
 * when zeroed. */
#pragma once

#include "base/arena.h"
#include "plugins/object.h"

typedef struct bl_object_set {
    bl_object **items;
    uint32_t count, capacity;
    uint32_t *places; /* a hash table, twice the capacity, of one more than their positions */
} bl_object_set;

/* False if it was there already. It throws. */
bool bl_object_set_add(bl_arena *arena, bl_object_set *set, bl_object *object);
/* Its position, or UINT32_MAX. */
uint32_t bl_object_set_find(const bl_object_set *set, const bl_object *object);
