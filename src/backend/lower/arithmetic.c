/* The arithmetic rows of ops.def, and conversions. Where LLVM leaves a case undefined, ops.def does not. */
#include "backend/lower/lower.h"

#include <math.h>
#include <string.h>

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

static LLVMValueRef named(bl_lowering *l, const char *name, LLVMValueRef *x, uint32_t count) {
    static const struct {
        const char *name;
        LLVMOpcode opcode;
    } binary[] = {{"fmul", LLVMFMul}, {"fadd", LLVMFAdd}, {"fsub", LLVMFSub}, {"fdiv", LLVMFDiv},
                  {"add", LLVMAdd},   {"sub", LLVMSub},   {"mul", LLVMMul},   {"and", LLVMAnd},
                  {"or", LLVMOr},     {"xor", LLVMXor}};
    for (size_t i = 0; i < BL_COUNT(binary); i++)
        if (strcmp(name, binary[i].name) == 0) return LL(BinOp, binary[i].opcode, x[0], x[1]);
    return strcmp(name, "fneg") == 0 ? LL(FNeg, x[0]) : ll_intrinsic(l, name, x, count);
}

static LLVMValueRef mulz(bl_lowering *l, LLVMValueRef a, LLVMValueRef b) {
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(a));
    LLVMValueRef a_counts = LL(FCmp, LLVMRealUNE, a, zero), b_counts = LL(FCmp, LLVMRealUNE, b, zero);
    LLVMValueRef both = LL(And, a_counts, b_counts);
    return LL(Select, both, LL(FMul, a, b), zero);
}

/* The product of two floats is exact in a double. The sum is rounded to odd there, which makes the second
 * rounding right: Boldo and Melquiond, "Emulation of a FMA and correctly rounded sums", 2008. */
static LLVMValueRef fma_in_doubles(bl_lowering *l, const LLVMValueRef x[3]) {
    LLVMTypeRef wide = ll_shaped_like(ll_scalar_type(l, BL_F64), x[0]), words = ll_shaped_like(l->i64, x[0]);
    LLVMValueRef product = LL(FMul, LL(FPExt, x[0], wide), LL(FPExt, x[1], wide)),
                 term = LL(FPExt, x[2], wide);
    LLVMValueRef sum = LL(FAdd, product, term), taken = LL(FSub, sum, product);
    LLVMValueRef error = LL(FAdd, LL(FSub, product, LL(FSub, sum, taken)), LL(FSub, term, taken));
    LLVMValueRef bits = LL(BitCast, sum, words);
    LLVMValueRef overshot = LL(LShr, LL(Xor, bits, LL(BitCast, error, words)), ll_int(words, 63));
    LLVMValueRef odd = LL(BitCast, LL(Or, LL(Sub, bits, overshot), ll_int(words, 1)), wide);
    LLVMValueRef is_inexact = LL(FCmp, LLVMRealONE, error, LLVMConstNull(wide));
    return LL(FPTrunc, LL(Select, is_inexact, odd, sum), LLVMTypeOf(x[0]));
}

/* No target divides vectors of integers, and a double holds any quotient of 32-bit ones well enough. */
static LLVMValueRef quotient_of_doubles(bl_lowering *l, bool is_signed, LLVMValueRef a, LLVMValueRef b) {
    LLVMTypeRef doubles = ll_type(l, BL_F64, true);
    LLVMOpcode widen = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef top = LL(Cast, widen, a, doubles), bottom = LL(Cast, widen, b, doubles);
    return LL(Cast, is_signed ? LLVMFPToSI : LLVMFPToUI, LL(FDiv, top, bottom), LLVMTypeOf(a));
}

static LLVMValueRef divide(bl_lowering *l, const bl_inst *inst, LLVMValueRef a, LLVMValueRef b) {
    bool is_signed = inst->op == BL_OP_sdiv || inst->op == BL_OP_srem;
    bool wants_rest = inst->op == BL_OP_srem || inst->op == BL_OP_urem;
    LLVMTypeRef type = LLVMTypeOf(a);
    LLVMValueRef zero = LLVMConstNull(type), one = ll_int(type, 1);
    /* Dividing by 1 stands in for 0 and -1: the remainder is right, and the quotient is a or -a times b. */
    LLVMValueRef special = LL(ICmp, LLVMIntEQ, b, zero);
    if (is_signed) special = LL(Or, special, LL(ICmp, LLVMIntEQ, b, LLVMConstAllOnes(type)));
    LLVMValueRef divisor = LL(Select, special, one, b), quotient = NULL;
    if (ll_varies(l, inst->results[0]) && inst->args[0]->type != BL_I64 && !LLVMIsConstant(b)) {
        quotient = quotient_of_doubles(l, is_signed, a, divisor);
        if (wants_rest) return LL(Sub, a, LL(Mul, quotient, divisor));
    } else {
        if (wants_rest) return LL(BinOp, is_signed ? LLVMSRem : LLVMURem, a, divisor);
        quotient = LL(BinOp, is_signed ? LLVMSDiv : LLVMUDiv, a, divisor);
    }
    return LL(Select, special, is_signed ? LL(Mul, a, b) : zero, quotient);
}

static LLVMValueRef shift(bl_lowering *l, LLVMOpcode opcode, bl_type type, LLVMValueRef a, LLVMValueRef b) {
    return LL(BinOp, opcode, a, LL(And, b, ll_int(LLVMTypeOf(b), bl_type_bits(type) - 1)));
}

static LLVMValueRef compare(bl_lowering *l, const bl_inst *inst, LLVMValueRef a, LLVMValueRef b) {
    if (bl_op_is(inst->op, BL_ON_FLOATS)) return ll_bool(l, LL(FCmp, predicates[inst->op], a, b));
    return ll_bool(l, LL(ICmp, predicates[inst->op], a, b));
}

LLVMValueRef ll_arithmetic(bl_lowering *l, const bl_inst *inst) {
    bl_type type = inst->args[0]->type;
    LLVMValueRef x[3] = {0};
    for (uint32_t i = 0; i < inst->arg_count; i++)
        x[i] = ll_operand(l, inst->args[i], ll_varies(l, inst->results[0]));
    if (bl_op_is(inst->op, BL_IS_TEST)) return compare(l, inst, x[0], x[1]);
    if (inst->op == BL_OP_fma && type == BL_F32 && !l->isa->target.has_fma) return fma_in_doubles(l, x);
    if (llvm_names[inst->op]) return named(l, llvm_names[inst->op], x, inst->arg_count);
    switch (inst->op) {
    case BL_OP_mulz: return mulz(l, x[0], x[1]);
    case BL_OP_detach: return x[0];
    case BL_OP_sdiv:
    case BL_OP_udiv:
    case BL_OP_srem:
    case BL_OP_urem: return divide(l, inst, x[0], x[1]);
    case BL_OP_shl: return shift(l, LLVMShl, type, x[0], x[1]);
    case BL_OP_lshr: return shift(l, LLVMLShr, type, x[0], x[1]);
    case BL_OP_ashr:
    case BL_OP_unscale: return shift(l, LLVMAShr, type, x[0], x[1]);
    case BL_OP_clz: return ll_intrinsic(l, "llvm.ctlz", LL_LIST(x[0], ll_int(l->i1, 0)));
    case BL_OP_ctz: return ll_intrinsic(l, "llvm.cttz", LL_LIST(x[0], ll_int(l->i1, 0)));
    default:
        bl_throw(BL_UNSUPPORTED, "%s still has the operation %s, which must be expanded before compiling",
                 l->func->name, bl_ops[inst->op].name);
    }
}

static LLVMValueRef int_of_float(bl_lowering *l, LLVMValueRef x, bl_type to, bool is_signed) {
    LLVMTypeRef real = LLVMTypeOf(x), type = ll_shaped_like(ll_scalar_type(l, to), x);
    int bits = (int)bl_type_bits(to);
    if (is_signed) {
        LLVMValueRef size = ll_intrinsic(l, "llvm.fabs", LL_LIST(x));
        LLVMValueRef fits = LL(FCmp, LLVMRealOLT, size, ll_real(real, ldexp(1, bits - 1)));
        return LL(Select, fits, LL(FPToSI, x, type), ll_int(type, (uint64_t)1 << (bits - 1)));
    }
    LLVMValueRef above = LL(FCmp, LLVMRealOGT, x, ll_real(real, -1));
    LLVMValueRef fits = LL(And, above, LL(FCmp, LLVMRealOLT, x, ll_real(real, ldexp(1, bits))));
    return LL(Select, fits, LL(FPToUI, x, type), LLVMConstAllOnes(type));
}

static LLVMValueRef float_of_float(bl_lowering *l, LLVMValueRef x, bl_type from, bl_type to) {
    LLVMTypeRef half = ll_shaped_like(LLVMHalfTypeInContext(l->context), x);
    LLVMTypeRef type = ll_shaped_like(ll_scalar_type(l, to), x);
    if (from == BL_F16) x = LL(BitCast, x, half);
    return LL(BitCast, LL(FPCast, x, to == BL_F16 ? half : type), type);
}

/* For NEON, LLVM would take a vector of i64 to f32 by way of f64, and so round twice. */
static LLVMValueRef cast_each(bl_lowering *l, LLVMOpcode opcode, LLVMValueRef x, LLVMTypeRef type) {
    LLVMValueRef all = LLVMGetPoison(type);
    for (uint32_t lane = 0; lane < l->width; lane++) {
        LLVMValueRef one = LL(Cast, opcode, LL(ExtractElement, x, ll_i32(l, lane)), LLVMGetElementType(type));
        all = LL(InsertElement, all, one, ll_i32(l, lane));
    }
    return all;
}

LLVMValueRef ll_conversion(bl_lowering *l, const bl_inst *inst) {
    bl_value arg = inst->args[0];
    bl_type from = arg->type, to = inst->results[0]->type;
    bool varies = ll_varies(l, inst->results[0]), is_signed = inst->op == BL_OP_convert;
    LLVMValueRef x = from == BL_BOOL ? ll_condition(l, arg, varies) : ll_operand(l, arg, varies);
    LLVMTypeRef type = ll_shaped_like(ll_scalar_type(l, to), x);
    if (inst->op == BL_OP_bitcast) return LL(BitCast, x, type);
    if (bl_is_float(from))
        return bl_is_float(to) ? float_of_float(l, x, from, to) : int_of_float(l, x, to, is_signed);
    if (from == BL_BOOL && bl_is_float(to))
        return LL(Select, x, ll_real(type, is_signed ? -1 : 1), LLVMConstNull(type));
    LLVMOpcode to_float = is_signed ? LLVMSIToFP : LLVMUIToFP;
    if (varies && from == BL_I64 && to == BL_F32 && !l->isa->has_masks)
        return cast_each(l, to_float, x, type);
    if (bl_is_float(to)) return LL(Cast, to_float, x, type);
    x = LL(IntCast2, x, type, is_signed);
    return to == BL_BOOL ? ll_bool(l, x) : x;
}
