/* Guarding each product against zero times infinity costs a third more in code that does little but multiply.
 * Such code neither makes infinities from ordinary numbers nor chooses to ignore them, so it can do without.
 */
#include "cc/flow/flow.h"

static bool keeps_polynomial(const bl_inst *inst, bool in_loop) {
    const cc_foreign *foreign = inst->op == BL_OP_call ? cc_foreign_of(inst->callee) : NULL;
    switch (inst->op) {
    case BL_OP_call: return foreign && foreign->role > CC_RULED;
    case BL_OP_div: return bl_is_constant(inst->args[1]);
    case BL_OP_sqrt: return false;
    case BL_OP_select: return !bl_is_float(inst->results[0]->type);
    case BL_OP_load: return !in_loop || inst->results[0]->type > BL_I64; /* an integer may be a mask */
    case BL_OP_convert:
    case BL_OP_uconvert:
    case BL_OP_bitcast: return !bl_is_float(inst->args[0]->type) || bl_is_float(inst->results[0]->type);
    default:
        return !bl_op_is(inst->op, BL_IS_MATH) &&
               !(bl_op_is(inst->op, BL_IS_TEST) && bl_op_is(inst->op, BL_ON_FLOATS));
    }
}

static bool is_polynomial(const bl_region *region, bool in_loop) {
    BL_EACH_INST (inst, region) {
        if (!keeps_polynomial(inst, in_loop)) return false;
        for (uint32_t i = 0; i < inst->region_count; i++)
            if (!is_polynomial(inst->regions[i], in_loop || inst->op == BL_OP_loop)) return false;
    }
    return true;
}

bool cc_is_polynomial(const bl_func *func) { return is_polynomial(func->body, false); }
