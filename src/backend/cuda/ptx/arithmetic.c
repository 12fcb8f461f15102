/* The arithmetic rows of ops.def. Every float instruction names its rounding, which also keeps the assembler
 * from contracting a product and a sum. */
#include "backend/cuda/ptx/ptx.h"
#include "ir/eval.h"

typedef struct operation {
    const char *mnemonic;
    bl_type type;
    bool is_signed;
    const bl_value *args;
    uint32_t count;
    px_name x[3];
} operation;

typedef px_name form_fn(px_emitter *e, const operation *o);

static px_name with_suffix(px_emitter *e, const operation *o, px_class class, const char *suffix) {
    if (o->count == 1) return px_make(e, class, "%s.%s %s", o->mnemonic, suffix, o->x[0]);
    if (o->count == 2) return px_make(e, class, "%s.%s %s, %s", o->mnemonic, suffix, o->x[0], o->x[1]);
    return px_make(e, class, "%s.%s %s, %s, %s", o->mnemonic, suffix, o->x[0], o->x[1], o->x[2]);
}

static px_name typed(px_emitter *e, const operation *o) {
    return px_narrow(e, o->type, with_suffix(e, o, px_class_of(o->type), px_typed(o->type, o->is_signed)));
}

static px_name logical(px_emitter *e, const operation *o) {
    return with_suffix(e, o, px_class_of(o->type), px_untyped(o->type));
}

static px_name test(px_emitter *e, const operation *o) {
    return with_suffix(e, o, PX_PRED, px_typed(o->type, o->is_signed));
}

static px_name differ(px_emitter *e, const operation *o) {
    return o->type == BL_BOOL ? px_make(e, PX_PRED, "xor.pred %s, %s", o->x[0], o->x[1]) : test(e, o);
}

static px_name equal(px_emitter *e, const operation *o) {
    return o->type == BL_BOOL ? px_make(e, PX_PRED, "not.pred %s", differ(e, o)) : test(e, o);
}

static px_name same(px_emitter *e, const operation *o) {
    return px_make(e, px_class_of(o->type), "mov.%s %s", px_untyped(o->type), px_bits(e, o->args[0]));
}

static px_name rounded(px_emitter *e, const operation *o) {
    const char *type = px_typed(o->type, false);
    return px_make(e, px_class_of(o->type), "%s.%s.%s %s", o->mnemonic, type, type, o->x[0]);
}

/* PTX takes the sign first. */
static px_name with_sign(px_emitter *e, const operation *o) {
    return px_make(e, px_class_of(o->type), "copysign.%s %s, %s", px_typed(o->type, false), o->x[1], o->x[0]);
}

static px_name choose(px_emitter *e, bl_type type, px_name condition, px_name a, px_name b) {
    return px_make(e, px_class_of(type), "selp.%s %s, %s, %s", px_untyped(type), a, b, condition);
}

static px_name zero_wins(px_emitter *e, const operation *o) {
    const char *type = px_typed(o->type, false);
    px_name zero = px_real(e, o->type, 0),
            first = px_make(e, PX_PRED, "setp.eq.%s %s, %s", type, o->x[0], zero);
    px_name either = px_make(e, PX_PRED, "setp.eq.or.%s %s, %s, %s", type, o->x[1], zero, first);
    return choose(e, o->type, either, "0", typed(e, o));
}

/* The divisors whose results PTX leaves open, 0 and -1, are replaced by 1. That gives the right remainder. */
static px_name modulo(px_emitter *e, const operation *o) {
    bl_value divisor = o->args[1];
    if (!divisor->region && divisor->bits && divisor->bits != bl_all_ones(o->type)) return typed(e, o);
    const char *type = px_typed(o->type, o->is_signed);
    px_name open = px_make(e, PX_PRED, "setp.eq.%s %s, 0", type, o->x[1]);
    if (o->is_signed) open = px_make(e, PX_PRED, "setp.eq.or.%s %s, -1, %s", type, o->x[1], open);
    operation safe = *o;
    safe.x[1] = choose(e, o->type, open, "1", o->x[1]);
    return typed(e, &safe);
}

static px_name quotient(px_emitter *e, const operation *o) {
    bl_value divisor = o->args[1];
    px_name result = modulo(e, o);
    if (!divisor->region && divisor->bits && divisor->bits != bl_all_ones(o->type)) return result;
    const char *type = px_typed(o->type, o->is_signed);
    if (o->is_signed) {
        px_name negated = px_narrow(e, o->type, px_make(e, px_class_of(o->type), "neg.%s %s", type, o->x[0]));
        result = choose(e, o->type, px_make(e, PX_PRED, "setp.eq.%s %s, -1", type, o->x[1]), negated, result);
    }
    return choose(e, o->type, px_make(e, PX_PRED, "setp.eq.%s %s, 0", type, o->x[1]), "0", result);
}

/* PTX clamps the amount, and wants it in 32 bits. */
static operation with_amount(px_emitter *e, const operation *o) {
    operation shift = *o;
    uint32_t last = bl_type_bits(o->type) - 1;
    px_name amount = o->x[1];
    if (o->args[1]->region && o->type == BL_I64) amount = px_make(e, PX_32, "cvt.u32.u64 %s", amount);
    shift.x[1] = o->args[1]->region ? px_make(e, PX_32, "and.b32 %s, %u", amount, last)
                                    : px_number(e, o->args[1]->bits & last);
    return shift;
}

static px_name shift_left(px_emitter *e, const operation *o) {
    operation shift = with_amount(e, o);
    return px_narrow(e, o->type, logical(e, &shift));
}

static px_name shift_right(px_emitter *e, const operation *o) {
    operation shift = with_amount(e, o);
    return typed(e, &shift);
}

static px_name count_bits(px_emitter *e, const operation *o) {
    px_name count = with_suffix(e, o, PX_32, px_untyped(o->type));
    return o->type == BL_I64 ? px_make(e, PX_64, "cvt.u64.u32 %s", count) : count;
}

static px_name leading_zeros(px_emitter *e, const operation *o) {
    uint32_t bits = bl_type_bits(o->type);
    return bits < 32 ? px_make(e, PX_32, "sub.u32 %s, %u", count_bits(e, o), 32 - bits) : count_bits(e, o);
}

static px_name trailing_zeros(px_emitter *e, const operation *o) {
    uint32_t bits = bl_type_bits(o->type);
    operation reversed = *o;
    px_name x = bits < 32 ? px_make(e, PX_32, "or.b32 %s, %u", o->x[0], 1U << bits) : o->x[0];
    reversed.x[0] = px_make(e, px_class_of(o->type), "brev.%s %s", px_untyped(o->type), x);
    return count_bits(e, &reversed);
}

static const struct {
    form_fn *form;
    const char *mnemonic;
    bool is_signed;
} forms[BL_OP_COUNT] = {
    [BL_OP_add] = {typed, "add.rn", false},       [BL_OP_sub] = {typed, "sub.rn", false},
    [BL_OP_mul] = {typed, "mul.rn", false},       [BL_OP_mulz] = {zero_wins, "mul.rn", false},
    [BL_OP_div] = {typed, "div.rn", false},       [BL_OP_fma] = {typed, "fma.rn", false},
    [BL_OP_neg] = {typed, "neg", false},          [BL_OP_abs] = {typed, "abs", false},
    [BL_OP_copysign] = {with_sign, NULL, false},  [BL_OP_sqrt] = {typed, "sqrt.rn", false},
    [BL_OP_floor] = {rounded, "cvt.rmi", false},  [BL_OP_ceil] = {rounded, "cvt.rpi", false},
    [BL_OP_trunc] = {rounded, "cvt.rzi", false},  [BL_OP_round] = {rounded, "cvt.rni", false},
    [BL_OP_detach] = {same, NULL, false},         [BL_OP_iadd] = {typed, "add", false},
    [BL_OP_isub] = {typed, "sub", false},         [BL_OP_imul] = {typed, "mul.lo", false},
    [BL_OP_sdiv] = {quotient, "div", true},       [BL_OP_udiv] = {quotient, "div", false},
    [BL_OP_srem] = {modulo, "rem", true},         [BL_OP_urem] = {modulo, "rem", false},
    [BL_OP_and] = {logical, "and", false},        [BL_OP_or] = {logical, "or", false},
    [BL_OP_xor] = {logical, "xor", false},        [BL_OP_shl] = {shift_left, "shl", false},
    [BL_OP_lshr] = {shift_right, "shr", false},   [BL_OP_ashr] = {shift_right, "shr", true},
    [BL_OP_unscale] = {shift_right, "shr", true}, [BL_OP_popcount] = {count_bits, "popc", false},
    [BL_OP_clz] = {leading_zeros, "clz", false},  [BL_OP_ctz] = {trailing_zeros, "clz", false},
    [BL_OP_eq] = {test, "setp.eq", false},        [BL_OP_ne] = {test, "setp.neu", false},
    [BL_OP_lt] = {test, "setp.lt", false},        [BL_OP_le] = {test, "setp.le", false},
    [BL_OP_ieq] = {equal, "setp.eq", false},      [BL_OP_ine] = {differ, "setp.ne", false},
    [BL_OP_slt] = {test, "setp.lt", true},        [BL_OP_sle] = {test, "setp.le", true},
    [BL_OP_ult] = {test, "setp.lt", false},       [BL_OP_ule] = {test, "setp.le", false},
};

px_name px_arithmetic(px_emitter *e, const bl_inst *inst) {
    if (!forms[inst->op].form)
        bl_throw(BL_UNSUPPORTED, "%s still has %s, which must be expanded before compiling", e->func->name,
                 bl_ops[inst->op].name);
    operation o = {.mnemonic = forms[inst->op].mnemonic,
                   .type = inst->args[0]->type,
                   .is_signed = forms[inst->op].is_signed,
                   .args = inst->args,
                   .count = inst->arg_count};
    for (uint32_t i = 0; i < o.count; i++) {
        o.x[i] = px_value(e, inst->args[i]);
        if (o.is_signed) o.x[i] = px_sign_extend(e, o.type, o.x[i]);
    }
    return forms[inst->op].form(e, &o);
}

px_name px_add(px_emitter *e, bl_type type, px_name a, px_name b) {
    if (type != BL_F16)
        return typed(e, &(operation){bl_is_float(type) ? "add.rn" : "add", type, .count = 2, .x = {a, b}});
    /* A float has over twice the digits of a half, so rounding twice does no harm. */
    a = px_convert_float(e, BL_F32, BL_F16, a);
    b = px_convert_float(e, BL_F32, BL_F16, b);
    return px_convert_float(e, BL_F16, BL_F32, px_make(e, PX_32, "add.rn.f32 %s, %s", a, b));
}
