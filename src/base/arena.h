/* Memory that dies together. A zeroed arena is empty and ready. */
#pragma once

#include "base/status.h"

typedef struct bl_arena {
    struct bl_arena_block *blocks;
    char *next;
    size_t room, total;
} bl_arena;

/* Zeroed and aligned to 16 bytes. NULL, with the error set, on overflow or exhaustion. */
void *bl_arena_alloc(bl_arena *arena, size_t count, size_t size);
void bl_arena_clear(bl_arena *arena);

#define BL_ARENA_ARRAY(arena, type, count) ((type *)bl_arena_alloc(arena, count, sizeof(type)))

/* The rest throw on failure, and so are for use under bl_protect. */
void *bl_arena_need(bl_arena *arena, size_t count, size_t size);
char *bl_arena_format(bl_arena *arena, const char *format, ...) BL_PRINTF(2);
void *bl_arena_grow(bl_arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t size);

#define BL_NEW(arena, type, count) ((type *)bl_arena_need(arena, count, sizeof(type)))

/* A list that grows in an arena. Zeroed, it is empty. */
#define BL_LIST(type) \
    struct { \
        type *items; \
        uint32_t count, capacity; \
    }

#define BL_APPEND(arena, list, ...) \
    do { \
        __typeof__(*(list).items) appended = __VA_ARGS__; \
        (list).items = (__typeof__((list).items))bl_arena_grow( \
            arena, (void *)(list).items, (list).count, &(list).capacity, sizeof(__typeof__(appended))); \
        (list).items[(list).count++] = appended; \
    } while (0)
