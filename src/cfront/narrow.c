/* C keeps a bool in a byte, and widens it to int for `&` and `|`. Vector code wants it to stay a mask. */
#include "cfront/prepare.h"

static bool is_wide_int(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) > 1;
}

/* Whether it gives 0 or 1 as long as its operands do. */
static bool keeps_bits(LLVMValueRef inst) {
    LLVMOpcode op = LLVMGetInstructionOpcode(inst);
    return is_wide_int(inst) && (op == LLVMPHI || op == LLVMSelect || op == LLVMAnd || op == LLVMOr ||
                                 op == LLVMXor || op == LLVMZExt || op == LLVMTrunc);
}

static bool has_only_bits(const bl_c_map *bits, LLVMValueRef inst) {
    for (int i = 0; i < LLVMGetNumOperands(inst); i++) {
        LLVMValueRef v = LLVMGetOperand(inst, i);
        if (!is_wide_int(v) || LLVMIsUndef(v) || bl_c_get(bits, v)) continue;
        if (!LLVMIsAConstantInt(v) || LLVMGetIntTypeWidth(LLVMTypeOf(v)) > 64 ||
            LLVMConstIntGetZExtValue(v) > 1)
            return false;
    }
    return true;
}

/* Starts by believing it of all, or a flag that goes round a loop could never be shown to be one. */
static bl_c_map find_bits(bl_importer *im, bl_c_values all) {
    bl_c_map bits = {0};
    for (uint32_t i = 0; i < all.count; i++)
        if (keeps_bits(all.items[i])) bl_c_put(im->arena, &bits, all.items[i], all.items[i]);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < all.count; i++) {
            if (!bl_c_get(&bits, all.items[i]) || has_only_bits(&bits, all.items[i])) continue;
            bl_c_put(im->arena, &bits, all.items[i], NULL);
            changed = true;
        }
    }
    return bits;
}

static LLVMValueRef bit_of(bl_importer *im, LLVMValueRef inst, unsigned operand) {
    return LLVMBuildTrunc(im->builder, LLVMGetOperand(inst, operand), LLVMInt1TypeInContext(im->context), "");
}

/* Leaves the builder after the block's phis. */
static LLVMValueRef narrow_phi(bl_importer *im, LLVMValueRef phi) {
    LLVMValueRef narrow = LLVMBuildPhi(im->builder, LLVMInt1TypeInContext(im->context), "");
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        unsigned first = 0; /* all the edges from one switch must bring the same value */
        while (LLVMGetIncomingBlock(phi, first) != from) first++;
        bl_c_build_before(im, LLVMGetBasicBlockTerminator(from));
        LLVMValueRef bit = first < i ? LLVMGetIncomingValue(narrow, first) : bit_of(im, phi, i);
        LLVMAddIncoming(narrow, &bit, &from, 1);
    }
    while (LLVMIsAPHINode(phi)) phi = LLVMGetNextInstruction(phi);
    bl_c_build_before(im, phi);
    return narrow;
}

static LLVMValueRef narrow(bl_importer *im, LLVMValueRef inst) {
    bl_c_build_before(im, inst);
    if (LLVMIsAPHINode(inst)) return narrow_phi(im, inst);
    LLVMValueRef x = bit_of(im, inst, 0);
    if (LLVMIsACastInst(inst)) return x;
    LLVMValueRef y = bit_of(im, inst, 1);
    if (LLVMIsASelectInst(inst)) return LLVMBuildSelect(im->builder, x, y, bit_of(im, inst, 2), "");
    return LLVMBuildBinOp(im->builder, LLVMGetInstructionOpcode(inst), x, y, "");
}

/* Each is wrapped in casts of its own, so the order does not matter, and instsimplify cancels them. */
void bl_c_narrow_flags(bl_importer *im, LLVMValueRef function) {
    bl_c_values all = bl_c_instructions(im, function);
    bl_c_map bits = find_bits(im, all);
    for (uint32_t i = 0; i < all.count; i++) {
        LLVMValueRef inst = all.items[i];
        if (!bl_c_get(&bits, inst)) continue;
        LLVMValueRef bit = narrow(im, inst);
        LLVMReplaceAllUsesWith(inst, LLVMBuildZExt(im->builder, bit, LLVMTypeOf(inst), ""));
        LLVMInstructionEraseFromParent(inst);
    }
}
