/* Building text and bytes, and suggesting names. */
#pragma once

#include "base/status.h"

/* A growing string of bytes, kept NUL-terminated. Zeroed, it is empty. It remembers a failed allocation
 * and ignores what follows, so check `status` once at the end. */
typedef struct bl_text {
    char *data;
    size_t size, capacity;
    bl_status status;
} bl_text;

void bl_text_append(bl_text *text, const void *bytes, size_t size);
void bl_text_printf(bl_text *text, const char *format, ...) BL_PRINTF(2);
void bl_text_clear(bl_text *text);

/* Finds the valid name nearest to a mistyped one: set `typed`, then offer each candidate. */
typedef struct bl_nearest {
    const char *typed;
    const char *best; /* NULL until a candidate has been offered */
    size_t distance;
} bl_nearest;

void bl_nearest_offer(bl_nearest *nearest, const char *candidate);
