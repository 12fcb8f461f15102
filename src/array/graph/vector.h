/* Lists on the heap. Zeroed, one is empty. */
#pragma once

#include "base/memory.h"

#define BL_VECTOR(type) \
    struct { \
        type *items; \
        size_t count, capacity; \
    }

static inline size_t bl_count_up(size_t *count) { return (*count)++; }

/* Gives a status. */
#define BL_PUSH(vector, ...) \
    ((vector).count < (vector).capacity || \
             BL_RESERVE((vector).items, (vector).capacity, (vector).count + 1) == BL_OK \
         ? ((vector).items[bl_count_up(&(vector).count)] = __VA_ARGS__, BL_OK) \
         : BL_NO_MEMORY)

#define BL_VECTOR_FREE(vector) \
    (bl_free((void *)(vector).items), (vector).items = NULL, (vector).count = (vector).capacity = 0)
