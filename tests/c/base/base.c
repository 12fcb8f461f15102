#include "support/harness.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/pool.h"
#include "base/profile.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

TEST(an_error_can_quote_the_one_before) {
    bl_set_error("inner");
    CHECK_FAILS(bl_fail(BL_IO, "outer: %s", bl_last_error()), BL_IO, "outer: inner");
}

TEST(a_size_that_overflows_is_refused) {
    bl_arena arena = {0};
    CHECK(!bl_alloc(SIZE_MAX / 2, 4));
    CHECK(!bl_arena_alloc(&arena, SIZE_MAX / 2, 4));
}

static void fill_list(void *arena) {
    BL_LIST(int) list = {0};
    for (int i = 0; i < 1000; i++) BL_APPEND(arena, list, i);
    for (int i = 0; i < 1000; i++) CHECK(list.items[i] == i);
}

static bl_status fill_and_clear(void *unused) {
    (void)unused;
    bl_arena arena = {0};
    bl_status status = bl_protect(fill_list, &arena);
    bl_arena_clear(&arena);
    return status;
}

TEST(a_failed_arena_allocation_becomes_a_status) { test_fail_each_allocation(fill_and_clear, NULL, 1); }

TEST(the_nearest_name_is_suggested) {
    bl_nearest nearest = {.typed = "sphear"};
    const char *names[] = {"cube", "sphere", "serialized"};
    for (size_t i = 0; i < BL_COUNT(names); i++) bl_nearest_offer(&nearest, names[i]);
    assert_string_equal(nearest.best, "sphere");
}

TEST(writing_goes_through_a_link_and_keeps_the_mode) {
    const char *real = test_write("real", "old"), *alias = test_path("alias");
    CHECK(chmod(real, 0600) == 0 && symlink(real, alias) == 0);
    CHECK_OK(bl_file_write(alias, "new", 3));
    bl_text text = {0};
    struct stat about;
    CHECK_OK(bl_file_read(&text, real));
    assert_string_equal(text.data, "new");
    CHECK(stat(real, &about) == 0 && (about.st_mode & 0777) == 0600);
    bl_text_clear(&text);
    CHECK_FAILS(bl_file_write(test_path("absent/file"), "", 0), BL_IO, "absent/file");
}

typedef struct sequence {
    size_t slots[6], merged, fail_from;
    bool in_order;
} sequence;

static bl_status note_item(void *user, size_t item, uint32_t worker, uint32_t slot) {
    sequence *s = user;
    if (item >= s->fail_from) return bl_fail(BL_INVALID, "item %zu", item);
    if (item % 97 == worker) usleep(200);
    s->slots[slot] = item;
    return BL_OK;
}

static void merge_item(void *user, size_t item, uint32_t slot) {
    sequence *s = user;
    s->in_order &= item == s->merged++ && s->slots[slot] == item;
}

TEST(ordered_work_merges_in_order_and_reports_a_workers_failure) {
    bl_pool *pool = NULL;
    CHECK_OK(bl_pool_new(&pool, 5));
    sequence broken = {.fail_from = 300, .in_order = true}, whole = {.fail_from = SIZE_MAX, .in_order = true};
    CHECK_FAILS(bl_pool_run_ordered(pool, &(bl_ordered_job){2000, 6, note_item, merge_item, &broken}),
                BL_INVALID, "item 30");
    CHECK(broken.in_order && broken.merged <= 300);
    CHECK_OK(bl_pool_run_ordered(pool, &(bl_ordered_job){2000, 6, note_item, merge_item, &whole}));
    CHECK(whole.in_order && whole.merged == 2000);
    bl_pool_free(pool);
}

static double add_squares(void *unused, size_t first, size_t end) {
    (void)unused;
    double sum = 0;
    for (size_t i = first; i < end; i++) sum += (double)(i * i);
    return sum;
}

static double squares_below(size_t n) { return (double)((n - 1) * n * (2 * n - 1)) / 6; }

TEST(a_sum_keeps_what_lies_before_each_range) {
    static const size_t counts[] = {0, 1, 10, 11, 2559, 2560, 2561, 100000};
    bl_pool *pool = NULL;
    CHECK_OK(bl_pool_new(&pool, 2));
    for (size_t k = 0; k < BL_COUNT(counts); k++) {
        bl_sum sum;
        bl_pool_sum(&sum, pool, counts[k], 10, add_squares, NULL);
        CHECK(sum.total == squares_below(counts[k]) && sum.grain >= 10);
        for (size_t first = 0; first < counts[k]; first += sum.grain)
            CHECK(bl_sum_before(&sum, first) == squares_below(first));
    }
    bl_pool_free(pool);
}

TEST(large_blocks_are_zeros_when_they_come_again) {
    uint64_t random = 1;
    for (int trial = 0; trial < 40; trial++) {
        size_t size = (1 + test_random(&random) % 10) * (1 << 19) + test_random(&random) % 3 - 1;
        char *bytes = bl_alloc(size, 1);
        CHECK(bytes && bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
        memset(bytes, 1, size);
        bl_free(bytes);
    }
}

static bl_status take_profile(void *unused) {
    (void)unused;
    bl_profile *profile = NULL;
    BL_TRY(bl_profile_start());
    bl_profile_add("kernel", "short", 10, 1), bl_profile_add("kernel", "long", 5, 4);
    bl_profile_add("kernel", "short", 20, 2), bl_profile_add_compile("kernel", "why", 0.5);
    BL_TRY(bl_profile_stop(&profile));
    const bl_profile_row *rows = profile->rows;
    CHECK(profile->row_count == 3 && profile->compile_count == 1 && strcmp(rows[0].stage, "long") == 0);
    CHECK(rows[1].runs == 2 && rows[1].elements == 30 && rows[1].seconds == 3 && rows[2].seconds == 0.5);
    bl_profile_release(profile);
    return BL_OK;
}

TEST(a_profile_sums_its_rows_or_fails_whole) { test_fail_each_allocation(take_profile, NULL, 1); }
