/* The ABI and the optimiser carry floats in integers, alone or in pairs, and programs keep pointers in them.
 * A derivative follows a float for as long as it is only moved, or has its sign changed. */
#include "cc/flow/flow.h"

enum { HALF = 32, MAX_DEPTH = 6, MAX_ALIGNMENT = 1 << 12 };

static const uint32_t SIGN = 1U << 31;
static const cc_source CLEAN = {.kind = CC_CLEAN}, MIXED = {.kind = CC_MIXED};

static cc_source moved(bl_value operand, uint8_t half) {
    return (cc_source){.kind = CC_MOVED, .operand = operand, .half = half};
}
static uint32_t half_of(bl_value constant, uint8_t half) {
    return (uint32_t)(constant->bits >> (half == CC_HIGH ? HALF : 0));
}
static bool is_by(const bl_inst *inst, uint64_t constant) {
    return bl_is_constant(inst->args[1]) && inst->args[1]->bits == constant;
}

static bool is_zero(bl_value v, uint8_t half, int depth) {
    if (!v->region) return half_of(v, half) == 0;
    const bl_inst *inst = v->inst;
    if (!inst || depth == MAX_DEPTH) return false;
    if (inst->region_count) {
        bool all = true;
        for (uint32_t r = 0; all && r < inst->region_count; r++)
            all = is_zero(inst->regions[r]->yields[v->index + (inst->op == BL_OP_loop)], half, depth + 1);
        return all;
    }
    switch (inst->op) {
    case BL_OP_select:
        return is_zero(inst->args[1], half, depth + 1) && is_zero(inst->args[2], half, depth + 1);
    case BL_OP_uconvert: return half == CC_HIGH && inst->args[0]->type < BL_I64;
    case BL_OP_imul: return half == CC_LOW && is_zero(inst->args[1], CC_LOW, depth + 1);
    case BL_OP_lshr: return half == CC_HIGH && bl_is_constant(inst->args[1]) && inst->args[1]->bits >= HALF;
    case BL_OP_and: return is_zero(inst->args[0], half, depth + 1) || is_zero(inst->args[1], half, depth + 1);
    case BL_OP_iadd:
        return half == CC_LOW && is_zero(inst->args[0], half, depth + 1) &&
               is_zero(inst->args[1], half, depth + 1);
    case BL_OP_or: return is_zero(inst->args[0], half, depth + 1) && is_zero(inst->args[1], half, depth + 1);
    default: return false;
    }
}

static cc_source masked(const bl_inst *inst, uint8_t half) {
    uint32_t mask = half_of(inst->args[1], half);
    cc_source source = moved(inst->args[0], half);
    bool is_and = inst->op == BL_OP_and;
    if (is_and ? mask == 0 : inst->op == BL_OP_or && mask == UINT32_MAX) return CLEAN;
    if (mask == (is_and ? UINT32_MAX : 0)) return source;
    if (mask != (is_and ? ~SIGN : SIGN)) return MIXED;
    source.clears_sign = inst->op != BL_OP_xor;
    source.flips_sign = !is_and;
    return source;
}

static cc_source combined(const bl_inst *inst, uint8_t half) {
    bl_value x = inst->args[0], y = inst->args[1];
    bool carries =
        inst->op == BL_OP_iadd && half == CC_HIGH && !is_zero(x, CC_LOW, 0) && !is_zero(y, CC_LOW, 0);
    if (inst->op != BL_OP_and && !carries) {
        if (is_zero(y, half, 0)) return moved(x, half);
        if (is_zero(x, half, 0)) return moved(y, half);
    }
    return inst->op != BL_OP_iadd && bl_is_constant(y) ? masked(inst, half) : MIXED;
}

static cc_source source_of_half(const bl_inst *inst, uint8_t half) {
    bl_value x = inst->args[0];
    bl_type type = inst->results[0]->type;
    if (type < BL_I32 || x->type < BL_I32) return half == CC_HIGH ? CLEAN : MIXED;
    if (half == CC_HIGH && (type == BL_I32 || x->type == BL_I32)) return CLEAN;
    switch (inst->op) {
    case BL_OP_convert:
    case BL_OP_uconvert: return moved(x, CC_LOW);
    case BL_OP_imul: return !is_by(inst, 1ULL << HALF) ? MIXED : half == CC_HIGH ? moved(x, CC_LOW) : CLEAN;
    case BL_OP_lshr:
    case BL_OP_ashr: return !is_by(inst, HALF) ? MIXED : half == CC_LOW ? moved(x, CC_HIGH) : CLEAN;
    case BL_OP_and:
    case BL_OP_or:
    case BL_OP_xor:
    case BL_OP_iadd: return combined(inst, half);
    default: return MIXED;
    }
}

cc_source cc_source_of(const bl_inst *inst, uint8_t lane) {
    if (lane != CC_WHOLE) return source_of_half(inst, lane);
    cc_source low = source_of_half(inst, CC_LOW), high = source_of_half(inst, CC_HIGH);
    bool stays = low.kind == CC_MOVED && high.kind == CC_MOVED && low.operand == high.operand &&
                 low.half == CC_LOW && high.half == CC_HIGH && !low.clears_sign && !low.flips_sign;
    high.half = CC_WHOLE;
    return stays ? high : MIXED;
}

static bool is_address(bl_value v) {
    return bl_is_result_of(v, BL_OP_bitcast) && v->inst->args[0]->type == BL_PTR;
}

bool cc_keeps_address(const bl_inst *inst, uint32_t operand) {
    if (inst->results[0]->type != BL_I64 || inst->arg_count != 2) return false;
    switch (inst->op) {
    case BL_OP_isub: return operand == 0 && !is_address(inst->args[1]);
    case BL_OP_and: return !bl_is_constant(inst->args[1]) || inst->args[1]->bits >= MAX_ALIGNMENT;
    case BL_OP_iadd:
    case BL_OP_or:
    case BL_OP_xor: return true;
    default: return false;
    }
}

static void trace_address(cc_flow *f, const bl_inst *inst, uint32_t k) {
    cc_fact *result = cc_fact_of(f, inst->results[0]), *operand = cc_fact_of(f, inst->args[k]);
    bl_value other = inst->args[!k];
    bool is_step = inst->op == BL_OP_iadd && bl_is_constant(other);
    cc_range step = is_step ? (cc_range){(int64_t)other->bits, 0} : (cc_range){0, 1};
    CC_EACH (target, operand->targets)
        cc_aim(f, result, (cc_target){target->object, cc_add_ranges(target->range, step)});
    if (bl_is_constant(other)) cc_mark(f, &operand->wanted, result->wanted & CC_ADDRESS);
}

/* These halves of the operand are no longer what they were. */
static void scramble(cc_flow *f, const bl_inst *inst, uint8_t half, const cc_fact *operand, uint8_t halves) {
    cc_fact *result = cc_fact_of(f, inst->results[0]);
    if (operand->lost & halves) cc_lose(f, result, half, operand->loss);
    if (operand->varied & (halves | CC_WHOLE) && !(result->lost & half))
        cc_lose(f, result, half,
                cc_new_loss(f, inst, "the bits of an active float are computed with as an integer"));
}

static void trace_half(cc_flow *f, const bl_inst *inst, uint8_t half, bool stays_whole) {
    cc_fact *result = cc_fact_of(f, inst->results[0]);
    cc_source source = source_of_half(inst, half);
    if (source.kind == CC_MOVED) {
        cc_fact *operand = cc_fact_of(f, source.operand);
        if (operand->varied & source.half) cc_mark(f, &result->varied, half);
        if (result->wanted & half) cc_mark(f, &operand->wanted, source.half);
        if (operand->lost & source.half) cc_lose(f, result, half, operand->loss);
        if (!stays_whole) scramble(f, inst, half, operand, 0);
        cc_set(f, &result->untyped, operand->untyped);
    }
    bool carries_up =
        inst->op == BL_OP_iadd || inst->op == BL_OP_isub || inst->op == BL_OP_imul || inst->op == BL_OP_shl;
    bool keeps_to_half = inst->op == BL_OP_and || inst->op == BL_OP_or || inst->op == BL_OP_xor ||
                         inst->arg_count == 1 || (carries_up && half == CC_LOW);
    for (uint32_t k = 0; source.kind == CC_MIXED && k < inst->arg_count; k++)
        scramble(f, inst, half, cc_fact_of(f, inst->args[k]), keeps_to_half ? half : CC_HALVES);
}

void cc_trace_integer(cc_flow *f, const bl_inst *inst) {
    cc_fact *result = cc_fact_of(f, inst->results[0]);
    cc_source whole = cc_source_of(inst, CC_WHOLE);
    if (whole.kind == CC_MOVED) {
        cc_mark(f, &result->varied, cc_fact_of(f, whole.operand)->varied & CC_WHOLE);
        cc_mark(f, &cc_fact_of(f, whole.operand)->wanted, result->wanted & CC_WHOLE);
    }
    trace_half(f, inst, CC_LOW, whole.kind == CC_MOVED);
    trace_half(f, inst, CC_HIGH, whole.kind == CC_MOVED);
    for (uint32_t k = 0; k < inst->arg_count; k++)
        if (cc_keeps_address(inst, k)) trace_address(f, inst, k);
}
