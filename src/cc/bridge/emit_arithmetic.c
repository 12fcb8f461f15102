/* The rows of ops.def. Host code keeps to C's rules, so divisions and shifts need no guards, and the
 * functions of math.h are the host's own. */
#include "cc/bridge/emitter.h"

static const char *const llvm_names[BL_OP_COUNT] = {
#define FLOAT(name, args, value, llvm, ...) [BL_OP_##name] = llvm,
#define INT(name, args, value, llvm) [BL_OP_##name] = llvm,
#include "ir/ops.def"
};

static const int predicates[BL_OP_COUNT] = {
#define FLOAT_TEST(name, value, llvm) [BL_OP_##name] = LLVM##llvm,
#define INT_TEST(name, value, llvm) [BL_OP_##name] = LLVM##llvm,
#include "ir/ops.def"
};

static const LLVMOpcode opcodes[BL_OP_COUNT] = {
    [BL_OP_add] = LLVMFAdd,  [BL_OP_sub] = LLVMFSub,  [BL_OP_mul] = LLVMFMul,  [BL_OP_div] = LLVMFDiv,
    [BL_OP_iadd] = LLVMAdd,  [BL_OP_isub] = LLVMSub,  [BL_OP_imul] = LLVMMul,  [BL_OP_sdiv] = LLVMSDiv,
    [BL_OP_udiv] = LLVMUDiv, [BL_OP_srem] = LLVMSRem, [BL_OP_urem] = LLVMURem, [BL_OP_and] = LLVMAnd,
    [BL_OP_or] = LLVMOr,     [BL_OP_xor] = LLVMXor,   [BL_OP_shl] = LLVMShl,   [BL_OP_lshr] = LLVMLShr,
    [BL_OP_ashr] = LLVMAShr,
};

static LLVMValueRef intrinsic(cc_emitter *e, const char *name, LLVMValueRef *args) {
    LLVMTypeRef type = LLVMTypeOf(args[0]);
    return cc_build_call(
        e->b,
        LLVMGetIntrinsicDeclaration(cc_importer.source, LLVMLookupIntrinsicID(name, strlen(name)), &type, 1),
        args);
}

static LLVMValueRef call_libm(cc_emitter *e, const bl_inst *inst, LLVMValueRef *args) {
    const char *name = CC_FORMAT("%s%s", bl_ops[inst->op].name, inst->results[0]->type == BL_F32 ? "f" : "");
    LLVMTypeRef real = LLVMTypeOf(args[0]),
                type = LLVMFunctionType(real, (LLVMTypeRef[]){real, real}, inst->arg_count, false);
    LLVMValueRef function = LLVMGetNamedFunction(cc_importer.source, name);
    if (!function) function = LLVMAddFunction(cc_importer.source, name, type);
    cc_mark_pure(function);
    return BUILD(Call2, type, function, args, inst->arg_count);
}

/* Each factor clears the other. Where one does not change in a loop, that leaves a comparison and a mask. */
static LLVMValueRef mulz(cc_emitter *e, LLVMValueRef a, LLVMValueRef b) {
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(a));
    LLVMValueRef left = BUILD(Select, BUILD(FCmp, LLVMRealUNE, b, zero), a, zero);
    LLVMValueRef right = BUILD(Select, BUILD(FCmp, LLVMRealUNE, a, zero), b, zero);
    return BUILD(FMul, left, right);
}

/* The plain product is wrong only where it is NaN, and scalar code tests for that faster than it masks. */
static LLVMValueRef mulz_by_branch(cc_emitter *e, LLVMValueRef a, LLVMValueRef b) {
    LLVMValueRef values[2] = {BUILD(FMul, a, b)};
    LLVMBasicBlockRef from[] = {LLVMGetInsertBlock(e->b), cc_block(e)}, after = cc_block(e);
    cc_branch_rarely(e, BUILD(FCmp, LLVMRealUNO, values[0], values[0]), from[1], after);
    LLVMPositionBuilderAtEnd(e->b, from[1]);
    values[1] = mulz(e, a, b);
    LLVMBuildBr(e->b, after);
    LLVMPositionBuilderAtEnd(e->b, after);
    LLVMValueRef product = BUILD(Phi, LLVMTypeOf(a));
    LLVMAddIncoming(product, values, from, 2);
    return product;
}

static LLVMValueRef cast(cc_emitter *e, const bl_inst *inst, LLVMValueRef x) {
    bl_type from = inst->args[0]->type, to = inst->results[0]->type;
    bool is_signed = inst->op == BL_OP_convert;
    LLVMTypeRef type = cc_llvm_type(to);
    if (inst->op == BL_OP_bitcast)
        return BUILD(Cast,
                     from == BL_PTR ? LLVMPtrToInt
                     : to == BL_PTR ? LLVMIntToPtr
                                    : LLVMBitCast,
                     x, type);
    if (bl_is_float(from))
        return bl_is_float(to) ? BUILD(FPCast, x, type)
                               : BUILD(Cast, is_signed ? LLVMFPToSI : LLVMFPToUI, x, type);
    return bl_is_float(to) ? BUILD(Cast, is_signed ? LLVMSIToFP : LLVMUIToFP, x, type)
                           : BUILD(IntCast2, x, type, is_signed);
}

LLVMValueRef cc_emit_plain(cc_emitter *e, const bl_inst *inst) {
    LLVMValueRef x[3] = {0};
    for (uint32_t i = 0; i < inst->arg_count; i++) x[i] = cc_value(e, inst->args[i]);
    if (opcodes[inst->op]) return BUILD(BinOp, opcodes[inst->op], x[0], x[1]);
    if (bl_op_is(inst->op, BL_IS_MATH)) return call_libm(e, inst, x);
    if (bl_op_is(inst->op, BL_IS_TEST))
        return bl_op_is(inst->op, BL_ON_FLOATS) ? BUILD(FCmp, predicates[inst->op], x[0], x[1])
                                                : BUILD(ICmp, predicates[inst->op], x[0], x[1]);
    switch (inst->op) {
    case BL_OP_neg: return BUILD(FNeg, x[0]);
    case BL_OP_mulz: return (e->may_vectorise ? mulz : mulz_by_branch)(e, x[0], x[1]);
    case BL_OP_select: return BUILD(Select, x[0], x[1], x[2]);
    case BL_OP_offset: return BUILD(GEP2, LLVMInt8Type(), x[0], &x[1], 1);
    case BL_OP_detach:
    case BL_OP_raw: return x[0];
    case BL_OP_convert:
    case BL_OP_uconvert:
    case BL_OP_bitcast: return cast(e, inst, x[0]);
    case BL_OP_clz:
    case BL_OP_ctz:
        return intrinsic(e, inst->op == BL_OP_clz ? "llvm.ctlz" : "llvm.cttz",
                         (LLVMValueRef[]){x[0], LLVMConstNull(LLVMInt1Type())});
    default:
        if (!llvm_names[inst->op])
            bl_throw(BL_INTERNAL, "%s cannot be emitted as host code", bl_ops[inst->op].name);
        return intrinsic(e, llvm_names[inst->op], x);
    }
}
