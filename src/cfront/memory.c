/* Pointers and accesses. In memory a pointer is two i32: its buffer's handle, then its offset. */
#include "cfront/translate.h"

static bl_values pointer_to(bl_translator *t, bl_value mem, bl_value offset) {
    bl_values pointer = bl_c_new_values(t, 2);
    pointer.items[BL_C_MEM] = mem;
    pointer.items[BL_C_OFFSET] = offset;
    return pointer;
}

bl_values bl_c_emit_alloca(bl_translator *t, LLVMValueRef inst) {
    LLVMValueRef count = LLVMIsAConstantInt(LLVMGetOperand(inst, 0));
    if (!count || LLVMGetInstructionParent(inst) != LLVMGetEntryBasicBlock(t->function))
        bl_c_refuse(t->im, "an array of variable length is not supported");
    uint64_t size = bl_c_size_of(t->im, LLVMGetAllocatedType(inst)) * LLVMConstIntGetZExtValue(count);
    if (size > INT32_MAX) bl_c_refuse(t->im, "a pointer cannot reach past 2 GiB");
    return pointer_to(t, bl_local(t->b, size, BL_UNSET), bl_i32(t->b, 0));
}

bl_values bl_c_emit_gep(bl_translator *t, LLVMValueRef gep) {
    bl_builder *b = t->b;
    bl_c_address address = bl_c_read_gep(t->im, gep);
    bl_values base = bl_c_value(t, address.base);
    bl_value offset = base.items[BL_C_OFFSET];
    for (uint32_t i = 0; i < address.terms.count; i++) {
        bl_c_term term = address.terms.items[i];
        bl_value index = bl_cast(b, BL_OP_convert, BL_I32, bl_c_value(t, term.index).items[0]);
        offset = BL_OP(b, iadd, offset, BL_OP(b, imul, index, bl_i32(b, term.stride)));
    }
    return pointer_to(t, base.items[BL_C_MEM], BL_OP(b, iadd, offset, bl_i32(b, address.constant)));
}

/* The index of the value that lies `skip` of its kind after the pointer. */
static bl_value index_of(bl_builder *b, bl_values pointer, bl_type type, uint32_t skip) {
    bl_value shift = bl_i32(b, __builtin_ctz(bl_type_size(type)));
    return BL_OP(b, iadd, BL_OP(b, unscale, pointer.items[BL_C_OFFSET], shift), bl_i32(b, skip));
}

static bl_type int_of_size(uint32_t size) { return BL_I8 + __builtin_ctz(size); }

/* A value that is not aligned moves as several integers that are, the lowest first. */
static bl_value load(bl_builder *b, bl_type type, bl_values pointer, uint32_t skip, uint32_t alignment) {
    uint32_t size = bl_type_size(type), count = size / alignment;
    if (count <= 1) return bl_load(b, type, pointer.items[BL_C_MEM], index_of(b, pointer, type, skip));
    bl_value bits = bl_zero(b, int_of_size(size));
    for (uint32_t i = 0; i < count; i++) {
        bl_value piece = load(b, int_of_size(alignment), pointer, skip * count + i, alignment);
        piece = bl_cast(b, BL_OP_uconvert, bits->type, piece);
        bits = BL_OP(b, or, bits, BL_OP(b, shl, piece, bl_constant(b, bits->type, 8 * alignment * i)));
    }
    return bl_cast(b, BL_OP_bitcast, type, bits);
}

static void store(bl_builder *b, bl_value value, bl_values pointer, uint32_t skip, uint32_t alignment) {
    uint32_t size = bl_type_size(value->type), count = size / alignment;
    if (count <= 1) {
        bl_write(b, BL_OP_store, pointer.items[BL_C_MEM], index_of(b, pointer, value->type, skip), value);
        return;
    }
    bl_value bits = bl_cast(b, BL_OP_bitcast, int_of_size(size), value);
    for (uint32_t i = 0; i < count; i++) {
        bl_value piece = BL_OP(b, lshr, bits, bl_constant(b, bits->type, 8 * alignment * i));
        store(b, bl_cast(b, BL_OP_convert, int_of_size(alignment), piece), pointer, skip * count + i,
              alignment);
    }
}

static void check_access(bl_translator *t, LLVMValueRef inst, LLVMTypeRef type) {
    if (LLVMGetOrdering(inst) != LLVMAtomicOrderingNotAtomic)
        bl_c_refuse(t->im, "the only atomic operations in kernel C add and subtract");
    if (bl_c_has_parts(type)) bl_c_refuse(t->im, "this memory is used as too many different types");
}

bl_values bl_c_emit_load(bl_translator *t, LLVMValueRef inst) {
    bl_builder *b = t->b;
    check_access(t, inst, LLVMTypeOf(inst));
    bl_values pointer = bl_c_operand(t, inst, 0);
    uint32_t alignment = LLVMGetAlignment(inst);
    if (bl_c_is_pointer(LLVMTypeOf(inst))) {
        bl_value mem = bl_buffer(b, load(b, BL_I32, pointer, 0, alignment), 0);
        return pointer_to(t, mem, load(b, BL_I32, pointer, 1, alignment));
    }
    bl_type type = bl_c_types_of(t->im, LLVMTypeOf(inst)).items[0];
    bl_value value = bl_c_look_up(t, inst);
    if (!value) value = load(b, type == BL_BOOL ? BL_I8 : type, pointer, 0, alignment);
    bl_values result = bl_c_new_values(t, 1);
    result.items[0] = bl_cast(b, BL_OP_convert, type, value);
    return result;
}

void bl_c_emit_store(bl_translator *t, LLVMValueRef inst) {
    check_access(t, inst, LLVMTypeOf(LLVMGetOperand(inst, 0)));
    bl_values values = bl_c_operand(t, inst, 0), pointer = bl_c_operand(t, inst, 1);
    /* Forgetting a value is of use only where it would be carried round a loop. */
    bool to_local = bl_is_result_of(pointer.items[BL_C_MEM], BL_OP_local);
    if (LLVMIsUndef(LLVMGetOperand(inst, 0)) && !(t->loop && to_local)) return;
    for (uint32_t i = 0; i < values.count; i++) {
        bl_value v = values.items[i];
        if (v->type == BL_MEM) v = BL_OP(t->b, handle, v);
        if (v->type == BL_BOOL) v = bl_cast(t->b, BL_OP_uconvert, BL_I8, v);
        store(t->b, v, pointer, i, LLVMGetAlignment(inst));
    }
}

bl_values bl_c_emit_add(bl_translator *t, bl_op op, bl_values pointer, bl_values addends) {
    bl_values old = bl_c_new_values(t, op == BL_OP_fetch_add ? addends.count : 0);
    for (uint32_t i = 0; i < addends.count; i++) {
        bl_type type = addends.items[i]->type;
        if (!bl_is_int(type) && type != BL_F32 && type != BL_F64)
            bl_c_refuse(t->im, "only an integer, a float or a double can be added to memory");
        bl_value args[] = {pointer.items[BL_C_MEM], index_of(t->b, pointer, type, i), bl_bool(t->b, true),
                           addends.items[i]};
        bl_inst form = {.op = op, .bits = 1, .args = args, .arg_count = 4, .result_count = old.count > 0};
        bl_value *results = bl_emit(t->b, &form, &type);
        if (old.count) old.items[i] = results[0];
    }
    return old;
}

bl_values bl_c_emit_atomic(bl_translator *t, LLVMValueRef inst) {
    bl_value x = bl_c_operand(t, inst, 1).items[0];
    switch (LLVMGetAtomicRMWBinOp(inst)) {
    case LLVMAtomicRMWBinOpAdd:
    case LLVMAtomicRMWBinOpFAdd: break;
    case LLVMAtomicRMWBinOpSub: x = BL_OP(t->b, isub, bl_zero(t->b, x->type), x); break;
    case LLVMAtomicRMWBinOpFSub: x = bl_c_compute(t->b, BL_OP_neg, (bl_value[3]){x}); break;
    default: bl_c_refuse(t->im, "the only atomic operations in kernel C add and subtract");
    }
    bl_op op = LLVMGetFirstUse(inst) ? BL_OP_fetch_add : BL_OP_accumulate;
    return bl_c_emit_add(t, op, bl_c_operand(t, inst, 0), BL_VALUES(x));
}

/* LCSSA may put phis between a cast and its use. */
static LLVMValueRef before_copies(LLVMValueRef value) {
    while (LLVMIsAPHINode(value) && LLVMCountIncoming(value) == 1) value = LLVMGetIncomingValue(value, 0);
    return value;
}

static bool is_address(LLVMValueRef value) {
    value = before_copies(value);
    return LLVMIsAPtrToIntInst(value) ||
           (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMPtrToInt);
}

bool bl_c_is_difference(LLVMValueRef inst) {
    return LLVMGetInstructionOpcode(inst) == LLVMSub && is_address(LLVMGetOperand(inst, 0)) &&
           is_address(LLVMGetOperand(inst, 1));
}

static bool is_only_subtracted(LLVMValueRef value, int depth) {
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_copy = before_copies(user) != user && depth < BL_MAX_NESTING;
        if (is_copy ? !is_only_subtracted(user, depth + 1) : !bl_c_is_difference(user)) return false;
    }
    return true;
}

/* A pointer has no address here, but in the difference of two its offset serves as well. */
static bl_values address_of(bl_translator *t, LLVMValueRef ptrtoint) {
    bl_values result = bl_c_undefined(t, LLVMTypeOf(ptrtoint));
    bl_value offset = bl_c_operand(t, ptrtoint, 0).items[BL_C_OFFSET];
    result.items[0] = bl_cast(t->b, BL_OP_convert, result.items[0]->type, offset);
    return result;
}

bl_values bl_c_emit_address(bl_translator *t, LLVMValueRef ptrtoint) {
    if (!is_only_subtracted(ptrtoint, 0))
        bl_c_refuse(t->im, "a cast between a pointer and an integer is not supported");
    return address_of(t, ptrtoint);
}

bl_values bl_c_emit_difference(bl_translator *t, LLVMValueRef inst) {
    bl_value terms[2];
    for (int i = 0; i < 2; i++) {
        LLVMValueRef term = LLVMGetOperand(inst, i);
        terms[i] = (LLVMIsAConstantExpr(term) ? address_of : bl_c_value)(t, term).items[0];
    }
    bl_values result = bl_c_new_values(t, 1);
    result.items[0] = BL_OP(t->b, isub, terms[0], terms[1]);
    return result;
}

bl_value bl_c_same_pointer(bl_builder *b, bl_values x, bl_values y) {
    bl_value p = x.items[BL_C_MEM], q = y.items[BL_C_MEM];
    bl_value same_offset = BL_OP(b, ieq, x.items[BL_C_OFFSET], y.items[BL_C_OFFSET]);
    if (p == q) return same_offset;
    /* A local has no handle, but it is neither NULL nor another local. */
    bool p_local = bl_is_result_of(p, BL_OP_local), q_local = bl_is_result_of(q, BL_OP_local);
    if ((p_local && (q_local || bl_is_constant(q))) || (q_local && bl_is_constant(p)))
        return bl_bool(b, false);
    return BL_OP(b, and, BL_OP(b, ieq, BL_OP(b, handle, p), BL_OP(b, handle, q)), same_offset);
}
