#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

/* Through calloc, which leaves large blocks untouched until they are used. The byte before the
 * aligned block says how far back the real one starts. */
static void *system_allocate(void *user, size_t size) {
    (void)user;
    unsigned char *block = calloc(1, size + ALIGNMENT);
    if (!block) return NULL;
    size_t gap = ALIGNMENT - (uintptr_t)block % ALIGNMENT;
    block[gap - 1] = (unsigned char)gap;
    return block + gap;
}

static void system_release(void *user, void *memory) {
    (void)user;
    unsigned char *aligned = memory;
    free(aligned - aligned[-1]);
}

/* AddressSanitizer must see the true bounds of each block. */
static void *exact_allocate(void *user, size_t size) {
    (void)user;
    void *memory = NULL;
    return posix_memalign(&memory, ALIGNMENT, size) ? NULL : memset(memory, 0, size);
}

static void exact_release(void *user, void *memory) {
    (void)user;
    free(memory);
}

#define SANITIZED __has_feature(address_sanitizer)
#define DEFAULT_ALLOCATOR \
    {SANITIZED ? exact_allocate : system_allocate, SANITIZED ? exact_release : system_release, NULL}

static const bl_allocator default_allocator = DEFAULT_ALLOCATOR;
static bl_allocator current = DEFAULT_ALLOCATOR;

void bl_set_allocator(const bl_allocator *allocator) { current = allocator ? *allocator : default_allocator; }

bool bl_allocator_is_custom(void) { return current.allocate != default_allocator.allocate; }

void *bl_alloc(size_t count, size_t size) {
    size_t bytes = 0;
    bool fits = !__builtin_mul_overflow(count, size, &bytes) && bytes < PTRDIFF_MAX / 2;
    void *memory = fits ? current.allocate(current.user, BL_MAX(bytes, 1)) : NULL;
    if (!memory) bl_set_error("out of memory: cannot allocate %.0f bytes", (double)count * (double)size);
    return memory;
}

void bl_free(void *memory) {
    if (memory) current.release(current.user, memory);
}

char *bl_strdup(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = bl_alloc(size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

bl_status bl_reserve(void *items, size_t *capacity, size_t wanted, size_t size) {
    if (wanted <= *capacity) return BL_OK;
    size_t grown = BL_MAX(wanted, BL_MAX(*capacity * 2, 8));
    void *larger = bl_alloc(grown, size);
    if (!larger) return BL_NO_MEMORY;
    void *old = NULL;
    memcpy((void *)&old, items, sizeof old);
    if (old) memcpy(larger, old, *capacity * size);
    bl_free(old);
    memcpy(items, (void *)&larger, sizeof larger);
    *capacity = grown;
    return BL_OK;
}
