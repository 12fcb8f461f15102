/* A parallel region inside a differentiated function is run as a team of one, which OpenMP always allows. */
#include "cc/host/program.h"

static LLVMValueRef call_runtime(LLVMBuilderRef b, LLVMModuleRef module, const char *name, LLVMTypeRef result,
                                 LLVMValueRef *args, unsigned count) {
    LLVMTypeRef type =
        LLVMFunctionType(result, (LLVMTypeRef[]){cc_pointer_type(), LLVMInt32Type()}, count, false);
    LLVMValueRef f = LLVMGetNamedFunction(module, name);
    return LLVMBuildCall2(b, type, f ? f : LLVMAddFunction(module, name, type), args, count, "");
}

/* fork(place, count, body, captures...) calls body(&thread, &zero, captures...). */
static void run_here(LLVMValueRef function, LLVMValueRef fork) {
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    LLVMValueRef body = LLVMIsAFunction(LLVMGetOperand(fork, 2));
    unsigned count = LLVMGetNumArgOperands(fork) - 1;
    if (!body || LLVMCountParams(body) != count) return;
    LLVMValueRef *args = CC_NEW(LLVMValueRef, count);
    LLVMBuilderRef b = cc_builder_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    for (unsigned i = 0; i < count; i++)
        args[i] = i < 2 ? LLVMBuildAlloca(b, LLVMInt32Type(), "") : LLVMGetOperand(fork, i + 1);
    b = cc_builder_before(fork);
    LLVMValueRef where[2] = {LLVMGetOperand(fork, 0)};
    where[1] = call_runtime(b, module, "__kmpc_global_thread_num", LLVMInt32Type(), where, 1);
    LLVMBuildStore(b, where[1], args[0]);
    LLVMBuildStore(b, LLVMConstNull(LLVMInt32Type()), args[1]);
    call_runtime(b, module, "__kmpc_serialized_parallel", LLVMVoidType(), where, 2);
    cc_build_call(b, body, args);
    call_runtime(b, module, "__kmpc_end_serialized_parallel", LLVMVoidType(), where, 2);
    LLVMInstructionEraseFromParent(fork);
}

void cc_serialise(LLVMValueRef function) {
    bl_c_values all = cc_instructions(function);
    CC_EACH (inst, all) {
        const char *name = bl_c_callee_name(*inst);
        if (cc_equal(name, "__kmpc_fork_call")) run_here(function, *inst);
        /* 1 tells the one thread to add its own part to the total. */
        else if (cc_is_among(name, "__kmpc_reduce*"))
            cc_replace(*inst, LLVMConstInt(LLVMInt32Type(), 1, false));
        else if (cc_is_among(name, "__kmpc_end_reduce*")) cc_replace(*inst, NULL);
        /* These write a loop's bounds, which are integers. */
        else if (cc_is_among(name, "__kmpc_for_static_init* __kmpc_dispatch_next*"))
            cc_notes_of(cc_callee(*inst))->inactive = true;
    }
}
