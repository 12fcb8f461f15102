#include "cc/host/unit.h"

#include <llvm-c/Comdat.h>

const char *cc_why_opaque(LLVMValueRef function) {
    if (LLVMGetLinkage(function) == LLVMWeakAnyLinkage) return "is weak, so that another may replace it";
    bool catches = false, rethrows = false;
    bl_c_values all = cc_instructions(function);
    CC_EACH (inst, all) {
        if (LLVMIsAIndirectBrInst(*inst) || LLVMIsACallBrInst(*inst)) return "has a computed goto";
        LLVMValueRef callee = cc_callee(*inst);
        if (!callee) continue;
        if (cc_attribute(callee, LLVMAttributeFunctionIndex, "returns_twice")) return "calls setjmp";
        if (bl_c_starts_with(bl_c_name(callee), "llvm.va_start")) return "takes variable arguments";
        catches |= cc_equal(bl_c_name(callee), "__cxa_begin_catch");
        rethrows |= cc_equal(bl_c_name(callee), "__cxa_rethrow");
    }
    return catches && !rethrows ? "catches exceptions" : NULL;
}

static bool is_only_called(LLVMValueRef function) {
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!cc_is_call(user) || use != LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1) ||
            LLVMGetCalledFunctionType(user) != LLVMGlobalGetValueType(function))
            return false;
    }
    return true;
}

static void share(LLVMModuleRef module, LLVMValueRef symbol, const char *prefix) {
    LLVMLinkage linkage = LLVMGetLinkage(symbol);
    if (linkage == LLVMLinkOnceODRLinkage && LLVMIsAFunction(symbol))
        LLVMSetLinkage(symbol, LLVMWeakODRLinkage);
    if ((linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage) || LLVMGetComdat(symbol)) return;
    LLVMValueRef alias = LLVMAddAlias2(module, LLVMGlobalGetValueType(symbol), 0, symbol,
                                       CC_FORMAT("%s%s", prefix, bl_c_name(symbol)));
    LLVMSetVisibility(alias, LLVMHiddenVisibility);
    if (LLVMIsAGlobalVariable(symbol)) LLVMSetThreadLocalMode(alias, LLVMGetThreadLocalMode(symbol));
}

void cc_share_symbols(LLVMModuleRef module, const char *prefix) {
    CC_EACH_FUNCTION (f, module)
        if (!LLVMIsDeclaration(f) && (!is_only_called(f) || cc_why_opaque(f))) share(module, f, prefix);
    CC_EACH_GLOBAL (g, module) {
        bool may_be_copied = LLVMIsGlobalConstant(g) && LLVMGetUnnamedAddress(g) == LLVMGlobalUnnamedAddr;
        if (!LLVMIsDeclaration(g) && !may_be_copied) share(module, g, prefix);
    }
}

cc_hint cc_hint_of(LLVMValueRef function) {
    static const char *const names[] = {
        [CC_HINT_DETACH] = "bl_detach",         [CC_HINT_ITERATIONS] = "__enzyme_iter",
        [CC_HINT_FLOAT] = "__enzyme_float",     [CC_HINT_DOUBLE] = "__enzyme_double",
        [CC_HINT_POINTER] = "__enzyme_pointer", [CC_HINT_INTEGER] = "__enzyme_integer"};
    for (cc_hint hint = CC_HINT_DETACH; LLVMIsDeclaration(function) && hint < BL_COUNT(names); hint++)
        if (strstr(bl_c_name(function), names[hint])) return hint;
    return CC_NO_HINT;
}

static void remove_hint(LLVMValueRef function) {
    bl_c_values calls = cc_users(function);
    CC_EACH (call, calls) {
        if (cc_callee(*call) != function) cc_fail("%s can only be called", cc_readable_name(function));
        LLVMValueRef first = LLVMGetNumArgOperands(*call) ? LLVMGetOperand(*call, 0) : NULL;
        bool gives_first = first && LLVMTypeOf(first) == LLVMTypeOf(*call);
        if (!first ||
            (!gives_first && (LLVMGetFirstUse(*call) || cc_hint_of(function) <= CC_HINT_ITERATIONS)))
            cc_fail("%s must be declared to return the type of its first parameter",
                    cc_readable_name(function));
        if (LLVMIsAInvokeInst(*call)) {
            LLVMBuilderRef b = cc_builder_before(*call);
            LLVMBuildInvoke2(b, LLVMFunctionType(LLVMVoidType(), NULL, 0, false),
                             LLVMGetIntrinsicDeclaration(
                                 LLVMGetGlobalParent(function),
                                 LLVMLookupIntrinsicID("llvm.donothing", strlen("llvm.donothing")), NULL, 0),
                             NULL, 0, LLVMGetNormalDest(*call), LLVMGetUnwindDest(*call), "");
        }
        cc_replace(*call, first);
    }
}

void cc_drop_type_tests(LLVMModuleRef module) {
    CC_EACH_FUNCTION (f, module) {
        if (!cc_is_among(bl_c_name(f), "llvm.type.test llvm.public.type.test")) continue;
        bl_c_values tests = cc_users(f);
        CC_EACH (test, tests) cc_replace(*test, LLVMConstAllOnes(LLVMInt1Type()));
    }
}

void cc_make_native(LLVMModuleRef module) {
    cc_drop_type_tests(module);
    CC_EACH_FUNCTION (f, module)
        if (cc_hint_of(f)) remove_hint(f);
    bl_c_values requests = {0};
    CC_EACH_GLOBAL (g, module)
        if (cc_is_request(g)) CC_APPEND(requests, g);
    CC_EACH (request, requests) LLVMDeleteGlobal(*request);
}
