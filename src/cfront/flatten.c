/* clang passes a struct as a pointer marked `byval`. With scalars in its place both sides keep the struct in
 * a variable of their own, which SROA can take apart. */
#include "cfront/debug.h"
#include "cfront/prepare.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

typedef struct parameter {
    LLVMTypeRef record; /* NULL unless it is byval */
    bl_c_layout fields;
} parameter;

static LLVMTypeRef byval_type(LLVMValueRef function, unsigned index) {
    unsigned kind = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    LLVMAttributeRef byval = LLVMGetEnumAttributeAtIndex(function, index + 1, kind);
    return byval ? LLVMGetTypeAttributeValue(byval) : NULL;
}

static void set_alignment(bl_importer *im, LLVMValueRef access, const parameter *p, bl_c_leaf leaf) {
    uint64_t bits = LLVMABIAlignmentOfType(im->data, p->record) | leaf.offset;
    LLVMSetAlignment(access, bits & -bits);
}

static void rewrite_call(bl_importer *im, LLVMValueRef call, LLVMValueRef flat, const parameter *params) {
    bl_c_values args = {0};
    bl_c_build_before(im, call);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef arg = LLVMGetOperand(call, i);
        if (!params[i].record) BL_APPEND(im->arena, args, arg);
        for (uint32_t k = 0; k < params[i].fields.leaves.count; k++) {
            bl_c_leaf leaf = params[i].fields.leaves.items[k];
            LLVMValueRef load =
                LLVMBuildLoad2(im->builder, leaf.type, bl_c_build_offset(im, arg, leaf.offset), "");
            set_alignment(im, load, &params[i], leaf);
            BL_APPEND(im->arena, args, load);
        }
    }
    LLVMTypeRef type = LLVMGlobalGetValueType(flat);
    LLVMReplaceAllUsesWith(call, LLVMBuildCall2(im->builder, type, flat, args.items, args.count, ""));
    LLVMInstructionEraseFromParent(call);
}

static void move_body(bl_importer *im, LLVMValueRef old, LLVMValueRef flat, const parameter *params) {
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(old));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(flat, block);
    }
    LLVMSetSubprogram(flat, LLVMGetSubprogram(old));
    bl_c_build_before(im, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(flat)));
    for (unsigned i = 0, next = 0; i < LLVMCountParams(old); i++) {
        const parameter *p = &params[i];
        LLVMValueRef value =
            p->record ? LLVMBuildAlloca(im->builder, p->record, "") : LLVMGetParam(flat, next++);
        LLVMReplaceAllUsesWith(LLVMGetParam(old, i), value);
        for (uint32_t k = 0; k < p->fields.leaves.count; k++) {
            bl_c_leaf leaf = p->fields.leaves.items[k];
            LLVMValueRef address = bl_c_build_offset(im, value, leaf.offset);
            set_alignment(im, LLVMBuildStore(im->builder, LLVMGetParam(flat, next++), address), p, leaf);
        }
    }
}

static bl_c_values calls_of(bl_importer *im, LLVMValueRef function) {
    bl_c_values calls = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
        if (call && use == LLVMGetOperandUse(call, LLVMGetNumOperands(call) - 1) &&
            LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(function))
            BL_APPEND(im->arena, calls, call);
    }
    return calls;
}

static void flatten(bl_importer *im, LLVMValueRef old) {
    parameter *params = BL_NEW(im->arena, parameter, LLVMCountParams(old));
    BL_LIST(LLVMTypeRef) types = {0};
    for (unsigned i = 0; i < LLVMCountParams(old); i++) {
        parameter *p = &params[i];
        p->record = byval_type(old, i);
        if (p->record) p->fields = bl_c_fields_of(im, p->record);
        else BL_APPEND(im->arena, types, LLVMTypeOf(LLVMGetParam(old, i)));
        for (uint32_t k = 0; k < p->fields.leaves.count; k++)
            BL_APPEND(im->arena, types, p->fields.leaves.items[k].type);
    }
    const char *name = bl_arena_format(im->arena, "%s", bl_c_name(old));
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(old));
    LLVMSetValueName2(old, "", 0);
    LLVMValueRef flat =
        LLVMAddFunction(im->source, name, LLVMFunctionType(result, types.items, types.count, false));
    LLVMSetLinkage(flat, LLVMGetLinkage(old));
    if (!LLVMIsDeclaration(old)) move_body(im, old, flat, params);
    bl_c_values calls = calls_of(im, old);
    for (uint32_t i = 0; i < calls.count; i++) rewrite_call(im, calls.items[i], flat, params);
    LLVMReplaceAllUsesWith(old, flat);
    LLVMDeleteFunction(old);
}

/* A declaration has no place of its own, so it borrows a caller's. */
static void visit_function(bl_importer *im, LLVMValueRef function) {
    LLVMUseRef use = LLVMGetFirstUse(function);
    if (use && LLVMIsAInstruction(LLVMGetUser(use))) bl_c_visit(im, LLVMGetUser(use));
    bl_c_visit(im, function);
}

void bl_c_flatten_parameters(bl_importer *im) {
    for (LLVMValueRef f = LLVMGetFirstFunction(im->source), next; f; f = next) {
        next = LLVMGetNextFunction(f);
        visit_function(im, f);
        LLVMTypeRef type = LLVMGlobalGetValueType(f), result = LLVMGetReturnType(type);
        if (LLVMIsFunctionVarArg(type))
            bl_c_refuse(im, "%s takes variable arguments, which kernel C does not have", bl_c_name(f));
        if (bl_c_has_parts(result) && bl_c_layout_of(im, result, UINT64_MAX).hides_members)
            bl_c_refuse(im,
                        "%s returns a union with padding in its largest member, which clang would lose; "
                        "pass a pointer to it",
                        bl_c_name(f));
        bool has_record = false;
        for (unsigned i = 0; i < LLVMCountParams(f); i++) has_record |= byval_type(f, i) != NULL;
        if (has_record) flatten(im, f);
    }
}
