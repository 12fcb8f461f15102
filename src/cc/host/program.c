#include "cc/host/program.h"

#include "cc/host/unit.h"
#include "cc/library/library.h"
#include "passes/dump.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>

/* No vectoriser, and nothing that turns loops into calls of memcpy, which would lose their types. */
#define SIMPLIFY "sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>"
#define LOOPS "loop-mssa(licm,loop-rotate,licm),simplifycfg,loop(indvars,loop-deletion,loop-unroll-full)"
#define OPTIMISE \
    "always-inline,inferattrs,cgscc(devirt<4>(inline,function(lower-expect," SIMPLIFY \
    ",jump-threading," LOOPS "," SIMPLIFY \
    ",gvn,sccp,dse,loop-mssa(licm),adce,lower-constant-intrinsics,simplifycfg,instcombine<no-verify-fixpoint>)))"

/* About 4,000 instructions. Inlining tells a function's uses apart, which makes the analysis sharper. */
#define INLINING_THRESHOLD "20000"

enum { MAX_DISPATCH_ROUNDS = 8 };

static bool is_runtime(LLVMValueRef f) { return bl_c_starts_with(bl_c_name(f), CC_RUNTIME); }

/* From here on a static symbol is the hidden one that its object exports. */
static void resolve_aliases(LLVMModuleRef module) {
    for (LLVMValueRef a = LLVMGetFirstGlobalAlias(module); a; a = LLVMGetNextGlobalAlias(a)) {
        LLVMValueRef target = LLVMAliasGetAliasee(a);
        const char *name = CC_FORMAT("%s", bl_c_name(a));
        LLVMReplaceAllUsesWith(a, target);
        LLVMSetLinkage(a, LLVMPrivateLinkage);
        if (!bl_c_starts_with(name, CC_PREFIX)) continue;
        LLVMSetValueName2(a, "", 0);
        LLVMSetValueName2(target, name, strlen(name));
        LLVMSetLinkage(target, LLVMExternalLinkage);
        LLVMSetVisibility(target, LLVMHiddenVisibility);
    }
    cc_run_passes(module, "globaldce");
}

static void use_replacements(LLVMModuleRef module) {
    CC_EACH_FUNCTION (f, module) {
        LLVMValueRef instead = LLVMIsDeclaration(f)
                                   ? LLVMGetNamedFunction(module, CC_FORMAT("bl.instead.%s", bl_c_name(f)))
                                   : NULL;
        if (!instead) instead = cc_instead_of_eigen(f);
        if (instead && LLVMGlobalGetValueType(instead) == LLVMGlobalGetValueType(f))
            cc_notes_of(f)->instead = instead;
    }
}

void cc_open_program(LLVMModuleRef module) {
    LLVMSetModuleInlineAsm2(module, "", 0);
    for (const cc_bitcode *part = cc_library; part->start; part++) {
        LLVMModuleRef more = cc_load(part->start, (size_t)(part->end - part->start));
        LLVMSetTarget(more, LLVMGetTarget(module));
        cc_join(module, more);
    }
    resolve_aliases(module);
    cc_take_notes(module);
    use_replacements(module);
    cc_run_passes(module, "function(lower-invoke)");
    LLVMSetIsNewDbgInfoFormat(module, false);
}

/* --- What the derivatives reach --- */

typedef struct search {
    bl_c_values found;
    bl_c_map seen;
} search;

static bool keeps_body(LLVMValueRef f) {
    const cc_notes *n = cc_notes_of(f);
    bool is_library = LLVMGetLinkage(f) == LLVMAvailableExternallyLinkage && cc_is_harmless(f);
    return !LLVMIsDeclaration(f) && !is_runtime(f) && !is_library && !n->inactive && !n->why_opaque &&
           !n->gradient && !n->derivative && !n->size_arguments && !n->releases;
}

static void reach(search *s, LLVMValueRef f) {
    if (cc_notes_of(f)->instead) f = cc_notes_of(f)->instead;
    if (bl_c_get(&s->seen, f) || !keeps_body(f)) return;
    CC_PUT(s->seen, f, f);
    CC_APPEND(s->found, f);
}

/* Where x == 1 holds LLVM would put 1 for x, and lose its derivative. */
static void hide_equality(LLVMModuleRef module, LLVMValueRef test) {
    LLVMRealPredicate predicate = LLVMGetFCmpPredicate(test);
    LLVMValueRef args[] = {LLVMGetOperand(test, 0), LLVMGetOperand(test, 1)};
    LLVMTypeRef type = LLVMTypeOf(args[0]);
    if ((predicate != LLVMRealOEQ && predicate != LLVMRealUNE) ||
        (type != LLVMFloatType() && type != LLVMDoubleType()))
        return;
    const char *name = type == LLVMFloatType() ? CC_EQUAL "float" : CC_EQUAL "double";
    LLVMValueRef equal = LLVMGetNamedFunction(module, name);
    if (!equal) {
        equal = LLVMAddFunction(module, name,
                                LLVMFunctionType(LLVMInt1Type(), (LLVMTypeRef[]){type, type}, 2, false));
        cc_mark_pure(equal);
        cc_add_attribute(equal, "speculatable");
    }
    LLVMBuilderRef b = cc_builder_before(test);
    LLVMValueRef same = cc_build_call(b, equal, args);
    cc_replace(test, predicate == LLVMRealOEQ ? same : LLVMBuildNot(b, same, ""));
}

static void visit(search *s, LLVMModuleRef module, LLVMValueRef f) {
    cc_serialise(f);
    bl_c_values all = cc_instructions(f);
    CC_EACH (inst, all) {
        if (LLVMCanValueUseFastMathFlags(*inst)) LLVMSetFastMathFlags(*inst, LLVMFastMathNone);
        if (cc_callee(*inst)) reach(s, cc_callee(*inst));
        if (LLVMIsAFCmpInst(*inst)) {
            hide_equality(module, *inst);
        } else if (cc_is_indirect(*inst)) {
            bl_c_values targets = cc_targets_of(*inst);
            CC_EACH (target, targets) reach(s, *target);
            if (cc_is_virtual(*inst)) cc_dispatch(*inst);
        }
    }
}

/* The objects define these. Only constants that may be copied, and inline variables, are defined again. */
static void borrow_globals(LLVMModuleRef module) {
    CC_EACH_GLOBAL (g, module) {
        LLVMLinkage linkage = LLVMGetLinkage(g);
        bool replaceable = linkage == LLVMWeakAnyLinkage || linkage == LLVMCommonLinkage;
        if (LLVMIsDeclaration(g) || (linkage != LLVMExternalLinkage && !replaceable)) continue;
        if (replaceable) LLVMSetGlobalConstant(g, false);
        LLVMSetComdat(g, NULL);
        LLVMSetLinkage(g, LLVMAvailableExternallyLinkage);
    }
}

/* A function with a body that is not ours to emit keeps its name, address and signature whatever LLVM does.
 */
static void keep_bodies(LLVMModuleRef module, const search *s) {
    CC_EACH_FUNCTION (f, module) {
        if (LLVMIsDeclaration(f) || is_runtime(f)) continue;
        bool kept = bl_c_get(&s->seen, f) || cc_is_among(bl_c_name(f), "bl.choose*");
        LLVMSetComdat(f, NULL);
        LLVMSetLinkage(f, kept ? LLVMExternalLinkage : LLVMAvailableExternallyLinkage);
    }
    cc_run_passes(module, "elim-avail-extern");
    CC_EACH (f, s->found) {
        static const char *const unwanted[] = {"noinline", "optnone", "optsize", "minsize", "cold"};
        for (size_t i = 0; i < BL_COUNT(unwanted); i++) cc_remove_attribute(*f, unwanted[i]);
        LLVMAddTargetDependentFunctionAttr(*f, "function-inline-threshold", INLINING_THRESHOLD);
    }
    borrow_globals(module);
}

/* Says whether there was anything to change. */
static bool resolve_calls(const search *s, bool through_pointers) {
    bool changed = false;
    CC_EACH (f, s->found) {
        bl_c_values all = cc_instructions(*f);
        CC_EACH (inst, all) {
            LLVMValueRef instead = cc_callee(*inst) ? cc_notes_of(cc_callee(*inst))->instead : NULL;
            bool chooses = through_pointers && cc_is_indirect(*inst) && cc_targets_of(*inst).count;
            if (instead) LLVMSetOperand(*inst, LLVMGetNumOperands(*inst) - 1, instead);
            if (chooses) cc_dispatch(*inst);
            changed |= instead || chooses;
        }
    }
    return changed;
}

static void dump(LLVMModuleRef module, const char *pass) {
    if (!bl_dump_wanted(pass)) return;
    char *text = LLVMPrintModuleToString(module);
    bl_dump("program", pass, text, strlen(text));
    LLVMDisposeMessage(text);
}

void cc_optimise_program(LLVMModuleRef module, bl_c_values roots) {
    cc_find_targets(module);
    search s = {0};
    CC_EACH (root, roots) reach(&s, *root);
    CC_EACH_FUNCTION (f, module)
        if (bl_c_starts_with(bl_c_name(f), "bl.slope.")) reach(&s, f);
    for (uint32_t i = 0; i < s.found.count; i++) visit(&s, module, s.found.items[i]);
    LLVMSetIsNewDbgInfoFormat(module, true);
    cc_drop_type_tests(module);
    keep_bodies(module, &s);
    resolve_calls(&s, false);
    int rounds = 0;
    do cc_run_passes(module, OPTIMISE);
    while (++rounds < MAX_DISPATCH_ROUNDS && resolve_calls(&s, true));
    cc_run_passes(module, "function(lcssa)");
    dump(module, "host");
}

void cc_close_program(LLVMModuleRef module) {
    CC_EACH_FUNCTION (f, module) {
        if (LLVMIsDeclaration(f) || cc_is_stub(f)) continue;
        bool is_ours = is_runtime(f) || bl_c_starts_with(bl_c_name(f), CC_EMITTED);
        LLVMSetLinkage(f, is_ours ? LLVMInternalLinkage : LLVMAvailableExternallyLinkage);
    }
    LLVMStripModuleDebugInfo(module);
    cc_run_passes(module, "elim-avail-extern,globaldce,strip-dead-prototypes");
    dump(module, "llvm");
}
