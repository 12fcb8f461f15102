/* Making objects and joining them, for the factory and for edits. Unless it says otherwise, all this throws.
 */
#pragma once

#include "base/arena.h"
#include "plugins/object.h"

/* Children are laid inline, so sharing them can double a record and its code at each level. */
enum { BL_MAX_EXTENT = 256 };

/* Its fields have their initial values. It does not throw. */
bl_status bl_object_new(bl_object **out, const bl_plugin *plugin, bl_place place);

/* Retains the object unless it is dying. */
bool bl_object_try_retain(bl_object *object);

void bl_object_set_child(bl_object *holder, bl_slot *slot, bl_object *child);
void bl_object_attach(bl_object *holder, bl_object *attached);
void bl_object_attach_as(bl_object *holder, int attachment, bl_object *attached);

/* In the place of the attachment of its kind, which must be there. */
void bl_object_reattach(bl_object *holder, bl_object *attached);

/* The oldest link to it, or NULL. */
const bl_holder *bl_object_first_holder(const bl_object *object);

typedef struct bl_dependents {
    bl_object **items;
    uint32_t count;
} bl_dependents;

/* The holders whose `update` may read it. Release each. */
bl_dependents bl_object_dependents(bl_arena *arena, const bl_object *object);

/* Lets go of the array, and of all that goes with it. It does not throw. */
void bl_slot_clear(bl_slot *slot);
/* Fails unless the slot's array has that many elements. */
void bl_slot_set_shape(bl_slot *slot, uint32_t rank, const size_t *shape);
void bl_slot_set_key(bl_slot *slot, const char *key);
