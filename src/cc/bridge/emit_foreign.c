/* Foreign functions become what they stand for, and LLVM's values are put together from scalars for them. */
#include "cc/bridge/emitter.h"

#include <llvm-c/DebugInfo.h>

static LLVMValueRef number(LLVMTypeRef type, uint64_t value) { return LLVMConstInt(type, value, false); }
static unsigned bits_of(LLVMTypeRef type) { return LLVMSizeOfTypeInBits(cc_importer.data, type); }
static bool is_vector(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMVectorTypeKind; }

void cc_disassemble(cc_emitter *e, bl_c_values *scalars, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    if (bl_c_has_parts(type)) {
        for (unsigned i = 0; i < bl_c_part_count(type); i++)
            cc_disassemble(e, scalars,
                           is_vector(type) ? BUILD(ExtractElement, value, number(LLVMInt32Type(), i))
                                           : BUILD(ExtractValue, value, i));
    } else if (cc_is_odd(type)) {
        LLVMValueRef whole = BUILD(BitCast, value, LLVMIntType(bits_of(type)));
        for (unsigned at = 0; at < bits_of(type); at += 64)
            CC_APPEND(*scalars, BUILD(IntCast2, BUILD(LShr, whole, number(LLVMTypeOf(whole), at)),
                                      LLVMInt64Type(), false));
    } else if (type != LLVMVoidType()) {
        CC_APPEND(*scalars, value);
    }
}

LLVMValueRef cc_assemble(cc_emitter *e, LLVMTypeRef type, LLVMValueRef **scalars) {
    if (cc_is_odd(type)) {
        LLVMTypeRef wide = LLVMIntType(bits_of(type));
        LLVMValueRef whole = LLVMConstNull(wide);
        for (unsigned at = 0; at < bits_of(type); at += 64)
            whole =
                BUILD(Or, whole, BUILD(Shl, BUILD(IntCast2, *(*scalars)++, wide, false), number(wide, at)));
        return BUILD(BitCast, whole, type);
    }
    if (!bl_c_has_parts(type)) return *(*scalars)++;
    LLVMValueRef whole = LLVMGetPoison(type);
    for (unsigned i = 0; i < bl_c_part_count(type); i++) {
        LLVMValueRef part = cc_assemble(e, bl_c_part_type(type, i), scalars);
        whole = is_vector(type) ? BUILD(InsertElement, whole, part, number(LLVMInt32Type(), i))
                                : BUILD(InsertValue, whole, part, i);
    }
    return whole;
}

void cc_bind_results(cc_emitter *e, const bl_inst *inst, LLVMValueRef value) {
    bl_c_values scalars = {0};
    cc_disassemble(e, &scalars, value);
    for (uint32_t i = 0; i < scalars.count && i < inst->result_count; i++)
        e->values[inst->results[i]->id] = scalars.items[i];
}

/* What the optimiser knew about the model's surroundings does not hold for the copy. */
static LLVMValueRef repeat(cc_emitter *e, LLVMValueRef model, LLVMValueRef *scalars) {
    LLVMValueRef copy = LLVMInstructionClone(model);
    for (int i = 0; i < LLVMGetNumOperands(model); i++)
        if (cc_is_argument(model, i))
            LLVMSetOperand(copy, i, cc_assemble(e, LLVMTypeOf(LLVMGetOperand(model, i)), &scalars));
    size_t count = 0;
    LLVMValueMetadataEntry *entries = LLVMInstructionGetAllMetadataOtherThanDebugLoc(copy, &count);
    for (unsigned i = 0; i < count; i++)
        LLVMSetMetadata(copy, LLVMValueMetadataEntriesGetKind(entries, i), NULL);
    LLVMDisposeValueMetadataEntries(entries);
    LLVMInsertIntoBuilder(e->b, copy);
    LLVMInstructionSetDebugLoc(copy, NULL);
    if (LLVMIsACallInst(copy)) LLVMSetTailCall(copy, false);
    return copy;
}

static LLVMValueRef call_function(cc_emitter *e, const cc_foreign *f, LLVMValueRef *scalars) {
    bl_c_values args = {0};
    if (f->takes_tape) CC_APPEND(args, e->tape);
    for (unsigned i = f->takes_tape; i < LLVMCountParams(f->model); i++)
        CC_APPEND(args, cc_assemble(e, LLVMTypeOf(LLVMGetParam(f->model, i)), &scalars));
    return cc_build_call(e->b, f->model, args.items);
}

static LLVMValueRef stack_memory(cc_emitter *e, const bl_inst *call, cc_role role) {
    LLVMValueRef memory = role == CC_STACK
                              ? cc_variable(e, LLVMArrayType2(LLVMInt8Type(), call->args[0]->bits))
                              : BUILD(ArrayAlloca, LLVMInt8Type(), cc_value(e, call->args[0]));
    LLVMSetAlignment(memory, call->args[1]->bits);
    return memory;
}

static LLVMValueRef emit_role(cc_emitter *e, const bl_inst *call, const cc_foreign *f) {
    LLVMValueRef *scalars = cc_values(e, call->args, call->arg_count).items;
    switch (f->role) {
    case CC_STACK:
    case CC_STACK_HERE: return stack_memory(e, call, f->role);
    case CC_VIEW:
    case CC_DETACH:
    case CC_FORGET:
    case CC_ITERATIONS:
    case CC_DECLARE: return cc_value(e, call->args[0]);
    case CC_OPEN: return e->tape = call_function(e, f, scalars);
    default: return LLVMIsAFunction(f->model) ? call_function(e, f, scalars) : repeat(e, f->model, scalars);
    }
}

void cc_emit_foreign(cc_emitter *e, const bl_inst *call) {
    cc_bind_results(e, call, emit_role(e, call, cc_foreign_of(call->callee)));
}
