/* Rows, locals, ranges and faults. */
#include "card.h"

#include <string.h>

TEST(rows_move_whatever_their_alignment) {
    enum { RECORDS = 40, WORDS = 12 };
    static uint32_t from[RECORDS * WORDS], to[RECORDS * WORDS];
    for (uint32_t i = 0; i < BL_COUNT(from); i++) from[i] = i;
    for (uint32_t skew = 0; skew < 16; skew += 4)
        for (uint32_t offset = 0; offset < 5; offset++) {
            bl_text text = {0};
            bl_text_printf(
                &text,
                "func @f(%%i: i32) {\n%%m: mem = buffer read_only 1\n"
                "%%start: i32 = imul %%i, %d\n%%at: i32 = iadd %%start, %u\n"
                "%%a: i32, %%b: f32, %%c: i32, %%d: i32, %%e: i32, %%f: i32, %%g: i32, %%h: i32, "
                "%%k: i32 = load %%m[%%at]\n"
                "store 2:mem[%%at], %%k, %%h, %%g, 1.5, %%f, %%e, 7, %%d, %%c, %%b, %%a\nreturn\n}",
                WORDS, offset);
            memset(to, 0, sizeof to);
            card_trial t = {BUFFERS(SPAN(from), SPAN(to)), .range.end = RECORDS, .skew = skew};
            judge_on_card(text.data, &t);
            CHECK(t.fault.happened == (offset > 1));
            bl_text_clear(&text);
        }
}

TEST(no_index_or_stride_reaches_outside) {
    static const uint32_t strides[] = {0, 1, 7, 0x40000000, 0x7fffffff, 0x80000000, 0xffffffff};
    static const uint64_t indices[] = {0, 1, 15, 16, 0x7fffffff, 0x80000000, 0xfffffffe, 0xffffffff};
    uint64_t data[16] = {1, 2, 3}, out[3];
    for (size_t s = 0; s < BL_COUNT(strides); s++) {
        bl_text text = {0};
        bl_text_printf(
            &text,
            "func @f(%%i: i32, %%at: i32) {\n"
            "%%a: i64, %%b: i64, %%c: i64 = load stride=%u 1:mem[%%at]\n"
            "accumulate stride=%u 1:mem[%%at], 1:i64, 2:i64\nstore 2:mem[0], %%a, %%b, %%c\nreturn\n}",
            strides[s], strides[s]);
        for (size_t i = 0; i < BL_COUNT(indices); i++) {
            card_trial t = {BUFFERS(SPAN(data), SPAN(out)), .range.end = 1, .args = &indices[i]};
            judge_on_card(text.data, &t);
            CHECK(t.fault.happened == (indices[i] + 2 * (uint64_t)strides[s] >= 16));
        }
        bl_text_clear(&text);
    }
}

TEST(a_misaligned_buffer_is_a_fault) {
    uint32_t data[4] = {0};
    bl_program *program =
        compile_text("func @f(%i: i32) {\nstore 1:mem[0], 7:i16\nstore 1:mem[1], 9\nreturn\n}");
    card_trial t = {BUFFERS(SPAN(data)), .range.end = 1, .skew = 2};
    CHECK_OK(run_on_card(program, &t));
    CHECK(t.fault.happened && t.fault.index == 1 && t.fault.size == 0 && data[0] == 7 && data[1] == 0);
    bl_program_free(program);
}

TEST(the_lowest_element_of_a_wide_launch_has_the_fault) {
    enum { ELEMENTS = 40000 };
    static uint32_t places[ELEMENTS], out[ELEMENTS];
    for (uint32_t i = 0; i < ELEMENTS; i++) places[i] = i < 20011 || i % 3 ? i : 900000 - i;
    card_trial t = {BUFFERS(SPAN(places), SPAN(out)), .range = {.first = 5, .end = ELEMENTS}};
    judge_on_card("func @f(%i: i32) {\n%at: i32 = load 1:mem[%i]\nstore 2:mem[%at], %i at \"first.c\":3\n"
                  "%x: i8 = load 1:mem[%at] at \"second.c\":4\nreturn\n}",
                  &t);
    CHECK(t.fault.element == 20013 && t.fault.place.line == 3);
}

TEST(the_first_launch_with_a_fault_is_reported_once) {
    bl_program *first = compile_text("func @f(%i: i32) {\nstore 1:mem[%i], 1 at \"first.c\":1\nreturn\n}");
    bl_program *second = compile_text("func @f(%i: i32) {\nstore 2:mem[%i], 1 at \"second.c\":2\nreturn\n}");
    bl_span spans[] = {{0}, {new_on_card((uint32_t[8]){0}, 32), 32}};
    bl_cuda_work *work = NULL;
    bl_fault fault;
    CHECK_OK(bl_cuda_work_new(&work, NULL));
    CHECK_OK(bl_cuda_work_bind(work, spans, 2));
    CHECK_OK(bl_cuda_work_run(work, first, 0, (bl_cuda_range){.end = 8}, NULL));
    CHECK_OK(bl_cuda_work_run(work, first, 0, (bl_cuda_range){.end = 20}, NULL));
    CHECK_OK(bl_cuda_work_run(work, second, 0, (bl_cuda_range){.end = 20}, NULL));
    bl_program_free(first);
    bl_cuda_trim();
    CHECK_OK(bl_cuda_work_finish(&fault, work));
    CHECK(same_fault(fault, (bl_fault){true, 8, 8, 8, {"first.c", 1}}));
    CHECK_OK(bl_cuda_work_finish(&fault, work));
    CHECK(!fault.happened);
    CHECK_OK(bl_cuda_work_run(work, second, 0, (bl_cuda_range){.first = 11, .end = 20}, NULL));
    CHECK_OK(bl_cuda_work_finish(&fault, work));
    CHECK(same_fault(fault, (bl_fault){true, 11, 11, 0, {"second.c", 2}}));
    bl_cuda_work_free(work);
    bl_program_free(second);
    bl_cuda_free(spans[1].data, false);
}

static uint32_t elements_run(bl_cuda_range range, uint32_t limit) {
    uint32_t count[1] = {0};
    void *on_card = new_on_card(&limit, sizeof limit);
    range.limit = on_card;
    bl_program *program = compile_text("func @f(%i: i32) {\naccumulate 1:mem[0], 1\nreturn\n}");
    CHECK_OK(run_on_card(program, &(card_trial){BUFFERS(SPAN(count)), .range = range}));
    bl_program_free(program);
    bl_cuda_free(on_card, false);
    return count[0];
}

TEST(a_range_ends_at_its_limit_and_never_wraps) {
    CHECK(elements_run((bl_cuda_range){.first = 10, .end = 1000}, 777) == 767);
    CHECK(elements_run((bl_cuda_range){.first = 10, .end = 1000}, 3) == 0);
    CHECK(elements_run((bl_cuda_range){.first = 10, .end = 5}, 777) == 0);
    CHECK(elements_run((bl_cuda_range){.first = UINT32_MAX - 30001, .end = UINT32_MAX}, UINT32_MAX) == 30001);
}

TEST(elements_in_order_see_each_others_writes) {
    uint32_t data[300] = {1};
    judge_on_card("func @f(%i: i32) {\n%x: i32 = load 1:mem[%i]\n%y: i32 = imul %x, 3\n%j: i32 = iadd %i, 1\n"
                  "store 1:mem[%j], %y\nreturn\n}",
                  &(card_trial){BUFFERS(SPAN(data)), .range = {.end = 299, .in_order = true}});
    CHECK(data[5] == 243);
}

TEST(a_kernel_may_have_more_buffers_and_arguments_than_a_launch_passes) {
    enum { COUNT = 600 };
    static uint32_t data[COUNT][3];
    static uint64_t args[COUNT];
    static bl_span spans[COUNT];
    for (uint32_t count = 200; count <= COUNT; count += 400) {
        bl_text text = {0};
        bl_text_printf(&text, "func @f(%%i: i32");
        for (uint32_t k = 0; k < count; k++) bl_text_printf(&text, ", %%x%u: i32", k);
        bl_text_printf(&text, ") {\n");
        for (uint32_t k = 0; k < count; k++) {
            bl_text_printf(&text, "store %u:mem[%%i], %%x%u\n", k, k);
            spans[k] = (bl_span)SPAN(data[k]);
            args[k] = k + count;
        }
        bl_text_printf(&text, "return\n}");
        judge_on_card(text.data, &(card_trial){spans, count, .range.end = 3, .args = args});
        CHECK(data[count - 1][2] == 2 * count - 1);
        bl_text_clear(&text);
    }
}

TEST(a_large_local_starts_as_zeros_for_each_element) {
    uint32_t out[9];
    card_trial t = {BUFFERS(SPAN(out)), .range = {.end = 9, .in_order = true}};
    judge_on_card("func @f(%i: i32) {\n%l: mem = local bytes=1001\n%at: i32 = iadd %i, 243\n"
                  "store %l[%at], 5\n%a: i32, %b: i32, %c: i32 = load %l[247]\n"
                  "%ab: i32 = iadd %a, %b\n%sum: i32 = iadd %ab, %c\nstore 1:mem[%i], %sum\nreturn\n}",
                  &t);
    CHECK(out[6] == 5 && out[7] == 0 && t.fault.element == 7 && t.fault.size == 250);
}
