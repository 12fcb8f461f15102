/* Corners of the folder that random programs seldom reach. */
#include "cases.h"
#include "ir/copy.h"
#include "ir/eval.h"
#include "ir/interpret.h"
#include "support/program.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static void fold(void *func) { bl_rewrite(func, NULL, NULL); }

/* The function (i32, i32) -> i32 gives `wanted`, before and after folding. */
static void check_folds(const char *text, int32_t a, int32_t b, int32_t wanted) {
    bl_module module = {0};
    bl_func *f = parse_valid(&module, text);
    for (int round = 0; round < 3; round++) {
        uint64_t result = 0;
        CHECK_OK(bl_interpret(&result, f, (uint64_t[]){(uint32_t)a, (uint32_t)b}, &(bl_launch){0}));
        assert_int_equal((int32_t)result, wanted);
        CHECK_OK(bl_protect(fold, f));
        CHECK_OK(bl_func_verify(f, "folding"));
    }
    bl_module_clear(&module);
}

TEST(an_offset_whose_terms_are_not_multiples_still_unscales) {
    const char *text = "func @f(%a: i32, %b: i32) -> i32 {\n%s: i32 = iadd %a, %b\n%t: i32 = iadd %s, 12\n"
                       "%r: i32 = unscale %t, 2\nreturn %r }";
    check_folds(text, 5, 3, 5);
    check_folds(text, -9, 1, 1);
    check_folds(text, -41, 1, -7);
}

TEST(an_offset_unscales_into_index_arithmetic) {
    bl_module module = {0};
    CHECK_OK(bl_protect(fold,
                        parse_valid(&module, "func @f(%i: i32) -> i32 {\n%j: i32 = iadd %i, -2\n"
                                             "%o: i32 = imul %j, 12\n%r: i32 = unscale %o, 2\nreturn %r }")));
    bl_value index = module.funcs.items[0]->body->yields[0];
    CHECK(bl_is_result_of(index, BL_OP_iadd) && index->inst->args[1]->bits == (uint32_t)-6);
    CHECK(bl_is_result_of(index->inst->args[0], BL_OP_imul) &&
          index->inst->args[0]->inst->args[1]->bits == 3);
    bl_module_clear(&module);
}

/* %p settles on %b only from the second trip, and %q lags one trip behind it. */
TEST(a_loop_that_yields_an_outer_value_still_starts_with_its_own) {
    const char *text =
        "func @f(%a: i32, %b: i32) -> i32 {\n"
        "%n: i32, %x: i32, %y: i32, %z: i32 = loop (%i: i32 = 0, %p: i32 = 7, %q: i32 = 0, %c: i32 = 3) {\n"
        " %j: i32 = iadd %i, 1\n %go: bool = ult %j, %a\n yield %go, %j, %b, %p, %c\n}\n"
        "%s: i32 = imul %y, 100\n%t: i32 = iadd %s, %x\n%r: i32 = imul %t, %z\nreturn %r }";
    check_folds(text, 1, 5, 3 * 705);
    check_folds(text, 2, 5, 3 * 505);
}

enum { SPECIAL_COUNT = 10 };

static uint64_t special(bl_type type, int which) {
    const double floats[SPECIAL_COUNT] = {0, -0.0, 1, -1, 2, 0.25, 3, INFINITY, NAN, 0x1p-149};
    uint64_t top = bl_all_ones(type) / 2 + 1;
    const uint64_t integers[SPECIAL_COUNT] = {0, 1, -1, 2, 4, 7, 8, 33, top, top - 1};
    return bl_is_float(type) ? bl_bits_of_double(type, floats[which]) : integers[which] & bl_all_ones(type);
}

static void check_with_constant(bl_op op, bl_type type, uint64_t constant, int side) {
    bl_type result = bl_op_is(op, BL_IS_TEST) ? BL_BOOL : type;
    char literal[32], text[200];
    snprintf(literal, sizeof literal, "0x%" PRIx64 ":%s", constant, bl_type_name(type));
    snprintf(text, sizeof text, "func @f(%%x: %s) -> %s { %%r: %s = %s %s, %s\nreturn %%r }",
             bl_type_name(type), bl_type_name(result), bl_type_name(result), bl_ops[op].name,
             side ? "%x" : literal, side ? literal : "%x");
    bl_module module = {0};
    bl_func *f = parse_valid(&module, text);
    CHECK_OK(bl_protect(fold, f));
    for (int which = 0; which < SPECIAL_COUNT; which++) {
        uint64_t x = special(type, which), got = 0, args[3] = {side ? x : constant, side ? constant : x};
        CHECK_OK(bl_interpret(&got, f, &x, &(bl_launch){0}));
        if (!test_same_bits(result, got, bl_eval(op, result, type, args)))
            FAIL("%#" PRIx64 " in %s", x, text);
    }
    bl_module_clear(&module);
}

TEST(rules_about_constants_hold_for_special_values) {
    for (bl_op op = 0; op < BL_OP_COUNT; op++)
        for (bl_type type = BL_I8; type <= BL_F64 && bl_ops[op].arg_count == 2; type++) {
            if (type == BL_F16 || !bl_op_is(op, bl_is_float(type) ? BL_ON_FLOATS : BL_ON_INTS)) continue;
            for (int i = 0; i < 2 * SPECIAL_COUNT; i++)
                check_with_constant(op, type, special(type, i / 2), i % 2);
        }
}
