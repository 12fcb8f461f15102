#include "cfront/prepare.h"

#include "cfront/builtin.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Error.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

/* Never instcombine: it moves floats as integers, which have no derivative. */
#define CLEAN_UP "sroa,early-cse,instsimplify,simplifycfg,"

static void run_passes(bl_importer *im, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(im->source, passes, NULL, options);
    LLVMDisposePassBuilderOptions(options);
    if (!error) return;
    char *message = LLVMGetErrorMessage(error);
    bl_set_error("LLVM cannot prepare a kernel: %s", message);
    LLVMDisposeErrorMessage(message);
    bl_rethrow(BL_INTERNAL);
}

static unsigned attribute(const char *name) { return LLVMGetEnumAttributeKindForName(name, strlen(name)); }

static void add_attribute(bl_importer *im, LLVMValueRef function, const char *name) {
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(im->context, attribute(name), 0));
}

static bool is_inlined(LLVMValueRef function) {
    LLVMLinkage linkage = LLVMGetLinkage(function);
    return linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage ||
           linkage == LLVMAvailableExternallyLinkage || linkage == LLVMLinkOnceODRLinkage;
}

static void mark_declaration(bl_importer *im, LLVMValueRef function) {
    const char *name = bl_c_name(function);
    bl_op op = bl_c_op_named(name);
    bool arithmetic = op != BL_OP_COUNT && bl_op_is(op, BL_ON_FLOATS | BL_ON_INTS);
    if (arithmetic || bl_c_is_builtin(name, "bl.buffer") || bl_c_is_builtin(name, "bl.size")) {
        add_attribute(im, function, "memory"); /* whose zero means none */
        add_attribute(im, function, "nounwind");
        add_attribute(im, function, "willreturn");
    } else if (!LLVMGetIntrinsicID(function)) {
        add_attribute(im, function, "convergent"); /* so that no call is duplicated */
    }
    /* LLVM would fold these with the host's libm, whose last bit is not ours. */
    if (arithmetic && bl_op_is(op, BL_IS_MATH) && !bl_c_starts_with(name, "bl.")) {
        const char *hidden = bl_arena_format(im->arena, "bl.op.%s.%s", bl_ops[op].name, name);
        LLVMSetValueName2(function, hidden, strlen(hidden));
    }
}

static void mark_definition(bl_importer *im, LLVMValueRef function) {
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute("optnone"));
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute("noinline"));
    add_attribute(im, function, "null_pointer_is_valid"); /* using it is a fault, which has to happen */
    add_attribute(im, function, is_inlined(function) ? "alwaysinline" : "convergent");
    if (is_inlined(function)) LLVMSetLinkage(function, LLVMInternalLinkage);
}

void bl_c_prepare(bl_importer *im) {
    /* The C API shows a variable's declaration only in its older form, as a call. */
    LLVMSetIsNewDbgInfoFormat(im->source, false);
    run_passes(im, "globaldce");
    bl_c_flatten_parameters(im);
    BL_EACH_FUNCTION(f, im) bl_c_split_accesses(im, f);
    LLVMSetIsNewDbgInfoFormat(im->source, true);
    BL_EACH_FUNCTION(f, im) {
        if (LLVMIsDeclaration(f)) mark_declaration(im, f);
        else mark_definition(im, f);
    }
    run_passes(im,
               "function(lower-expect,sroa),always-inline,function(" CLEAN_UP "lower-constant-intrinsics)");
    BL_EACH_FUNCTION(f, im) bl_c_narrow_flags(im, f);
    run_passes(im, "function(" CLEAN_UP CLEAN_UP "adce,simplifycfg,lcssa),globaldce");
}

/* fix-irreducible crashes on a switch, and breaks the phis of a block that jumps to itself. */
void bl_c_make_reducible(bl_importer *im) {
    run_passes(im, "function(lower-switch,break-crit-edges,fix-irreducible)");
    if (LLVMVerifyModule(im->source, LLVMReturnStatusAction, NULL))
        bl_c_refuse(im, "LLVM cannot untangle a loop that is entered in several places");
    run_passes(im, "function(lcssa)");
}
