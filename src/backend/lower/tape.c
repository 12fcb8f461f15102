/* push and pop. A record is laid out as the interpreter's, so either may pop what the other pushed. */
#include "backend/lower/lower.h"

static bl_type taped_type(bl_value v) {
    return v->type == BL_BOOL ? BL_I8 : v->type == BL_MEM ? BL_I64 : v->type;
}

static uint64_t taped_size(bl_lowering *l, bl_value v) {
    return (uint64_t)bl_type_size(taped_type(v)) * (v->varying ? l->width : 1);
}

static uint64_t record_size(bl_lowering *l, const bl_value *values, uint32_t count) {
    uint64_t size = 0;
    for (uint32_t i = 0; i < count; i++) size += taped_size(l, values[i]);
    return size;
}

static LLVMValueRef tape_of(bl_lowering *l, const bl_inst *inst) {
    return ll_offset(l, l->launch, offsetof(bl_launch, tapes) + inst->bits % BL_TAPE_COUNT * sizeof(bl_tape));
}

/* Whether the tape's fields at these offsets are at least `bytes` apart. */
static LLVMValueRef spans(bl_lowering *l, LLVMValueRef tape, size_t from, size_t to, uint64_t bytes) {
    LLVMValueRef low = ll_load(l, l->i64, ll_offset(l, tape, from));
    LLVMValueRef high = ll_load(l, l->i64, ll_offset(l, tape, to));
    return LL(ICmp, LLVMIntUGE, LL(Sub, high, low), ll_i64(l, bytes));
}

static void make_room(bl_lowering *l, LLVMValueRef tape, uint64_t bytes) {
    LLVMBasicBlockRef grow = ll_block(l), failed = ll_block(l), ready = ll_block(l);
    ll_expect(l, spans(l, tape, offsetof(bl_tape, next), offsetof(bl_tape, end), bytes), ready, grow);
    ll_enter(l, grow);
    LLVMValueRef status = LL(Trunc, ll_call(l, BL_HELP_GROW, LL_LIST(tape, ll_i64(l, bytes))), l->i32);
    ll_expect(l, LL(ICmp, LLVMIntEQ, status, ll_i32(l, BL_OK)), ready, failed);
    ll_enter(l, failed);
    LLVMBuildRet(l->b, status);
    ll_enter(l, ready);
}

void ll_push(bl_lowering *l, const bl_inst *inst) {
    LLVMValueRef tape = tape_of(l, inst);
    make_room(l, tape, record_size(l, inst->args, inst->arg_count));
    LLVMValueRef cursor = ll_offset(l, tape, offsetof(bl_tape, next)),
                 record = ll_load(l, l->pointer, cursor);
    uint64_t offset = 0;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        bl_value v = inst->args[i];
        LLVMValueRef value = v->type == BL_BOOL ? ll_condition(l, v, ll_varies(l, v)) : ll_value(l, v);
        value = LL(ZExtOrBitCast, value, ll_type(l, taped_type(v), ll_varies(l, v)));
        ll_store(l, value, ll_offset(l, record, offset));
        offset += taped_size(l, v);
    }
    ll_store(l, ll_offset(l, record, offset), cursor);
}

static LLVMValueRef read_value(bl_lowering *l, bl_value v, LLVMValueRef address) {
    LLVMValueRef value = ll_load(l, ll_type(l, taped_type(v), ll_varies(l, v)), address);
    if (v->type != BL_BOOL) return LL(TruncOrBitCast, value, ll_type_of(l, v));
    return ll_bool(l, LL(ICmp, LLVMIntNE, value, LLVMConstNull(LLVMTypeOf(value))));
}

void ll_pop(bl_lowering *l, const bl_inst *inst) {
    uint64_t bytes = record_size(l, inst->results, inst->result_count), offset = 0;
    LLVMValueRef tape = tape_of(l, inst), *values = BL_NEW(l->arena, LLVMValueRef, inst->result_count);
    LLVMBasicBlockRef before = ll_here(l), filled = ll_block(l), after = ll_block(l);
    ll_expect(l, spans(l, tape, offsetof(bl_tape, start), offsetof(bl_tape, next), bytes), filled, after);
    ll_enter(l, filled);
    LLVMValueRef cursor = ll_offset(l, tape, offsetof(bl_tape, next));
    LLVMValueRef record = ll_offset(l, ll_load(l, l->pointer, cursor), -bytes);
    ll_store(l, record, cursor);
    for (uint32_t i = 0; i < inst->result_count; i++) {
        values[i] = read_value(l, inst->results[i], ll_offset(l, record, offset));
        offset += taped_size(l, inst->results[i]);
    }
    LLVMBuildBr(l->b, after);
    ll_enter(l, after);
    for (uint32_t i = 0; i < inst->result_count; i++)
        ll_bind(l, inst->results[i],
                ll_merge(l, values[i], filled, LLVMConstNull(LLVMTypeOf(values[i])), before));
}
