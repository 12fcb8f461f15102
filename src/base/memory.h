/* The heap. All of Backlight's own memory comes from here, so tests can fail any allocation. */
#pragma once

#include "base/status.h"

/* Zeroed and aligned to 64 bytes. NULL, with the error set, on overflow or exhaustion. */
void *bl_alloc(size_t count, size_t size);
void bl_free(void *memory);
char *bl_strdup(const char *text);

#define BL_ALLOC(type, count) ((type *)bl_alloc(count, sizeof(type)))

/* Makes room for `wanted` items in the array whose address is at `items`. New items are zero. */
bl_status bl_reserve(void *items, size_t *capacity, size_t wanted, size_t size);

#define BL_RESERVE(items, capacity, wanted) \
    bl_reserve((void *)&(items), &(capacity), wanted, sizeof(__typeof__(*(items))))

/* Whether a custom allocator is set. Arenas then ask it for each request, or they would hide most
 * failure paths from tests. */
bool bl_allocator_is_custom(void);
