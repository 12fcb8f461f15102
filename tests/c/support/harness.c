#include "support/harness.h"

#include "base/file.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct CMUnitTest tests[1024];
static size_t test_count;
static char folder[256];

#if __has_feature(thread_sanitizer)
/* The pool starts its threads again in a forked child, which this sanitizer forbids by default. */
const char *__tsan_default_options(void);
__attribute__((visibility("default"))) const char *__tsan_default_options(void) { return "die_after_fork=0"; }
#endif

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
    test_keep(name, text, strlen(text));
    return path;
}

void test_keep(const char *name, const void *bytes, size_t size) {
    static unsigned count;
    const char *seeds = getenv("BACKLIGHT_KEEP_FILES"), *extension = strrchr(name, '.');
    if (!seeds || !extension || strchr(extension, '/')) return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%d-%u%s", seeds, (int)getpid(), count++, extension);
    CHECK_OK(bl_file_write(path, bytes, size));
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
