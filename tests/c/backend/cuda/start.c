/* Finding a driver and starting a card. Each case has a process of its own, as a start cannot be undone. */
#include "card.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void in_child(void (*body)(void)) {
    pid_t child = fork();
    CHECK(child >= 0);
    if (!child) {
        setenv("CMOCKA_TEST_ABORT", "1", true);
        setenv("BACKLIGHT_CUDA_DRIVER", STAND_IN, true);
        body();
        _exit(0);
    }
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

#define CHILD_TEST(name) \
    static void name##_body(void); \
    TEST(name) { in_child(name##_body); } \
    static void name##_body(void)

static bl_status use_card(void) {
    void *memory = NULL;
    BL_TRY(bl_cuda_allocate(&memory, 8));
    bl_cuda_free(memory, false);
    return BL_OK;
}

CHILD_TEST(a_missing_driver_says_so_and_compiling_needs_none) {
    uint32_t count = 1;
    setenv("BACKLIGHT_CUDA_DRIVER", test_path("libcuda.so.1"), true);
    CHECK_FAILS(bl_cuda_count(&count), BL_UNSUPPORTED, "no CUDA driver was found");
    CHECK_FAILS(use_card(), BL_UNSUPPORTED, "no CUDA driver was found");
    bl_cuda_trim();
    CHECK(count == 0 && bl_cuda_memory_usage().peak == 0);
    bl_program *program = compile_text("func @f(%i: i32) {\nreturn\n}");
    CHECK(strstr(bl_program_ptx(program), ".entry"));
    bl_program_free(program);
    setenv("BACKLIGHT_CUDA_DRIVER", "libm.so.6", true);
    CHECK_FAILS(use_card(), BL_UNSUPPORTED, "no CUDA driver");
    setenv("BACKLIGHT_CUDA_DRIVER", STAND_IN, true);
    CHECK_OK(use_card());
}

CHILD_TEST(an_old_driver_says_so) {
    stand_in_choose("STAND_IN_VERSION", 10020);
    CHECK_FAILS(use_card(), BL_UNSUPPORTED, "it has CUDA 10.2, and 11.0 is needed");
}

CHILD_TEST(a_driver_without_a_card_says_so) {
    stand_in_choose("STAND_IN_CARDS", 0);
    CHECK_FAILS(use_card(), BL_UNSUPPORTED, "finds no card");
}

CHILD_TEST(an_old_card_is_described_but_not_used) {
    bl_cuda_card card;
    stand_in_choose("STAND_IN_CAPABILITY", 61);
    CHECK_OK(bl_cuda_describe(&card, 0));
    CHECK(card.capability == 61 && *card.name && card.memory);
    CHECK_FAILS(use_card(), BL_UNSUPPORTED, "it is sm_61, and sm_75 is needed");
}

CHILD_TEST(a_card_can_be_chosen_until_one_is_started) {
    stand_in_choose("STAND_IN_CARDS", 2);
    CHECK_OK(bl_cuda_select(2));
    CHECK_FAILS(use_card(), BL_INVALID, "no CUDA card number 2");
    CHECK_OK(bl_cuda_select(1));
    CHECK_OK(use_card());
    CHECK_OK(bl_cuda_select(1));
    CHECK_FAILS(bl_cuda_select(0), BL_UNSUPPORTED, "already uses CUDA card 1");
    CHECK(bl_cuda_ordinal() == 1);
}

CHILD_TEST(another_librarys_context_stays_current) {
    stand_in_choose("STAND_IN_CARDS", 2);
    int (*retain)(void **, int) = driver_symbol("cuDevicePrimaryCtxRetain");
    int (*push)(void *) = driver_symbol("cuCtxPushCurrent_v2");
    int (*pop)(void **) = driver_symbol("cuCtxPopCurrent_v2");
    uint32_t count = 0;
    void *theirs = NULL, *current = NULL;
    CHECK_OK(bl_cuda_count(&count));
    CHECK(retain(&theirs, 1) == 0 && push(theirs) == 0);
    CHECK_OK(use_card());
    CHECK(pop(&current) == 0 && current == theirs);
}

CHILD_TEST(a_failed_start_can_be_tried_again) {
    int64_t calls = 0;
    for (;; calls++) {
        stand_in_fail(calls, 999);
        if (use_card() == BL_OK) break;
        CHECK(strstr(bl_last_error(), "the CUDA driver's cu"));
    }
    CHECK(calls > 5);
}

static void refuse_untouched(void) { CHECK_FAILS(use_card(), BL_UNSUPPORTED, "forked"); }

CHILD_TEST(a_fork_after_another_library_started_the_driver_is_named) {
    int (*start)(unsigned) = driver_symbol("cuInit");
    CHECK(start(0) == 0);
    in_child(refuse_untouched);
}

static void *inherited_memory;

static void refuse_after_fork(void) {
    CHECK_FAILS(use_card(), BL_UNSUPPORTED, "forked");
    bl_cuda_free(inherited_memory, false);
    bl_cuda_trim();
}

CHILD_TEST(a_forked_child_is_refused_and_its_parent_goes_on) {
    CHECK_OK(bl_cuda_allocate(&inherited_memory, 8));
    in_child(refuse_after_fork);
    CHECK_OK(bl_cuda_fill(inherited_memory, 0, 8, 1));
}
