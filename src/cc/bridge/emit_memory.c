/* Raw accesses, and the tape's stacks. */
#include "cc/bridge/emitter.h"

#include <stddef.h>

/* LLVM is told that the program's memory, shadows and the tape are of three types, which do not overlap. A
 * stub reads shadows as ordinary memory, so it says nothing. Nor is alignment promised: a shadow need not
 * have its primal's. */
static LLVMValueRef describe(cc_emitter *e, LLVMValueRef access, const char *kind) {
    LLVMSetAlignment(access, 1);
    if (e->owns_tape) return access;
    LLVMValueRef zero = LLVMConstNull(LLVMInt64Type()), name = LLVMMDString("backlight", strlen("backlight"));
    LLVMValueRef type =
        LLVMMDNode((LLVMValueRef[]){LLVMMDString(kind, strlen(kind)), LLVMMDNode(&name, 1), zero}, 3);
    LLVMSetMetadata(access, LLVMGetMDKindID("tbaa", strlen("tbaa")),
                    LLVMMDNode((LLVMValueRef[]){type, type, zero}, 3));
    return access;
}

static LLVMValueRef load(cc_emitter *e, const char *kind, LLVMTypeRef type, LLVMValueRef address) {
    return describe(e, BUILD(Load2, type, address), kind);
}

static void store(cc_emitter *e, const char *kind, LLVMValueRef value, LLVMValueRef address) {
    describe(e, LLVMBuildStore(e->b, value, address), kind);
}

static LLVMValueRef move_value(cc_emitter *e, const bl_inst *inst) {
    const char *kind = bl_mem_flags(inst->args[BL_ARG_MEM]) & BL_SHADOW ? "shadow" : "primal";
    LLVMValueRef address = cc_value(e, inst->args[BL_ARG_MEM]);
    LLVMTypeRef type = cc_llvm_type(bl_access_type(inst));
    if (inst->op == BL_OP_load) return load(e, kind, type, address);
    LLVMValueRef value = cc_value(e, inst->args[BL_ARG_VALUES]);
    store(e, kind, inst->op == BL_OP_accumulate ? BUILD(FAdd, load(e, kind, type, address), value) : value,
          address);
    return NULL;
}

void cc_emit_access(cc_emitter *e, const bl_inst *inst) {
    bl_value mask = inst->args[BL_ARG_MASK];
    LLVMBasicBlockRef from[2] = {LLVMGetInsertBlock(e->b)}, after = NULL;
    if (!bl_is_constant(mask)) {
        LLVMBuildCondBr(e->b, cc_value(e, mask), from[1] = cc_block(e), after = cc_block(e));
        LLVMPositionBuilderAtEnd(e->b, from[1]);
    }
    LLVMValueRef read = move_value(e, inst);
    if (after) {
        LLVMBuildBr(e->b, after);
        LLVMPositionBuilderAtEnd(e->b, after);
    }
    if (after && read) {
        LLVMValueRef values[] = {LLVMConstNull(LLVMTypeOf(read)), read};
        LLVMAddIncoming(read = BUILD(Phi, LLVMTypeOf(read)), values, from, 2);
    }
    if (read) e->values[inst->results[0]->id] = read;
}

/* --- Stacks --- */

LLVMValueRef cc_runtime_function(const char *name) {
    return LLVMGetNamedFunction(cc_importer.source, CC_FORMAT(CC_RUNTIME "%s", name));
}

void cc_find_stacks(cc_emitter *e, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        for (uint32_t i = 0; i < inst->region_count; i++) cc_find_stacks(e, inst->regions[i]);
        if (inst->op != BL_OP_push && inst->op != BL_OP_pop) continue;
        uint32_t order = inst->bits % BL_TAPE_COUNT;
        if (order >= CC_MAX_ORDER) cc_fail("reverse mode can be nested at most %d deep", CC_MAX_ORDER);
        if (!e->next[order])
            e->next[order] = cc_variable(e, cc_pointer_type()),
            e->end[order] = cc_variable(e, cc_pointer_type());
    }
}

static LLVMValueRef field(cc_emitter *e, uint32_t order, size_t offset) {
    return cc_at(e, e->tape, offsetof(cc_tape, stacks) + order * sizeof(cc_stack) + offset);
}

static void copy_pointer(cc_emitter *e, LLVMValueRef to, LLVMValueRef from) {
    LLVMBuildStore(e->b, BUILD(Load2, cc_pointer_type(), from), to);
}

static void load_stack(cc_emitter *e, uint32_t order) {
    copy_pointer(e, e->next[order], field(e, order, offsetof(cc_stack, next)));
    copy_pointer(e, e->end[order], field(e, order, offsetof(cc_stack, end)));
}

static void store_stack(cc_emitter *e, uint32_t order) {
    copy_pointer(e, field(e, order, offsetof(cc_stack, next)), e->next[order]);
}

void cc_load_stacks(cc_emitter *e) {
    for (uint32_t order = 0; order < CC_MAX_ORDER; order++)
        if (e->next[order]) load_stack(e, order);
}

void cc_store_stacks(cc_emitter *e) {
    for (uint32_t order = 0; order < CC_MAX_ORDER; order++)
        if (e->next[order]) store_stack(e, order);
}

static uint64_t record_size(const bl_value *values, uint32_t count) {
    uint64_t size = 0;
    for (uint32_t i = 0; i < count; i++) size += bl_type_size(values[i]->type);
    return size;
}

static void make_room(cc_emitter *e, uint32_t order, uint64_t bytes) {
    LLVMValueRef wanted = cc_at(e, BUILD(Load2, cc_pointer_type(), e->next[order]), bytes);
    LLVMValueRef is_full = BUILD(ICmp, LLVMIntUGT, wanted, BUILD(Load2, cc_pointer_type(), e->end[order]));
    LLVMBasicBlockRef grow = cc_block(e), ready = cc_block(e);
    cc_branch_rarely(e, is_full, grow, ready);
    LLVMPositionBuilderAtEnd(e->b, grow);
    store_stack(e, order);
    LLVMValueRef args[] = {e->tape, LLVMConstInt(LLVMInt64Type(), order, false),
                           LLVMConstInt(LLVMInt64Type(), bytes, false)};
    cc_build_call(e->b, cc_runtime_function("grow"), args);
    load_stack(e, order);
    LLVMBuildBr(e->b, ready);
    LLVMPositionBuilderAtEnd(e->b, ready);
}

void cc_emit_push(cc_emitter *e, const bl_inst *inst) {
    uint32_t order = inst->bits % BL_TAPE_COUNT;
    make_room(e, order, record_size(inst->args, inst->arg_count));
    LLVMValueRef record = BUILD(Load2, cc_pointer_type(), e->next[order]);
    for (uint32_t i = 0; i < inst->arg_count; i++)
        store(e, "tape", cc_value(e, inst->args[i]), cc_at(e, record, record_size(inst->args, i)));
    LLVMBuildStore(e->b, cc_at(e, record, record_size(inst->args, inst->arg_count)), e->next[order]);
}

void cc_emit_pop(cc_emitter *e, const bl_inst *inst) {
    LLVMValueRef next = e->next[inst->bits % BL_TAPE_COUNT];
    LLVMValueRef record =
        cc_at(e, BUILD(Load2, cc_pointer_type(), next), -record_size(inst->results, inst->result_count));
    LLVMBuildStore(e->b, record, next);
    for (uint32_t i = 0; i < inst->result_count; i++)
        e->values[inst->results[i]->id] = load(e, "tape", cc_llvm_type(inst->results[i]->type),
                                               cc_at(e, record, record_size(inst->results, i)));
}
