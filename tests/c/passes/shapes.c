/* What the passes make of particular programs, where the result alone would not show a lost speed-up. */
#include "support.h"

#include "ir/eval.h"
#include "ir/interpret.h"
#include "passes/passes.h"

#include <math.h>

static bl_func *vectorised(bl_module *module, const char *text) {
    bl_func *func = parse(module, text), *wide;
    CHECK_OK(legalise(func));
    CHECK_OK(vectorise(&wide, func, 8));
    return wide;
}

static void run(const bl_func *wide, uint32_t count, void *data, size_t size, bl_status expected) {
    bl_launch launch = {.buffers = (bl_span[]){{0}, {data, size}}, .buffer_count = 2};
    CHECK_OK(bl_interpret(NULL, wide, (uint64_t[]){0, count}, &launch));
    CHECK(bl_launch_check(&launch) == expected);
    bl_launch_clear(&launch);
}

TEST(neighbouring_elements_are_moved_together) {
    bl_module module = {0};
    bl_func *wide = vectorised(&module, "func @f(%i: i32) {\n %m: mem = buffer private 1\n"
                                        " %x: i32 = load %m[%i]\n %j: i32 = iadd %i, 11\n"
                                        " store %m[%j], %x\n return\n}");
    CHECK(count_ops(wide, BL_OP_load, BL_CONTIGUOUS) == 1 &&
          count_ops(wide, BL_OP_store, BL_CONTIGUOUS) == 1);
    uint32_t data[22] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    run(wide, 11, data, sizeof data, BL_OK);
    assert_memory_equal(data, data + 11, 44);
    run(wide, 12, data, sizeof data, BL_OUT_OF_RANGE);
    bl_module_clear(&module);
}

TEST(a_guard_is_hoisted_only_where_it_holds_throughout) {
    bl_module module = {0};
    bl_func *wide,
        *func = parse(&module, "func @f(%i: i32, %shift: i32, %n: i32) {\n %m: mem = buffer private 1\n"
                               " %j: i32 = iadd %i, %shift\n %in: bool = ult %j, %n\n"
                               " store %m[%i], 1 if %in\n return\n}");
    CHECK_OK(vectorise_twice(&wide, func, 8));
    CHECK(count_ops(wide, BL_OP_store, BL_CONTIGUOUS) == 2);
    for (uint32_t trial = 0; trial < 9 * 41 * 5; trial++) {
        uint32_t shift = trial % 9 - 4, n = trial / 9 % 41, first = trial / 9 / 41 * 5, data[36] = {0};
        bl_launch launch = {.buffers = (bl_span[]){{0}, {data, sizeof data}}, .buffer_count = 2};
        CHECK_OK(bl_interpret(NULL, wide, (uint64_t[]){first, 35, shift, n}, &launch));
        for (uint32_t i = 0; i < BL_COUNT(data); i++)
            CHECK(data[i] == (i >= first && i < 35 && i + shift < n));
        bl_launch_clear(&launch);
    }
    bl_module_clear(&module);
}

TEST(appending_to_a_list_packs_the_lanes) {
    bl_module module = {0};
    bl_func *wide = vectorised(&module, "func @f(%i: i32) {\n %m: mem = buffer private 1\n"
                                        " %r: i32 = urem %i, 3\n %c: bool = ieq %r, 0\n if %c {\n"
                                        " %n: i32 = fetch_add %m[0], 1\n %j: i32 = iadd %n, 1\n"
                                        " store %m[%j], %i\n }\n return\n}");
    CHECK(count_ops(wide, BL_OP_store, BL_PACKED) == 1);
    uint32_t data[8] = {0}, expected[8] = {7, 0, 3, 6, 9, 12, 15, 18};
    run(wide, 21, data, sizeof data, BL_OK);
    assert_memory_equal(data, expected, sizeof data);
    bl_module_clear(&module);
}

TEST(a_sum_at_one_place_is_made_across_the_lanes_first) {
    bl_module module = {0};
    bl_func *wide = vectorised(&module, "func @f(%i: i32) {\n %m: mem = buffer 1\n %x: f32 = convert %i\n"
                                        " accumulate %m[0], %x, 1.0\n return\n}");
    CHECK(count_ops(wide, BL_OP_lanes_sum, 0) == 2);
    float sums[2] = {0};
    run(wide, 21, sums, sizeof sums, BL_OK);
    CHECK(sums[0] == 210 && sums[1] == 21);
    bl_module_clear(&module);
}

TEST(a_lane_cannot_reach_the_local_of_another) {
    bl_module module = {0};
    bl_func *wide =
        vectorised(&module, "func @f(%i: i32) {\n %m: mem = buffer private 1\n"
                            " %l: mem = local bytes=16\n %k: i32 = load %m[%i]\n"
                            " store %l[%k], 5\n %x: i32 = load %l[0]\n store %m[%i], %x\n return\n}");
    uint32_t data[4] = {1, 4, 0x20000000, 0}, expected[4] = {0, 0, 0, 5};
    run(wide, 4, data, sizeof data, BL_OUT_OF_RANGE);
    assert_memory_equal(data, expected, sizeof data);
    bl_module_clear(&module);
}

TEST(the_words_of_a_record_are_loaded_as_one_row) {
    bl_module module = {0};
    bl_func *func = parse(&module, "func @f(%i: i32) -> f32, i32 {\n %m: mem = buffer read_only 1\n"
                                   " %j: i32 = iadd %i, 2\n %a: i32 = load %m[%j]\n %b: f32 = load %m[%i]\n"
                                   " return %b, %a\n}");
    CHECK_OK(legalise(func));
    CHECK(count_ops(func, BL_OP_load, 0) == 1);
    bl_module_clear(&module);
}

TEST(fusing_rounds_once_and_spares_a_shared_product) {
    bl_module module = {0};
    bl_func *func = parse(&module, "func @f(%a: f32, %b: f32) -> f32, f32, f32 {\n %p: f32 = mul %a, %a\n"
                                   " %s: f32 = sub %b, %p\n %q: f32 = mul %a, %b\n %t: f32 = add %q, %a\n"
                                   " return %s, %q, %t\n}");
    CHECK_OK(run_pass(bl_pass_fuse, func));
    CHECK(count_ops(func, BL_OP_fma, 0) == 1);
    float a = 1 + 0x1p-13f, b = a * a;
    uint64_t results[3], args[] = {bl_bits_of_double(BL_F32, a), bl_bits_of_double(BL_F32, b)};
    CHECK_OK(bl_interpret(results, func, args, &(bl_launch){0}));
    CHECK(bl_double_of_bits(BL_F32, results[0]) == -0x1p-26);
    bl_module_clear(&module);
}

TEST(what_cannot_be_vectorised_is_refused_with_its_place) {
    static const char *const cases[][2] = {
        {"func @f(%i: i32) {\n call @g(%i) at \"k.c\":7\n return\n}", "k.c:7: a kernel calls g"},
        {"func @f(%i: i32) {\n %l: mem = local bytes=4\n %h: i32 = handle %l at \"k.c\":8\n return\n}",
         "k.c:8: a kernel cannot store or choose the address of a local"},
    };
    for (size_t i = 0; i < BL_COUNT(cases); i++) {
        bl_module module = {0};
        bl_func *wide;
        CHECK_FAILS(vectorise(&wide, parse(&module, cases[i][0]), 4), BL_UNSUPPORTED, cases[i][1]);
        bl_module_clear(&module);
    }
}

TEST(recursion_is_refused) {
    bl_module module = {0};
    bl_func *func = parse(&module, "func @f(%i: i32) {\n call @f(%i) at \"k.c\":2\n return\n}");
    CHECK_FAILS(run_pass(bl_pass_inline, func), BL_UNSUPPORTED, "k.c:2: f is recursive");
    bl_module_clear(&module);
}
