/* Failing allocations in turn. */
#include "support/harness.h"

#include <execinfo.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct heap {
    size_t fail_at;
    atomic_size_t requests, live;
} heap;

static void *heap_allocate(void *user, size_t size) {
    heap *h = user;
    void *memory = NULL;
    if (h->requests++ == h->fail_at || posix_memalign(&memory, 64, size)) return NULL;
    h->live++;
    return memset(memory, 0, size);
}

static void heap_release(void *user, void *memory) {
    ((heap *)user)->live--;
    free(memory);
}

/* Returns whether an allocation failed. */
static bool judge(const heap *h, bl_status status) {
    bool failed = h->requests > h->fail_at;
    if (status != BL_OK && !(failed && status == BL_NO_MEMORY))
        FAIL("failing allocation %zu gave status %d: %s", h->fail_at, status, bl_last_error());
    if (h->live) FAIL("failing allocation %zu leaked %zu blocks", h->fail_at, (size_t)h->live);
    return failed;
}

void test_fail_each_allocation(bl_status (*attempt)(void *), void *user, size_t stride) {
    for (size_t n = 0;; n += stride) {
        heap h = {.fail_at = n};
        bl_set_allocator(&(bl_allocator){heap_allocate, heap_release, &h});
        bl_status status = attempt(user);
        bl_set_allocator(NULL);
        if (judge(&h, status)) continue;
        CHECK(n > 0);
        return;
    }
}

enum { DEEPEST = 128, MOST_CALLS = 1 << 16 };

static struct {
    void *seen[MOST_CALLS]; /* return addresses, hashed */
    size_t copies, failures;
} calls;

static bool has_new_call(void) {
    void *frames[DEEPEST];
    bool fresh = false;
    for (int i = backtrace(frames, DEEPEST); i--;) {
        size_t at = (uintptr_t)frames[i] % MOST_CALLS;
        while (calls.seen[at] && calls.seen[at] != frames[i]) at = (at + 1) % MOST_CALLS;
        fresh |= !calls.seen[at];
        calls.seen[at] = frames[i];
    }
    return fresh;
}

static void *fork_and_allocate(void *user, size_t size) {
    heap *h = user;
    if (h->fail_at != SIZE_MAX || !has_new_call()) return heap_allocate(h, size);
    pid_t copy = _Fork(); /* fork's handlers would wait for locks that this thread holds */
    int outcome = 0;
    if (copy == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", true); /* or it would go on to the next test */
        h->fail_at = h->requests;
    } else {
        calls.copies++;
        calls.failures += copy < 0 || waitpid(copy, &outcome, 0) < 0 || outcome != 0;
    }
    return heap_allocate(h, size);
}

void test_fail_each_call(bl_status (*attempt)(void *), void *user) {
    /* Under a sanitizer each copy takes too long to make, so a sample of the allocations fails instead. */
    if (TEST_SANITIZED) {
        test_fail_each_allocation(attempt, user, 20011);
        return;
    }
    heap h = {.fail_at = SIZE_MAX};
    memset(&calls, 0, sizeof calls);
    bl_set_allocator(&(bl_allocator){fork_and_allocate, heap_release, &h});
    bl_status status = attempt(user);
    bl_set_allocator(NULL);
    if (judge(&h, status)) _exit(0);
    print_message("%zu of %zu allocations were failed\n", calls.copies, (size_t)h.requests);
    CHECK(calls.copies > 0 && calls.failures == 0);
}
