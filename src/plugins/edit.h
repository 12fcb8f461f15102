/* Editing objects. */
#pragma once

#include "plugins/object.h"

/* The last step of an edit, which may still reject it. */
typedef bl_status bl_edit_check(void *user);

/* See bl_objects_edit. `check` may be NULL. */
bl_status bl_edit_apply(const bl_edit *edits, size_t count, bl_edit_check *check, void *user);

/* Marks a parameter as `wanted`, and updates what depends on that. */
bl_status bl_edit_want(bl_object *object, const bl_slot *slot);

/* components.c: `values` as one array, whose gradient goes to the arrays that hold one of them each. */
bl_status bl_join_components(bl_array **out, bl_array *const *parts, const float *values, size_t count);

/* edit_store.c: checks one edit's values by themselves, and puts them in their slot. It throws. */
void bl_edit_store(const bl_edit *edit, bl_slot *slot);
