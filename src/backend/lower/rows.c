/* Accesses of 32-bit values in which each lane has a place of its own. A load reads each lane's row four
 * values at a time and transposes them, which is several times faster than gathering each value. */
#include "backend/lower/lower.h"

/* Within each four lanes, takes these lanes of a and b, where b's are 4 to 7. */
static LLVMValueRef mix(bl_lowering *l, LLVMValueRef a, LLVMValueRef b, const uint32_t pattern[4]) {
    LLVMValueRef picks[BL_MAX_WIDTH];
    for (uint32_t i = 0; i < l->width; i++)
        picks[i] = ll_i32(l, i / 4 * 4 + pattern[i % 4] % 4 + pattern[i % 4] / 4 * l->width);
    return LL(ShuffleVector, a, b, LLVMConstVector(picks, l->width));
}

static void transpose(bl_lowering *l, LLVMValueRef v[4]) {
    static const uint32_t words[2][4] = {{0, 4, 1, 5}, {2, 6, 3, 7}},
                          pairs[2][4] = {{0, 1, 4, 5}, {2, 3, 6, 7}};
    LLVMValueRef half[2][2];
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++) half[i][j] = mix(l, v[2 * j], v[2 * j + 1], words[i]);
    for (int i = 0; i < 4; i++) v[i] = mix(l, half[i / 2][0], half[i / 2][1], pairs[i % 2]);
}

/* For reading back lane by lane: Intel's cores cannot forward the upper half of a 64-byte store to a load. */
static void store_in_parts(bl_lowering *l, LLVMValueRef vector, LLVMValueRef place) {
    uint32_t width = LLVMGetVectorSize(LLVMTypeOf(vector));
    uint32_t lane_bytes = LLVMGetIntTypeWidth(LLVMGetElementType(LLVMTypeOf(vector))) / 8;
    uint32_t lanes = BL_MIN(32 / lane_bytes, width);
    for (uint32_t first = 0; first < width; first += lanes) {
        LLVMValueRef part = LL(ShuffleVector, vector, vector, ll_counting(l, first, lanes));
        LLVMValueRef store = LLVMBuildStore(l->b, part, ll_offset(l, place, (uint64_t)first * lane_bytes));
        LLVMSetAlignment(store, 1);
        LLVMSetVolatile(store, true); /* or LLVM would join the parts again */
    }
}

/* Where each lane's row is. The run holds their indices in a table, or else their addresses. */
typedef struct rows {
    LLVMValueRef table;
    LLVMTypeRef element;
} rows;

/* Takes a vector apart by way of memory, which is cheaper than lane by lane. */
static void take_apart(bl_lowering *l, LLVMValueRef vector) {
    store_in_parts(l, vector, ll_offset(l, l->run, offsetof(bl_run, rows)));
}

/* An idle lane gets the first row, or if the table is empty the run's zeros. */
static rows index_rows(bl_lowering *l, LLVMValueRef table, LLVMValueRef has_rows, LLVMValueRef index,
                       LLVMValueRef on, LLVMTypeRef element) {
    take_apart(l, ll_keep(l, on, index));
    return (rows){LL(Select, has_rows, table, l->zeros), element};
}

static LLVMValueRef row_of(bl_lowering *l, rows r, uint64_t lane) {
    LLVMValueRef place = ll_offset(l, l->run, offsetof(bl_run, rows) + lane * (r.table ? 4 : 8));
    if (!r.table) return ll_load(l, l->pointer, place);
    return LL(GEP2, r.element, r.table, LL_LIST(LL(ZExt, ll_load(l, l->i32, place), l->i64)));
}

/* `count` words from `first` on of each of these rows, padded to four, in one vector. */
static LLVMValueRef load_quads(bl_lowering *l, const LLVMValueRef *places, uint32_t row_count, uint64_t first,
                               uint32_t count) {
    if (row_count > 1) {
        LLVMValueRef low = load_quads(l, places, row_count / 2, first, count);
        LLVMValueRef high = load_quads(l, places + row_count / 2, row_count / 2, first, count);
        return LL(ShuffleVector, low, high, ll_counting(l, 0, 4 * row_count));
    }
    LLVMTypeRef type = LLVMVectorType(ll_scalar_type(l, BL_F32), count);
    LLVMValueRef part = ll_load(l, type, ll_offset(l, places[0], 4 * first)), picks[4];
    for (uint32_t i = 0; i < 4; i++) picks[i] = i < count ? ll_i32(l, i) : LLVMGetPoison(l->i32);
    return count == 4 ? part : LL(ShuffleVector, part, part, LLVMConstVector(picks, 4));
}

enum { RUN = 8 }; /* words of each row that are in registers at once */

/* Gives up to RUN words of each row, as vectors of floats. It finishes with every fourth lane before it
 * turns to the next, since there are too few registers for the addresses of all. */
static void load_words(bl_lowering *l, LLVMValueRef words[RUN], rows r, uint64_t first, uint32_t count) {
    LLVMValueRef places[BL_MAX_WIDTH / 4] = {0}, last[4];
    for (uint32_t j = 0; j < 4; j++) {
        for (uint32_t i = 0; i < l->width / 4; i++) places[i] = row_of(l, r, 4 * i + j);
        words[j] = load_quads(l, places, l->width / 4, first, BL_MIN(count, 4));
        /* The last four overlap those before, rather than run past the row. */
        if (count > 4) last[j] = load_quads(l, places, l->width / 4, first + count - 4, 4);
    }
    transpose(l, words);
    if (count <= 4) return;
    transpose(l, last);
    for (uint32_t k = 4; k < count; k++) words[k] = last[k + 4 - count];
}

/* The launch's table has rows too: an address and a size in bytes, each in two words. */
static void look_up(bl_lowering *l, bl_view *view, LLVMValueRef handles) {
    LLVMTypeRef words = ll_type(l, BL_I32, true);
    LLVMValueRef table = ll_load_invariant(l, l->pointer, l->launch, offsetof(bl_launch, buffers));
    LLVMValueRef count = ll_load_invariant(l, l->i32, l->launch, offsetof(bl_launch, buffer_count));
    LLVMValueRef known = ll_bool(l, LL(ICmp, LLVMIntULT, handles, ll_broadcast(l, count)));
    LLVMValueRef span[RUN], picks[2 * BL_MAX_WIDTH], has_rows = LL(ICmp, LLVMIntNE, count, ll_i32(l, 0));
    LLVMValueRef doubled = LL(Add, handles, handles); /* an address can scale an index by 8, but not by 16 */
    load_words(l, span, index_rows(l, table, has_rows, doubled, known, l->i64), 0, 4);
    for (uint32_t i = 0; i < 2 * l->width; i++) picks[i] = ll_i32(l, i / 2 + i % 2 * l->width);
    LLVMValueRef pairs = LL(ShuffleVector, span[0], span[1], LLVMConstVector(picks, 2 * l->width));
    view->base = LL(BitCast, pairs, ll_type(l, BL_I64, true));
    LLVMValueRef low = LL(BitCast, span[2], words), high = LL(BitCast, span[3], words);
    LLVMValueRef size = ll_intrinsic(l, "llvm.fshr", LL_LIST(high, low, ll_int(words, 2)));
    LLVMValueRef is_huge = LL(ICmp, LLVMIntSGT, high, ll_int(words, 1));
    view->words = ll_keep(l, known, LL(Select, is_huge, ll_int(words, BL_MOST_ELEMENTS), size));
}

/* Each lane's memory is looked up once, where the mem is defined. */
static bl_view *varying_view(bl_lowering *l, bl_value mem) {
    bl_binding *binding = &l->bindings[mem->id];
    if (binding->view) return binding->view;
    binding->view = BL_NEW(l->arena, bl_view, 1);
    LLVMBasicBlockRef here = ll_here(l);
    ll_enter(l, binding->home);
    look_up(l, binding->view, ll_value(l, mem));
    ll_enter(l, here);
    return binding->view;
}

/* The mask, less the lanes that fault. */
static LLVMValueRef checked_lanes(bl_lowering *l, const bl_access *a) {
    LLVMValueRef size = ll_varies(l, a->mem) ? varying_view(l, a->mem)->words : LL(Trunc, a->size, l->i32);
    LLVMValueRef rows = ll_intrinsic(l, "llvm.usub.sat", LL_LIST(size, ll_int(LLVMTypeOf(size), a->reach)));
    if (!ll_varies(l, a->mem)) rows = ll_broadcast(l, rows);
    LLVMValueRef inside = ll_bool(l, LL(ICmp, LLVMIntULT, ll_operand(l, a->index, true), rows));
    LLVMValueRef mask = ll_operand(l, a->mask, true), on = LL(And, mask, inside);
    LLVMValueRef bad = LL(BitCast, ll_bits(l, LL(Xor, mask, on)), LLVMIntTypeInContext(l->context, l->width));
    LLVMBasicBlockRef outside = ll_block(l), after = ll_block(l);
    ll_expect(l, LL(ICmp, LLVMIntEQ, bad, LLVMConstNull(LLVMTypeOf(bad))), after, outside);
    ll_enter(l, outside);
    ll_check(l, a);
    LLVMBuildBr(l->b, after);
    ll_enter(l, after);
    return on;
}

/* Of each lane's first value, as integers. */
static LLVMValueRef addresses(bl_lowering *l, const bl_access *a) {
    LLVMTypeRef type = ll_type(l, BL_I64, true);
    LLVMValueRef base =
        ll_varies(l, a->mem) ? varying_view(l, a->mem)->base : ll_broadcast(l, LL(PtrToInt, a->base, l->i64));
    return LL(Add, base, LL(Shl, LL(ZExt, ll_operand(l, a->index, true), type), ll_int(type, 2)));
}

static LLVMValueRef load_singly(bl_lowering *l, rows r, uint64_t first) {
    LLVMTypeRef real = ll_scalar_type(l, BL_F32);
    LLVMValueRef all = LLVMGetPoison(ll_type(l, BL_F32, true));
    for (uint32_t lane = 0; lane < l->width; lane++) {
        LLVMValueRef word = ll_load(l, real, ll_offset(l, row_of(l, r, lane), 4 * first));
        all = LL(InsertElement, all, word, ll_i32(l, lane));
    }
    return all;
}

/* With `on`, the other lanes' rows are not zeros and must be cleared. */
static void load_rows(bl_lowering *l, const bl_access *a, rows r, LLVMValueRef on) {
    uint32_t step = a->inst->bits == 1 ? RUN : 1, least = BL_MIN(a->count, BL_MIN(step, 4));
    for (uint32_t next = 0; next < a->count; next += step) {
        uint32_t end = BL_MIN(next + step, a->count), first = BL_MIN(next, end - least);
        LLVMValueRef words[RUN];
        if (end - first == 1) words[0] = load_singly(l, r, first * a->inst->bits);
        else load_words(l, words, r, first, end - first);
        for (uint32_t k = next; k < end; k++) {
            LLVMValueRef value = LL(BitCast, words[k - first], ll_type_of(l, a->values[k]));
            ll_bind(l, a->values[k], on ? ll_keep(l, on, value) : value);
        }
    }
}

static void load_from_one(bl_lowering *l, const bl_access *a, LLVMValueRef on) {
    LLVMValueRef has_rows = LL(ICmp, LLVMIntUGT, a->size, ll_i64(l, a->reach));
    load_rows(l, a, index_rows(l, a->base, has_rows, ll_operand(l, a->index, true), on, l->i32), on);
}

static void load_from_many(bl_lowering *l, const bl_access *a) {
    LLVMValueRef on = checked_lanes(l, a), zeros = ll_broadcast(l, LL(PtrToInt, l->zeros, l->i64));
    take_apart(l, LL(Select, ll_bits(l, on), addresses(l, a), zeros));
    load_rows(l, a, (rows){0}, NULL);
}

static LLVMValueRef gather(bl_lowering *l, LLVMValueRef base, LLVMValueRef index, LLVMValueRef on) {
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(index));
    /* LLVM would not choose AVX2's own gather. */
    if (!l->isa->has_masks)
        return ll_overloaded(l, "llvm.x86.avx2.gather.d.d.256", NULL, 0,
                             LL_LIST(zero, base, index, on, ll_int(l->i8, 4)));
    LLVMValueRef places = LL(GEP2, l->i32, base, LL_LIST(index));
    return ll_overloaded(l, "llvm.masked.gather", (LLVMTypeRef[]){LLVMTypeOf(zero), LLVMTypeOf(places)}, 2,
                         LL_LIST(places, ll_i32(l, 1), on, zero));
}

static void gather_each(bl_lowering *l, const bl_access *a, LLVMValueRef on) {
    for (uint32_t k = 0; k < a->count; k++) {
        LLVMValueRef words = gather(l, ll_value_address(l, a, a->base, k), ll_operand(l, a->index, true), on);
        ll_bind(l, a->values[k], LL(BitCast, words, ll_type_of(l, a->values[k])));
    }
}

/* From memory that two AVX-512 registers hold, by one permutation for each value. */
static void permute_each(bl_lowering *l, const bl_access *a, LLVMValueRef on) {
    LLVMTypeRef words = ll_type(l, BL_I32, true), mask = LLVMIntTypeInContext(l->context, l->width);
    LLVMValueRef there = LL(Sub, LL(Shl, ll_i64(l, 1), a->size), ll_i64(l, 1)), halves[2];
    for (uint64_t k = 0; k < 2; k++) {
        LLVMValueRef bits = LL(Trunc, LL(LShr, there, ll_i64(l, k * l->width)), mask);
        halves[k] = ll_load_masked(l, words, ll_offset(l, a->base, 4 * k * l->width),
                                   LL(BitCast, bits, ll_type(l, BL_BOOL, true)));
    }
    for (uint32_t k = 0; k < a->count; k++) {
        LLVMValueRef index = LL(Add, ll_operand(l, a->index, true), ll_int(words, k * a->inst->bits));
        LLVMValueRef value = ll_overloaded(l, "llvm.x86.avx512.vpermi2var.d.512", NULL, 0,
                                           LL_LIST(halves[0], index, halves[1]));
        ll_bind(l, a->values[k], LL(BitCast, ll_keep(l, on, value), ll_type_of(l, a->values[k])));
    }
}

typedef void way_to_load(bl_lowering *l, const bl_access *a, LLVMValueRef on);

/* Sizes are known only at run time, so the code has both ways. */
static void load_unless_tiny(bl_lowering *l, const bl_access *a, way_to_load *usual) {
    uint64_t most = (uint64_t)2 * l->width;
    bool may_permute = l->isa->has_masks && ll_fills_register(l, a) && a->reach < most;
    LLVMValueRef on = checked_lanes(l, a);
    LLVMValueRef tiny = may_permute ? LL(ICmp, LLVMIntULE, a->size, ll_i64(l, most)) : ll_int(l->i1, 0);
    if (LLVMIsConstant(tiny)) {
        (LLVMIsNull(tiny) ? usual : permute_each)(l, a, on);
        return;
    }
    LLVMBasicBlockRef few = ll_block(l), many = ll_block(l), after = ll_block(l);
    LLVMValueRef *permuted = BL_NEW(l->arena, LLVMValueRef, a->count);
    LLVMBuildCondBr(l->b, tiny, few, many);
    ll_enter(l, few);
    permute_each(l, a, on);
    for (uint32_t k = 0; k < a->count; k++) permuted[k] = ll_value(l, a->values[k]);
    LLVMBuildBr(l->b, after);
    ll_enter(l, many);
    usual(l, a, on);
    LLVMBuildBr(l->b, after);
    ll_enter(l, after);
    for (uint32_t k = 0; k < a->count; k++)
        ll_bind(l, a->values[k], ll_merge(l, permuted[k], few, ll_value(l, a->values[k]), many));
}

/* The helpers take one of the machine's vectors at a time. */
static void write_rows(bl_lowering *l, const bl_access *a) {
    LLVMValueRef on = ll_bits(l, checked_lanes(l, a)), places = addresses(l, a);
    uint32_t width = l->isa->target.width, frame_top = l->frame_top;
    LLVMValueRef values = ll_offset(l, l->run, ll_take_frame(l, (uint64_t)4 * width * a->count));
    l->frame_top = frame_top;
    for (uint32_t first = 0; first < l->width; first += width) {
        LLVMValueRef part = ll_counting(l, first, width);
        for (uint32_t k = 0; k < a->count; k++) {
            LLVMValueRef all = ll_operand(l, a->values[k], true);
            ll_store(l, LL(ShuffleVector, all, all, part), ll_offset(l, values, (uint64_t)4 * width * k));
        }
        store_in_parts(l, LL(ShuffleVector, places, places, part),
                       ll_offset(l, l->run, offsetof(bl_run, rows)));
        LLVMValueRef bits =
            LL(BitCast, LL(ShuffleVector, on, on, part), LLVMIntTypeInContext(l->context, width));
        ll_call(
            l, a->inst->op == BL_OP_store ? BL_HELP_STORE_ROWS : BL_HELP_ADD_ROWS,
            LL_LIST(l->run, values, ll_i64(l, a->count), ll_i64(l, a->inst->bits), LL(ZExt, bits, l->i64)));
    }
}

/* Single values, added lane by lane. An idle lane adds to its own value, which spares a branch. */
static void add_each(bl_lowering *l, const bl_access *a) {
    LLVMTypeRef real = ll_scalar_type(l, BL_F32);
    uint32_t frame_top = l->frame_top;
    LLVMValueRef on = ll_bits(l, checked_lanes(l, a)), values = ll_offset(l, l->run, ll_put_values(l, a));
    LLVMValueRef places = ll_offset(l, l->run, ll_take_frame(l, (uint64_t)8 * l->width));
    l->frame_top = frame_top;
    LLVMValueRef own = LL(GEP2, real, values, LL_LIST(ll_counting(l, 0, l->width)));
    store_in_parts(l, LL(Select, on, addresses(l, a), LL(PtrToInt, own, ll_type(l, BL_I64, true))), places);
    for (uint64_t lane = 0; lane < l->width; lane++) {
        LLVMValueRef place = ll_load(l, l->pointer, ll_offset(l, places, 8 * lane));
        ll_store(l, LL(FAdd, ll_load(l, real, place), ll_load(l, real, ll_offset(l, values, 4 * lane))),
                 place);
    }
}

bool ll_rows(bl_lowering *l, const bl_access *a) {
    uint32_t native = l->isa->target.width;
    bool one = !ll_varies(l, a->mem), is_record = a->count > 2 && a->inst->bits == 1 && ll_zeros_cover(a);
    bool is_wide = one && l->width > native && l->width * sizeof(uint32_t) <= sizeof((bl_run){0}.rows);
    if (!a->varies || a->bytes != 4 || (l->width != native && !is_wide)) return false;
    bl_op op = a->inst->op;
    bool adds_floats = op == BL_OP_accumulate && a->flags & BL_PRIVATE && a->types == 1 << BL_F32;
    if (adds_floats && a->count == 1) add_each(l, a);
    else if (op == BL_OP_store || adds_floats) write_rows(l, a);
    else if (op != BL_OP_load) return false;
    else if (one && !is_record && !is_wide && l->isa->has_masked_words) load_unless_tiny(l, a, gather_each);
    else if (!ll_zeros_cover(a)) return false;
    else if (one) load_unless_tiny(l, a, load_from_one);
    else load_from_many(l, a);
    return true;
}
