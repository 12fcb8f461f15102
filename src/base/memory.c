#include "base/memory.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, HUGE_PAGE = 2 << 20 };

/* It lies just before the memory that is handed out. */
typedef struct header {
    void *block;
    size_t mapped; /* 0 if the block is calloc's */
} header;

static void *align(header h, size_t alignment) {
    char *start = (char *)h.block + sizeof h;
    start += -(uintptr_t)start % alignment;
    memcpy(start - sizeof h, &h, sizeof h);
    return start;
}

/* Huge pages are several times cheaper to touch for the first time, and spare the TLB when rays wander. */
static void *map_huge(size_t size) {
    header h = {.mapped = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE + HUGE_PAGE};
    h.block = mmap(NULL, h.mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (h.block == MAP_FAILED) return NULL;
    void *memory = align(h, HUGE_PAGE);
#ifdef MADV_HUGEPAGE
    (void)madvise(memory, h.mapped - HUGE_PAGE, MADV_HUGEPAGE); /* only advice */
#endif
    return memory;
}

/* Even so the system can take a millisecond to give one, while every thread that needs it waits. So a few of
 * the smallest mappings, by their pages, are kept for the next step of a loop. */
enum { MOST_KEPT_PAGES = 2, KEPT_OF_SIZE = 2 };
static void *_Atomic kept[MOST_KEPT_PAGES][KEPT_OF_SIZE];

static void *take_kept(size_t size) {
    size_t row = (size - 1) / HUGE_PAGE;
    for (int k = 0; row < MOST_KEPT_PAGES && k < KEPT_OF_SIZE; k++) {
        void *memory = atomic_exchange(&kept[row][k], NULL);
        if (memory) return memset(memory, 0, size);
    }
    return NULL;
}

static bool keep(void *memory, header h) {
    size_t row = h.mapped / HUGE_PAGE - 2;
    for (int k = 0; row < MOST_KEPT_PAGES && k < KEPT_OF_SIZE; k++)
        if (atomic_compare_exchange_strong(&kept[row][k], &(void *){NULL}, memory)) return true;
    return false;
}

static void *system_allocate(void *user, size_t size) {
    (void)user;
    if (size >= HUGE_PAGE / 2) {
        void *memory = take_kept(size);
        return memory ? memory : map_huge(size);
    }
    header h = {.block = calloc(1, sizeof h + ALIGNMENT + size)};
    return h.block ? align(h, ALIGNMENT) : NULL;
}

static void system_release(void *user, void *memory) {
    (void)user;
    header h;
    memcpy(&h, (char *)memory - sizeof h, sizeof h);
    if (!h.mapped) free(h.block);
    else if (!keep(memory, h)) munmap(h.block, h.mapped);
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
