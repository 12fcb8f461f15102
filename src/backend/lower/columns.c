/* BL_CONTIGUOUS and BL_PACKED accesses, as moves of whole vectors. */
#include "backend/lower/lower.h"

/* Without mask registers an access has a slow twin, so a long one is left to a helper altogether. */
enum { MOST_INLINE_VALUES = 4 };

/* `on` is a vector of bits, or NULL for all lanes. Without mask registers, the whole vector is touched. */
static LLVMValueRef load_lanes(bl_lowering *l, LLVMTypeRef type, LLVMValueRef address, LLVMValueRef on) {
    if (!on) return ll_load(l, type, address);
    if (!l->isa->has_masks) return LL(Select, on, ll_load(l, type, address), LLVMConstNull(type));
    return ll_overloaded(l, "llvm.masked.load", (LLVMTypeRef[]){type, l->pointer}, 2,
                         LL_LIST(address, ll_i32(l, 1), on, LLVMConstNull(type)));
}

static void store_lanes(bl_lowering *l, LLVMValueRef value, LLVMValueRef address, LLVMValueRef on) {
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!on) ll_store(l, value, address);
    else if (!l->isa->has_masks) ll_store(l, LL(Select, on, value, ll_load(l, type, address)), address);
    else
        ll_overloaded(l, "llvm.masked.store", (LLVMTypeRef[]){type, l->pointer}, 2,
                      LL_LIST(value, address, ll_i32(l, 1), on));
}

/* In a register: compressing straight to memory is microcoded on AMD's processors. Merging into the value
 * itself, rather than into zeros, avoids their false dependency on the destination. */
static LLVMValueRef compress(bl_lowering *l, const bl_access *a, LLVMValueRef value) {
    return ll_intrinsic(l, "llvm.x86.avx512.mask.compress", LL_LIST(value, value, ll_condition(l, a->mask, true)));
}

/* Moves the values to or from the places that are `on`. A load leaves its results in `loaded`. */
static void move(bl_lowering *l, const bl_access *a, LLVMValueRef on, LLVMValueRef *loaded) {
    LLVMValueRef first = ll_first_address(l, a);
    for (uint32_t k = 0; k < a->count; k++) {
        bl_value v = a->values[k];
        LLVMTypeRef type = ll_type(l, v->type, true);
        LLVMValueRef address = ll_value_address(l, a, first, k);
        if (a->inst->op == BL_OP_load) {
            loaded[k] = load_lanes(l, type, address, on);
            continue;
        }
        LLVMValueRef value = ll_operand(l, v, true);
        if (a->flags & BL_PACKED && ll_varies(l, v)) value = compress(l, a, value);
        if (a->inst->op == BL_OP_accumulate)
            value = ll_add(l, v->type, load_lanes(l, type, address, l->isa->has_masks ? on : NULL), value);
        store_lanes(l, value, address, on);
    }
}

static LLVMValueRef mask_of_bits(bl_lowering *l, LLVMValueRef bits) {
    LLVMValueRef narrow = LL(TruncOrBitCast, bits, LLVMIntTypeInContext(l->context, l->width));
    return LL(BitCast, narrow, LLVMVectorType(l->i1, l->width));
}

static LLVMValueRef wanted_places(bl_lowering *l, const bl_access *a) {
    if (!(a->flags & BL_PACKED)) return ll_condition(l, a->mask, true);
    LLVMValueRef count = ll_intrinsic(l, "llvm.ctpop", LL_LIST(ll_mask_bits(l, a->mask, true)));
    return mask_of_bits(l, LL(Sub, LL(Shl, ll_i64(l, 1), count), ll_i64(l, 1)));
}

/* Near the edge of the memory a helper narrows the mask, and the same moves follow. */
static void with_masks(bl_lowering *l, const bl_access *a, LLVMValueRef *loaded) {
    LLVMValueRef on = wanted_places(l, a), fits = ll_fits(l, a, l->width);
    if (fits != ll_int(l->i1, 1)) {
        LLVMBasicBlockRef before = ll_here(l), edge = ll_block(l), after = ll_block(l);
        ll_expect(l, fits, after, edge);
        ll_enter(l, edge);
        LLVMValueRef allowed = mask_of_bits(l, ll_check(l, a));
        LLVMBuildBr(l->b, after);
        ll_enter(l, after);
        on = ll_merge(l, on, before, allowed, edge);
    }
    move(l, a, on, loaded);
}

/* Near the edge of the memory, or where idle lanes must not be rewritten, a helper does it all. */
static void without_masks(bl_lowering *l, const bl_access *a, LLVMValueRef *loaded) {
    bool all_on = bl_is_constant(a->mask) && a->mask->bits;
    LLVMValueRef whole = ll_fits(l, a, l->width);
    if (!all_on && a->inst->op != BL_OP_load && !(a->flags & BL_PRIVATE)) {
        LLVMValueRef full = ll_i64(l, UINT64_MAX >> (64 - l->width));
        whole = LL(And, whole, LL(ICmp, LLVMIntEQ, ll_mask_bits(l, a->mask, true), full));
        all_on = true;
    }
    LLVMBasicBlockRef fast = ll_block(l), slow = ll_block(l), after = ll_block(l);
    ll_expect(l, whole, fast, slow);
    ll_enter(l, fast);
    move(l, a, all_on ? NULL : ll_condition(l, a->mask, true), loaded);
    LLVMBuildBr(l->b, after);
    ll_enter(l, slow);
    uint32_t frame_top = l->frame_top;
    LLVMValueRef results = ll_delegate(l, a), helped[MOST_INLINE_VALUES] = {0};
    for (uint32_t k = 0; k < a->inst->result_count; k++)
        helped[k] = ll_load(l, LLVMTypeOf(loaded[k]), ll_result_address(l, a, results, k));
    l->frame_top = frame_top;
    LLVMBuildBr(l->b, after);
    ll_enter(l, after);
    for (uint32_t k = 0; k < a->inst->result_count; k++) loaded[k] = ll_merge(l, loaded[k], fast, helped[k], slow);
}

bool ll_columns(bl_lowering *l, const bl_access *a) {
    if (a->inst->op == BL_OP_accumulate && !(a->flags & BL_PRIVATE)) return false;
    if (a->flags & BL_PACKED && !(l->isa->has_masks && ll_fills_register(l, a))) return false;
    if (!l->isa->has_masks && a->count > MOST_INLINE_VALUES) return false;
    LLVMValueRef *loaded = BL_NEW(l->arena, LLVMValueRef, a->count);
    if (l->isa->has_masks) with_masks(l, a, loaded);
    else without_masks(l, a, loaded);
    for (uint32_t k = 0; k < a->inst->result_count; k++) ll_bind(l, a->values[k], loaded[k]);
    return true;
}
