/* The keys of parameters. As in Mitsuba, a key is the first path that reaches the value. All this throws. */
#pragma once

#include "plugins/object_set.h"

typedef struct bl_keyed {
    const char *key;
    bl_object *object;
    bl_slot *slot;
} bl_keyed;

/* Set the first member. All the rest lives in that arena. */
typedef struct bl_lister {
    bl_arena *arena;
    BL_LIST(bl_keyed) params; /* with the arrays that are absent */
    bl_object_set seen;
    const char **names; /* a hash set of the paths that are taken */
    size_t name_count, room;
} bl_lister;

/* Takes `wanted` as a path, or if that is taken, the first free one of wanted_1, wanted_2 ... */
const char *bl_lister_claim(bl_lister *lister, const char *wanted);

/* Lists the parameters of all that the object reaches and no earlier one did. `path` may be NULL. */
void bl_lister_visit(bl_lister *lister, bl_object *object, const char *path);

/* The key's position. It does not throw, but fails with the nearest key. */
bl_status bl_keyed_find(size_t *out, const bl_keyed *params, size_t count, const char *key);
