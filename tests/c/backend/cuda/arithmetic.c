/* Every arithmetic row of ops.def and every conversion, on all pairs of edge values. */
#include "card.h"

#include <stdio.h>
#include <string.h>

enum { CASES = EDGES * EDGES };

/* `formula` makes %r from %a, %b and %c. A bool travels as a byte. */
static void check(bl_type from, bl_type to, const char *formula) {
    const char *in = bl_type_name(from == BL_BOOL ? BL_I8 : from);
    bl_text text = {0};
    bl_text_printf(&text, "func @f(%%i: i32) {\n");
    if (from != BL_BOOL)
        bl_text_printf(&text, "%%a: %s, %%b: %s, %%c: %s = load stride=%d 1:mem[%%i]\n", in, in, in, CASES);
    else
        bl_text_printf(&text,
                       "%%x: i8, %%y: i8 = load stride=%d 1:mem[%%i]\n"
                       "%%a: bool = convert %%x\n%%b: bool = convert %%y\n",
                       CASES);
    bl_text_printf(&text, "%%r: %s = %s\n", bl_type_name(to), formula);
    /* Widening shows whether the bits above a narrow integer were left clear. */
    bool widened = to < BL_I64;
    bl_text_printf(&text, "%s\nreturn\n}",
                   widened ? "%wide: i64 = uconvert %r\nstore 2:mem[%i], %wide" : "store 2:mem[%i], %r");
    static char input[3 * CASES * 8], output[CASES * 8];
    size_t size = bl_type_size(from);
    for (uint32_t i = 0; i < CASES; i++) {
        uint64_t operands[] = {edge(from, i % EDGES), edge(from, i / EDGES), edge(from, i % 11)};
        for (size_t k = 0; k < 3; k++) memcpy(input + (k * CASES + i) * size, &operands[k], size);
    }
    card_trial t = {BUFFERS(SPAN(input), SPAN(output)), .range.end = CASES, .float_output = to};
    judge_on_card(text.data, &t);
    CHECK(!t.fault.happened);
    bl_text_clear(&text);
}

static void check_op(bl_op op, bl_type type, const char *operands) {
    char formula[128];
    snprintf(formula, sizeof formula, "%s %s", bl_ops[op].name, operands);
    check(type, bl_op_is(op, BL_IS_TEST) ? BL_BOOL : type, formula);
}

static const char *const operands[] = {"", "%a", "%a, %b", "%a, %b, %c"};

TEST(every_float_operation_is_exact) {
    for (bl_op op = 0; op < BL_OP_COUNT; op++)
        for (bl_type type = BL_F32; type <= BL_F64; type++)
            if (bl_op_is(op, BL_ON_FLOATS) && !bl_op_is(op, BL_IS_MATH))
                check_op(op, type, operands[bl_ops[op].arg_count]);
}

TEST(every_integer_operation_is_exact) {
    for (bl_op op = 0; op < BL_OP_COUNT; op++)
        for (bl_type type = BL_I8; type <= BL_I64; type++)
            if (bl_op_is(op, BL_ON_INTS)) check_op(op, type, operands[bl_ops[op].arg_count]);
    static const bl_op logical[] = {BL_OP_and, BL_OP_or, BL_OP_xor, BL_OP_ieq, BL_OP_ine};
    for (size_t i = 0; i < BL_COUNT(logical); i++) check_op(logical[i], BL_BOOL, "%a, %b");
}

TEST(constant_divisors_and_shifts_are_exact) {
    static const bl_op ops[] = {BL_OP_sdiv, BL_OP_udiv, BL_OP_srem, BL_OP_urem, BL_OP_shl, BL_OP_ashr};
    static const int constants[] = {0, -1, -7, 67};
    for (size_t i = 0; i < BL_COUNT(ops); i++)
        for (bl_type type = BL_I8; type <= BL_I64; type++)
            for (size_t k = 0; k < BL_COUNT(constants); k++) {
                char pair[32];
                snprintf(pair, sizeof pair, "%%a, %d:%s", constants[k], bl_type_name(type));
                check_op(ops[i], type, pair);
            }
}

TEST(every_conversion_rounds_once_and_has_a_value_for_every_input) {
    for (bl_type from = BL_BOOL; from <= BL_F64; from++)
        for (bl_type to = BL_BOOL; to <= BL_F64; to++) {
            bool floats = bl_is_float(from) && bl_is_float(to), half = from == BL_F16 || to == BL_F16;
            if (from == to || (half && !floats) || (bl_is_float(from) && to == BL_BOOL)) continue;
            check(from, to, "convert %a");
            check(from, to, "uconvert %a");
        }
}
