/* Finds the calls that ask for derivatives, and describes them for the link step. */
#include "cc/host/unit.h"

#include <llvm-c/DebugInfo.h>

static const char *const entries[] = {"__enzyme_autodiff", "__enzyme_fwddiff", "__enzyme_augmentfwd",
                                      "__enzyme_augmentsize", "__enzyme_reverse"};

enum { MAX_WRAPPERS = 8 }; /* between a function's name and the entry point */

static const char *entry_of(LLVMValueRef function) {
    for (size_t i = 0; LLVMIsDeclaration(function) && i < BL_COUNT(entries); i++)
        if (strstr(bl_c_name(function), entries[i])) return entries[i];
    return NULL;
}

static const char *place_of(LLVMValueRef inst) {
    return CC_FORMAT("%s:%u", cc_file_of(LLVMInstructionGetDebugLoc(inst)), LLVMGetDebugLocLine(inst));
}

static bl_c_values entry_calls(LLVMModuleRef module) {
    bl_c_values calls = {0};
    CC_EACH_FUNCTION (f, module) {
        bool is_enzymes = LLVMIsDeclaration(f) && strstr(bl_c_name(f), "__enzyme_") && !cc_hint_of(f);
        bl_c_values users = is_enzymes ? cc_users(f) : (bl_c_values){0};
        CC_EACH (user, users) {
            if (cc_callee(*user) != f) cc_fail("%s can only be called", cc_readable_name(f));
            if (!entry_of(f)) cc_fail("%s: %s is not supported", place_of(*user), cc_readable_name(f));
            CC_APPEND(calls, *user);
        }
    }
    return calls;
}

static bool is_marker(LLVMValueRef v) {
    return LLVMIsAGlobalVariable(v) && bl_c_starts_with(bl_c_name(v), "enzyme_");
}

static LLVMValueRef marker_of(LLVMValueRef operand) {
    return LLVMIsALoadInst(operand) && is_marker(LLVMGetOperand(operand, 0)) ? LLVMGetOperand(operand, 0)
                                                                             : NULL;
}

static LLVMValueRef subject_operand(LLVMValueRef call) {
    unsigned index = cc_attribute(call, 1, "sret") != NULL;
    if (index >= LLVMGetNumArgOperands(call))
        cc_fail("%s: the function to differentiate is missing", place_of(call));
    return LLVMGetOperand(call, index);
}

static LLVMValueRef subject_of(LLVMValueRef call) {
    LLVMValueRef subject = subject_operand(call);
    if (LLVMIsAGlobalAlias(subject)) subject = LLVMAliasGetAliasee(subject);
    return LLVMIsAFunction(subject);
}

static LLVMValueRef holder_of(LLVMValueRef inst) {
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(inst));
}

static bool is_given_markers(LLVMValueRef function) {
    bl_c_values calls = cc_users(function);
    CC_EACH (call, calls)
        for (unsigned i = 0; cc_is_call(*call) && i < LLVMGetNumArgOperands(*call); i++)
            if (is_marker(LLVMGetOperand(*call, i)) || marker_of(LLVMGetOperand(*call, i))) return true;
    return false;
}

static bool is_wrapped(LLVMValueRef call) { return !subject_of(call) || is_given_markers(holder_of(call)); }

static void always_inline(LLVMValueRef function) {
    cc_remove_attribute(function, "noinline");
    cc_add_attribute(function, "alwaysinline");
}

/* A wrapper may get the function or the markers as arguments, and a lambda's address comes from a call. */
static bool inline_wrappers(LLVMModuleRef module) {
    bl_c_values calls = entry_calls(module);
    bool found = false;
    CC_EACH (call, calls) {
        if (!is_wrapped(*call)) continue;
        found = true;
        LLVMValueRef maker = cc_callee(subject_operand(*call));
        always_inline(maker ? maker : holder_of(*call));
    }
    if (found) cc_run_passes(module, "always-inline,function(sroa,early-cse),globaldce");
    return found;
}

static LLVMValueRef text(const char *chars) { return LLVMConstString(chars, strlen(chars), false); }

static LLVMValueRef known_of(LLVMValueRef operand) {
    if (marker_of(operand)) return marker_of(operand);
    while (bl_c_is_gep(operand)) operand = LLVMGetOperand(operand, 0);
    bool is_variable = LLVMIsAGlobalVariable(operand) && !is_marker(operand);
    return is_variable || LLVMIsAConstantInt(operand) ? operand : LLVMGetPoison(LLVMInt8Type());
}

static void describe(LLVMModuleRef module, LLVMValueRef call, LLVMValueRef stub) {
    bl_c_values members = {0};
    CC_APPEND(members, stub);
    CC_APPEND(members, text(entry_of(cc_callee(call))));
    CC_APPEND(members, text(place_of(call)));
    CC_APPEND(members, subject_of(call));
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        CC_APPEND(members, known_of(LLVMGetOperand(call, i)));
    }
    LLVMValueRef value = LLVMConstStruct(members.items, members.count, false);
    LLVMSetInitializer(
        LLVMAddGlobal(module, LLVMTypeOf(value), CC_FORMAT("%s" CC_REQUEST_SUFFIX, bl_c_name(stub))), value);
}

static void redirect(LLVMModuleRef module, LLVMValueRef call, const char *name) {
    if (!subject_of(call))
        cc_fail("%s: the function to differentiate must be known when this file is compiled", place_of(call));
    unsigned count = LLVMGetNumArgOperands(call);
    LLVMValueRef *args = CC_NEW(LLVMValueRef, count);
    LLVMTypeRef *types = CC_NEW(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++) types[i] = LLVMTypeOf(args[i] = LLVMGetOperand(call, i));
    bool is_used = LLVMGetFirstUse(call);
    LLVMTypeRef type = LLVMFunctionType(is_used ? LLVMTypeOf(call) : LLVMVoidType(), types, count, false);
    LLVMValueRef stub = LLVMAddFunction(module, name, type);
    cc_copy_target(stub, holder_of(call));
    describe(module, call, stub);
    LLVMBuilderRef b = cc_builder_before(call);
    LLVMValueRef direct = LLVMIsAInvokeInst(call)
                              ? LLVMBuildInvoke2(b, type, stub, args, count, LLVMGetNormalDest(call),
                                                 LLVMGetUnwindDest(call), "")
                              : LLVMBuildCall2(b, type, stub, args, count, "");
    for (unsigned i = !is_used; i <= count; i++)
        cc_copy_attributes(direct, call, i), cc_copy_attributes(stub, call, i);
    cc_replace(call, direct);
}

/* Programs declare the markers, and nobody need define them. */
static void define_markers(LLVMModuleRef module) {
    CC_EACH_GLOBAL (g, module) {
        if (!is_marker(g) || !LLVMIsDeclaration(g)) continue;
        LLVMSetInitializer(g, LLVMConstNull(LLVMGlobalGetValueType(g)));
        LLVMSetLinkage(g, LLVMWeakAnyLinkage);
    }
}

bool cc_name_requests(LLVMModuleRef module, const char *prefix) {
    for (int round = 0; round < MAX_WRAPPERS && inline_wrappers(module);) round++;
    bl_c_values calls = entry_calls(module);
    for (uint32_t i = 0; i < calls.count; i++)
        redirect(module, calls.items[i], CC_FORMAT("%sderivative.%u", prefix, i));
    define_markers(module);
    return calls.count > 0;
}

bool cc_is_request(LLVMValueRef global) {
    const char *name = bl_c_name(global);
    return bl_c_starts_with(name, CC_PREFIX) && strstr(name, ".derivative.") &&
           cc_equal(strrchr(name, '.'), CC_REQUEST_SUFFIX);
}

bool cc_is_stub(LLVMValueRef function) {
    return bl_c_starts_with(bl_c_name(function), CC_PREFIX) && strstr(bl_c_name(function), ".derivative.");
}
