/* Random arithmetic, and the pool of values that it draws from. */
#include "support/program_maker.h"

bl_type maker_type(maker *m) {
    bl_type type = ONE_OF(m, BL_BOOL, BL_BOOL, BL_I8, BL_I16, BL_I32, BL_I32, BL_I32, BL_I64, BL_I64, BL_F16,
                          BL_F32, BL_F32, BL_F32, BL_F64, BL_F64);
    return type == BL_F16 && !has(m, TEST_HALF) ? BL_F32 : type;
}

bl_type maker_carried_type(maker *m) {
    return has(m, TEST_MEM_VALUES) && chance(m, 10) ? BL_MEM : maker_type(m);
}

static bl_value constant(maker *m, bl_type type) {
    return bl_constant(m->b, type, test_random_bits(&m->project->state, type));
}

static bl_value comparison(maker *m, bool uniform) {
    bl_type type = ONE_OF(m, BL_I8, BL_I16, BL_I32, BL_I32, BL_I64, BL_F32, BL_F32, BL_F64);
    bl_op op = bl_is_float(type)
                   ? ONE_OF(m, BL_OP_eq, BL_OP_ne, BL_OP_lt, BL_OP_lt, BL_OP_le, BL_OP_le)
                   : ONE_OF(m, BL_OP_ieq, BL_OP_ine, BL_OP_slt, BL_OP_sle, BL_OP_ult, BL_OP_ule);
    return bl_apply(m->b, op, (bl_value[3]){maker_pick(m, type, uniform), maker_pick(m, type, uniform)});
}

/* Recent values are likelier, which makes the chains that the folder looks for. */
bl_value maker_pick(maker *m, bl_type type, bool uniform) {
    if (type != BL_MEM && chance(m, type == BL_BOOL ? 4 : 12)) return constant(m, type);
    pooled *found = NULL;
    for (uint32_t i = m->pool.count; i-- > 0;) {
        pooled *p = &m->pool.items[i];
        if (p->value->type != type || (uniform && p->value->varying)) continue;
        found = p;
        if (chance(m, 40)) break;
    }
    if (found && !(type == BL_BOOL && chance(m, 30))) {
        found->used |= chance(m, 60); /* its user may well hide it */
        return found->value;
    }
    bl_value v = type == BL_MEM    ? maker_output(m, uniform)
                 : type == BL_BOOL ? comparison(m, uniform)
                                   : maker_input(m, type, uniform);
    keep(m, v);
    return v;
}

bl_value maker_any(maker *m, bl_type type) { return maker_pick(m, type, chance(m, 20)); }

bl_value maker_below(maker *m, uint32_t limit, bool uniform) {
    bl_value x = maker_pick(m, BL_I32, uniform);
    if (limit & (limit - 1)) return BL_OP(m->b, urem, x, bl_i32(m->b, limit));
    return BL_OP(m->b, and, x, bl_i32(m->b, limit - 1));
}

bl_value maker_without_nan(maker *m, bl_value v) {
    if (!bl_is_float(v->type)) return v;
    bl_value wide = v->type == BL_F16 ? bl_cast(m->b, BL_OP_convert, BL_F32, v) : v;
    return BL_OP(m->b, select, BL_OP(m->b, eq, wide, wide), v, bl_float(m->b, v->type, 12.5));
}

static bl_type same_size(bl_type type) {
    static const bl_type partners[BL_TYPE_COUNT] = {[BL_I16] = BL_F16, [BL_I32] = BL_F32, [BL_I64] = BL_F64,
                                                    [BL_F16] = BL_I16, [BL_F32] = BL_I32, [BL_F64] = BL_I64};
    return partners[type];
}

static bl_value bits_of(maker *m, bl_value v) {
    return bl_is_float(v->type) ? bl_cast(m->b, BL_OP_bitcast, same_size(v->type), maker_without_nan(m, v))
                                : v;
}

static void add_to_checksum(maker *m, bl_value v) {
    bl_builder *b = m->b;
    v = v->type == BL_MEM ? BL_OP(b, handle, v) : bits_of(m, v);
    if (v->type == BL_I64) v = BL_OP(b, iadd, v, BL_OP(b, lshr, v, bl_constant(b, BL_I64, 32)));
    m->checksum =
        BL_OP(b, iadd, BL_OP(b, imul, m->checksum, bl_i32(b, 31)), bl_cast(b, BL_OP_uconvert, BL_I32, v));
}

void maker_settle(maker *m, uint32_t pool_count) {
    while (m->pool.count > pool_count) {
        pooled p = m->pool.items[--m->pool.count];
        if (!p.used && chance(m, 90)) add_to_checksum(m, p.value);
    }
}

static bl_op random_op(maker *m, bl_type type) {
    if (type == BL_BOOL) return ONE_OF(m, BL_OP_and, BL_OP_or, BL_OP_xor, BL_OP_ieq, BL_OP_ine);
    if (chance(m, 40) && bl_is_float(type)) return ONE_OF(m, BL_OP_add, BL_OP_sub, BL_OP_mul);
    if (chance(m, 40) && bl_is_int(type)) return ONE_OF(m, BL_OP_iadd, BL_OP_iadd, BL_OP_isub, BL_OP_imul);
    for (;;) {
        bl_op op = below(m, BL_OP_COUNT);
        bool expanded = bl_op_is(op, BL_IS_MATH) || op == BL_OP_detach;
        if (op == BL_OP_unscale || (expanded && !(has(m, TEST_MATH) && chance(m, 40)))) continue;
        if (bl_op_is(op, bl_is_float(type) ? BL_ON_FLOATS : BL_ON_INTS)) return op;
    }
}

static bl_value arithmetic(maker *m, bl_type type) {
    bl_op op = random_op(m, type);
    bl_value first = maker_any(m, type), args[3] = {first, first, first};
    for (int i = 1; i < bl_ops[op].arg_count; i++)
        args[i] = chance(m, 25) ? constant(m, type) : maker_any(m, type);
    if (op == BL_OP_copysign) args[1] = maker_without_nan(m, args[1]);
    bool wants_positive = op == BL_OP_sqrt || op == BL_OP_log || op == BL_OP_log2 || op == BL_OP_pow;
    if (wants_positive && chance(m, 80)) args[0] = BL_OP(m->b, abs, args[0]);
    return bl_apply(m->b, op, args);
}

static bl_value conversion(maker *m, bl_type from) {
    bl_value x = maker_any(m, from);
    bl_type to = maker_type(m);
    bool half = from == BL_F16 || to == BL_F16;
    if (half && !bl_is_float(from)) to = BL_F32;
    if (bl_is_float(from) && (to == BL_BOOL || (half && !bl_is_float(to)))) to = BL_F64;
    if (from == BL_BOOL || from == BL_I8 || (from == BL_I16 && !has(m, TEST_HALF)) || chance(m, 80))
        return bl_cast(m->b, ONE_OF(m, BL_OP_convert, BL_OP_uconvert), to, x);
    return bl_is_float(from) ? bits_of(m, x) : bl_cast(m->b, BL_OP_bitcast, same_size(from), x);
}

/* As C does with truth values and indices: widens, computes, and narrows or compares. */
static bl_value through_wide(maker *m) {
    bl_builder *b = m->b;
    bl_type narrow = ONE_OF(m, BL_BOOL, BL_I8, BL_I16, BL_I32), wide = ONE_OF(m, BL_I32, BL_I64);
    bl_value x = bl_cast(b, ONE_OF(m, BL_OP_convert, BL_OP_uconvert), wide, maker_any(m, narrow));
    if (narrow == BL_BOOL && chance(m, 50))
        x = BL_OP(b, select, maker_any(m, BL_BOOL), constant(m, wide), constant(m, wide));
    for (uint32_t count = below(m, 3); count > 0; count--)
        x = bl_apply(b, ONE_OF(m, BL_OP_iadd, BL_OP_isub, BL_OP_imul, BL_OP_shl),
                     (bl_value[3]){x, constant(m, wide)});
    if (chance(m, 30))
        return bl_apply(b, ONE_OF(m, BL_OP_ieq, BL_OP_ine), (bl_value[3]){x, constant(m, wide)});
    return bl_cast(b, ONE_OF(m, BL_OP_convert, BL_OP_uconvert),
                   ONE_OF(m, BL_BOOL, BL_I8, BL_I16, BL_I32, BL_I64), x);
}

static bl_value selection(maker *m) {
    bl_type type = maker_carried_type(m);
    bl_value condition = maker_any(m, BL_BOOL), x = maker_any(m, type), y = maker_any(m, type);
    if (chance(m, 15)) x = BL_OP(m->b, select, condition, x, maker_any(m, type));
    if (chance(m, 15)) y = BL_OP(m->b, select, condition, maker_any(m, type), y);
    return BL_OP(m->b, select, chance(m, 20) ? bl_not(m->b, condition) : condition, x, y);
}

void maker_compute(maker *m) {
    bl_type type = m->pool.count ? m->pool.items[m->pool.count - 1].value->type : BL_MEM;
    if (type == BL_MEM || chance(m, 50)) type = maker_type(m);
    uint32_t kind = below(m, 100);
    if (kind < 18 || type == BL_F16) keep(m, conversion(m, type));
    else if (kind < 28) keep(m, selection(m));
    else if (kind < 35) keep(m, through_wide(m));
    else if (kind < 42) keep(m, comparison(m, false));
    else keep(m, arithmetic(m, type));
}

void maker_cross_lanes(maker *m) {
    bl_op op = ONE_OF(m, BL_OP_lane, BL_OP_rank, BL_OP_any, BL_OP_count, BL_OP_lanes_sum, BL_OP_lanes_max,
                      BL_OP_origin);
    if (op == BL_OP_origin) {
        bl_emit(m->b, &(bl_inst){.op = op, .args = (bl_value[]){maker_below(m, 8, true)}, .arg_count = 1},
                NULL);
        return;
    }
    bl_type type = op == BL_OP_lanes_sum   ? ONE_OF(m, BL_I8, BL_I16, BL_I32, BL_I64, BL_F32, BL_F32, BL_F64)
                   : op == BL_OP_lanes_max ? BL_I32
                                           : BL_BOOL;
    keep(m, bl_apply(m->b, op, (bl_value[3]){op == BL_OP_lane ? NULL : maker_any(m, type)}));
}
