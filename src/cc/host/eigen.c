/* Eigen's vectorised functions round by adding a large number and take floats apart as bits, which has no
 * derivative. Derivatives apply the function itself to each lane instead. */
#include "cc/host/program.h"

static const char *const functions[] = {"exp",  "log",  "log2",  "sin",  "cos",  "pow",
                                        "sqrt", "rint", "floor", "ceil", "round"};

/* The intrinsic for Eigen::internal::p<name><vector>(const vector &...), or 0. */
static unsigned intrinsic_for(LLVMValueRef f) {
    if (!bl_c_starts_with(bl_c_name(f), "_ZN5Eigen8internal")) return 0;
    for (size_t i = 0; i < BL_COUNT(functions); i++) {
        const char *name = functions[i], *intrinsic = CC_FORMAT("llvm.%s", name);
        if (bl_c_starts_with(bl_c_name(f), CC_FORMAT("_ZN5Eigen8internal%zup%sIDv", strlen(name) + 1, name)))
            return LLVMLookupIntrinsicID(intrinsic, strlen(intrinsic));
    }
    return 0;
}

LLVMValueRef cc_instead_of_eigen(LLVMValueRef f) {
    LLVMTypeRef type = LLVMGlobalGetValueType(f), vector = LLVMGetReturnType(type);
    if (LLVMGetTypeKind(vector) != LLVMVectorTypeKind) return NULL;
    LLVMTypeRef lane = LLVMGetElementType(vector);
    unsigned id = lane == LLVMFloatType() || lane == LLVMDoubleType() ? intrinsic_for(f) : 0;
    LLVMValueRef intrinsic = id ? LLVMGetIntrinsicDeclaration(LLVMGetGlobalParent(f), id, &vector, 1) : NULL,
                 args[2];
    if (!intrinsic || LLVMCountParams(intrinsic) != LLVMCountParams(f)) return NULL;
    LLVMValueRef instead = LLVMAddFunction(LLVMGetGlobalParent(f), "bl.instead.eigen", type);
    cc_copy_target(instead, f);
    LLVMBuilderRef b = cc_builder_in(instead);
    for (unsigned i = 0; i < LLVMCountParams(f); i++)
        args[i] = LLVMBuildLoad2(b, vector, LLVMGetParam(instead, i), "");
    LLVMBuildRet(b, cc_build_call(b, intrinsic, args));
    return instead;
}
