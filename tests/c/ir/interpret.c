/* The interpreter against closed forms. */
#include "ir/interpret.h"
#include "cases.h"
#include "ir/copy.h"

#include <pthread.h>
#include <stdio.h>

static bl_status try_text(uint64_t *results, const char *text, uint64_t arg, bl_launch *launch) {
    bl_module module = {0};
    bl_status status = bl_interpret(results, parse_valid(&module, text), &arg, launch);
    bl_module_clear(&module);
    bl_launch_clear(launch);
    return status;
}

static uint64_t result_of(const char *text, uint64_t arg) {
    uint64_t result = 0;
    CHECK_OK(try_text(&result, text, arg, &(bl_launch){0}));
    return result;
}

TEST(edge_cases_of_arithmetic_are_as_documented) {
    static const struct {
        const char *inst;
        uint64_t bits;
    } cases[] = {
        {"i32 = sdiv 7, 0", 0},
        {"i32 = sdiv -2147483648, -1", 0x80000000},
        {"i64 = sdiv -9223372036854775808:i64, -1:i64", 1ULL << 63},
        {"i8 = srem -7:i8, 3:i8", 0xff},
        {"i16 = urem 7:i16, 0:i16", 0},
        {"i8 = shl 1:i8, 9:i8", 2},
        {"i16 = ashr -4:i16, 1:i16", 0xfffe},
        {"i16 = clz 1:i16", 15},
        {"i8 = ctz 0:i8", 8},
        {"bool = slt -1:i8, 0:i8", 1},
        {"bool = ne nan, nan", 1},
        {"bool = le nan, inf", 0},
        {"f32 = mulz -0.0, inf", 0},
        {"f32 = round 2.5", 0x40000000},
        {"f32 = fma 0x3f800001:f32, 0x3f800001:f32, 0xbf800002:f32", 0x28800000}, /* 2^-46 */
        {"i32 = convert 3e9", 0x80000000},
        {"i32 = uconvert 3e9", 3000000000},
        {"i8 = uconvert nan", 0xff},
        {"i8 = uconvert -0.5", 0},
        {"i32 = convert true", 0xffffffff},
        {"bool = uconvert 2", 0},
        {"f32 = uconvert 0x8000008000000001:i64", 0x5f000001},
        {"f16 = convert 0x3ff0020000000001:f64", 0x3c01},
        {"i32 = iadd undefined:i32, 5", 5},
    };
    for (size_t i = 0; i < BL_COUNT(cases); i++) {
        char text[256];
        const char *inst = cases[i].inst;
        snprintf(text, sizeof text, "func @f() -> %.*s { %%r: %s\nreturn %%r }", (int)strcspn(inst, " "),
                 inst, inst);
        if (result_of(text, 0) != cases[i].bits)
            FAIL("%s gives %#llx", inst, (unsigned long long)result_of(text, 0));
    }
}

static const char fibonacci[] =
    "func @f(%n: i32) -> i64 {\n"
    "%k: i32, %y: i64, %x: i64 = loop (%i: i32 = 1, %b: i64 = 1:i64, %a: i64 = 0:i64) {\n"
    "  %c: i64 = iadd %a, %b\n %j: i32 = iadd %i, 1\n %go: bool = ult %i, %n\n"
    "  yield %go, %j, %c, %b\n}\nreturn %x }";

TEST(a_loop_takes_its_next_values_all_at_once) {
    CHECK(result_of(fibonacci, 90) == 2880067194370816120);
    CHECK(result_of(fibonacci, 0) == 1);
}

TEST(a_loop_can_be_cancelled) {
    atomic_bool cancel = true;
    CHECK_FAILS(try_text(NULL, "func @f() { loop () { yield true } }", 0, &(bl_launch){.cancel = &cancel}),
                BL_CANCELLED, "cancelled");
}

TEST(a_switch_takes_its_last_region_for_other_values) {
    const char *text =
        "func @f(%k: i32) -> i32 {\n"
        "%r: i32 = switch %k case 0 { yield 10 } case 1 { yield 11 } else { yield 12 }\nreturn %r }";
    CHECK(result_of(text, 0) == 10 && result_of(text, 1) == 11);
    CHECK(result_of(text, 2) == 12 && result_of(text, UINT32_MAX) == 12);
}

static const char triangle[] =
    "func @f(%n: i32) -> i32 {\n%more: bool = ine %n, 0\n"
    "%r: i32 = if %more {\n %m: i32 = isub %n, 1\n push %n\n %s: i32 = call @f(%m)\n"
    " %l: mem = local bytes=4\n %p: i32 = pop\n accumulate stride=0 %l[0], %s, %p\n"
    " %t: i32 = load %l[0]\n yield %t\n} else { yield 0 }\nreturn %r }";

TEST(recursion_works_up_to_a_limit) {
    CHECK(result_of(triangle, 1000) == 500500);
    CHECK_FAILS(try_text(NULL, triangle, 100000, &(bl_launch){0}), BL_UNSUPPORTED, "nest more than 2048");
    CHECK_FAILS(try_text(NULL, "func @g()\nfunc @f() { call @g() }", 0, &(bl_launch){0}), BL_UNSUPPORTED,
                "@g is called but has no body");
}

TEST(a_local_is_fresh_on_each_trip_and_reaches_callees) {
    CHECK(result_of("func @bump(%m: mem) { accumulate %m[1], 5 }\n"
                    "func @f() -> i32 {\n%r: i32 = loop (%sum: i32 = 0) {\n"
                    " %l: mem = local bytes=8\n call @bump(%l)\n %x: i32 = load %l[1]\n"
                    " %next: i32 = iadd %sum, %x\n %go: bool = ult %next, 11\n %out: i32 = iadd %next, %x\n"
                    " yield %go, %out\n}\nreturn %r }",
                    0) == 20);
}

enum { CELLS = 8, NO_FAULT = -1 };

/* Runs `body` four lanes wide. %m holds 10, 11 ... 17, and %odd is on in lanes 1 and 3. */
static void check_cells(const char *body, const int32_t wanted[CELLS], int fault_element,
                        uint32_t fault_index) {
    char text[1024];
    snprintf(text, sizeof text,
             "func @f() width 4 {\n%%m: mem = buffer 1\n%%v: varying i32 = lane\n"
             "%%odd: varying bool = uconvert %%v\n%s\n}",
             body);
    bl_module module = {0};
    bl_func *f = parse_valid(&module, text);
    for (int folded = 0; folded < 2; folded++) {
        int32_t cells[CELLS] = {10, 11, 12, 13, 14, 15, 16, 17}, other[] = {20, 21};
        bl_launch launch = {.buffers = (bl_span[]){{0}, {cells, sizeof cells}, {other, sizeof other}},
                            .buffer_count = 3};
        CHECK_OK(bl_interpret(NULL, f, NULL, &launch));
        bl_launch_clear(&launch);
        for (int i = 0; i < CELLS; i++)
            if (cells[i] != wanted[i]) FAIL("cell %d is %d after: %s", i, cells[i], body);
        assert_int_equal(launch.fault.happened ? (int)launch.fault.element : NO_FAULT, fault_element);
        assert_int_equal(launch.fault.index, fault_index);
        bl_rewrite(f, NULL, NULL);
    }
    bl_module_clear(&module);
}

#define GIVES(body, ...) check_cells(body, (int32_t[CELLS]){__VA_ARGS__}, NO_FAULT, 0)
#define FAULTS(element, index, body, ...) check_cells(body, (int32_t[CELLS]){__VA_ARGS__}, element, index)

TEST(lanes_meet_in_memory_in_the_stated_order) {
    GIVES("store %m[%v], %v, 9", 0, 1, 2, 3, 9, 15, 16, 17);
    GIVES("store contiguous %m[0], %v, 9", 0, 9, 9, 9, 9, 15, 16, 17);
    GIVES("store contiguous stride=4 %m[0], %v, 9 if %odd", 10, 1, 12, 3, 14, 9, 16, 9);
    GIVES("store packed stride=4 %m[2], %v, 9 if %odd", 10, 11, 1, 3, 14, 15, 9, 9);
    GIVES("store %m[0], %v", 3, 11, 12, 13, 14, 15, 16, 17);
    GIVES("%was: varying i32 = iadd %v, 17\n%next: varying i32 = iadd %v, 18\n"
          "%x: varying i32 = compare_swap %m[7], %was, %next\nstore contiguous %m[0], %x",
          17, 18, 19, 20, 14, 15, 16, 21);
    GIVES("%x: varying i32 = compare_swap %m[7], 17, %v if %odd\nstore contiguous %m[0], %x", 0, 17, 0, 1, 14,
          15, 16, 1);
    GIVES("%x: varying i32 = fetch_add %m[7], %v\nstore contiguous %m[0], %x", 17, 17, 18, 20, 14, 15, 16,
          23);
    GIVES("%a: varying i32, %b: varying i32 = load contiguous stride=3 %m[1] if %odd\n"
          "store contiguous stride=4 %m[0], %b, %a",
          0, 15, 0, 17, 0, 12, 0, 14);
}

TEST(only_a_wholly_uniform_access_happens_once) {
    GIVES("accumulate %m[0], 1", 11, 11, 12, 13, 14, 15, 16, 17);
    GIVES("accumulate %m[0], 1 if %odd", 12, 11, 12, 13, 14, 15, 16, 17);
    GIVES("accumulate contiguous %m[0], 1", 11, 12, 13, 14, 14, 15, 16, 17);
    /* The folder knows that this index is zero, and must still add in every lane. */
    GIVES("%zero: varying i32 = isub %v, %v\naccumulate %m[%zero], 1", 14, 11, 12, 13, 14, 15, 16, 17);
}

TEST(a_lane_faults_as_a_whole_and_the_rest_go_on) {
    FAULTS(2, 8, "store stride=6 %m[%v], 1, 2", 1, 1, 12, 13, 14, 15, 2, 2);
    FAULTS(3, 9, "store contiguous %m[6], 1 if %odd", 10, 11, 12, 13, 14, 15, 16, 1);
    FAULTS(0, UINT32_MAX, "store contiguous %m[-1], %v", 1, 2, 3, 13, 14, 15, 16, 17);
    FAULTS(0, 1, "store stride=4294967295 %m[2], 1, 1", 10, 11, 12, 13, 14, 15, 16, 17);
    FAULTS(0, 8, "%a: i32, %b: i32 = load %m[7]\nstore %m[0], %a, %b", 0, 0, 12, 13, 14, 15, 16, 17);
    FAULTS(0, 4, "store %m[4], 1:i64", 10, 11, 12, 13, 14, 15, 16, 17);
    GIVES("store %m[99], 1 if false", 10, 11, 12, 13, 14, 15, 16, 17);
}

TEST(the_first_fault_of_the_lowest_element_is_kept) {
    FAULTS(100, 30,
           "origin 100\nstore %m[20], 1 if %odd\nstore %m[30], 1\n"
           "store %m[40], 1\norigin 104\nstore %m[50], 1",
           10, 11, 12, 13, 14, 15, 16, 17);
    bl_module module = {0};
    bl_launch launch = {0};
    CHECK_OK(bl_interpret(
        NULL,
        parse_valid(&module, "func @f() {\n%l: mem = local bytes=7\nstore %l[3], 1:i16 at \"k.c\":5\n}"),
        NULL, &launch));
    CHECK_FAILS(bl_launch_check(&launch), BL_OUT_OF_RANGE, "k.c:5: index 3 is out of range for size 3");
    bl_module_clear(&module);
}

TEST(each_lane_may_have_its_own_memory) {
    FAULTS(0, 1,
           "%n: varying mem = buffer %v\n%x: varying i32 = load %n[1]\n%s: varying i32 = size bytes=4 %n\n"
           "store contiguous stride=4 %m[0], %x, %s",
           0, 11, 21, 0, 0, 8, 2, 0);
}

TEST(operations_across_lanes_count_and_sum) {
    GIVES("%r: varying i32 = rank %odd\n%c: i32 = count %odd\n%all: i32 = count true\n%s: i32 = lanes_sum 5\n"
          "%down: varying i32 = isub 1, %v\n%most: i32 = lanes_max %down\n"
          "store contiguous %m[0], %r\nstore %m[4], %c, %all, %s, %most",
          0, 0, 1, 1, 2, 4, 20, -1);
    /* Only (a + c) + (b + d) keeps both ones of 1e30, 1, -1e30, 1. */
    GIVES("store %m[0], 1e30, 1.0, -1e30, 1.0\n%x: varying f32 = load contiguous %m[0]\n"
          "%s: f32 = lanes_sum %x\n"
          "%i: i32 = convert %s\nstore contiguous %m[0], %i",
          2, 2, 2, 2, 14, 15, 16, 17);
}

TEST(tapes_are_separate_stacks_that_end_in_zeros) {
    GIVES("%same: varying i32 = xor %v, %v\npush tag=1 %v, 7\npush tape=1 8\npush tag=2 %same\n"
          "%z: varying i32 = pop tag=2\n%a: varying i32, %b: i32 = pop tag=1\n%none: i32 = pop tag=3\n"
          "%c: i32 = pop tape=1\nstore contiguous %m[0], %a\nstore %m[4], %b, %c, %none, %z",
          0, 1, 2, 3, 7, 8, 0, 0);
}

typedef struct adder {
    const bl_func *func;
    bl_span cells;
    bl_status status;
} adder;

static void *add_many(void *argument) {
    adder *a = argument;
    a->status = bl_interpret(NULL, a->func, NULL, &(bl_launch){.buffers = &a->cells, .buffer_count = 1});
    return NULL;
}

TEST(threads_add_atomically) {
    bl_module module = {0};
    float sum = 0;
    adder adders[2] = {
        {parse_valid(&module, "func @f() {\n%n: i32 = loop (%i: i32 = 1) {\naccumulate 0:mem[0], 1.0\n"
                              "%j: i32 = iadd %i, 1\n%go: bool = ult %i, 200000\nyield %go, %j }\n}"),
         {&sum, sizeof sum},
         BL_INTERNAL}};
    adders[1] = adders[0];
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, add_many, &adders[1]) == 0);
    add_many(&adders[0]);
    CHECK(pthread_join(thread, NULL) == 0);
    CHECK(adders[0].status == BL_OK && adders[1].status == BL_OK && sum == 400000);
    bl_module_clear(&module);
}

static bl_status sum_to_twelve(void *func) {
    uint64_t result = 0;
    bl_launch launch = {0};
    bl_status status = bl_interpret(&result, func, (uint64_t[]){12}, &launch);
    bl_launch_clear(&launch);
    CHECK(status != BL_OK || result == 78);
    return status;
}

TEST(interpreting_survives_any_failed_allocation) {
    bl_module module = {0};
    test_fail_each_allocation(sum_to_twelve, parse_valid(&module, triangle), 1);
    bl_module_clear(&module);
}
