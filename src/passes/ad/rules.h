/* What both modes share: the partial derivatives of ops.def, and the copying of the primal.
 * A derivative that is NULL is zero. */
#pragma once

#include "ir/copy.h"

/* Whether a derivative, or for integers the bits, can pass from operand k to the result. */
bool bl_ad_carries(const bl_inst *inst, uint32_t k);

/* Gives the built value of one of the source's. */
typedef bl_value bl_ad_primal_fn(void *user, bl_value source);

/* seed × ∂result/∂operand k, for an arithmetic row or a call with slopes. Asks only for the values that the
 * formula needs. */
bl_value bl_ad_scale(bl_builder *b, const bl_inst *inst, uint32_t k, bl_value seed, bl_ad_primal_fn *primal,
                     void *user);

/* Inlines one of the functions of a call's rule, giving it the call's operands and results, and then `more`.
 */
bl_values bl_ad_apply_rule(bl_builder *b, const bl_func *rule, const bl_inst *call, bl_values more,
                           bl_ad_primal_fn *primal, void *user);

static inline bool bl_ad_has_slopes(const bl_inst *inst) {
    return inst->op == BL_OP_call && inst->callee->rule && inst->callee->rule->slopes;
}

/* The shadow of a `dual` in one of `count` directions. */
bl_value bl_ad_shadow_in(bl_value dual, uint32_t direction, uint32_t count);

bl_value bl_ad_sum(bl_builder *b, bl_value x, bl_value y);

static inline bl_value bl_ad_or_zero(bl_builder *b, bl_value derivative, bl_type type) {
    return derivative ? derivative : bl_zero(b, type);
}

/* Differentiation uses up one `dual`. Those inside it stay, for the next derivative. */
static inline bl_value bl_ad_without_dual(bl_value v) {
    return bl_is_result_of(v, BL_OP_dual) ? v->inst->args[0] : v;
}

static inline bl_value bl_ad_operand(const bl_inst *inst, uint32_t k) {
    return inst->op == BL_OP_dual ? inst->args[k] : bl_ad_without_dual(inst->args[k]);
}

/* The copies of an instruction's operands, and of a function's results, without that `dual`. */
bl_values bl_ad_copy_operands(bl_copier *c, const bl_inst *inst);
bl_values bl_ad_copy_body(bl_copier *c, const bl_func *func);

/* Copies an instruction that has no regions. */
void bl_ad_copy(bl_copier *c, const bl_inst *inst);

void bl_ad_push(bl_builder *b, uint64_t bits, bl_values values);
bl_value *bl_ad_pop(bl_builder *b, uint64_t bits, bl_values like);
