/* Calls: those that become operations, those to functions of our own, and the rest, which are foreign. */
#include "cc/bridge/bridge.h"
#include "cc/host/unit.h"
#include "cfront/builtin.h"

static const char IGNORED[] =
    "llvm.lifetime.* llvm.assume llvm.experimental.noalias.* llvm.dbg.* llvm.donothing llvm.invariant.* llvm.var.annotation*";
static const char IDENTITIES[] =
    "llvm.threadlocal.address* llvm.ptr.annotation* llvm.launder.* llvm.strip.* llvm.arithmetic.fence*";
static const char FORMULAS[] =
    "llvm.minnum.* llvm.maxnum.* llvm.fmuladd.* llvm.round.* llvm.smin.* llvm.smax.* llvm.umin.* llvm.umax.* llvm.abs.*";

static bool computes(LLVMTypeRef type) {
    bl_c_types types = cc_types_of(type);
    return types.count && !cc_holds_odd(type) && types.items[0] != BL_BOOL && types.items[0] != BL_F16 &&
           types.items[0] != BL_PTR;
}

static bool is_operation(LLVMValueRef call, const char *name) {
    bl_op op = bl_c_op_named(name);
    if (!computes(LLVMTypeOf(call))) return false;
    if (LLVMGetIntrinsicID(cc_callee(call))) return op != BL_OP_COUNT || cc_is_among(name, FORMULAS);
    if (op == BL_OP_COUNT || !bl_op_is(op, BL_ON_FLOATS) ||
        LLVMGetNumArgOperands(call) != (unsigned)bl_ops[op].arg_count)
        return false;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (LLVMTypeOf(LLVMGetOperand(call, i)) != LLVMTypeOf(call)) return false;
    return bl_is_float(cc_types_of(LLVMTypeOf(call)).items[0]);
}

/* The x86 intrinsics that clang does not write as plain arithmetic. NULL for any other function. */
static bl_value x86_lane(bl_builder *b, const char *name, bl_value x, bl_value y) {
    if (!cc_is_among(name, "llvm.x86.sse.* llvm.x86.sse2.* llvm.x86.avx.*")) return NULL;
    name = strchr(name + strlen("llvm.x86."), '.') + 1;
    if (cc_is_among(name, "min.p*")) return BL_OP(b, select, BL_OP(b, lt, x, y), x, y);
    if (cc_is_among(name, "max.p*")) return BL_OP(b, select, BL_OP(b, lt, y, x), x, y);
    if (cc_is_among(name, "rcp.p*")) return BL_OP(b, div, bl_float(b, x->type, 1), x);
    return cc_is_among(name, "rsqrt.p*") ? BL_OP(b, div, bl_float(b, x->type, 1), BL_OP(b, sqrt, x)) : NULL;
}

static bl_values translate_x86(bl_translator *t, LLVMValueRef call, const char *name) {
    bl_values args = bl_c_arguments(t, call), results = {0};
    uint32_t count = cc_types_of(LLVMTypeOf(call)).count;
    for (uint32_t i = 0; i < count && count <= args.count; i++) {
        bl_value lane = x86_lane(t->b, name, args.items[i], args.items[args.count - count + i]);
        if (lane) CC_APPEND(results, lane);
    }
    return results.count ? results : cc_call_instruction(t, call, false);
}

/* Eigen spells these in assembly, to fix the order of their operands. */
static bl_values translate_assembly(bl_translator *t, LLVMValueRef call) {
    size_t length = 0;
    const char *chars = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(call), &length);
    const char *text = CC_FORMAT("%.*s", (int)length, length ? chars : ""), *name = text + (text[0] == 'v');
    const char *operands = name == text ? " $1, $0" : " $1, $2, $0";
    bool is_known =
        cc_is_among(name, "minps* minpd* maxps* maxpd*") && cc_equal(name + strlen("minps"), operands);
    if (!is_known || LLVMGetNumArgOperands(call) != 2)
        return cc_call_instruction(t, call, cc_is_doomed(call));
    bl_values x = bl_c_operand(t, call, 1), y = bl_c_operand(t, call, 0), results = {0};
    for (uint32_t i = 0; i < x.count; i++)
        CC_APPEND(results, x86_lane(t->b, CC_FORMAT("llvm.x86.sse.%.3s.p", name), x.items[i], y.items[i]));
    return results;
}

static bl_values translate_bytes(bl_translator *t, LLVMValueRef call, const char *name) {
    bl_value *args = bl_c_arguments(t, call).items, size = bl_cast(t->b, BL_OP_uconvert, BL_I64, args[2]);
    const char *verb = cc_is_among(name, "llvm.memset*")    ? "fill"
                       : cc_is_among(name, "llvm.memmove*") ? "move"
                                                            : "copy";
    cc_call_runtime(t->b, verb, BL_VALUES(args[0], args[1], size));
    return BL_NO_VALUES;
}

static bl_values detach(bl_translator *t, LLVMValueRef call) {
    if (bl_c_is_pointer(LLVMTypeOf(call))) return cc_call_instruction(t, call, false);
    bl_values values = bl_c_arguments(t, call);
    CC_EACH (v, values)
        if (bl_is_float((*v)->type)) *v = bl_c_compute(t->b, BL_OP_detach, (bl_value[3]){*v});
    return values;
}

/* On the way to an exception nothing has a derivative, so a message may be made of active values. */
static bl_values arguments_of(bl_translator *t, LLVMValueRef call) {
    bl_values args = bl_c_arguments(t, call);
    args.count = cc_declare(cc_callee(call))->signature.param_count; /* it reads no variable ones */
    CC_EACH (v, args) {
        if (bl_is_float((*v)->type) && cc_is_doomed(call))
            *v = bl_c_compute(t->b, BL_OP_detach, (bl_value[3]){*v});
        if ((*v)->type == BL_PTR && cc_is_doomed(call)) *v = cc_forget(t->b, *v);
    }
    return args;
}

bl_values cc_translate_call(bl_translator *t, LLVMValueRef call) {
    LLVMValueRef callee = cc_callee(call);
    const char *name = bl_c_callee_name(call);
    bl_values results = bl_c_undefined(t, LLVMTypeOf(call));
    if (LLVMIsAInlineAsm(LLVMGetCalledValue(call))) return translate_assembly(t, call);
    if (!callee || LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(callee) ||
        bl_c_starts_with(name, CC_RUNTIME))
        return cc_call_instruction(t, call, cc_is_doomed(call));
    if (!LLVMIsDeclaration(callee) || cc_is_stub(callee))
        return bl_values_at(bl_call(t->b, cc_declare(callee), arguments_of(t, call)), results.count);
    if (cc_is_among(name, IGNORED)) return results;
    if (cc_is_among(name, IDENTITIES)) return bl_c_operand(t, call, 0);
    if (cc_is_among(name, "llvm.memcpy.* llvm.memmove.* llvm.memset.*"))
        return translate_bytes(t, call, name);
    if (bl_c_starts_with(name, "llvm.x86.")) return translate_x86(t, call, name);
    if (cc_hint_of(callee) == CC_HINT_DETACH) return detach(t, call);
    if (bl_c_starts_with(name, CC_EQUAL)) {
        results.items[0] =
            BL_OP(t->b, eq, bl_c_operand(t, call, 0).items[0], bl_c_operand(t, call, 1).items[0]);
        return results;
    }
    const cc_notes *n = cc_notes_of(callee);
    bool overruled = n->inactive || n->gradient || n->derivative;
    if (!overruled && is_operation(call, name) && bl_c_emit_builtin(t, call, &results)) return results;
    return cc_call_instruction(t, call, cc_is_doomed(call));
}
