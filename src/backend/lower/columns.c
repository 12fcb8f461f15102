/* BL_CONTIGUOUS and BL_PACKED accesses, as moves of whole vectors. */
#include "backend/lower/lower.h"

/* What is the same for each value of an access. */
typedef struct moves {
    LLVMValueRef on;    /* a varying bool: the places to touch. NULL for all. */
    LLVMValueRef order; /* for packing without mask registers */
    bool exact;         /* the others must not be touched at all, not even rewritten as they were */
} moves;

static LLVMValueRef load_lanes(bl_lowering *l, LLVMTypeRef type, LLVMValueRef address, moves m) {
    if (!m.on) return ll_load(l, type, address);
    if (m.exact) return ll_load_masked(l, type, address, m.on);
    return ll_keep(l, m.on, ll_load(l, type, address));
}

static void store_lanes(bl_lowering *l, LLVMValueRef value, LLVMValueRef address, moves m) {
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!m.on) ll_store(l, value, address);
    else if (!m.exact) ll_store(l, LL(Select, ll_bits(l, m.on), value, ll_load(l, type, address)), address);
    else
        ll_overloaded(l, "llvm.masked.store", (LLVMTypeRef[]){type, l->pointer}, 2,
                      LL_LIST(value, address, ll_i32(l, 1), ll_bits(l, m.on)));
}

/* For each mask, where each place's value comes from: a byte for each of 8 lanes, or for each byte of 4. */
static LLVMValueRef packing_table(bl_lowering *l) {
    LLVMValueRef table = LLVMGetNamedGlobal(l->module, "packing");
    if (table) return table;
    uint32_t parts = l->width == 8 ? 1 : 4, row = l->width * parts;
    char bytes[256 * 8] = {0};
    for (uint32_t mask = 0; mask < 1U << l->width; mask++)
        for (uint32_t from = 0, to = 0; from < row; from++)
            if (mask >> from / parts & 1) bytes[mask * row + to++] = (char)from;
    LLVMValueRef content = LLVMConstStringInContext2(l->context, bytes, (size_t)row << l->width, true);
    table = LLVMAddGlobal(l->module, LLVMTypeOf(content), "packing");
    LLVMSetInitializer(table, content);
    LLVMSetGlobalConstant(table, true);
    LLVMSetLinkage(table, LLVMPrivateLinkage);
    return table;
}

static LLVMValueRef packing_order(bl_lowering *l, const bl_access *a) {
    LLVMTypeRef row = LLVMVectorType(l->i8, l->width == 8 ? 8 : 16);
    LLVMValueRef order =
        ll_load(l, row, LL(GEP2, row, packing_table(l), LL_LIST(ll_mask_bits(l, a->mask, true))));
    return l->width == 8 ? LL(ZExt, order, ll_type(l, BL_I32, true)) : order;
}

static LLVMValueRef pack(bl_lowering *l, const bl_access *a, LLVMValueRef value, LLVMValueRef order) {
    /* In a register, since compressing straight to memory is microcoded on AMD's processors. Merging into
     * the value itself, rather than into zeros, avoids a false dependency there. */
    if (l->isa->has_masks)
        return ll_intrinsic(l, "llvm.x86.avx512.mask.compress",
                            LL_LIST(value, value, ll_operand(l, a->mask, true)));
    LLVMValueRef args[] = {LL(BitCast, value, LLVMTypeOf(order)), order};
#if defined(__x86_64__)
    const char *name = l->width == 8 ? "llvm.x86.avx2.permd" : "llvm.x86.ssse3.pshuf.b.128";
    return LL(BitCast, ll_overloaded(l, name, NULL, 0, args, 2), LLVMTypeOf(value));
#else
    return LL(BitCast, ll_intrinsic(l, "llvm.aarch64.neon.tbl1", args, 2), LLVMTypeOf(value));
#endif
}

static void write_values(bl_lowering *l, const bl_access *a, moves m) {
    LLVMValueRef first = ll_first_address(l, a);
    if (a->flags & BL_PACKED && !l->isa->has_masks) m.order = packing_order(l, a);
    for (uint32_t k = 0; k < a->count; k++) {
        bl_value v = a->values[k];
        LLVMValueRef address = ll_value_address(l, a, first, k), value = ll_operand(l, v, true);
        if (a->flags & BL_PACKED && ll_varies(l, v)) value = pack(l, a, value, m.order);
        if (a->inst->op == BL_OP_accumulate)
            value = ll_add(l, v->type, load_lanes(l, LLVMTypeOf(value), address, m.exact ? m : (moves){0}),
                           value);
        store_lanes(l, value, address, m);
    }
}

static LLVMValueRef lanes_of_bits(bl_lowering *l, LLVMValueRef bits) {
    LLVMValueRef narrow = LL(TruncOrBitCast, bits, LLVMIntTypeInContext(l->context, l->width));
    return ll_bool(l, LL(BitCast, narrow, LLVMVectorType(l->i1, l->width)));
}

static LLVMValueRef wanted_places(bl_lowering *l, const bl_access *a) {
    if (!(a->flags & BL_PACKED)) return ll_operand(l, a->mask, true);
    LLVMValueRef count = ll_intrinsic(l, "llvm.ctpop", LL_LIST(ll_mask_bits(l, a->mask, true)));
    if (l->isa->has_masks) return lanes_of_bits(l, LL(Sub, LL(Shl, ll_i64(l, 1), count), ll_i64(l, 1)));
    LLVMValueRef counts = ll_broadcast(l, LL(Trunc, count, l->i32));
    return ll_bool(l, LL(ICmp, LLVMIntSLT, ll_counting(l, 0, l->width), counts));
}

/* Near the edge of the memory, a helper narrows the mask. */
static moves checked_moves(bl_lowering *l, const bl_access *a) {
    LLVMValueRef on = wanted_places(l, a), fits = ll_fits(l, a, l->width);
    if (fits == ll_int(l->i1, 1)) return (moves){.on = on, .exact = true};
    LLVMBasicBlockRef before = ll_here(l), edge = ll_block(l), after = ll_block(l);
    ll_expect(l, fits, after, edge);
    ll_enter(l, edge);
    LLVMValueRef allowed = lanes_of_bits(l, ll_check(l, a));
    LLVMBuildBr(l->b, after);
    ll_enter(l, after);
    return (moves){.on = ll_merge(l, on, before, allowed, edge), .exact = true};
}

/* What cannot change is loaded where it is used, which spares a queue's columns a trip through the stack. */
static void load_masked(bl_lowering *l, const bl_access *a) {
    moves m = checked_moves(l, a);
    LLVMValueRef first = ll_first_address(l, a);
    for (uint32_t k = 0; k < a->count; k++) {
        bl_value v = a->values[k];
        LLVMValueRef address = ll_value_address(l, a, first, k);
        if (a->flags & BL_READ_ONLY) ll_bind_address(l, v, address, m.on);
        else ll_bind(l, v, load_lanes(l, ll_type_of(l, v), address, m));
    }
}

static bool is_always_on(const bl_access *a) { return bl_is_constant(a->mask) && a->mask->bits; }

/* Whole vectors where they fit, and else a helper. */
static void load_whole(bl_lowering *l, const bl_access *a) {
    LLVMBasicBlockRef fast = ll_block(l), slow = ll_block(l), after = ll_block(l);
    LLVMValueRef *loaded = BL_NEW(l->arena, LLVMValueRef, a->count),
                 *helped = BL_NEW(l->arena, LLVMValueRef, a->count);
    ll_expect(l, ll_fits(l, a, l->width), fast, slow);
    ll_enter(l, fast);
    moves m = {.on = is_always_on(a) ? NULL : wanted_places(l, a)};
    LLVMValueRef first = ll_first_address(l, a);
    for (uint32_t k = 0; k < a->count; k++)
        loaded[k] = load_lanes(l, ll_type_of(l, a->values[k]), ll_value_address(l, a, first, k), m);
    LLVMBuildBr(l->b, after);
    ll_enter(l, slow);
    uint32_t results = ll_delegate(l, a);
    for (uint32_t k = 0; k < a->count; k++)
        helped[k] = ll_load(l, LLVMTypeOf(loaded[k]), ll_result_address(l, a, results, k));
    LLVMBuildBr(l->b, after);
    ll_enter(l, after);
    for (uint32_t k = 0; k < a->count; k++)
        ll_bind(l, a->values[k], ll_merge(l, loaded[k], fast, helped[k], slow));
}

/* Rewriting the idle places as they were is several times faster than AVX2's masked store on AMD's
 * processors, but in shared memory it could undo another thread's write. */
static void write_whole(bl_lowering *l, const bl_access *a, bool can_mask) {
    bool blends = a->flags & BL_PRIVATE && !is_always_on(a);
    LLVMValueRef whole = ll_fits(l, a, l->width), all = ll_i64(l, UINT64_MAX >> (64 - l->width));
    if (!blends) whole = LL(And, whole, LL(ICmp, LLVMIntEQ, ll_mask_bits(l, a->mask, true), all));
    LLVMBasicBlockRef fast = ll_block(l), slow = ll_block(l), after = ll_block(l);
    ll_expect(l, whole, fast, slow);
    ll_enter(l, fast);
    write_values(l, a, (moves){.on = blends ? wanted_places(l, a) : NULL});
    LLVMBuildBr(l->b, after);
    ll_enter(l, slow);
    if (can_mask && !blends && !is_always_on(a)) write_values(l, a, checked_moves(l, a));
    else ll_delegate(l, a);
    LLVMBuildBr(l->b, after);
    ll_enter(l, after);
}

bool ll_columns(bl_lowering *l, const bl_access *a) {
    if (a->inst->op == BL_OP_accumulate && !(a->flags & BL_PRIVATE)) return false;
    if (a->flags & BL_PACKED && !ll_fills_register(l, a)) return false;
    bool can_mask = l->isa->has_masks || (l->isa->has_masked_words && a->bytes >= 4);
    if (a->inst->op == BL_OP_load) (can_mask && !is_always_on(a) ? load_masked : load_whole)(l, a);
    else if (l->isa->has_masks) write_values(l, a, checked_moves(l, a));
    else write_whole(l, a, can_mask);
    return true;
}
