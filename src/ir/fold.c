/* Every rule here is exact, so x + 0 and x * 0 stay as they are for floats. Integer constants move to the
 * right and outwards, which leaves an index as `something + constant` for the passes that compare them. */
#include "ir/fold.h"

#include "ir/eval.h"

#include <math.h>

/* A rule looks no deeper than this, which bounds its recursion. */
enum { MAX_DEPTH = 8 };

static bool is_bits(bl_value v, uint64_t bits) { return bl_is_constant(v) && v->bits == bits; }
static bool is_ones(bl_value v) { return is_bits(v, bl_all_ones(v->type)); }
static bool is_number(bl_value v, double x) { return is_bits(v, bl_bits_of_double(v->type, x)); }
static bl_value operand(bl_value v, int index) { return v->inst->args[index]; }

/* Whether v is `something op constant`. */
static bool is_by_constant(bl_value v, bl_op op) {
    return bl_is_result_of(v, op) && bl_is_constant(operand(v, 1));
}

static bool is_not(bl_value v) { return bl_is_result_of(v, BL_OP_xor) && is_ones(operand(v, 1)); }

static bool commutes(bl_op op) {
    return op == BL_OP_add || op == BL_OP_mul || op == BL_OP_mulz || op == BL_OP_iadd || op == BL_OP_imul ||
           op == BL_OP_and || op == BL_OP_or || op == BL_OP_xor || op == BL_OP_ieq || op == BL_OP_ine;
}

static bl_value exact_reciprocal(bl_builder *b, bl_value v) {
    int exponent = 0;
    double x = bl_double_of_bits(v->type, v->bits);
    if (!bl_is_constant(v) || fabs(frexp(x, &exponent)) != 0.5 || exponent < -100 || exponent > 100)
        return NULL;
    return bl_float(b, v->type, 1 / x);
}

static bl_value fold_float(bl_builder *b, bl_op op, bl_value x, bl_value y) {
    switch (op) {
    case BL_OP_add: return is_number(y, -0.0) ? x : NULL;
    case BL_OP_sub: return is_number(y, 0) ? x : NULL;
    case BL_OP_mul: return is_number(y, 1) ? x : is_number(y, -1) ? BL_OP(b, neg, x) : NULL;
    case BL_OP_mulz: return is_number(y, 0) || is_number(y, -0.0) ? bl_zero(b, x->type) : NULL;
    case BL_OP_neg: return bl_is_result_of(x, BL_OP_neg) ? operand(x, 0) : NULL;
    case BL_OP_div: {
        bl_value reciprocal = exact_reciprocal(b, y);
        return reciprocal ? BL_OP(b, mul, x, reciprocal) : NULL;
    }
    default: return NULL;
    }
}

static bl_value fold_sum(bl_builder *b, bl_value x, bl_value y) {
    if (is_bits(y, 0)) return x;
    if (is_by_constant(x, BL_OP_iadd)) {
        if (bl_is_constant(y)) return BL_OP(b, iadd, operand(x, 0), BL_OP(b, iadd, operand(x, 1), y));
        return BL_OP(b, iadd, BL_OP(b, iadd, operand(x, 0), y), operand(x, 1));
    }
    if (is_by_constant(y, BL_OP_iadd)) return BL_OP(b, iadd, BL_OP(b, iadd, x, operand(y, 0)), operand(y, 1));
    return NULL;
}

static bl_value fold_product(bl_builder *b, bl_value x, bl_value y) {
    if (!bl_is_constant(y)) return NULL;
    if (y->bits <= 1) return y->bits ? x : y;
    if (is_by_constant(x, BL_OP_imul)) return BL_OP(b, imul, operand(x, 0), BL_OP(b, imul, operand(x, 1), y));
    if (is_by_constant(x, BL_OP_iadd))
        return BL_OP(b, iadd, BL_OP(b, imul, operand(x, 0), y), BL_OP(b, imul, operand(x, 1), y));
    return NULL;
}

/* Whether the offset is visibly a multiple of 2^shift. */
static bool divides(bl_value offset, uint64_t shift, int depth) {
    if (bl_is_constant(offset)) return offset->bits >> shift << shift == offset->bits;
    if (is_by_constant(offset, BL_OP_imul)) return divides(operand(offset, 1), shift, depth);
    return depth < MAX_DEPTH && bl_is_result_of(offset, BL_OP_iadd) &&
           divides(operand(offset, 0), shift, depth + 1) && divides(operand(offset, 1), shift, depth + 1);
}

static bool is_short_sum(bl_value v) {
    int terms = 0;
    for (; terms < MAX_DEPTH && bl_is_result_of(v, BL_OP_iadd); terms++) v = operand(v, 0);
    return terms < MAX_DEPTH;
}

static bl_value fold_unscale(bl_builder *b, bl_value x, bl_value shift) {
    if (!bl_is_constant(shift) || shift->bits >= bl_type_bits(x->type)) return NULL;
    if (shift->bits == 0) return x;
    bool sum = bl_is_result_of(x, BL_OP_iadd);
    if (!(sum || is_by_constant(x, BL_OP_imul)) || !divides(operand(x, 1), shift->bits, 0)) return NULL;
    bl_value left = operand(x, 0), right = BL_OP(b, unscale, operand(x, 1), shift);
    if (!sum) return BL_OP(b, imul, left, right);
    bl_op op = is_short_sum(left) ? BL_OP_unscale : BL_OP_ashr;
    return BL_OP(b, iadd, bl_apply(b, op, (bl_value[3]){left, shift}), right);
}

/* Sees through the integers in which C keeps truth values and the importer keeps its place. */
static bl_value fold_equality(bl_builder *b, bl_op op, bl_value x, bl_value y) {
    if (x == y) return bl_bool(b, op == BL_OP_ieq);
    if (!bl_is_constant(y)) return NULL;
    if (x->type == BL_BOOL) return y->bits == (op == BL_OP_ieq) ? x : bl_not(b, x);
    bl_value yes, no;
    if (bl_is_result_of(x, BL_OP_uconvert) && operand(x, 0)->type == BL_BOOL)
        yes = bl_constant(b, x->type, 1), no = bl_zero(b, x->type);
    else if (bl_is_result_of(x, BL_OP_select) && bl_is_constant(operand(x, 1)) &&
             bl_is_constant(operand(x, 2)))
        yes = operand(x, 1), no = operand(x, 2);
    else return NULL;
    bool equal = op == BL_OP_ieq;
    return BL_OP(b, select, operand(x, 0), bl_bool(b, (yes == y) == equal), bl_bool(b, (no == y) == equal));
}

static bool opposes(bl_value x, bl_value y) {
    return (is_not(x) && operand(x, 0) == y) || (is_not(y) && operand(y, 0) == x);
}

static bl_value fold_int(bl_builder *b, bl_op op, bl_value x, bl_value y) {
    bl_type type = x->type;
    switch (op) {
    case BL_OP_iadd: return fold_sum(b, x, y);
    case BL_OP_imul: return fold_product(b, x, y);
    case BL_OP_isub:
        if (x == y) return bl_zero(b, type);
        return bl_is_constant(y) ? BL_OP(b, iadd, x, bl_constant(b, type, -y->bits)) : NULL;
    case BL_OP_shl:
        return bl_is_constant(y) ? BL_OP(b, imul, x, BL_OP(b, shl, bl_constant(b, type, 1), y)) : NULL;
    case BL_OP_lshr:
    case BL_OP_ashr: return is_bits(y, 0) ? x : NULL;
    case BL_OP_sdiv:
    case BL_OP_udiv: return is_bits(y, 1) ? x : NULL;
    case BL_OP_unscale: return fold_unscale(b, x, y);
    case BL_OP_and:
        if (opposes(x, y)) return bl_zero(b, type);
        return x == y || is_ones(y) ? x : is_bits(y, 0) ? y : NULL;
    case BL_OP_or:
        if (opposes(x, y)) return bl_constant(b, type, UINT64_MAX);
        return x == y || is_bits(y, 0) ? x : is_ones(y) ? y : NULL;
    case BL_OP_xor:
        if (is_by_constant(x, BL_OP_xor) && operand(x, 1) == y) return operand(x, 0);
        return x == y ? bl_zero(b, type) : is_bits(y, 0) ? x : NULL;
    case BL_OP_ieq:
    case BL_OP_ine: return fold_equality(b, op, x, y);
    case BL_OP_ult: return is_bits(y, 0) ? bl_bool(b, false) : NULL;
    default: return NULL;
    }
}

static bl_value fold_select(bl_builder *b, bl_value c, bl_value x, bl_value y) {
    if (!c->region) return c->bits ? x : y;
    if (x == y || y->kind == BL_UNDEFINED) return x;
    if (x->kind == BL_UNDEFINED) return y;
    if (is_not(c)) return BL_OP(b, select, operand(c, 0), y, x);
    if (bl_is_result_of(x, BL_OP_select) && operand(x, 0) == c) return BL_OP(b, select, c, operand(x, 1), y);
    if (bl_is_result_of(y, BL_OP_select) && operand(y, 0) == c) return BL_OP(b, select, c, x, operand(y, 2));
    if (x->type != BL_BOOL) return NULL;
    if (bl_is_constant(x)) return x->bits ? BL_OP(b, or, c, y) : BL_OP(b, and, bl_not(b, c), y);
    if (bl_is_constant(y)) return y->bits ? BL_OP(b, or, bl_not(b, c), x) : BL_OP(b, and, c, x);
    return NULL;
}

static bool is_widened(bl_value v) {
    if (!bl_is_result_of(v, BL_OP_convert) && !bl_is_result_of(v, BL_OP_uconvert)) return false;
    return operand(v, 0)->type < v->type && v->type <= BL_I64;
}

/* Whether a wide integer is only sums and products of narrow ones, as C's index arithmetic is. */
static bool narrows(bl_value v, int depth) {
    if (bl_is_constant(v) || is_widened(v)) return true;
    bool ring =
        bl_is_result_of(v, BL_OP_iadd) || bl_is_result_of(v, BL_OP_isub) || bl_is_result_of(v, BL_OP_imul);
    return ring && depth < MAX_DEPTH / 2 && narrows(operand(v, 0), depth + 1) &&
           narrows(operand(v, 1), depth + 1);
}

static bl_value fold_cast(bl_builder *b, bl_op op, bl_type type, bl_value x) {
    if (x->type == type) return x;
    if (op == BL_OP_bitcast)
        return bl_is_result_of(x, op) && operand(x, 0)->type == type ? operand(x, 0) : NULL;
    if (bl_is_float(type) || bl_is_float(x->type)) return NULL;
    if (is_widened(x) && (type < x->type || x->inst->op == op || x->inst->op == BL_OP_uconvert))
        return bl_cast(b, x->inst->op, type, operand(x, 0));
    if (type > x->type) return NULL;
    if (type == BL_BOOL && bl_is_result_of(x, BL_OP_select) && !operand(x, 1)->region &&
        !operand(x, 2)->region)
        return BL_OP(b, select, operand(x, 0), bl_cast(b, op, type, operand(x, 1)),
                     bl_cast(b, op, type, operand(x, 2)));
    if (type == BL_BOOL || !narrows(x, 0)) return NULL;
    bl_value left = bl_cast(b, op, type, operand(x, 0));
    return bl_apply(b, x->inst->op, (bl_value[3]){left, bl_cast(b, op, type, operand(x, 1))});
}

static bl_value evaluate(bl_builder *b, const bl_inst *form, bl_type type) {
    uint64_t bits[3] = {0};
    bool undefined = true;
    for (uint32_t i = 0; i < form->arg_count; i++) {
        if (form->args[i]->region) return NULL;
        bool is_symbol = (type == BL_PTR || form->args[i]->type == BL_PTR) && form->args[i]->bits;
        if (is_symbol) return NULL;
        bits[i] = form->args[i]->bits;
        undefined &= form->args[i]->kind == BL_UNDEFINED;
    }
    if (undefined && form->arg_count == 1) return bl_undefined(b, type);
    return bl_constant(b, type, bl_eval(form->op, type, form->args[0]->type, bits));
}

static bl_value fold_value(bl_builder *b, const bl_inst *form, bl_type type) {
    bl_op op = form->op;
    if (form->arg_count == 0) return NULL;
    bl_value x = form->args[0], y = form->args[form->arg_count > 1];
    bool cast = op == BL_OP_convert || op == BL_OP_uconvert || op == BL_OP_bitcast;
    if (cast || bl_op_is(op, BL_ON_FLOATS | BL_ON_INTS)) {
        bl_value constant = evaluate(b, form, type);
        if (constant) return constant;
        if (cast) return fold_cast(b, op, type, x);
        if (commutes(op) && bl_is_constant(x)) return bl_apply(b, op, (bl_value[3]){y, x});
        return bl_is_float(x->type) ? fold_float(b, op, x, y) : fold_int(b, op, x, y);
    }
    switch (op) {
    case BL_OP_select: return fold_select(b, x, y, form->args[2]);
    case BL_OP_buffer: return bl_is_result_of(x, BL_OP_handle) ? operand(x, 0) : NULL;
    case BL_OP_handle:
        return x->region ? NULL : x->kind == BL_UNDEFINED ? bl_undefined(b, type) : bl_i32(b, x->bits);
    case BL_OP_offset: return is_bits(y, 0) ? x : NULL;
    case BL_OP_any: return x->varying ? NULL : x;
    default: return NULL;
    }
}

static bool reaches_nothing(const bl_inst *access) {
    bl_value mem = access->args[BL_ARG_MEM];
    return is_bits(access->args[BL_ARG_MASK], 0) ||
           (bl_is_result_of(mem, BL_OP_raw) && operand(mem, 0)->kind == BL_UNDEFINED);
}

bl_value *bl_fold(bl_builder *b, const bl_inst *form, const bl_type *types) {
    if (bl_op_is(form->op, BL_IS_ACCESS) && reaches_nothing(form)) {
        bl_value *zeros = BL_NEW(&b->func->draft, bl_value, form->result_count + 1);
        for (uint32_t i = 0; i < form->result_count; i++) zeros[i] = bl_zero(b, types[i]);
        return zeros;
    }
    bl_value value = bl_op_is(form->op, BL_IS_PURE) ? fold_value(b, form, types[0]) : NULL;
    if (!value) return NULL;
    bl_value *results = BL_NEW(&b->func->draft, bl_value, 1);
    results[0] = value;
    return results;
}

static bool is_outside(bl_value v) { return !v->region || v->region->open; }

/* The one value from outside that every region yields, if they yield anything. */
static bl_value common_yield(const bl_inst *branch, uint32_t index) {
    bl_value common = branch->regions[0]->yields[index];
    for (uint32_t i = 1; i < branch->region_count; i++) {
        bl_value v = branch->regions[i]->yields[index];
        if (common->kind == BL_UNDEFINED) common = v;
        if (v != common && v->kind != BL_UNDEFINED) return NULL;
    }
    return is_outside(common) ? common : NULL;
}

bl_value *bl_fold_branch(bl_builder *b, const bl_inst *branch) {
    bl_value *results = BL_NEW(&b->func->draft, bl_value, branch->result_count);
    for (uint32_t i = 0; i < branch->result_count; i++) {
        results[i] = common_yield(branch, i);
        if (results[i]) continue;
        results[i] = branch->results[i];
        if (branch->op != BL_OP_if) continue;
        bl_value yes = branch->regions[0]->yields[i], no = branch->regions[1]->yields[i];
        if (is_outside(yes) && is_outside(no)) results[i] = BL_OP(b, select, branch->args[0], yes, no);
    }
    return results;
}
