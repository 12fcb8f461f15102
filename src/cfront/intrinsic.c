/* The LLVM intrinsics that take several operations, or none. */
#include "cfront/builtin.h"
#include "ir/eval.h"

#include <float.h>
#include <math.h>
#include <string.h>

static bool is_number(bl_value v) { return bl_is_constant(v) && !isnan(bl_double_of_bits(v->type, v->bits)); }

/* A NaN loses. A tie goes to the operand that is not a constant, so that a value that has been clamped to
 * its bound still gets a gradient. */
static bl_value extreme(bl_builder *b, bool least, bl_value x, bl_value y) {
    if (is_number(x) && !is_number(y)) return extreme(b, least, y, x);
    bl_value wins = least ? BL_OP(b, le, x, y) : BL_OP(b, le, y, x);
    return BL_OP(b, select, is_number(y) ? wins : BL_OP(b, or, wins, BL_OP(b, ne, y, y)), x, y);
}

static bl_value minnum(bl_builder *b, const bl_value *x) { return extreme(b, true, x[0], x[1]); }
static bl_value maxnum(bl_builder *b, const bl_value *x) { return extreme(b, false, x[0], x[1]); }
static bl_value smin(bl_builder *b, const bl_value *x) {
    return BL_OP(b, select, BL_OP(b, slt, x[0], x[1]), x[0], x[1]);
}
static bl_value smax(bl_builder *b, const bl_value *x) {
    return BL_OP(b, select, BL_OP(b, slt, x[0], x[1]), x[1], x[0]);
}
static bl_value umin(bl_builder *b, const bl_value *x) {
    return BL_OP(b, select, BL_OP(b, ult, x[0], x[1]), x[0], x[1]);
}
static bl_value umax(bl_builder *b, const bl_value *x) {
    return BL_OP(b, select, BL_OP(b, ult, x[0], x[1]), x[1], x[0]);
}
static bl_value fmuladd(bl_builder *b, const bl_value *x) {
    return BL_OP(b, add, BL_OP(b, mul, x[0], x[1]), x[2]);
}

static bl_value magnitude(bl_builder *b, const bl_value *x) {
    return smax(b, (bl_value[]){x[0], BL_OP(b, isub, bl_zero(b, x[0]->type), x[0])});
}

/* Adding a whole half would carry the number just below it up to 1. */
static bl_value round_away(bl_builder *b, const bl_value *x) {
    bl_value almost_half = bl_constant(b, x[0]->type, bl_bits_of_double(x[0]->type, 0.5) - 1);
    return BL_OP(b, trunc, BL_OP(b, add, x[0], BL_OP(b, copysign, almost_half, x[0])));
}

/* Shifts `kept` by `count` and brings in bits of `other`. The IR counts modulo the width, so a rotation needs
 * no care at zero, and otherwise `other` moves in two steps. */
static bl_value funnel(bl_builder *b, bl_op op, bl_value kept, bl_value other, bl_value count) {
    bl_op back = op == BL_OP_shl ? BL_OP_lshr : BL_OP_shl;
    bl_value rest = BL_OP(b, isub, bl_zero(b, count->type), count);
    if (kept != other) {
        other = bl_apply(b, back, (bl_value[3]){other, bl_constant(b, count->type, 1)});
        rest = bl_not(b, count);
    }
    return BL_OP(b, or, bl_apply(b, op, (bl_value[3]){kept, count}),
                 bl_apply(b, back, (bl_value[3]){other, rest}));
}

static bl_value fshl(bl_builder *b, const bl_value *x) { return funnel(b, BL_OP_shl, x[0], x[1], x[2]); }
static bl_value fshr(bl_builder *b, const bl_value *x) { return funnel(b, BL_OP_lshr, x[1], x[0], x[2]); }

/* Swaps the halves of `x`, then the halves of those, down to groups of `smallest` bits. */
static bl_value reverse(bl_builder *b, bl_value x, uint32_t smallest) {
    for (uint32_t bits = bl_type_bits(x->type) / 2; bits >= smallest; bits /= 2) {
        bl_value low = bl_constant(b, x->type, UINT64_MAX / ((1ULL << bits) + 1));
        bl_value shift = bl_constant(b, x->type, bits);
        x = BL_OP(b, or, BL_OP(b, shl, BL_OP(b, and, x, low), shift),
                  BL_OP(b, and, BL_OP(b, lshr, x, shift), low));
    }
    return x;
}

static bl_value bswap(bl_builder *b, const bl_value *x) { return reverse(b, x[0], 8); }
static bl_value bitreverse(bl_builder *b, const bl_value *x) { return reverse(b, x[0], 1); }

/* The classes of llvm.is.fpclass that C's isnan, isinf, isfinite and isnormal ask for. */
enum { IS_NAN = 0x003, IS_INFINITE = 0x204, IS_FINITE = 0x1f8, IS_NORMAL = 0x108 };

static bl_value classify(bl_builder *b, const bl_value *x) {
    bl_value size = BL_OP(b, abs, x[0]), infinity = bl_float(b, size->type, INFINITY);
    bl_value least = bl_float(b, size->type, size->type == BL_F32 ? FLT_MIN : DBL_MIN);
    switch (x[1]->bits) {
    case IS_NAN: return BL_OP(b, ne, x[0], x[0]);
    case IS_INFINITE: return BL_OP(b, eq, size, infinity);
    case IS_FINITE: return BL_OP(b, lt, size, infinity);
    case IS_NORMAL: return BL_OP(b, and, BL_OP(b, le, least, size), BL_OP(b, lt, size, infinity));
    default: return NULL;
    }
}

static const struct {
    const char *name;
    bl_value (*build)(bl_builder *b, const bl_value *x);
} formulas[] = {
    {"minnum", minnum},   {"maxnum", maxnum},
    {"smin", smin},       {"smax", smax},
    {"umin", umin},       {"umax", umax},
    {"abs", magnitude},   {"round", round_away},
    {"fshl", fshl},       {"fshr", fshr},
    {"fmuladd", fmuladd}, {"is.fpclass", classify},
    {"bswap", bswap},     {"bitreverse", bitreverse},
};

static const char *const hints[] = {"lifetime", "assume", "experimental.noalias", "prefetch"};

void bl_c_emit_intrinsic(bl_translator *t, LLVMValueRef call, bl_values results) {
    const char *name = bl_c_callee_name(call) + strlen("llvm.");
    for (size_t i = 0; i < BL_COUNT(hints); i++)
        if (bl_c_is_builtin(name, hints[i])) return;
    size_t found = 0;
    while (found < BL_COUNT(formulas) && !bl_c_is_builtin(name, formulas[found].name)) found++;
    if (found == BL_COUNT(formulas)) bl_c_refuse(t->im, "the builtin llvm.%s is not supported", name);
    for (uint32_t lane = 0; lane < results.count; lane++) {
        bl_value args[3] = {0};
        for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
            bl_values arg = bl_c_operand(t, call, i);
            args[i] = arg.items[lane % arg.count];
            if (args[i]->type == BL_F16) bl_c_refuse(t->im, "llvm.%s needs a float or a double", name);
        }
        results.items[lane] = formulas[found].build(t->b, args);
        if (!results.items[lane])
            bl_c_refuse(t->im, "this use of the builtin llvm.%s is not supported", name);
    }
}
