/* A virtual call may reach the overriders of its method. Another call through a pointer may reach any
 * function of its type whose address the program takes. */
#include "cc/host/program.h"
#include "cc/host/unit.h"

#include <llvm-c/DebugInfo.h>

/* An object of this class has its virtual pointer at this offset in the table. */
typedef struct address_point {
    LLVMValueRef table;
    uint64_t offset;
    LLVMMetadataRef class;
} address_point;

static BL_LIST(address_point) address_points;
static bl_c_values taken;

static bool is_vtable(LLVMValueRef global) {
    return strstr(bl_c_name(global), "_ZTV") || strstr(bl_c_name(global), "_ZTC");
}

static bool is_taken(LLVMValueRef constant) {
    for (LLVMUseRef use = LLVMGetFirstUse(constant); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use), callee = cc_callee(user);
        if (callee && cc_is_stub(callee)) {
            if (use != LLVMGetOperandUse(user, cc_attribute(user, 1, "sret") != NULL)) return true;
        } else if (cc_is_call(user)) {
            if (use != LLVMGetOperandUse(user, LLVMGetNumOperands(user) - 1)) return true;
        } else if (LLVMIsAGlobalVariable(user)
                       ? !is_vtable(user)
                       : LLVMIsAInstruction(user) || (!LLVMIsAGlobalValue(user) && is_taken(user))) {
            return true;
        }
    }
    return false;
}

void cc_find_targets(LLVMModuleRef module) {
    CC_EACH_FUNCTION (f, module)
        if (!cc_is_stub(f) && is_taken(f)) CC_APPEND(taken, f);
    CC_EACH_GLOBAL (g, module) {
        size_t count = 0;
        LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(g, &count);
        for (unsigned i = 0; i < count && LLVMGetInitializer(g); i++) {
            if (LLVMValueMetadataEntriesGetKind(entries, i) != LLVMGetMDKindID("type", strlen("type")))
                continue;
            LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
            CC_APPEND(address_points, (address_point){g, LLVMConstIntGetZExtValue(cc_node_value(node, 0)),
                                                      cc_node_operand(node, 1)});
        }
        LLVMDisposeValueMetadataEntries(entries);
    }
}

bool cc_is_indirect(LLVMValueRef inst) {
    return LLVMIsACallInst(inst) && !cc_callee(inst) && !LLVMIsAInlineAsm(LLVMGetCalledValue(inst)) &&
           !cc_attribute(inst, LLVMAttributeFunctionIndex, CC_UNFORESEEN);
}

static LLVMModuleRef module_of(LLVMValueRef inst) {
    return LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(inst)));
}

/* The class that the front end's type test names, or NULL. */
static LLVMMetadataRef class_of(LLVMValueRef call, uint64_t *slot) {
    if (!LLVMIsALoadInst(LLVMGetCalledValue(call))) return NULL;
    bl_importer im = {.arena = &cc_arena, .data = LLVMGetModuleDataLayout(module_of(call))};
    bl_c_address address = bl_c_trace_pointer(&im, LLVMGetOperand(LLVMGetCalledValue(call), 0));
    *slot = address.constant;
    bl_c_values users = address.terms.count ? (bl_c_values){0} : cc_users(address.base);
    CC_EACH (user, users)
        if (strstr(bl_c_callee_name(*user), ".type.test"))
            return LLVMValueAsMetadata(LLVMGetOperand(*user, 1));
    return NULL;
}

bool cc_is_virtual(LLVMValueRef call) { return class_of(call, &(uint64_t){0}) != NULL; }

/* A table is a struct of arrays of pointers. */
static LLVMValueRef method_at(LLVMValueRef table, uint64_t offset) {
    uint64_t index = offset / sizeof(void *);
    LLVMValueRef arrays = LLVMGetInitializer(table);
    for (unsigned i = 0; i < bl_c_part_count(LLVMTypeOf(arrays)); i++) {
        LLVMValueRef array = LLVMGetAggregateElement(arrays, i);
        if (index < bl_c_part_count(LLVMTypeOf(array)))
            return LLVMIsAFunction(LLVMGetAggregateElement(array, index));
        index -= bl_c_part_count(LLVMTypeOf(array));
    }
    return NULL;
}

bool cc_table_holds(LLVMValueRef vtable, LLVMValueRef method) {
    if (!LLVMIsAGlobalVariable(vtable) || !is_vtable(vtable)) return false;
    if (!LLVMGetInitializer(vtable)) return true;
    bl_c_values arrays = cc_users(method);
    CC_EACH (array, arrays) {
        bl_c_values tables = LLVMIsAConstantArray(*array) ? cc_users(*array) : (bl_c_values){0};
        CC_EACH (table, tables)
            if (*table == LLVMGetInitializer(vtable)) return true;
    }
    return false;
}

static void offer(bl_c_values *targets, LLVMValueRef call, LLVMValueRef f) {
    if (!f || LLVMGlobalGetValueType(f) != LLVMGetCalledFunctionType(call)) return;
    CC_EACH (known, *targets)
        if (*known == f) return;
    CC_APPEND(*targets, f);
}

bl_c_values cc_targets_of(LLVMValueRef call) {
    bl_c_values targets = {0};
    uint64_t slot = 0;
    LLVMMetadataRef class = class_of(call, &slot);
    CC_EACH (point, address_points)
        if (point->class == class) offer(&targets, call, method_at(point->table, point->offset + slot));
    CC_EACH (f, taken)
        if (!class) offer(&targets, call, *f);
    return targets;
}

/* The call again, with the parameters of the function that is being built. */
static LLVMValueRef repeat(LLVMBuilderRef b, LLVMValueRef call, LLVMValueRef chooser) {
    LLVMValueRef copy = LLVMInstructionClone(call);
    for (int i = 0; i < LLVMGetNumOperands(call); i++) LLVMSetOperand(copy, i, LLVMGetParam(chooser, i));
    LLVMInsertIntoBuilder(b, copy);
    LLVMInstructionSetDebugLoc(copy, NULL);
    return copy;
}

/* Objects of different classes hold different things at one offset, so the analysis must tell them apart. */
static void narrow_object(LLVMValueRef call, LLVMValueRef method) {
    static bl_c_map views;
    unsigned self = cc_attribute(method, 1, "sret") != NULL;
    LLVMValueRef view = bl_c_get(&views, method), object = LLVMGetOperand(call, self);
    if (!view) {
        LLVMTypeRef pointer = cc_pointer_type();
        view = LLVMAddFunction(module_of(call), "bl.view", LLVMFunctionType(pointer, &pointer, 1, false));
        cc_mark_pure(view);
        *cc_notes_of(view) =
            (cc_notes){.method = method, .class = cc_parameter_pointee(LLVMGetParam(method, self))};
        CC_PUT(views, method, view);
    }
    LLVMSetOperand(call, self, cc_build_call(cc_builder_before(call), view, &object));
}

static void add_choice(LLVMValueRef chooser, LLVMValueRef call, LLVMValueRef target) {
    LLVMBuilderRef b = cc_builder_in(chooser);
    LLVMBasicBlockRef test = LLVMGetInsertBlock(b), hit = LLVMAppendBasicBlock(chooser, "");
    LLVMBasicBlockRef miss = LLVMAppendBasicBlock(chooser, "");
    LLVMBasicBlockRef before = LLVMGetPreviousBasicBlock(test);
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntEQ, LLVMGetLastParam(chooser), target, ""), hit, miss);
    LLVMPositionBuilderAtEnd(b, before);
    LLVMBuildBr(b, test);
    LLVMPositionBuilderAtEnd(b, hit);
    LLVMValueRef direct = repeat(b, call, chooser);
    LLVMSetOperand(direct, LLVMGetNumOperands(direct) - 1, target);
    cc_build_return(b, direct);
    if (cc_is_virtual(call) && !LLVMIsDeclaration(target)) narrow_object(direct, target);
}

/* Memory from an allocator that is not known could not be given a shadow. */
static bool must_be_known(bl_c_values targets) {
    CC_EACH (f, targets)
        if (cc_notes_of(*f)->size_arguments || cc_notes_of(*f)->releases) return true;
    return false;
}

void cc_dispatch(LLVMValueRef call) {
    bl_c_values targets = cc_targets_of(call);
    if (!targets.count) return;
    unsigned count = LLVMGetNumOperands(call);
    LLVMValueRef *args = CC_NEW(LLVMValueRef, count);
    LLVMTypeRef *types = CC_NEW(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++) types[i] = LLVMTypeOf(args[i] = LLVMGetOperand(call, i));
    LLVMValueRef chooser = LLVMAddFunction(module_of(call), "bl.choose",
                                           LLVMFunctionType(LLVMTypeOf(call), types, count, false));
    LLVMSetLinkage(chooser, LLVMInternalLinkage);
    cc_add_attribute(chooser, "alwaysinline");
    cc_builder_in(chooser);
    CC_EACH (target, targets) add_choice(chooser, call, *target);
    LLVMBuilderRef b = cc_builder_before(call);
    LLVMValueRef chosen = cc_build_call(b, chooser, args);
    LLVMPositionBuilderAtEnd(b, LLVMGetLastBasicBlock(chooser));
    LLVMSetCurrentDebugLocation2(b, NULL);
    if (must_be_known(targets)) {
        LLVMValueRef what =
            LLVMBuildGlobalString(b, "an allocator that was not foreseen is called through a pointer", "");
        cc_build_call(b, LLVMGetNamedFunction(module_of(call), CC_RUNTIME "stop"), &what);
        LLVMBuildUnreachable(b);
    } else {
        LLVMValueRef other = repeat(b, call, chooser);
        cc_add_attribute(other, CC_UNFORESEEN);
        cc_build_return(b, other);
    }
    cc_replace(call, chosen);
}
