/* Terms that are computed lane by lane, and what is folded instead of being made. */
#include "array/graph/term.h"
#include "ir/eval.h"

#include <math.h>

bl_status bl_literal_on(bl_term **out, bl_type type, size_t size, uint64_t bits, bl_device device) {
    bits = size ? bits & bl_all_ones(type) : 0;
    return bl_term_share(out, &(bl_term_form){BL_LITERAL_TERM, type, device, size, .bits = bits});
}

bl_status bl_term_literal(bl_term **out, bl_type type, size_t size, uint64_t bits) {
    *out = NULL;
    if (type >= BL_MEM) return bl_fail(BL_INVALID, "an array cannot have type number %d", type);
    BL_LOCKED;
    return bl_literal_on(out, type, size, bits, BL_DEVICE_CPU);
}

bl_status bl_term_counter(bl_term **out, size_t size) {
    if (size <= 1) return bl_term_literal(out, BL_I32, size, 0);
    BL_LOCKED;
    return bl_term_share(out, &(bl_term_form){BL_COUNTER_TERM, BL_I32, .size = size});
}

bl_status bl_term_broadcast(bl_term **out, bl_term *term, size_t size) {
    BL_LOCKED;
    *out = NULL;
    if (term->size == size) return bl_term_hold(out, term);
    if (term->size != 1)
        return bl_fail(BL_INVALID, "an array of size %u cannot be broadcast to size %zu", term->size, size);
    if (size == 0 || term->kind == BL_LITERAL_TERM)
        return bl_literal_on(out, term->type, size, term->bits, term->device);
    return bl_term_share(out, &(bl_term_form){BL_COPY_TERM, term->type, 0, size, 0, &term, 1, 0});
}

static bool is(const bl_term *t, double value) {
    if (t->kind != BL_LITERAL_TERM) return false;
    if (bl_is_float(t->type)) return bl_double_of_bits(t->type, t->bits) == value;
    return t->bits == (value < 0 ? bl_all_ones(t->type) : (uint64_t)value);
}

/* The operand that a commutative operation gives, if the other leaves it alone or it swallows the other. */
static bl_term *survivor(bl_term *const args[3], double neutral, const double *absorbing) {
    for (int side = 0; side < 2; side++) {
        if (absorbing && is(args[side], *absorbing)) return args[side];
        if (is(args[side], neutral)) return args[!side];
    }
    return NULL;
}

/* The operand that equals the result, if there is one. */
static bl_term *shortcut(bl_op op, bl_term *const args[3]) {
    switch (op) {
    case BL_OP_add:
    case BL_OP_iadd:
    case BL_OP_xor: return survivor(args, 0, NULL);
    case BL_OP_mul:
    case BL_OP_mulz:
    case BL_OP_imul: return survivor(args, 1, &(double){0});
    case BL_OP_and: return args[0] == args[1] ? args[0] : survivor(args, -1, &(double){0});
    case BL_OP_or: return args[0] == args[1] ? args[0] : survivor(args, 0, &(double){-1});
    case BL_OP_sub:
    case BL_OP_isub:
    case BL_OP_shl:
    case BL_OP_lshr:
    case BL_OP_ashr: return is(args[1], 0) ? args[0] : NULL;
    case BL_OP_div:
    case BL_OP_sdiv:
    case BL_OP_udiv: return is(args[1], 1) ? args[0] : NULL;
    case BL_OP_fma: return is(args[0], 0) || is(args[1], 0) ? args[2] : NULL;
    case BL_OP_select:
        if (args[1] == args[2] || is(args[0], 1)) return args[1];
        return is(args[0], 0) ? args[2] : NULL;
    default: return NULL;
    }
}

static bool is_nan(bl_type type, uint64_t bits) {
    return bl_is_float(type) && isnan(bl_double_of_bits(type, bits));
}

static bl_device device_among(bl_term *const *args, bl_op op) {
    bl_device device = BL_DEVICE_CPU;
    for (int i = 0; i < bl_ops[op].arg_count && args[i]; i++) device |= args[i]->device;
    return device;
}

/* The operation itself, or its value if all operands are literals. */
static bl_status make(bl_term **out, bl_op op, bl_type type, size_t size, bl_term *const *args) {
    uint32_t count = bl_ops[op].arg_count, literals = 0;
    uint64_t bits[3] = {0};
    bl_type from = type;
    for (; literals < count && args[literals] && args[literals]->kind == BL_LITERAL_TERM; literals++) {
        bits[literals] = args[literals]->bits;
        from = args[literals]->type;
    }
    if (size == 0) return bl_literal_on(out, type, 0, 0, device_among(args, op));
    if (literals == count) {
        uint64_t value = bl_eval(op, type, from, bits);
        if (!is_nan(type, value) || !bl_graph_flag_is_set(BL_GRAPH_FIND_NANS))
            return bl_literal_on(out, type, size, value, device_among(args, op));
    }
    return bl_term_share(out, &(bl_term_form){BL_OP_TERM, type, op, size, 0, args, count, 0});
}

static bool accepts(bl_op op, bl_type type) {
    if (op == BL_OP_select) return true;
    if (type == BL_BOOL)
        return op == BL_OP_and || op == BL_OP_or || op == BL_OP_xor || op == BL_OP_ieq || op == BL_OP_ine;
    return op != BL_OP_unscale && bl_op_is(op, bl_is_float(type) ? BL_ON_FLOATS : BL_ON_INTS);
}

static bl_status check_operands(size_t *size, bl_type *common, bl_op op, bl_term *const args[3]) {
    if (op >= BL_OP_COUNT || !(op == BL_OP_select || bl_op_is(op, BL_ON_FLOATS | BL_ON_INTS)))
        return bl_fail(BL_INVALID, "operation number %d does not apply to arrays", op);
    const char *name = bl_ops[op].name;
    int first = op == BL_OP_select;
    if (!args[first]) return bl_fail(BL_INVALID, "%s lacks an operand", name);
    *common = args[first]->type;
    for (int i = 0; i < bl_ops[op].arg_count; i++) {
        if (!args[i]) return bl_fail(BL_INVALID, "%s lacks an operand", name);
        bl_type type = args[i]->type;
        if (i < first ? type != BL_BOOL : type != *common || !accepts(op, type))
            return bl_fail(BL_INVALID, "operand %d of %s cannot have type %s", i, name, bl_type_name(type));
        BL_TRY(bl_size_join(size, args[i]->size));
    }
    return BL_OK;
}

static bl_status apply_to_halves(bl_term **out, bl_op op, size_t size, bl_term *const args[3]) {
    bl_term *wide[4] = {0};
    bl_type type = bl_op_is(op, BL_IS_TEST) ? BL_BOOL : BL_F32;
    bl_status status = BL_OK;
    for (int i = 0; i < bl_ops[op].arg_count && status == BL_OK; i++)
        status = make(&wide[i], BL_OP_convert, BL_F32, args[i]->size, &args[i]);
    if (status == BL_OK) status = make(&wide[3], op, type, size, wide);
    if (status == BL_OK) status = bl_term_cast(out, BL_OP_convert, type == BL_BOOL ? type : BL_F16, wide[3]);
    bl_terms_release(wide, BL_COUNT(wide));
    return status;
}

bl_status bl_term_apply(bl_term **out, bl_op op, bl_term *const args[3]) {
    BL_LOCKED;
    *out = NULL;
    size_t size = 1;
    bl_type type = BL_BOOL;
    BL_TRY(check_operands(&size, &type, op, args));
    bool literals = op != BL_OP_select;
    for (int i = 0; i < bl_ops[op].arg_count; i++) literals &= args[i]->kind == BL_LITERAL_TERM;
    bl_term *same = literals ? NULL : shortcut(op, args);
    if (same) {
        BL_TRY(bl_term_broadcast(out, same, size));
        return bl_term_send(out, device_among(args, op));
    }
    if (type == BL_F16 && op != BL_OP_select) return apply_to_halves(out, op, size, args);
    return make(out, op, bl_op_is(op, BL_IS_TEST) ? BL_BOOL : type, size, args);
}

static bl_status is_not_zero(bl_term **out, bl_term *term) {
    bl_term *zero = NULL;
    BL_TRY(bl_term_literal(&zero, term->type, 1, 0));
    bl_op op = bl_is_float(term->type) ? BL_OP_ne : BL_OP_ine;
    bl_status status = bl_term_apply(out, op, (bl_term *[3]){term, zero});
    bl_term_release(zero);
    return status;
}

static bl_status convert_twice(bl_term **out, bl_op first, bl_type between, bl_op second, bl_type type,
                               bl_term *term) {
    bl_term *step = NULL;
    BL_TRY(make(&step, first, between, term->size, &term));
    bl_status status = make(out, second, type, term->size, &step);
    bl_term_release(step);
    return status;
}

static bl_status reinterpret(bl_term **out, bl_type type, bl_term *term) {
    bl_type from = term->type;
    if (bl_type_size(from) != bl_type_size(type))
        return bl_fail(BL_INVALID, "%s cannot be reinterpreted as %s, which has another size",
                       bl_type_name(from), bl_type_name(type));
    if (type == BL_BOOL) return is_not_zero(out, term);
    return make(out, from == BL_BOOL ? BL_OP_uconvert : BL_OP_bitcast, type, term->size, &term);
}

bl_status bl_term_cast(bl_term **out, bl_op op, bl_type type, bl_term *term) {
    BL_LOCKED;
    *out = NULL;
    bl_type from = term->type;
    if (type >= BL_MEM || (op != BL_OP_convert && op != BL_OP_uconvert && op != BL_OP_bitcast))
        return bl_fail(BL_INVALID, "operation %d to type %d is not a cast", op, type);
    if (from == type) return bl_term_hold(out, term);
    if (op == BL_OP_bitcast) return reinterpret(out, type, term);
    if (type == BL_BOOL) return is_not_zero(out, term);
    if (bl_is_float(from) && bl_is_float(type)) return make(out, BL_OP_convert, type, term->size, &term);
    if (from == BL_BOOL) op = BL_OP_uconvert;
    /* An integer that f32 has to round is already infinite in f16. */
    if (from == BL_F16) return convert_twice(out, BL_OP_convert, BL_F32, op, type, term);
    if (type == BL_F16) return convert_twice(out, op, BL_F32, BL_OP_convert, type, term);
    return make(out, op, type, term->size, &term);
}
