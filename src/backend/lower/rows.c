/* Loads with a varying index. Each lane's row is read four values at a time and transposed, which is
 * several times faster than gathering each value. */
#include "backend/lower/lower.h"

/* The mask, less the lanes that fault. */
static LLVMValueRef checked_lanes(bl_lowering *l, const bl_access *a) {
    LLVMValueRef rows = ll_intrinsic(l, "llvm.usub.sat", LL_LIST(LL(Trunc, a->size, l->i32), ll_i32(l, a->reach)));
    LLVMValueRef inside = ll_bool(l, LL(ICmp, LLVMIntULT, ll_value(l, a->index), ll_broadcast(l, rows)));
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

static LLVMValueRef gather(bl_lowering *l, const bl_access *a, uint32_t k, LLVMValueRef on) {
    LLVMTypeRef type = ll_type_of(l, a->values[k]);
    LLVMValueRef base = ll_value_address(l, a, a->base, k), index = ll_value(l, a->index);
    if (!l->isa->has_masks) {
        LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(on));
        return LL(BitCast, ll_overloaded(l, "llvm.x86.avx2.gather.d.d.256", NULL, 0, LL_LIST(zero, base, index, on, ll_int(l->i8, 4))), type);
    }
    LLVMValueRef places = LL(GEP2, LLVMGetElementType(type), base, LL_LIST(index));
    return ll_overloaded(l, "llvm.masked.gather", (LLVMTypeRef[]){type, LLVMTypeOf(places)}, 2,
                         LL_LIST(places, ll_i32(l, 1), on, LLVMConstNull(type)));
}

/* Within each four lanes, takes these lanes of a and b, where b's are 4 to 7. */
static LLVMValueRef mix(bl_lowering *l, LLVMValueRef a, LLVMValueRef b, const uint32_t pattern[4]) {
    LLVMValueRef picks[BL_MAX_WIDTH];
    for (uint32_t i = 0; i < l->width; i++)
        picks[i] = ll_i32(l, i / 4 * 4 + pattern[i % 4] % 4 + pattern[i % 4] / 4 * l->width);
    return LL(ShuffleVector, a, b, LLVMConstVector(picks, l->width));
}

static void transpose(bl_lowering *l, LLVMValueRef v[4]) {
    static const uint32_t words[2][4] = {{0, 4, 1, 5}, {2, 6, 3, 7}}, pairs[2][4] = {{0, 1, 4, 5}, {2, 3, 6, 7}};
    LLVMValueRef half[2][2];
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++) half[i][j] = mix(l, v[2 * j], v[2 * j + 1], words[i]);
    for (int i = 0; i < 4; i++) v[i] = mix(l, half[i / 2][0], half[i / 2][1], pairs[i % 2]);
}

/* `count` values of every fourth row from `lane` on, each padded to four, in a vector of `lanes` lanes. */
static LLVMValueRef load_quads(bl_lowering *l, const LLVMValueRef *rows, uint32_t lane, uint32_t lanes, uint32_t first,
                               uint32_t count) {
    if (lanes > 4) {
        LLVMValueRef low = load_quads(l, rows, lane, lanes / 2, first, count);
        LLVMValueRef high = load_quads(l, rows, lane + lanes / 2, lanes / 2, first, count);
        return LL(ShuffleVector, low, high, ll_counting(l, 0, lanes));
    }
    LLVMTypeRef type = LLVMVectorType(ll_scalar_type(l, BL_F32), count);
    LLVMValueRef part = ll_load(l, type, ll_offset(l, rows[lane], (uint64_t)4 * first)), picks[4];
    for (uint32_t i = 0; i < 4; i++) picks[i] = i < count ? ll_i32(l, i) : LLVMGetPoison(l->i32);
    return count == 4 ? part : LL(ShuffleVector, part, part, LLVMConstVector(picks, 4));
}

/* An idle lane reads the first row, or if there is none the run's zeros. The indices pass through memory,
 * which is cheaper than taking them from a vector one by one. */
static void find_rows(bl_lowering *l, const bl_access *a, LLVMValueRef on, LLVMValueRef *rows) {
    LLVMValueRef base = LL(Select, LL(ICmp, LLVMIntUGT, a->size, ll_i64(l, a->reach)), a->base, l->zeros);
    LLVMValueRef indices = ll_offset(l, l->run, offsetof(bl_run, indices));
    ll_store(l, ll_keep(l, on, ll_value(l, a->index)), indices);
    for (uint32_t lane = 0; lane < l->width; lane++) {
        LLVMValueRef index = ll_load(l, l->i32, ll_offset(l, indices, (uint64_t)4 * lane));
        rows[lane] = LL(GEP2, l->i32, base, LL_LIST(LL(ZExt, index, l->i64)));
    }
}

static void load_transposed(bl_lowering *l, const bl_access *a, LLVMValueRef on) {
    LLVMValueRef rows[BL_MAX_WIDTH], v[4];
    find_rows(l, a, on, rows);
    uint32_t step = a->inst->bits == 1 ? BL_MIN(a->count, 4) : 1;
    for (uint32_t next = 0; next < a->count; next += step) {
        /* The last four overlap those before, rather than run past the row. */
        uint32_t first = BL_MIN(next, a->count - step);
        for (uint32_t j = 0; j < 4; j++) v[j] = load_quads(l, rows, j, l->width, first * a->inst->bits, step);
        transpose(l, v);
        for (uint32_t k = next; k < first + step; k++)
            ll_bind(l, a->values[k], ll_keep(l, on, LL(BitCast, v[k - first], ll_type_of(l, a->values[k]))));
    }
}

bool ll_rows(bl_lowering *l, const bl_access *a) {
    if (a->inst->op != BL_OP_load || !ll_fills_register(l, a)) return false;
    bool gathers = l->isa->has_masked_words && (a->count <= 2 || a->inst->bits != 1 || !ll_zeros_cover(a));
    if (!gathers && !ll_zeros_cover(a)) return false;
    LLVMValueRef on = checked_lanes(l, a);
    if (!gathers) load_transposed(l, a, on);
    for (uint32_t k = 0; k < a->count && gathers; k++) ll_bind(l, a->values[k], gather(l, a, k, on));
    return true;
}
