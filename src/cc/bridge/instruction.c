/* The instructions and constants that host code does not share with kernel C. */
#include "cc/bridge/bridge.h"

static bl_values one(bl_value v) { return cc_concat(BL_VALUES(v), BL_NO_VALUES); }
static bl_value scalar(bl_translator *t, LLVMValueRef inst, unsigned operand) {
    return bl_c_operand(t, inst, operand).items[0];
}

static bl_value translate_gep(bl_translator *t, LLVMValueRef gep) {
    bl_builder *b = t->b;
    bl_c_address address = bl_c_read_gep(t->im, gep);
    bl_value bytes = cc_i64(b, 0);
    CC_EACH (term, address.terms) {
        bl_value index = bl_cast(b, BL_OP_convert, BL_I64, bl_c_value(t, term->index).items[0]);
        bytes = BL_OP(b, iadd, bytes, BL_OP(b, imul, index, cc_i64(b, term->stride)));
    }
    return cc_offset(b, BL_OP(b, offset, bl_c_value(t, address.base).items[0], bytes),
                     (int64_t)address.constant);
}

static bl_values cast_bits(bl_translator *t, LLVMValueRef cast, int64_t shift) {
    return cc_regroup(t->b, bl_c_operand(t, cast, 0), LLVMTypeOf(LLVMGetOperand(cast, 0)), shift,
                      LLVMTypeOf(cast));
}

static bl_values odd_constant(bl_translator *t, LLVMValueRef constant) {
    unsigned bits = LLVMSizeOfTypeInBits(t->im->data, LLVMTypeOf(constant));
    LLVMBuilderRef folder = t->im->builder;
    LLVMValueRef whole = LLVMConstBitCast(constant, LLVMIntType(bits));
    bl_values limbs = {0};
    for (unsigned at = 0; at < bits; at += 64) {
        LLVMValueRef rest = LLVMBuildLShr(folder, whole, LLVMConstInt(LLVMTypeOf(whole), at, false), "");
        CC_APPEND(limbs, cc_i64(t->b, LLVMConstIntGetZExtValue(
                                          LLVMBuildIntCast2(folder, rest, LLVMInt64Type(), false, ""))));
    }
    return limbs;
}

static bool translate_constant(bl_translator *t, LLVMValueRef c, bl_values *scalars) {
    LLVMOpcode op = LLVMIsAConstantExpr(c) ? LLVMGetConstOpcode(c) : 0;
    if (op == LLVMGetElementPtr) *scalars = one(translate_gep(t, c));
    else if (bl_c_is_pointer(LLVMTypeOf(c))) *scalars = one(cc_symbol(t->b, c));
    else if (op == LLVMPtrToInt || op == LLVMTrunc || op == LLVMBitCast) *scalars = cast_bits(t, c, 0);
    else if (op == LLVMAdd) *scalars = one(BL_OP(t->b, iadd, scalar(t, c, 0), scalar(t, c, 1)));
    else if (op == LLVMSub) *scalars = one(BL_OP(t->b, isub, scalar(t, c, 0), scalar(t, c, 1)));
    else if (cc_is_odd(LLVMTypeOf(c))) *scalars = odd_constant(t, c);
    return scalars->count > 0;
}

/* --- Memory --- */

/* The front end's tag has the type that holds the scalar, and then the scalar's. char stands for any bytes.
 */
static uint32_t flags_of(LLVMValueRef access) {
    LLVMValueRef tag = LLVMGetMetadata(access, LLVMGetMDKindID("tbaa", strlen("tbaa")));
    LLVMMetadataRef holder = tag ? cc_node_operand(LLVMValueAsMetadata(tag), 0) : NULL;
    bool is_bytes = cc_equal(cc_node_text(holder, 0), "omnipotent char") ||
                    cc_equal(cc_node_text(holder, 2), "omnipotent char");
    return holder && !is_bytes ? BL_TYPED : 0;
}

/* A volatile float only keeps the optimiser away, whereas a volatile integer may be a flag between threads.
 */
static bool is_plain_access(LLVMValueRef access, LLVMTypeRef type) {
    if (LLVMGetOrdering(access) != LLVMAtomicOrderingNotAtomic) return false;
    if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind) return !LLVMGetVolatile(access);
    bool packs_bools =
        LLVMGetTypeKind(type) == LLVMVectorTypeKind && LLVMGetElementType(type) == LLVMInt1Type();
    return !packs_bools && !cc_holds_odd(type);
}

static bl_value translate_alloca(bl_translator *t, LLVMValueRef inst) {
    bl_value count = bl_cast(t->b, BL_OP_uconvert, BL_I64, scalar(t, inst, 0));
    bl_value size = BL_OP(t->b, imul, count, cc_i64(t->b, bl_c_size_of(t->im, LLVMGetAllocatedType(inst))));
    bool is_fixed =
        bl_is_constant(size) && LLVMGetInstructionParent(inst) == LLVMGetEntryBasicBlock(t->function);
    return cc_stack_memory(t->b, is_fixed ? CC_STACK : CC_STACK_HERE, size, LLVMGetAlignment(inst));
}

/* --- The rest --- */

static bool involves(LLVMValueRef inst, bool (*test)(LLVMTypeRef)) {
    return test(LLVMTypeOf(inst)) || test(LLVMTypeOf(LLVMGetOperand(inst, 0)));
}

static bool is_vector(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMVectorTypeKind; }

/* The optimiser moves the parts of small structs about in integers of any size. */
static bool translate_odd(bl_translator *t, LLVMValueRef inst, bl_values *results) {
    LLVMOpcode op = LLVMGetInstructionOpcode(inst);
    if (op == LLVMSelect || op == LLVMFreeze || op == LLVMExtractValue || op == LLVMInsertValue) return false;
    if (!involves(inst, is_vector)) {
        if (op == LLVMAnd || op == LLVMOr || op == LLVMXor) return false;
        bool shifts = (op == LLVMShl || op == LLVMLShr) && LLVMIsAConstantInt(LLVMGetOperand(inst, 1));
        if (shifts || op == LLVMZExt || op == LLVMTrunc) {
            int64_t count = shifts ? (int64_t)scalar(t, inst, 1)->bits : 0;
            *results = cast_bits(t, inst, op == LLVMShl ? -count : count);
            return true;
        }
    }
    *results = cc_call_instruction(t, inst, false);
    return true;
}

static bool is_small_sum(LLVMValueRef inst) {
    LLVMValueRef term = LLVMIsAConstantInt(LLVMGetOperand(inst, 1));
    return LLVMGetIsDisjoint(inst) && term && LLVMTypeOf(term) == LLVMInt64Type() &&
           LLVMConstIntGetZExtValue(term) <= UINT16_MAX;
}

static bool translate(bl_translator *t, LLVMValueRef inst, bl_values *results) {
    bl_place place = cc_place_of(inst);
    if (place.line) t->b->place = t->im->place = place;
    switch (LLVMGetInstructionOpcode(inst)) {
    case LLVMAlloca: *results = one(translate_alloca(t, inst)); return true;
    case LLVMCall: *results = cc_translate_call(t, inst); return true;
    case LLVMGetElementPtr:
        if (is_vector(LLVMTypeOf(inst))) break;
        *results = one(translate_gep(t, inst));
        return true;
    case LLVMLoad:
        if (!is_plain_access(inst, LLVMTypeOf(inst))) break;
        *results = cc_read_value(t->b, scalar(t, inst, 0), LLVMTypeOf(inst), flags_of(inst));
        return true;
    case LLVMStore:
        if (!is_plain_access(inst, LLVMTypeOf(LLVMGetOperand(inst, 0)))) break;
        cc_write_value(t->b, scalar(t, inst, 1), LLVMTypeOf(LLVMGetOperand(inst, 0)),
                       bl_c_operand(t, inst, 0), flags_of(inst));
        return true;
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMBitCast: *results = cast_bits(t, inst, 0); return true;
    case LLVMOr:
        if (!is_small_sum(inst)) return false;
        *results = one(BL_OP(t->b, iadd, scalar(t, inst, 0), scalar(t, inst, 1)));
        return true;
    case LLVMFRem:
    case LLVMFence:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
    case LLVMAddrSpaceCast:
    case LLVMVAArg: break;
    default: return involves(inst, cc_holds_odd) && translate_odd(t, inst, results);
    }
    *results = cc_call_instruction(t, inst, false);
    return true;
}

const bl_c_host cc_host = {cc_add_types, translate_constant, translate};
