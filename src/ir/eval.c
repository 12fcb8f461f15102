#include "ir/eval.h"

#include "ir/math.h"

#include <string.h>
#include <tgmath.h>

#define REINTERPRET(to, from, value) \
    ((union { \
        from in; \
        to out; \
    }){.in = (value)}) \
        .out

uint64_t bl_bits_of_double(bl_type type, double value) {
    if (type == BL_F16) return REINTERPRET(uint16_t, _Float16, (_Float16)value);
    if (type == BL_F32) return REINTERPRET(uint32_t, float, (float)value);
    return REINTERPRET(uint64_t, double, value);
}

double bl_double_of_bits(bl_type type, uint64_t bits) {
    if (type == BL_F16) return REINTERPRET(_Float16, uint16_t, (uint16_t)bits);
    if (type == BL_F32) return REINTERPRET(float, uint32_t, (uint32_t)bits);
    return REINTERPRET(double, uint64_t, bits);
}

#define OPERANDS_1 a
#define OPERANDS_2 a, b

static uint64_t eval_f32(bl_op op, float a, float b, float c) {
    switch (op) {
#define FLOAT(name, args, value, ...) \
    case BL_OP_##name: return REINTERPRET(uint32_t, float, value);
#define MATH(name, args, ...) FLOAT(name, args, bl_math_##name##f(OPERANDS_##args), )
#define FLOAT_TEST(name, value, llvm) \
    case BL_OP_##name: return value;
#include "ops.def"
    default: return 0;
    }
}

static uint64_t eval_f64(bl_op op, double a, double b, double c) {
    switch (op) {
#define FLOAT(name, args, value, ...) \
    case BL_OP_##name: return REINTERPRET(uint64_t, double, value);
#define MATH(name, args, ...) FLOAT(name, args, bl_math_##name(OPERANDS_##args), )
#define FLOAT_TEST(name, value, llvm) \
    case BL_OP_##name: return value;
#include "ops.def"
    default: return 0;
    }
}

static uint64_t eval_int(bl_op op, bl_type type, uint64_t a, uint64_t b) {
    int64_t sa = bl_signed_of_bits(type, a), sb = bl_signed_of_bits(type, b);
    uint32_t n = bl_type_bits(type);
    switch (op) {
#define INT(name, args, value, llvm) \
    case BL_OP_##name: return (value) & bl_all_ones(type);
#define INT_TEST(name, value, llvm) \
    case BL_OP_##name: return value;
#include "ops.def"
    default: return 0;
    }
}

static uint64_t int_of_float(bl_type to, bool is_signed, double x) {
    uint64_t ones = bl_all_ones(to), top = ones / 2 + 1;
    double whole = trunc(x), half_range = (double)top;
    if (is_signed) return whole >= -half_range && whole < half_range ? (uint64_t)(int64_t)whole & ones : top;
    return whole >= 0 && whole < 2 * half_range ? (uint64_t)whole : ones;
}

/* Straight to f32, since a 64-bit integer would be rounded twice by way of a double. */
static uint64_t float_of_int(bl_type to, bool is_signed, uint64_t x) {
    if (to == BL_F32) return REINTERPRET(uint32_t, float, is_signed ? (float)(int64_t)x : (float)x);
    return bl_bits_of_double(to, is_signed ? (double)(int64_t)x : (double)x);
}

static uint64_t convert(bl_type to, bl_type from, bool is_signed, uint64_t bits) {
    if (bl_is_float(from)) {
        double x = bl_double_of_bits(from, bits);
        return bl_is_float(to) ? bl_bits_of_double(to, x) : int_of_float(to, is_signed, x);
    }
    uint64_t wide = is_signed ? (uint64_t)bl_signed_of_bits(from, bits) : bits;
    return bl_is_float(to) ? float_of_int(to, is_signed, wide) : wide & bl_all_ones(to);
}

uint64_t bl_eval(bl_op op, bl_type to, bl_type from, const uint64_t args[3]) {
    if (op == BL_OP_bitcast) return args[0];
    if (op == BL_OP_convert || op == BL_OP_uconvert) return convert(to, from, op == BL_OP_convert, args[0]);
    if (from == BL_F32) {
        float x[3];
        for (int i = 0; i < 3; i++) x[i] = REINTERPRET(float, uint32_t, (uint32_t)args[i]);
        return eval_f32(op, x[0], x[1], x[2]);
    }
    if (from == BL_F64) {
        double x[3];
        memcpy(x, args, sizeof x);
        return eval_f64(op, x[0], x[1], x[2]);
    }
    return eval_int(op, from, args[0], args[1]);
}
