/* Tapes that outgrow their room. */
#include "card.h"

#include <stdio.h>
#include <string.h>

/* Adds to its output and may fault before it pushes, so a second try must start from what the first found. */
static const char walk[] = "func @f(%i: i32, %scale: i32, %first_handle: i32) {\n"
                           "  %odd: i32 = and %i, 1\n"
                           "  %handle: i32 = iadd %first_handle, %odd\n"
                           "  %out: mem = buffer HANDLE\n"
                           "  accumulate %out[%i], 1:i64\n"
                           "  push tape=3 %i\n"
                           "  %trips: i32 = imul %i, %scale\n"
                           "  %pushed: i32 = loop (%k: i32 = 0) {\n"
                           "    %wide: i64 = convert %k\n"
                           "    %more: bool = ult %k, %trips\n"
                           "    push %wide, %more\n"
                           "    %next: i32 = iadd %k, 1\n"
                           "    yield %more, %next\n"
                           "  }\n"
                           "  %left: i32, %hash: i64 = loop (%n: i32 = %pushed, %before: i64 = 1:i64) {\n"
                           "    %value: i64, %flag: bool = pop\n"
                           "    %mixed: i64 = imul %before, 31:i64\n"
                           "    %sum: i64 = iadd %mixed, %value\n"
                           "    %after: i64 = select %flag, %sum, %mixed\n"
                           "    %fewer: i32 = isub %n, 1\n"
                           "    %again: bool = ine %n, 0\n"
                           "    yield %again, %fewer, %after\n"
                           "  }\n"
                           "  %own: i32 = pop tape=3\n"
                           "  accumulate %out[%own], %hash\n"
                           "  return\n"
                           "}";

static const char *walk_into(const char *handle) {
    static char text[sizeof walk + 8];
    const char *gap = strstr(walk, "HANDLE");
    snprintf(text, sizeof text, "%.*s%s%s", (int)(gap - walk), walk, handle, gap + strlen("HANDLE"));
    return text;
}

TEST(a_tape_that_overflows_is_tried_again_from_the_same_memory) {
    static const char *const handles[] = {"1", "%first_handle", "%handle"};
    for (size_t i = 0; i < BL_COUNT(handles); i++) {
        uint64_t even[290] = {0}, odd[290] = {0};
        card_trial t = {BUFFERS(SPAN(even), SPAN(odd)), .range.end = 300, .args = (uint64_t[]){1, 1}};
        judge_on_card(walk_into(handles[i]), &t);
        CHECK(even[288] && t.fault.element == 290);
    }
}

/* Takes all of the card but that many bytes. */
static void *crowd(size_t spare) {
    bl_cuda_card card;
    void *most = NULL;
    stand_in_choose("STAND_IN_MEMORY_MB", 64);
    bl_cuda_trim();
    CHECK_OK(bl_cuda_describe(&card, 0));
    CHECK_OK(bl_cuda_allocate(&most, card.memory - spare));
    return most;
}

static void make_room(void *most) {
    bl_cuda_free(most, false);
    bl_cuda_trim();
    stand_in_choose("STAND_IN_MEMORY_MB", 4096);
}

TEST(on_a_crowded_card_tapes_take_fewer_threads_or_fail_without_loss) {
    void *most = crowd(256 << 10);
    uint64_t out[300] = {0}, before[300];
    card_trial t = {BUFFERS(SPAN(out)), .range.end = 300, .args = (uint64_t[]){1, 1}};
    judge_on_card(walk_into("1"), &t);

    memcpy(before, out, sizeof out);
    bl_program *program = compile_text(walk_into("1"));
    t.range.end = 3;
    t.args = (uint64_t[]){50000, 1};
    CHECK_FAILS(run_on_card(program, &t), BL_NO_MEMORY, "tape does not fit");
    CHECK(memcmp(before, out, sizeof out) == 0);
    make_room(most);
    CHECK_OK(run_on_card(program, &t));
    CHECK(out[0] == before[0] + 1 + 31 * 31);
    bl_program_free(program);
}

/* Everything that a launch with a tape and a table needs, from nothing and back to nothing. */
static bl_status attempt(void *func) {
    bl_program *program = NULL;
    bl_cuda_work *work = NULL;
    bl_span spans[] = {{0}, {NULL, 8 * 40}};
    bl_fault fault;
    atomic_bool cancel = false;
    bl_status status =
        bl_program_compile(&program, &bl_cuda_target, (bl_func *[]){func}, 1, (bl_span){0}, NULL);
    if (status == BL_OK) status = bl_cuda_allocate(&spans[1].data, spans[1].size);
    if (status == BL_OK) status = bl_cuda_fill(spans[1].data, 0, 8, 40);
    if (status == BL_OK) status = bl_cuda_work_new(&work, &cancel);
    if (status == BL_OK) status = bl_cuda_work_bind(work, spans, 2);
    if (status == BL_OK)
        status = bl_cuda_work_run(work, program, 0, (bl_cuda_range){.end = 40}, (uint64_t[]){1, 1});
    if (status == BL_OK) status = bl_cuda_work_finish(&fault, work);
    if (status == BL_OK) CHECK(fault.happened && fault.element == 1);
    bl_cuda_work_free(work);
    bl_cuda_free(spans[1].data, true);
    bl_program_free(program);
    bl_cuda_trim();
    return status;
}

TEST(a_launch_survives_any_failed_allocation) {
    bl_module module = {0};
    bl_func *func = parse(&module, walk_into("%handle"));
    bl_cuda_trim();
    test_fail_each_allocation(attempt, func, 1);
    bl_module_clear(&module);
}

TEST(a_launch_survives_any_failed_call_of_the_driver) {
    bl_module module = {0};
    bl_func *func = parse(&module, walk_into("%handle"));
    CHECK_OK(attempt(func));
    size_t failures = 0;
    for (int64_t calls = 0, left = -1; left < 0; calls++) {
        stand_in_fail(calls, 999);
        bl_status status = attempt(func);
        left = stand_in_fail(-1, 0);
        failures += status != BL_OK;
        CHECK(status == BL_OK || status == BL_INTERNAL);
        CHECK(bl_cuda_memory_usage().used == 0);
    }
    CHECK(failures > 20);
    CHECK_OK(attempt(func));
    bl_module_clear(&module);
}
