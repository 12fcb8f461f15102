#include "cc/host/module.h"

#include <limits.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <unistd.h>

static void report(LLVMDiagnosticInfoRef info, void *user) {
    (void)user;
    if (LLVMGetDiagInfoSeverity(info) == LLVMDSError)
        cc_fail("LLVM says: %s", LLVMGetDiagInfoDescription(info));
}

LLVMModuleRef cc_load(const void *bitcode, size_t size) {
    LLVMContextSetDiagnosticHandler(LLVMGetGlobalContext(), report, NULL);
    LLVMMemoryBufferRef bytes = LLVMCreateMemoryBufferWithMemoryRangeCopy(bitcode, size, "");
    LLVMModuleRef module = NULL;
    if (LLVMParseBitcode2(bytes, &module)) cc_fail("an object's bitcode is damaged");
    LLVMDisposeMemoryBuffer(bytes);
    return module;
}

void cc_save(LLVMModuleRef module, const char *path) {
    char *message = NULL;
    if (getenv("BACKLIGHT_VERIFY") && LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        cc_fail("a module breaks the rules of LLVM's IR: %s", message);
    if (LLVMWriteBitcodeToFile(module, path)) cc_fail("cannot write %s", path);
}

LLVMModuleRef cc_join(LLVMModuleRef module, LLVMModuleRef more) {
    if (module && LLVMLinkModules2(module, more)) cc_fail("the objects' bitcode cannot be linked");
    return module ? module : more;
}

void cc_run_passes(LLVMModuleRef module, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, passes, NULL, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) cc_fail("LLVM says: %s", LLVMGetErrorMessage(error));
}

/* --- Instructions --- */

bl_c_values cc_instructions(LLVMValueRef function) {
    return bl_c_instructions(&(bl_importer){.arena = &cc_arena}, function);
}

bl_c_values cc_users(LLVMValueRef value) {
    bl_c_values users = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        CC_APPEND(users, LLVMGetUser(use));
    return users;
}

LLVMValueRef cc_callee(LLVMValueRef inst) {
    return cc_is_call(inst) ? LLVMIsAFunction(LLVMGetCalledValue(inst)) : NULL;
}

static LLVMBuilderRef builder_with(LLVMMetadataRef place) {
    static LLVMBuilderRef builder;
    if (!builder) builder = LLVMCreateBuilder();
    LLVMSetCurrentDebugLocation2(builder, place);
    return builder;
}

LLVMBuilderRef cc_builder_before(LLVMValueRef inst) {
    LLVMPositionBuilderBefore(builder_with(NULL), inst);
    return builder_with(LLVMInstructionGetDebugLoc(inst));
}

LLVMBuilderRef cc_builder_in(LLVMValueRef function) {
    LLVMBuilderRef b = builder_with(NULL);
    LLVMPositionBuilderAtEnd(b, LLVMAppendBasicBlock(function, ""));
    return b;
}

LLVMValueRef cc_build_call(LLVMBuilderRef b, LLVMValueRef function, LLVMValueRef *args) {
    unsigned count = LLVMCountParams(function);
    LLVMValueRef call = LLVMBuildCall2(b, LLVMGlobalGetValueType(function), function, args, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    for (unsigned i = 0; i <= count; i++) cc_copy_attributes(call, function, i);
    return call;
}

void cc_build_return(LLVMBuilderRef b, LLVMValueRef value) {
    if (value && LLVMTypeOf(value) != LLVMVoidType()) LLVMBuildRet(b, value);
    else LLVMBuildRetVoid(b);
}

void cc_replace(LLVMValueRef inst, LLVMValueRef with) {
    if (LLVMGetFirstUse(inst)) LLVMReplaceAllUsesWith(inst, with);
    LLVMInstructionEraseFromParent(inst);
}

/* --- Attributes --- */

static unsigned kind_of(const char *name) { return LLVMGetEnumAttributeKindForName(name, strlen(name)); }

LLVMAttributeRef cc_attribute(LLVMValueRef holder, unsigned index, const char *name) {
    bool is_call = cc_is_call(holder);
    if (kind_of(name))
        return (is_call ? LLVMGetCallSiteEnumAttribute : LLVMGetEnumAttributeAtIndex)(holder, index,
                                                                                      kind_of(name));
    return (is_call ? LLVMGetCallSiteStringAttribute : LLVMGetStringAttributeAtIndex)(holder, index, name,
                                                                                      strlen(name));
}

LLVMTypeRef cc_type_attribute(LLVMValueRef holder, unsigned index, const char *name) {
    LLVMAttributeRef attribute = cc_attribute(holder, index, name);
    return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

static void add(LLVMValueRef holder, unsigned index, LLVMAttributeRef attribute) {
    (cc_is_call(holder) ? LLVMAddCallSiteAttribute : LLVMAddAttributeAtIndex)(holder, index, attribute);
}

void cc_add_attribute(LLVMValueRef holder, const char *name) {
    LLVMContextRef context = LLVMGetGlobalContext();
    add(holder, LLVMAttributeFunctionIndex,
        kind_of(name) ? LLVMCreateEnumAttribute(context, kind_of(name), 0)
                      : LLVMCreateStringAttribute(context, name, strlen(name), "", 0));
}

void cc_remove_attribute(LLVMValueRef function, const char *name) {
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind_of(name));
}

void cc_copy_attributes(LLVMValueRef to, LLVMValueRef from, unsigned index) {
    bool is_call = cc_is_call(from);
    unsigned count = (is_call ? LLVMGetCallSiteAttributeCount : LLVMGetAttributeCountAtIndex)(from, index);
    LLVMAttributeRef *all = CC_NEW(LLVMAttributeRef, count);
    (is_call ? LLVMGetCallSiteAttributes : LLVMGetAttributesAtIndex)(from, index, all);
    for (unsigned i = 0; i < count; i++) add(to, index, all[i]);
}

void cc_copy_target(LLVMValueRef function, LLVMValueRef from) {
    static const char *const names[] = {"target-cpu", "target-features", "tune-cpu", "frame-pointer",
                                        "uwtable"};
    for (size_t i = 0; i < BL_COUNT(names); i++) {
        LLVMAttributeRef attribute = cc_attribute(from, LLVMAttributeFunctionIndex, names[i]);
        if (attribute) add(function, LLVMAttributeFunctionIndex, attribute);
    }
}

void cc_mark_pure(LLVMValueRef function) {
    cc_add_attribute(function, "memory"); /* whose zero means none */
    cc_add_attribute(function, "nounwind");
    cc_add_attribute(function, "willreturn");
}

/* --- Constants and metadata --- */

const char *cc_text_of(LLVMValueRef constant) {
    if (LLVMIsAGlobalVariable(constant)) constant = LLVMGetInitializer(constant);
    if (!constant || !LLVMIsAConstantDataArray(constant) || !LLVMIsConstantString(constant)) return NULL;
    size_t length = 0;
    const char *text = LLVMGetAsString(constant, &length);
    return CC_FORMAT("%.*s", (int)length, text);
}

static LLVMValueRef as_value(LLVMMetadataRef node) {
    return LLVMMetadataAsValue(LLVMGetGlobalContext(), node);
}

uint32_t cc_node_count(LLVMMetadataRef node) { return node ? LLVMGetMDNodeNumOperands(as_value(node)) : 0; }

LLVMValueRef cc_node_value(LLVMMetadataRef node, uint32_t index) {
    return index < cc_node_count(node) ? LLVMGetOperand(as_value(node), index) : NULL;
}

LLVMMetadataRef cc_node_operand(LLVMMetadataRef node, uint32_t index) {
    LLVMValueRef value = cc_node_value(node, index);
    return value ? LLVMValueAsMetadata(value) : NULL;
}

const char *cc_node_text(LLVMMetadataRef node, uint32_t index) {
    LLVMValueRef value = cc_node_value(node, index);
    unsigned length = 0;
    const char *text = value ? LLVMGetMDString(value, &length) : NULL;
    return text ? CC_FORMAT("%.*s", (int)length, text) : "";
}

const char *cc_file_of(LLVMMetadataRef location) {
    enum { NAME, FOLDER };
    static char here[PATH_MAX];
    LLVMMetadataRef file = location ? LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) : NULL;
    const char *name = cc_node_text(file, NAME), *folder = cc_node_text(file, FOLDER);
    bool is_here = (*here || getcwd(here, sizeof here)) && cc_equal(folder, here);
    return name[0] == '/' || !*folder || is_here ? CC_FORMAT("%s", name) : CC_FORMAT("%s/%s", folder, name);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C++ runtime's
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

const char *cc_readable_name(LLVMValueRef function) {
    const char *name = bl_c_name(function);
    if (bl_c_starts_with(name, CC_PREFIX)) name = strchr(name + strlen(CC_PREFIX), '.') + 1;
    char *plain = bl_c_starts_with(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    const char *copy = CC_FORMAT("%s", plain ? plain : name);
    free(plain);
    return copy;
}
