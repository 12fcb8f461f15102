#include "base/arena.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { ALIGNMENT = 16, SMALLEST_BLOCK = 2048, LARGEST_BLOCK = 64 * 1024 };

struct bl_arena_block {
    struct bl_arena_block *previous;
    _Alignas(ALIGNMENT) char bytes[];
};

static char *add_block(bl_arena *arena, size_t size) {
    struct bl_arena_block *block = bl_alloc(1, sizeof *block + size);
    if (!block) return NULL;
    block->previous = arena->blocks;
    arena->blocks = block;
    arena->total += size;
    return block->bytes;
}

void *bl_arena_alloc(bl_arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2) {
        bl_set_error("out of memory");
        return NULL;
    }
    bytes = BL_MAX((bytes + ALIGNMENT - 1) / ALIGNMENT, 1) * ALIGNMENT;
    if (bytes > arena->room) {
        size_t block_size = BL_MIN(BL_MAX(arena->total, SMALLEST_BLOCK), LARGEST_BLOCK);
        if (bytes > block_size / 4 || bl_allocator_is_custom()) return add_block(arena, bytes);
        char *fresh = add_block(arena, block_size);
        if (!fresh) return NULL;
        arena->next = fresh;
        arena->room = block_size;
    }
    void *memory = arena->next;
    arena->next += bytes;
    arena->room -= bytes;
    return memory;
}

void bl_arena_clear(bl_arena *arena) {
    while (arena->blocks) {
        struct bl_arena_block *block = arena->blocks;
        arena->blocks = block->previous;
        bl_free(block);
    }
    *arena = (bl_arena){0};
}

void *bl_arena_need(bl_arena *arena, size_t count, size_t size) {
    void *memory = bl_arena_alloc(arena, count, size);
    if (!memory) bl_rethrow(BL_NO_MEMORY);
    return memory;
}

char *bl_arena_format(bl_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = BL_NEW(arena, char, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void *bl_arena_grow(bl_arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t size) {
    if (count < *capacity) return items;
    if (count > UINT32_MAX / 2) bl_throw(BL_NO_MEMORY, "a list has grown past %u items", count);
    uint32_t grown = BL_MAX(count * 2, 8);
    void *larger = bl_arena_need(arena, grown, size);
    if (count) memcpy(larger, items, count * size);
    *capacity = grown;
    return larger;
}
