/* The public elementwise operations: their checks, and those on floats in terms of ops.def. */
#include "array/integer.h"
#include "array/record.h"
#include "array/special.h"
#include "array/trace.h"

#include <string.h>

static const struct {
    const char *name;
    uint32_t operand_count;
    const char *takes;
} ops[BL_ARRAY_OP_COUNT] = {
#define OP(NAME, name, operands, takes) {#name, operands, takes},
    BL_ARRAY_OPS(OP)
#undef OP
};

static bl_array_type integers_like(bl_array_type type) {
    return type == BL_ARRAY_F16 ? BL_ARRAY_U16 : type == BL_ARRAY_F32 ? BL_ARRAY_U32 : BL_ARRAY_U64;
}

static bl_taped on_bits(bl_maker *m, bl_array_op op, bl_array_type type, bl_taped *x) {
    uint32_t count = ops[op].operand_count;
    uint64_t trace = bl_trace_place(m, x, count);
    bl_term *bits[2] = {0};
    for (uint32_t k = 0; k < count; k++)
        bits[k] = bl_make_cast(m, BL_OP_bitcast, bl_stored_as(integers_like(type)), x[k].term);
    bl_term *result = bl_make_integer_op(m, op, integers_like(type), bits[0], bits[1], NULL);
    return bl_record_refusal(m, bl_make_cast(m, BL_OP_bitcast, bl_stored_as(type), result), x, count, trace,
                             "an operation on the bits of a float");
}

/* Takes `a` where `better` holds, and where `odd` is NaN. */
static bl_taped choose(bl_maker *m, bl_taped a, bl_taped b, bl_term *better, bl_term *odd) {
    return BL_RECORD(m, select, bl_untaped(BL_MAKE(m, or, better, BL_MAKE(m, ne, odd, odd))), a, b);
}

/* The slope at 0 is 0. */
static bl_taped magnitude(bl_maker *m, bl_type type, bl_taped a) {
    bl_taped plain = BL_RECORD(m, abs, a);
    if (!a.node && !bl_flow_tracing()) return plain;
    bl_term *zero = bl_make_bits(m, type, 0);
    return BL_RECORD(m, select, bl_untaped(BL_MAKE(m, eq, a.term, zero)), bl_untaped(zero), plain);
}

static bl_taped copy(bl_maker *m, bl_taped a) {
    uint64_t trace = bl_trace_place(m, &a, 1);
    return bl_record_copy(m, a.node, a.term, trace);
}

static bl_taped on_floats(bl_maker *m, bl_array_op op, bl_array_type array_type, bl_taped x[3]) {
    bl_type type = bl_stored_as(array_type);
    bl_term *a = x[0].term, *b = x[1].term;
    switch (op) {
#define SAME(NAME, name) \
    case BL_ARRAY_##NAME: return bl_record(m, BL_OP_##name, x);
        /* clang-format off */
    SAME(SELECT, select) SAME(NEG, neg)     SAME(ADD, add)     SAME(SUB, sub)     SAME(MUL, mul)
    SAME(DIV, div)       SAME(FMA, fma)     SAME(FLOOR, floor) SAME(CEIL, ceil)   SAME(TRUNC, trunc)
    SAME(ROUND, round)   SAME(SQRT, sqrt)   SAME(SIN, sin)     SAME(COS, cos)     SAME(TAN, tan)
    SAME(ASIN, asin)     SAME(ACOS, acos)   SAME(ATAN, atan)   SAME(ATAN2, atan2) SAME(EXP, exp)
    SAME(EXP2, exp2)     SAME(LOG, log)     SAME(LOG2, log2)   SAME(POW, pow)     SAME(TANH, tanh)
    SAME(COPYSIGN, copysign)
        /* clang-format on */
        case BL_ARRAY_COPY:
        return copy(m, x[0]);
    case BL_ARRAY_ABS: return magnitude(m, type, x[0]);
    case BL_ARRAY_RCP: return BL_RECORD(m, div, bl_untaped(bl_make_number(m, type, 1)), x[0]);
    case BL_ARRAY_RSQRT:
        return BL_RECORD(m, div, bl_untaped(bl_make_number(m, type, 1)), BL_RECORD(m, sqrt, x[0]));
    case BL_ARRAY_MINIMUM: return choose(m, x[0], x[1], BL_MAKE(m, le, a, b), a);
    case BL_ARRAY_MAXIMUM: return choose(m, x[0], x[1], BL_MAKE(m, lt, b, a), a);
    case BL_ARRAY_FMIN: return choose(m, x[0], x[1], BL_MAKE(m, le, a, b), b);
    case BL_ARRAY_FMAX: return choose(m, x[0], x[1], BL_MAKE(m, lt, b, a), b);
    case BL_ARRAY_EQ: return bl_untaped(BL_MAKE(m, eq, a, b));
    case BL_ARRAY_NE: return bl_untaped(BL_MAKE(m, ne, a, b));
    case BL_ARRAY_LT: return bl_untaped(BL_MAKE(m, lt, a, b));
    case BL_ARRAY_LE: return bl_untaped(BL_MAKE(m, le, a, b));
    case BL_ARRAY_GT: return bl_untaped(BL_MAKE(m, lt, b, a));
    case BL_ARRAY_GE: return bl_untaped(BL_MAKE(m, le, b, a));
    case BL_ARRAY_NOT:
    case BL_ARRAY_AND:
    case BL_ARRAY_OR:
    case BL_ARRAY_XOR: return on_bits(m, op, array_type, x);
        default : return bl_record_special(m, ops[op].name, type, x, ops[op].operand_count);
    }
}

static bl_taped with_mask(bl_maker *m, bl_array_op op, bl_array_type type, const bl_taped *x) {
    bool keeps = op == BL_ARRAY_AND;
    bl_taped filler = bl_untaped(bl_make_bits(m, bl_stored_as(type), keeps ? 0 : UINT64_MAX));
    return BL_RECORD(m, select, x[1], keeps ? x[0] : filler, keeps ? filler : x[0]);
}

static bl_status check_operands(bl_array_op op, bl_array *const *operands, bool masks) {
    uint32_t first = op == BL_ARRAY_SELECT;
    bl_array_type type = operands[first]->type;
    const char *name = ops[op].name, *type_name = bl_array_type_name(type);
    if (!strchr(ops[op].takes, type_name[0]))
        return bl_fail(BL_INVALID, "%s does not take %s", name, type_name);
    if (first && operands[0]->type != BL_ARRAY_BOOL)
        return bl_fail(BL_INVALID, "select chooses by bools, not by %s",
                       bl_array_type_name(operands[0]->type));
    for (uint32_t k = first + 1; !masks && k < ops[op].operand_count; k++)
        if (operands[k]->type != type)
            return bl_fail(BL_INVALID, "%s takes operands of one type, not %s and %s", name, type_name,
                           bl_array_type_name(operands[k]->type));
    return BL_OK;
}

bl_status bl_array_apply(bl_array **out, bl_array_op op, bl_array *const *operands) {
    *out = NULL;
    if ((unsigned)op >= BL_ARRAY_OP_COUNT) return bl_fail(BL_INVALID, "there is no operation %d", (int)op);
    bl_array_type type = operands[op == BL_ARRAY_SELECT]->type;
    bool masks = (op == BL_ARRAY_AND || op == BL_ARRAY_OR) && type != BL_ARRAY_BOOL &&
                 operands[1]->type == BL_ARRAY_BOOL;
    BL_TRY(check_operands(op, operands, masks));

    bl_maker m;
    bl_maker_begin(&m);
    bl_taped x[3] = {0}, result;
    for (uint32_t k = 0; k < ops[op].operand_count; k++) x[k] = bl_take(&m, operands[k]);
    if (masks) result = with_mask(&m, op, type, x);
    else if (bl_holds_floats(type)) result = on_floats(&m, op, type, x);
    else result = bl_untaped(bl_make_integer_op(&m, op, type, x[0].term, x[1].term, x[2].term));
    return bl_finish_with(&m, out, op >= BL_ARRAY_EQ && op <= BL_ARRAY_GE ? BL_ARRAY_BOOL : type, result);
}

bl_status bl_array_cast(bl_array **out, bl_array *array, bl_array_type type) {
    *out = NULL;
    if (!bl_array_type_size(type)) return bl_fail(BL_INVALID, "there is no array type %d", (int)type);
    if (type == array->type) return bl_grad_share(out, array);
    bl_maker m;
    bl_maker_begin(&m);
    if (bl_holds_floats(array->type) && bl_holds_floats(type))
        return bl_finish_with(&m, out, type, bl_record_convert(&m, bl_stored_as(type), bl_take(&m, array)));
    bool is_signed = bl_holds_signed(bl_holds_floats(array->type) ? type : array->type);
    bl_term *x = array->term;
    /* As on a GPU, NaN gives 0. Programs index with what they computed, and rely on that. */
    if (bl_holds_floats(array->type) && type != BL_ARRAY_BOOL)
        x = bl_make_masked(&m, BL_MAKE(&m, eq, x, x), x);
    bl_term *term = bl_make_cast(&m, is_signed ? BL_OP_convert : BL_OP_uconvert, bl_stored_as(type), x);
    return bl_finish_with(&m, out, type, bl_untaped(term));
}

bl_status bl_array_reinterpret(bl_array **out, bl_array *array, bl_array_type type) {
    *out = NULL;
    if (bl_array_type_size(type) != bl_array_type_size(array->type))
        return bl_fail(BL_INVALID, "cannot reinterpret %s as %s, which has another size",
                       bl_array_type_name(array->type), bl_array_type_name(type));
    if (type == BL_ARRAY_BOOL || array->type == BL_ARRAY_BOOL) return bl_array_cast(out, array, type);
    bl_maker m;
    bl_maker_begin(&m);
    bl_term *term = bl_make_cast(&m, BL_OP_bitcast, bl_stored_as(type), bl_trace_detach(&m, array->term));
    return bl_finish_with(&m, out, type, bl_untaped(term));
}
