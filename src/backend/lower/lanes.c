/* Operations across the lanes of a vector. */
#include "backend/lower/lower.h"

/* A running sum in log2(width) steps, each of which adds the lanes from further back. */
static LLVMValueRef rank(bl_lowering *l, bl_value mask) {
    LLVMTypeRef type = ll_type(l, BL_I32, true);
    LLVMValueRef own = LL(ZExt, ll_condition(l, mask, true), type), sum = own;
    for (uint32_t back = 1; back < l->width; back *= 2)
        sum = LL(Add, sum,
                 LL(ShuffleVector, LLVMConstNull(type), sum, ll_counting(l, l->width - back, l->width)));
    return LL(Sub, sum, own);
}

static LLVMValueRef sum(bl_lowering *l, bl_value v) {
    LLVMValueRef x = ll_operand(l, v, true);
    for (uint32_t half = l->width / 2; half > 1; half /= 2) {
        LLVMValueRef low = LL(ShuffleVector, x, x, ll_counting(l, 0, half));
        x = ll_add(l, v->type, low, LL(ShuffleVector, x, x, ll_counting(l, half, half)));
    }
    LLVMValueRef low = LL(ExtractElement, x, ll_i32(l, 0));
    return ll_add(l, v->type, low, LL(ExtractElement, x, ll_i32(l, 1)));
}

static LLVMValueRef count(bl_lowering *l, bl_value mask) {
    LLVMValueRef bits = ll_mask_bits(l, mask, l->width > 1);
    return LL(Trunc, ll_intrinsic(l, "llvm.ctpop", LL_LIST(bits)), l->i32);
}

LLVMValueRef ll_across_lanes(bl_lowering *l, const bl_inst *inst) {
    if (inst->op == BL_OP_lane) return l->width > 1 ? ll_counting(l, 0, l->width) : ll_i32(l, 0);
    bl_value v = inst->args[0];
    if (inst->op == BL_OP_rank) return l->width > 1 ? rank(l, v) : ll_i32(l, 0);
    if (inst->op == BL_OP_count) return count(l, v);
    if (inst->op == BL_OP_lanes_sum && l->width > 1) return sum(l, v);
    if (!ll_varies(l, v)) return ll_value(l, v);
    if (inst->op == BL_OP_any) return LL(ICmp, LLVMIntNE, ll_mask_bits(l, v, true), ll_i64(l, 0));
    return ll_intrinsic(l, "llvm.vector.reduce.umax", LL_LIST(ll_value(l, v)));
}
