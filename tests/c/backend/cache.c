/* The disk cache: it gives back the program that it was given, or nothing. */
#include "judge.h"

#include "base/file.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define KEY(text) ((bl_span){text, sizeof text - 1})

typedef struct shelf {
    char folder[PATH_MAX];
    bl_target target;
    bl_program *program;
} shelf;

/* The program has constants, a fault to report, and a call of memset. */
static void shelf_new(shelf *s, const char *name) {
    snprintf(s->folder, sizeof s->folder, "%s", test_path(name));
    CHECK_OK(bl_target_find(&s->target, NULL));
    bl_module module = {0};
    bl_func *func = parse(&module, "func @f(%i: i32) -> i32 {\n"
                                   "  %m: mem = local bytes=4000\n"
                                   "  %x: f32 = load %m[%i] at \"kept.c\":3\n"
                                   "  %y: f32 = add %x, 42.5\n"
                                   "  %z: i32 = convert %y\n"
                                   "  return %z\n"
                                   "}");
    CHECK_OK(bl_program_compile(&s->program, &s->target, &func, 1, KEY("some notes"), NULL));
    bl_module_clear(&module);
}

static void store(const shelf *s, bl_span key) { bl_cache_store(s->folder, &s->target, key, s->program); }

/* Whatever comes back must work. */
static bool hits(const shelf *s, bl_span key) {
    bl_program *program = bl_cache_load(s->folder, &s->target, key);
    if (!program) return false;
    bl_launch launch = {0};
    uint64_t result = 0;
    CHECK_OK(bl_program_run(&result, program, 0, (uint64_t[]){1000}, &launch));
    CHECK(result == 42 && strcmp(launch.fault.place.file, "kept.c") == 0);
    CHECK(bl_program_notes(program).size == 10 &&
          memcmp(bl_program_notes(program).data, "some notes", 10) == 0);
    bl_program_free(program);
    return true;
}

static size_t count_files(const shelf *s, char first[PATH_MAX]) {
    char pattern[PATH_MAX + 2];
    snprintf(pattern, sizeof pattern, "%s/*", s->folder);
    glob_t found = {0};
    if (glob(pattern, 0, NULL, &found) == 0) snprintf(first, PATH_MAX, "%s", found.gl_pathv[0]);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

TEST(the_cache_finds_a_program_by_key_and_target) {
    shelf s;
    shelf_new(&s, "deep/cache");
    CHECK(!hits(&s, KEY("a")));
    store(&s, KEY("a"));
    bl_program_free(s.program);
    CHECK(hits(&s, KEY("a")) && !hits(&s, KEY("b")) && !hits(&s, (bl_span){0}));
    bl_target targets[MOST_TARGETS], stored = s.target;
    for (size_t i = 0, count = all_targets(targets); i < count; i++) {
        s.target = targets[i];
        CHECK(hits(&s, KEY("a")) == (strcmp(s.target.isa, stored.isa) == 0));
    }
}

TEST(a_damaged_entry_is_a_miss_and_is_replaced) {
    shelf s;
    shelf_new(&s, "damaged");
    store(&s, KEY("a"));
    char path[PATH_MAX];
    CHECK(count_files(&s, path) == 1);
    bl_text good = {0};
    CHECK_OK(bl_file_read(&good, path));
    for (size_t at = 0; at < good.size; at += at < 40 ? 4 : 97) {
        CHECK_OK(bl_file_write(path, good.data, at));
        CHECK(!hits(&s, KEY("a")));
        good.data[at] ^= 4;
        CHECK_OK(bl_file_write(path, good.data, good.size));
        CHECK(!hits(&s, KEY("a")));
        good.data[at] ^= 4;
    }
    CHECK(unlink(path) == 0);
    store(&s, KEY("b"));
    char other[PATH_MAX];
    CHECK(count_files(&s, other) == 1 && rename(other, path) == 0);
    CHECK(!hits(&s, KEY("a")));
    CHECK(unlink(path) == 0 && mkfifo(path, 0600) == 0);
    CHECK(!hits(&s, KEY("a")));
    store(&s, KEY("a"));
    CHECK(hits(&s, KEY("a")));
    bl_text_clear(&good);
    bl_program_free(s.program);
}

TEST(a_folder_that_cannot_be_used_costs_only_time) {
    test_write("a file", "text");
    shelf s;
    shelf_new(&s, "a file/cache");
    store(&s, KEY("a"));
    CHECK(!hits(&s, KEY("a")));
    s.folder[0] = '\0';
    store(&s, KEY("a"));
    CHECK(!hits(&s, KEY("a")));
    bl_program_free(s.program);
}

TEST(the_cap_evicts_what_was_used_longest_ago_and_nothing_else) {
    shelf s;
    shelf_new(&s, "capped");
    store(&s, KEY("a"));
    char path[PATH_MAX], cap[32];
    struct stat about;
    CHECK(count_files(&s, path) == 1 && stat(path, &about) == 0);
    snprintf(cap, sizeof cap, "%f", 2.5 * (double)about.st_size / (1 << 20));
    setenv("BACKLIGHT_CACHE_MB", cap, true);
    const char *foreign = test_write("capped/readme", "not the cache's");
    CHECK(utimensat(AT_FDCWD, foreign, (struct timespec[2]){0}, 0) == 0);
    store(&s, KEY("b"));
    usleep(20000); /* file times are coarse */
    CHECK(hits(&s, KEY("a")));
    store(&s, KEY("c"));
    unsetenv("BACKLIGHT_CACHE_MB");
    CHECK(hits(&s, KEY("a")) && !hits(&s, KEY("b")) && hits(&s, KEY("c")));
    CHECK(access(foreign, F_OK) == 0);
    bl_program_free(s.program);
}

static bl_status store_and_load(void *user, size_t item, uint32_t worker) {
    (void)item, (void)worker;
    const shelf *s = user;
    store(s, KEY("a"));
    bl_program *program = bl_cache_load(s->folder, &s->target, KEY("a"));
    bool found = program;
    bl_program_free(program);
    return found ? BL_OK : BL_NO_MEMORY;
}

TEST(readers_never_meet_a_half_written_entry) {
    shelf s;
    shelf_new(&s, "shared");
    bl_pool *pool = NULL;
    CHECK_OK(bl_pool_new(&pool, 4));
    CHECK_OK(bl_pool_run(pool, 100, store_and_load, &s));
    char path[PATH_MAX];
    CHECK(count_files(&s, path) == 1 && hits(&s, KEY("a")));
    bl_pool_free(pool);
    bl_program_free(s.program);
}

static bl_status store_and_load_once(void *user) { return store_and_load(user, 0, 0); }

TEST(the_cache_survives_any_failed_allocation) {
    shelf s;
    shelf_new(&s, "starved");
    test_fail_each_allocation(store_and_load_once, &s, 1);
    CHECK(hits(&s, KEY("a")));
    bl_program_free(s.program);
}

static void check_folder(const char *wanted, const char *expected) {
    bl_text folder = {0};
    CHECK_OK(bl_cache_folder(&folder, wanted));
    assert_string_equal(folder.data, expected);
    bl_text_clear(&folder);
}

TEST(the_folder_comes_from_the_option_and_then_the_environment) {
    unsetenv("BACKLIGHT_CACHE");
    unsetenv("XDG_CACHE_HOME");
    setenv("HOME", "/home/user", true);
    check_folder(NULL, "/home/user/.cache/backlight");
    setenv("XDG_CACHE_HOME", "/caches", true);
    check_folder(NULL, "/caches/backlight");
    setenv("BACKLIGHT_CACHE", "chosen", true);
    check_folder(NULL, "chosen");
    check_folder("given", "given");
    check_folder("", "");
}
