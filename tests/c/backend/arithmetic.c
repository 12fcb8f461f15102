/* Each operation on the values where processors and LLVM like to differ. */
#include "judge.h"

#include "ir/eval.h"

#include <string.h>

enum { CASES = EDGES * EDGES };

/* `lines` make %r from %a, %b and %c, which take all pairs of edge cases. Each line ends up in its own
 * part of the output; a bool is widened first. */
static void check_lines(bl_type from, bl_type to, uint32_t width, const char *const *lines, size_t count) {
    const char *in = bl_type_name(from), *out = bl_type_name(to);
    bl_text text = {0};
    bl_text_printf(
        &text,
        "func @f() width %u {\n%%in: mem = buffer 1\n%%out: mem = buffer 5\n"
        "%%end: i32 = loop (%%i: i32 = 0) {\n"
        "%%a: varying %s, %%b: varying %s, %%c: varying %s = load contiguous stride=%d %%in[%%i]\n",
        width, in, in, in, CASES);
    for (size_t k = 0; k < count; k++)
        bl_text_printf(&text, "if true {\n%%r: varying %s = %s\n%%at: i32 = iadd %%i, %zu\n%s\n}\n", out,
                       lines[k], k * CASES,
                       to == BL_BOOL ? "%byte: varying i8 = convert %r\nstore contiguous %out[%at], %byte"
                                     : "store contiguous %out[%at], %r");
    bl_text_printf(
        &text,
        "%%next: i32 = iadd %%i, %u\n%%more: bool = ult %%next, %d\nyield %%more, %%next\n}\nreturn\n}",
        width, CASES);
    static char input[3 * CASES * 8], output[16 * CASES * 8];
    size_t size = bl_type_size(from);
    for (uint32_t i = 0; i < CASES; i++) {
        uint64_t operands[] = {edge(from, i % EDGES), edge(from, i / EDGES), edge(from, i % 11)};
        for (size_t k = 0; k < 3; k++) memcpy(input + (k * CASES + i) * size, &operands[k], size);
    }
    subject s;
    subject_new(&s, text.data);
    trial t = {.buffers = {[1] = {input, sizeof input}, [5] = {output, sizeof output}}, .float_output = to};
    judge(&s, &t);
    CHECK(!t.fault.happened);
    subject_clear(&s);
    bl_text_clear(&text);
}

static void check(bl_type from, bl_type to, const char *const *lines, size_t count) {
    check_lines(from, to, 1, lines, count);
    check_lines(from, to, bl_type_size(from) < 4 ? 4 : 16, lines, count);
}

#define LINES(...) (const char *[]){__VA_ARGS__}, BL_COUNT(((const char *[]){__VA_ARGS__}))

TEST(float_arithmetic_is_exact) {
    for (bl_type type = BL_F32; type <= BL_F64; type++) {
        check(type, type,
              LINES("add %a, %b", "sub %a, %b", "mul %a, %b", "mulz %a, %b", "div %a, %b", "fma %a, %b, %c",
                    "neg %a", "abs %a", "copysign %a, %b", "sqrt %a", "floor %a", "ceil %a", "trunc %a",
                    "round %a", "detach %a"));
        check(type, BL_BOOL, LINES("eq %a, %b", "ne %a, %b", "lt %a, %b", "le %a, %b"));
    }
}

/* (1 + 2^-12)² is halfway between two floats. A term that a double cannot hold beside it decides the way. */
TEST(a_fused_multiply_add_rounds_once) {
    subject s;
    subject_new(&s, "func @f(%a: f32, %c: f32) -> f32 width 4 {\n%r: f32 = fma %a, %a, %c\nreturn %r\n}");
    for (int sign = -1; sign <= 1; sign += 2) {
        trial t = {
            .args = {bl_bits_of_double(BL_F32, 1 + 0x1p-12), bl_bits_of_double(BL_F32, sign * 0x1p-80)}};
        judge(&s, &t);
        CHECK(bl_double_of_bits(BL_F32, t.results[0]) == 1 + 0x1p-11 + (sign > 0) * 0x1p-23);
    }
    subject_clear(&s);
}

TEST(integer_arithmetic_never_traps_and_is_exact) {
    for (bl_type type = BL_I8; type <= BL_I64; type++) {
        check(type, type,
              LINES("imul %a, %b", "sdiv %a, %b", "udiv %a, %b", "srem %a, %b", "urem %a, %b", "shl %a, %b",
                    "lshr %a, %b", "ashr %a, %b", "popcount %a", "clz %a", "ctz %a"));
        check(type, BL_BOOL,
              LINES("ieq %a, %b", "slt %a, %b", "sle %a, %b", "ult %a, %b", "ule %a, %b", "convert %a"));
    }
    check(BL_I32, BL_I32,
          LINES("sdiv %a, 0", "sdiv %a, -1", "srem %a, -1", "udiv %a, 0", "urem %a, 7", "sdiv %a, -7",
                "shl %a, 35"));
}

TEST(conversions_round_once_and_have_a_value_for_every_input) {
    for (bl_type from = BL_I8; from <= BL_F64; from++)
        for (bl_type to = BL_I8; to <= BL_F64; to++) {
            bool floats = bl_is_float(from) + bl_is_float(to) == 2, half = from == BL_F16 || to == BL_F16;
            if (from == to || (half && !floats) || (bl_is_int(from) && bl_is_int(to))) continue;
            check(from, to, LINES("convert %a", "uconvert %a"));
        }
}

TEST(operations_across_lanes_agree_at_every_width) {
    float data[64];
    uint64_t seed = 5;
    for (uint32_t width = 1; width <= BL_MAX_WIDTH; width *= 2) {
        bl_text text = {0};
        bl_text_printf(&text,
                       "func @f(%%limit: f32) -> bool, i32, f32, i32, i32, f32 width %u {\n"
                       "  %%m: mem = buffer 1\n"
                       "  %%x: varying f32 = load contiguous %%m[0]\n"
                       "  %%on: varying bool = lt %%x, %%limit\n"
                       "  %%any: bool = any %%on\n"
                       "  %%count: i32 = count %%on\n"
                       "  %%sum: f32 = lanes_sum %%x\n"
                       "  %%rank: varying i32 = rank %%on\n"
                       "  %%bits: varying i32 = bitcast %%x\n"
                       "  %%most: i32 = lanes_max %%bits\n"
                       "  %%all: i32 = count %%any\n"
                       "  %%times: f32 = lanes_sum %%limit\n"
                       "  store contiguous %%m[0], %%rank\n"
                       "  return %%any, %%count, %%sum, %%most, %%all, %%times\n"
                       "}",
                       width);
        subject s;
        subject_new(&s, text.data);
        for (int limit = -4; limit <= 4; limit++) {
            for (size_t i = 0; i < BL_COUNT(data); i++) data[i] = (float)test_uniform(&seed, -3.5, 3.5);
            trial t = {.args = {bl_bits_of_double(BL_F32, limit)}, .buffers = {[1] = {data, sizeof data}}};
            judge(&s, &t);
            if (limit == 4) CHECK(t.results[1] == width);
        }
        subject_clear(&s);
        bl_text_clear(&text);
    }
}
