/* `mulz` in scalar code. The plain product differs from it only by being NaN, which then spreads through sums
 * and products. So those are computed plainly, and writes wait, until something else needs them. One test of
 * their sum then covers them all, and if it fails they are computed again with care. Testing each product
 * would cost a third more in code that does little but multiply. */
#include "cc/bridge/emitter.h"

enum { MAX_REPEATED = 24 }; /* instructions, for one value */

static bool spreads_nan(const bl_inst *inst) {
    return inst->op == BL_OP_add || inst->op == BL_OP_sub || inst->op == BL_OP_neg || inst->op == BL_OP_mul ||
           inst->op == BL_OP_mulz;
}

static LLVMValueRef with_care(cc_emitter *e, bl_c_map *done, bl_value v) {
    LLVMValueRef value = e->untested[v->id] ? bl_c_get(done, v) : cc_value(e, v), x[3] = {0};
    if (value) return value;
    for (uint32_t i = 0; i < v->inst->arg_count; i++) x[i] = with_care(e, done, v->inst->args[i]);
    CC_PUT(*done, v, value = cc_compute(e, v->inst, x));
    return value;
}

static void test(cc_emitter *e, bl_values values) {
    LLVMValueRef sum = NULL;
    CC_EACH (v, values) {
        LLVMValueRef term = BUILD(FPCast, cc_value(e, *v), cc_llvm_type(values.items[0]->type));
        sum = sum ? BUILD(FAdd, sum, term) : term;
    }
    LLVMBasicBlockRef from[] = {LLVMGetInsertBlock(e->b), cc_block(e)}, after = cc_block(e);
    cc_branch_rarely(e, BUILD(FCmp, LLVMRealUNO, sum, sum), from[1], after);
    LLVMPositionBuilderAtEnd(e->b, from[1]);
    bl_c_map done = {0};
    CC_EACH (v, values) with_care(e, &done, *v);
    LLVMBuildBr(e->b, after);
    LLVMPositionBuilderAtEnd(e->b, after);
    CC_EACH (v, values) {
        LLVMValueRef both[] = {cc_value(e, *v), bl_c_get(&done, *v)};
        LLVMAddIncoming(e->values[(*v)->id] = BUILD(Phi, LLVMTypeOf(both[0])), both, from, 2);
        e->untested[(*v)->id] = 0;
    }
}

static void list_untested(const cc_emitter *e, bl_values *list, const bl_value *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        bool wanted = e->untested[values[i]->id];
        for (uint32_t k = 0; wanted && k < list->count; k++) wanted = list->items[k] != values[i];
        if (wanted) CC_APPEND(*list, values[i]);
    }
}

static void list_operands(const cc_emitter *e, bl_values *list, const bl_inst *inst) {
    list_untested(e, list, inst->args, inst->arg_count);
    for (uint32_t r = 0; r < inst->region_count; r++) {
        BL_EACH_INST (inner, inst->regions[r]) list_operands(e, list, inner);
        list_untested(e, list, inst->regions[r]->yields, inst->regions[r]->yield_count);
    }
}

static void catch_up(cc_emitter *e, bl_values needed) {
    CC_EACH (write, e->waiting) list_operands(e, &needed, *write);
    if (needed.count) test(e, needed);
    CC_EACH (write, e->waiting) cc_emit_access(e, *write);
    e->waiting.count = 0;
}

static bool is_shadow(const bl_inst *access) { return bl_mem_flags(access->args[BL_ARG_MEM]) & BL_SHADOW; }

static bool may_pass_writes(const cc_emitter *e, const bl_inst *inst) {
    if (inst->op != BL_OP_load) return inst->op == BL_OP_pop || bl_op_is(inst->op, BL_IS_PURE);
    CC_EACH (write, e->waiting)
        if (is_shadow(*write) == is_shadow(inst)) return false;
    return true;
}

bool cc_emit_lazily(cc_emitter *e, const bl_inst *inst) {
    bl_values needed = {0};
    list_operands(e, &needed, inst);
    uint32_t size = 1;
    CC_EACH (v, needed) size += e->untested[(*v)->id];
    if ((inst->op == BL_OP_store || inst->op == BL_OP_accumulate) && (needed.count || e->waiting.count)) {
        CC_APPEND(e->waiting, inst);
        return true;
    }
    bool is_lazy = spreads_nan(inst) && (needed.count || (inst->op == BL_OP_mulz && !e->may_vectorise));
    if (is_lazy ? size > MAX_REPEATED : needed.count || !may_pass_writes(e, inst))
        catch_up(e, needed), size = 1;
    if (!is_lazy || (size == 1 && inst->op != BL_OP_mulz)) return false;
    bl_c_values x = cc_values(e, inst->args, inst->arg_count);
    e->values[inst->results[0]->id] =
        inst->op == BL_OP_mulz ? BUILD(FMul, x.items[0], x.items[1]) : cc_compute(e, inst, x.items);
    e->untested[inst->results[0]->id] = size;
    return true;
}

void cc_end_region(cc_emitter *e, const bl_region *region) {
    bl_values needed = {0};
    list_untested(e, &needed, region->yields, region->yield_count);
    catch_up(e, needed);
}
