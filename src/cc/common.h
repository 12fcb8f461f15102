/* What all of `backlight cc` shares. This is a program, not the library: its memory lasts until it exits, and
 * an error prints its sentence and ends the process. */
#pragma once

#include "cfront/importer.h"

#include <string.h>

extern bl_arena cc_arena;

#define CC_NEW(type, count) BL_NEW(&cc_arena, type, count)
#define CC_APPEND(list, ...) BL_APPEND(&cc_arena, list, __VA_ARGS__)
#define CC_FORMAT(...) bl_arena_format(&cc_arena, __VA_ARGS__)
#define CC_PUT(map, key, value) bl_c_put(&cc_arena, &(map), key, (void *)(value))

/* Points `item` at each entry of a list that does not grow meanwhile. */
#define CC_EACH(item, list) \
    for (__typeof__(*(list).items) *item = (list).items; item && item < (list).items + (list).count; item++)

_Noreturn void cc_fail(const char *format, ...) BL_PRINTF(1);

static inline bool cc_equal(const char *a, const char *b) { return strcmp(a, b) == 0; }

/* `words` has spaces between its words. One that ends in * matches whatever starts with the rest. */
bool cc_is_among(const char *word, const char *words);
