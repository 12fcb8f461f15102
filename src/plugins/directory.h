/* Every live object has an id, by which arrays and kernels refer to it. Any thread may call these. */
#pragma once

#include "plugins/object.h"

/* The low bits are a row, from 1, that is reused within the object's kind. The rest count its reuses, so that
 * a stale id finds nothing. */
enum { BL_ID_ROW_BITS = 24 };
static inline uint32_t bl_id_row(uint32_t id) { return id & ((1U << BL_ID_ROW_BITS) - 1); }

bl_status bl_directory_add(bl_object *object);
void bl_directory_remove(const bl_object *object);

/* Says that an array may hold its id, so calls through such arrays must reckon with it. */
void bl_directory_publish(const bl_object *object);

/* Sets this thread's focus, and gives the old one. Within one, lists leave out what was published only within
 * those of lower numbers. 0 is none. */
uint64_t bl_directory_focus(uint64_t number);

/* The published objects of a kind, by row. Release each, and free the list. */
bl_status bl_directory_list(bl_object ***out, size_t *count, bl_kind kind);

/* To be released, or NULL. */
bl_object *bl_directory_find(bl_kind kind, uint32_t id);
