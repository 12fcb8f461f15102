#include "support/harness.h"

#include "base/file.h"

#include <ftw.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct CMUnitTest tests[1024];
static size_t test_count;
static char folder[256];

void test_register(const char *name, CMUnitTestFunction test) {
    if (test_count == BL_COUNT(tests)) abort();
    tests[test_count++] = (struct CMUnitTest){.name = name, .test_func = test};
}

void test_fail(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(file, line);
    abort();
}

void test_expect_failure(bl_status got, bl_status wanted, const char *words, const char *file, int line) {
    if (got != wanted || !strstr(bl_last_error(), words))
        test_fail(file, line, "wanted status %d with \"%s\", got %d: %s", wanted, words, got,
                  bl_last_error());
}

const char *test_path(const char *name) {
    static char paths[16][PATH_MAX];
    static size_t next;
    char *path = paths[next++ % BL_COUNT(paths)];
    snprintf(path, PATH_MAX, "%s/%s", folder, name);
    return path;
}

const char *test_write(const char *name, const char *text) {
    const char *path = test_path(name);
    CHECK_OK(bl_file_write(path, text, strlen(text)));
    return path;
}

/* SplitMix64 (Steele, Lea and Flood 2014). */
uint64_t test_random(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

double test_uniform(uint64_t *state, double low, double high) {
    return low + (high - low) * (double)(test_random(state) >> 11) * 0x1p-53;
}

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

void test_fail_each_allocation(bl_status (*attempt)(void *), void *user, size_t stride) {
    for (size_t n = 0;; n += stride) {
        heap h = {.fail_at = n};
        bl_set_allocator(&(bl_allocator){heap_allocate, heap_release, &h});
        bl_status status = attempt(user);
        bl_set_allocator(NULL);
        bool failed = h.requests > n;
        if (status != BL_OK && !(failed && status == BL_NO_MEMORY))
            FAIL("failing allocation %zu gave status %d: %s", n, status, bl_last_error());
        if (h.live) FAIL("failing allocation %zu leaked %zu blocks", n, (size_t)h.live);
        if (failed) continue;
        CHECK(n > 0);
        return;
    }
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

int main(int argc, char **argv) {
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/backlight-test-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(folder)) return 1;
    setenv("BACKLIGHT_CACHE", test_path("cache"), 1);
    setenv("BACKLIGHT_VERIFY", "1", 0);
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    int failures = _cmocka_run_group_tests(argv[0], tests, test_count, NULL, NULL);
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return failures != 0;
}
