/* Chooses how each access is done, and does those with one place for all lanes. */
#include "backend/lower/lower.h"

/* A load that is off or fails its check reads the run's zeros instead. */
static void load_once(bl_lowering *l, const bl_access *a) {
    bool mask_varies = ll_varies(l, a->mask);
    LLVMValueRef first = ll_first_address(l, a), fits = ll_fits(l, a, 1);
    if (!mask_varies && ll_value(l, a->mask) != ll_int(l->i1, 1))
        first = LL(Select, ll_value(l, a->mask), first, l->zeros);
    if (fits != ll_int(l->i1, 1)) {
        LLVMBasicBlockRef before = ll_here(l), outside = ll_block(l), after = ll_block(l);
        ll_expect(l, fits, after, outside);
        ll_enter(l, outside);
        ll_check(l, a);
        LLVMBuildBr(l->b, after);
        ll_enter(l, after);
        first = ll_merge(l, first, before, l->zeros, outside);
    }
    for (uint32_t k = 0; k < a->count; k++) {
        bl_value v = a->values[k];
        LLVMValueRef address = ll_value_address(l, a, first, k);
        if (mask_varies) {
            LLVMValueRef value = ll_broadcast(l, ll_load(l, ll_scalar_type(l, v->type), address));
            ll_bind(l, v, ll_keep(l, ll_value(l, a->mask), value));
        } else if (a->flags & BL_READ_ONLY) ll_bind_address(l, v, address, NULL);
        else ll_bind(l, v, ll_load(l, ll_type_of(l, v), address));
    }
}

/* Gives what was there before an addition. */
static LLVMValueRef write_value(bl_lowering *l, const bl_access *a, bl_value v, LLVMValueRef address) {
    LLVMValueRef value = ll_value(l, v);
    if (a->inst->op == BL_OP_store) {
        ll_store(l, value, address);
        return NULL;
    }
    if (!(a->flags & BL_PRIVATE))
        return LLVMBuildAtomicRMW(l->b, LLVMAtomicRMWBinOpAdd, address, value, LLVMAtomicOrderingMonotonic,
                                  false);
    LLVMValueRef old = ll_load(l, LLVMTypeOf(value), address);
    ll_store(l, ll_add(l, v->type, old, value), address);
    return old;
}

static void write_once(bl_lowering *l, const bl_access *a) {
    LLVMValueRef on = ll_value(l, a->mask), old = NULL;
    LLVMBasicBlockRef before = ll_here(l), check = ll_block(l), inside = ll_block(l), outside = ll_block(l);
    LLVMBasicBlockRef after = ll_block(l);
    bool masked = on != ll_int(l->i1, 1);
    if (masked) LLVMBuildCondBr(l->b, on, check, after);
    else LLVMBuildBr(l->b, check);
    ll_enter(l, check);
    ll_expect(l, ll_fits(l, a, 1), inside, outside);
    ll_enter(l, outside);
    ll_check(l, a);
    LLVMBuildBr(l->b, after);
    ll_enter(l, inside);
    LLVMValueRef first = ll_first_address(l, a);
    for (uint32_t k = 0; k < a->count; k++)
        old = write_value(l, a, a->values[k], ll_value_address(l, a, first, k));
    LLVMBuildBr(l->b, after);
    ll_enter(l, after);
    if (a->inst->op != BL_OP_fetch_add) return;
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(old)), result = ll_merge(l, old, inside, zero, outside);
    if (masked) LLVMAddIncoming(result, &zero, &before, 1);
    ll_bind(l, a->inst->results[0], result);
}

/* Emits the access in line and gives true, if that is worth doing. */
static bool try_inline(bl_lowering *l, const bl_access *a) {
    if (a->inst->op == BL_OP_compare_swap) return false;
    if (ll_varies(l, a->mem) || ll_varies(l, a->index)) return ll_rows(l, a);
    if (a->flags & (BL_CONTIGUOUS | BL_PACKED)) return ll_columns(l, a);
    if (a->inst->op == BL_OP_load) {
        if (!ll_zeros_cover(a)) return false;
        load_once(l, a);
        return true;
    }
    if (a->varies) return ll_rows(l, a);
    /* Adding a float atomically takes a loop, which LLVM 19 gets wrong for AArch64. */
    bool atomic = a->inst->op != BL_OP_store && !(a->flags & BL_PRIVATE);
    if (atomic && a->types & (1 << BL_F32 | 1 << BL_F64)) return false;
    write_once(l, a);
    return true;
}

void ll_any_access(bl_lowering *l, const bl_inst *inst) {
    bl_access a = ll_access(l, inst);
    if (try_inline(l, &a)) return;
    uint32_t results = ll_delegate(l, &a);
    for (uint32_t k = 0; k < inst->result_count; k++)
        ll_bind_address(l, inst->results[k], ll_result_address(l, &a, results, k), NULL);
}
