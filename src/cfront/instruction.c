/* Arithmetic, comparisons, casts, and the moving of parts in and out of vectors and structs. */
#include "cfront/translate.h"

static bool takes_bool(bl_op op) {
    return op == BL_OP_and || op == BL_OP_or || op == BL_OP_xor || op == BL_OP_ieq || op == BL_OP_ine;
}

bl_value bl_c_compute(bl_builder *b, bl_op op, const bl_value args[3]) {
    bl_type type = args[0]->type;
    if (type != BL_F16 && (type != BL_BOOL || takes_bool(op))) return bl_apply(b, op, args);
    bl_value wide[3] = {0};
    for (int i = 0; i < bl_ops[op].arg_count; i++)
        wide[i] = bl_cast(b, BL_OP_convert, type == BL_F16 ? BL_F32 : BL_I32, args[i]);
    bl_value result = bl_apply(b, op, wide);
    return bl_op_is(op, BL_IS_TEST) ? result : bl_cast(b, BL_OP_convert, type, result);
}

#define COMPUTE(b, name, ...) bl_c_compute(b, BL_OP_##name, (bl_value[3]){__VA_ARGS__})

static bl_value compare_ints(bl_builder *b, LLVMIntPredicate predicate, bl_value x, bl_value y) {
    if (x->type == BL_PTR) x = bl_cast(b, BL_OP_bitcast, BL_I64, x), y = bl_cast(b, BL_OP_bitcast, BL_I64, y);
    switch (predicate) {
    case LLVMIntEQ: return COMPUTE(b, ieq, x, y);
    case LLVMIntNE: return COMPUTE(b, ine, x, y);
    case LLVMIntULT: return COMPUTE(b, ult, x, y);
    case LLVMIntULE: return COMPUTE(b, ule, x, y);
    case LLVMIntUGT: return COMPUTE(b, ult, y, x);
    case LLVMIntUGE: return COMPUTE(b, ule, y, x);
    case LLVMIntSLT: return COMPUTE(b, slt, x, y);
    case LLVMIntSLE: return COMPUTE(b, sle, x, y);
    case LLVMIntSGT: return COMPUTE(b, slt, y, x);
    default: return COMPUTE(b, sle, y, x);
    }
}

static bl_value compare_floats(bl_builder *b, LLVMRealPredicate predicate, bl_value x, bl_value y) {
    switch (predicate) {
    case LLVMRealPredicateFalse: return bl_bool(b, false);
    case LLVMRealOEQ: return COMPUTE(b, eq, x, y);
    case LLVMRealUNE: return COMPUTE(b, ne, x, y);
    case LLVMRealOLT: return COMPUTE(b, lt, x, y);
    case LLVMRealOLE: return COMPUTE(b, le, x, y);
    case LLVMRealOGT: return COMPUTE(b, lt, y, x);
    case LLVMRealOGE: return COMPUTE(b, le, y, x);
    case LLVMRealONE: return BL_OP(b, or, COMPUTE(b, lt, x, y), COMPUTE(b, lt, y, x));
    case LLVMRealORD: return BL_OP(b, and, COMPUTE(b, eq, x, x), COMPUTE(b, eq, y, y));
    /* A predicate is a mask of four outcomes, and each of the rest is the complement of one above. */
    default: return bl_not(b, compare_floats(b, LLVMRealPredicateTrue - predicate, x, y));
    }
}

/* C orders only pointers into one object, so their offsets decide. */
static bl_value compare_pointers(bl_builder *b, LLVMIntPredicate predicate, bl_values x, bl_values y) {
    if (predicate == LLVMIntEQ) return bl_c_same_pointer(b, x, y);
    if (predicate == LLVMIntNE) return bl_not(b, bl_c_same_pointer(b, x, y));
    if (predicate < LLVMIntSGT) predicate += LLVMIntSGT - LLVMIntUGT;
    return compare_ints(b, predicate, x.items[BL_C_OFFSET], y.items[BL_C_OFFSET]);
}

/* The IR converts f16 only to and from the other floats. An integer that f32 rounds overflows f16 anyway. */
static bl_value convert(bl_builder *b, bl_op op, bl_type type, bl_value x) {
    if ((type == BL_F16 || x->type == BL_F16) && bl_is_float(type) != bl_is_float(x->type))
        x = bl_cast(b, x->type == BL_F16 ? BL_OP_convert : op, BL_F32, x);
    return bl_cast(b, type == BL_F16 ? BL_OP_convert : op, type, x);
}

static bl_value emit_lane(bl_translator *t, LLVMValueRef inst, bl_type type, bl_value x, bl_value y) {
    bl_builder *b = t->b;
    switch (LLVMGetInstructionOpcode(inst)) {
    case LLVMFNeg: return COMPUTE(b, neg, x);
    case LLVMFAdd: return COMPUTE(b, add, x, y);
    case LLVMFSub: return COMPUTE(b, sub, x, y);
    case LLVMFMul: return COMPUTE(b, mul, x, y);
    case LLVMFDiv: return COMPUTE(b, div, x, y);
    case LLVMAdd: return COMPUTE(b, iadd, x, y);
    case LLVMSub: return COMPUTE(b, isub, x, y);
    case LLVMMul: return COMPUTE(b, imul, x, y);
    case LLVMSDiv: return COMPUTE(b, sdiv, x, y);
    case LLVMUDiv: return COMPUTE(b, udiv, x, y);
    case LLVMSRem: return COMPUTE(b, srem, x, y);
    case LLVMURem: return COMPUTE(b, urem, x, y);
    case LLVMAnd: return COMPUTE(b, and, x, y);
    case LLVMOr: return COMPUTE(b, or, x, y);
    case LLVMXor: return COMPUTE(b, xor, x, y);
    case LLVMShl: return COMPUTE(b, shl, x, y);
    case LLVMLShr: return COMPUTE(b, lshr, x, y);
    case LLVMAShr: return COMPUTE(b, ashr, x, y);
    case LLVMICmp: return compare_ints(b, LLVMGetICmpPredicate(inst), x, y);
    case LLVMFCmp: return compare_floats(b, LLVMGetFCmpPredicate(inst), x, y);
    case LLVMZExt:
    case LLVMFPToUI:
    case LLVMUIToFP: return convert(b, BL_OP_uconvert, type, x);
    case LLVMTrunc:
    case LLVMSExt:
    case LLVMFPToSI:
    case LLVMSIToFP:
    case LLVMFPTrunc:
    case LLVMFPExt: return convert(b, BL_OP_convert, type, x);
    case LLVMBitCast: return bl_cast(b, BL_OP_bitcast, type, x);
    case LLVMFRem: bl_c_refuse(t->im, "fmod is not among the functions of kernel C");
    default: bl_c_refuse(t->im, "a cast between a pointer and an integer is not supported");
    }
}

static bl_values emit_lanes(bl_translator *t, LLVMValueRef inst) {
    bl_values x = bl_c_operand(t, inst, 0), y = bl_c_operand(t, inst, LLVMGetNumOperands(inst) - 1);
    bl_c_types types = bl_c_types_of(t->im, LLVMTypeOf(inst));
    bl_values results = bl_c_new_values(t, types.count);
    if (LLVMIsAICmpInst(inst) && x.items[0]->type == BL_MEM) {
        results.items[0] = compare_pointers(t->b, LLVMGetICmpPredicate(inst), x, y);
        return results;
    }
    if (LLVMIsABitCastInst(inst) && x.count != types.count)
        bl_c_refuse(t->im, "a vector cannot be reinterpreted with another number of components");
    for (uint32_t i = 0; i < types.count; i++)
        results.items[i] = emit_lane(t, inst, types.items[i], x.items[i], y.items[i]);
    return results;
}

static bl_values emit_select(bl_translator *t, LLVMValueRef inst) {
    bl_values c = bl_c_operand(t, inst, 0), x = bl_c_operand(t, inst, 1), y = bl_c_operand(t, inst, 2);
    bl_values results = bl_c_new_values(t, x.count);
    for (uint32_t i = 0; i < x.count; i++)
        results.items[i] = BL_OP(t->b, select, c.items[i % c.count], x.items[i], y.items[i]);
    return results;
}

static bl_values emit_freeze(bl_translator *t, LLVMValueRef inst) {
    bl_values x = bl_c_operand(t, inst, 0), results = bl_c_new_values(t, x.count);
    for (uint32_t i = 0; i < x.count; i++)
        results.items[i] = x.items[i]->kind == BL_UNDEFINED ? bl_zero(t->b, x.items[i]->type) : x.items[i];
    return results;
}

static bl_value is_lane(bl_builder *b, bl_value index, uint32_t lane) {
    return BL_OP(b, ieq, index, bl_constant(b, index->type, lane));
}

static bl_values extract_element(bl_translator *t, LLVMValueRef inst) {
    bl_values vector = bl_c_operand(t, inst, 0), result = bl_c_new_values(t, 1);
    bl_value index = bl_c_operand(t, inst, 1).items[0];
    result.items[0] = vector.items[0];
    for (uint32_t i = 1; i < vector.count; i++)
        result.items[0] = BL_OP(t->b, select, is_lane(t->b, index, i), vector.items[i], result.items[0]);
    return result;
}

static bl_values insert_element(bl_translator *t, LLVMValueRef inst) {
    bl_values old = bl_c_operand(t, inst, 0), results = bl_c_new_values(t, old.count);
    bl_value value = bl_c_operand(t, inst, 1).items[0], index = bl_c_operand(t, inst, 2).items[0];
    for (uint32_t i = 0; i < old.count; i++)
        results.items[i] = BL_OP(t->b, select, is_lane(t->b, index, i), value, old.items[i]);
    return results;
}

static bl_values shuffle(bl_translator *t, LLVMValueRef inst) {
    bl_values x = bl_c_operand(t, inst, 0), y = bl_c_operand(t, inst, 1);
    bl_values results = bl_c_undefined(t, LLVMTypeOf(inst));
    for (uint32_t i = 0; i < results.count; i++) {
        int lane = LLVMGetMaskValue(inst, i);
        if (lane >= 0) results.items[i] = lane < (int)x.count ? x.items[lane] : y.items[lane - x.count];
    }
    return results;
}

/* Where the part that an extractvalue or insertvalue names starts among the scalars of the whole. */
static uint32_t start_of_part(bl_importer *im, LLVMValueRef inst) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(inst, 0));
    uint32_t start = 0;
    for (unsigned level = 0; level < LLVMGetNumIndices(inst); level++) {
        unsigned index = LLVMGetIndices(inst)[level];
        if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
            for (unsigned i = 0; i < index; i++) start += bl_c_count_scalars(im, bl_c_part_type(type, i));
        else start += index * bl_c_count_scalars(im, LLVMGetElementType(type));
        type = bl_c_part_type(type, index);
    }
    return start;
}

static bl_values extract_value(bl_translator *t, LLVMValueRef inst) {
    uint32_t count = bl_c_count_scalars(t->im, LLVMTypeOf(inst));
    return count ? bl_values_at(bl_c_operand(t, inst, 0).items + start_of_part(t->im, inst), count)
                 : BL_NO_VALUES;
}

static bl_values insert_value(bl_translator *t, LLVMValueRef inst) {
    bl_values old = bl_c_operand(t, inst, 0), part = bl_c_operand(t, inst, 1);
    bl_values results = bl_c_new_values(t, old.count);
    uint32_t start = start_of_part(t->im, inst);
    for (uint32_t i = 0; i < old.count; i++)
        results.items[i] = i - start < part.count ? part.items[i - start] : old.items[i];
    return results;
}

static bl_values emit(bl_translator *t, LLVMValueRef inst) {
    switch (LLVMGetInstructionOpcode(inst)) {
    case LLVMAlloca: return bl_c_emit_alloca(t, inst);
    case LLVMGetElementPtr: return bl_c_emit_gep(t, inst);
    case LLVMLoad: return bl_c_emit_load(t, inst);
    case LLVMStore: bl_c_emit_store(t, inst); return BL_NO_VALUES;
    case LLVMAtomicRMW: return bl_c_emit_atomic(t, inst);
    case LLVMPtrToInt: return bl_c_emit_address(t, inst);
    case LLVMCall: return bl_c_emit_call(t, inst);
    case LLVMSelect: return emit_select(t, inst);
    case LLVMFreeze: return emit_freeze(t, inst);
    case LLVMExtractElement: return extract_element(t, inst);
    case LLVMInsertElement: return insert_element(t, inst);
    case LLVMShuffleVector: return shuffle(t, inst);
    case LLVMExtractValue: return extract_value(t, inst);
    case LLVMInsertValue: return insert_value(t, inst);
    case LLVMFence:
    case LLVMAtomicCmpXchg: bl_c_refuse(t->im, "the only atomic operations in kernel C add and subtract");
    case LLVMAddrSpaceCast: bl_c_refuse(t->im, "address spaces are not supported");
    default: return bl_c_is_difference(inst) ? bl_c_emit_difference(t, inst) : emit_lanes(t, inst);
    }
}

void bl_c_emit_instruction(bl_translator *t, LLVMValueRef inst) {
    bl_c_move_to(t, inst);
    bl_values results = {0};
    if (!t->im->host || !t->im->host->emit(t, inst, &results)) results = emit(t, inst);
    bl_c_bind(t, inst, results);
}
