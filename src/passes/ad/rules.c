#include "passes/ad/rules.h"

#include "ir/eval.h"

#include <math.h>

#define FLOAT_ROW(name, ...) \
    case BL_OP_##name: return KTH(__VA_ARGS__, K(0), K(0), );
#define KTH(first, second, third, ...) (k == 0 ? (first) : k == 1 ? (second) : (third))
#define RCP(x) F(div, K(1), x)
#define SQUARE(x) F(mul, x, x)
#define SIGN(x) F(copysign, K(1), x)

/* Reads each formula as whether it is anything but K(0). */
static bool has_partial(bl_op op, uint32_t k) {
    const bool a = true, b = true, r = true;
    switch (op) {
#define K(x) ((x) != 0)
#define F(...) true
#define FLOAT(name, args, value, llvm, ...) FLOAT_ROW(name, __VA_ARGS__)
#define MATH(name, args, ...) FLOAT_ROW(name, __VA_ARGS__)
#include "ir/ops.def"
#undef K
#undef F
    default: return false;
    }
}

bool bl_ad_carries(const bl_inst *inst, uint32_t k) {
    bl_type from = inst->args[k]->type, to = inst->results[0]->type;
    if (bl_ad_has_slopes(inst)) return inst->callee->rule->slopes[k] != NULL;
    if (to == BL_BOOL) return false;
    if (inst->op == BL_OP_select) return k > 0;
    if (inst->op == BL_OP_convert || inst->op == BL_OP_uconvert) return bl_is_float(from) == bl_is_float(to);
    return bl_op_is(inst->op, BL_ON_INTS) || has_partial(inst->op, k);
}

static bool uses(const bl_region *region, bl_value v) {
    BL_EACH_INST (inst, region) {
        for (uint32_t i = 0; i < inst->arg_count; i++)
            if (inst->args[i] == v) return true;
        for (uint32_t i = 0; i < inst->region_count; i++)
            if (uses(inst->regions[i], v)) return true;
    }
    for (uint32_t i = 0; i < region->yield_count; i++)
        if (region->yields[i] == v) return true;
    return false;
}

bl_values bl_ad_apply_rule(bl_builder *b, const bl_func *rule, const bl_inst *call, bl_values more,
                           bl_ad_primal_fn *primal, void *user) {
    bl_values args = BL_NO_VALUES;
    for (uint32_t i = 0; i < call->arg_count + call->result_count; i++) {
        bl_value v = i < call->arg_count ? call->args[i] : call->results[i - call->arg_count];
        BL_APPEND(b->scratch, args,
                  uses(rule->body, rule->body->params[i]) ? primal(user, v) : bl_undefined(b, v->type));
    }
    for (uint32_t i = 0; i < more.count; i++) BL_APPEND(b->scratch, args, more.items[i]);
    bl_values results = bl_inline(b, rule, args, NULL, NULL);
    b->place = call->place;
    return results;
}

bl_value bl_ad_shadow_in(bl_value dual, uint32_t direction, uint32_t count) {
    bl_value list = dual->inst->args[1];
    for (uint32_t d = 0; d < direction; d++) list = list->inst->args[1];
    return direction + 1 < count ? list->inst->args[0] : list;
}

static bl_value partial(bl_builder *builder, const bl_inst *inst, uint32_t k, bl_ad_primal_fn *primal,
                        void *user) {
    switch (inst->op) {
    case BL_OP_call:
        return bl_ad_apply_rule(builder, inst->callee->rule->slopes[k], inst, BL_NO_VALUES, primal, user)
            .items[0];
#define a primal(user, inst->args[0])
#define b primal(user, inst->args[1])
#define c primal(user, inst->args[2])
#define r primal(user, inst->results[0])
#define K(x) bl_float(builder, inst->results[0]->type, x)
#define F(name, ...) BL_OP(builder, name, __VA_ARGS__)
#define FLOAT(name, args, value, llvm, ...) FLOAT_ROW(name, __VA_ARGS__)
#define MATH(name, args, ...) FLOAT_ROW(name, __VA_ARGS__)
#include "ir/ops.def"
#undef a
#undef b
#undef c
#undef r
    default: bl_throw(BL_INTERNAL, "%s has no derivative", bl_ops[inst->op].name);
    }
}

bl_value bl_ad_scale(bl_builder *b, const bl_inst *inst, uint32_t k, bl_value seed, bl_ad_primal_fn *primal,
                     void *user) {
    bl_value factor = partial(b, inst, k, primal, user);
    double constant = bl_is_constant(factor) ? bl_double_of_bits(factor->type, factor->bits) : 0;
    /* With a finite constant other than zero, zero cannot meet infinity. */
    return constant != 0 && isfinite(constant) ? BL_OP(b, mul, seed, factor) : BL_OP(b, mulz, seed, factor);
}

bl_value bl_ad_sum(bl_builder *b, bl_value x, bl_value y) {
    if (!x || !y) return x ? x : y;
    if (x->type == BL_F16) {
        bl_value wide = bl_cast(b, BL_OP_convert, BL_F32, x);
        return bl_cast(b, BL_OP_convert, BL_F16, BL_OP(b, add, wide, bl_cast(b, BL_OP_convert, BL_F32, y)));
    }
    if (bl_is_result_of(y, BL_OP_neg)) return BL_OP(b, sub, x, y->inst->args[0]);
    if (bl_is_result_of(x, BL_OP_neg)) return BL_OP(b, sub, y, x->inst->args[0]);
    return BL_OP(b, add, x, y);
}

bl_values bl_ad_copy_operands(bl_copier *c, const bl_inst *inst) {
    bl_values args = bl_copied_all(c, inst->args, inst->arg_count);
    for (uint32_t i = 0; i < args.count; i++) args.items[i] = bl_copied(c, bl_ad_operand(inst, i));
    return args;
}

bl_values bl_ad_copy_body(bl_copier *c, const bl_func *func) {
    bl_values results = bl_copy_region(c, func->body);
    for (uint32_t i = 0; i < results.count; i++)
        results.items[i] = bl_copied(c, bl_ad_without_dual(func->body->yields[i]));
    return results;
}

void bl_ad_copy(bl_copier *c, const bl_inst *inst) {
    bl_bind(c, inst->results, bl_emit_like(c->b, inst, bl_ad_copy_operands(c, inst)), inst->result_count);
}

void bl_ad_push(bl_builder *b, uint64_t bits, bl_values values) {
    bl_emit(b, &(bl_inst){.op = BL_OP_push, .bits = bits, .args = values.items, .arg_count = values.count},
            NULL);
}

bl_value *bl_ad_pop(bl_builder *b, uint64_t bits, bl_values like) {
    return bl_emit(b, &(bl_inst){.op = BL_OP_pop, .bits = bits, .result_count = like.count},
                   bl_types_of(b, like));
}
