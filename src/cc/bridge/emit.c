/* Functions and their control flow. */
#include "cc/bridge/emitter.h"

static bl_c_map function_of_func;
static BL_LIST(const bl_func *) waiting;

LLVMTypeRef cc_llvm_type(bl_type type) {
    if (type >= BL_MEM) return cc_pointer_type();
    if (!bl_is_float(type)) return LLVMIntType(bl_type_bits(type));
    return type == BL_F16 ? LLVMHalfType() : type == BL_F32 ? LLVMFloatType() : LLVMDoubleType();
}

LLVMValueRef cc_value(cc_emitter *e, bl_value v) {
    if (v->region) return e->values[v->id];
    if (v->type >= BL_MEM) return cc_symbol_at(v->bits);
    return LLVMConstBitCast(LLVMConstInt(LLVMIntType(bl_type_bits(v->type)), v->bits, false),
                            cc_llvm_type(v->type));
}

bl_c_values cc_values(cc_emitter *e, const bl_value *values, uint32_t count) {
    bl_c_values all = {0};
    for (uint32_t i = 0; i < count; i++) CC_APPEND(all, cc_value(e, values[i]));
    return all;
}

LLVMBasicBlockRef cc_block(cc_emitter *e) { return LLVMAppendBasicBlock(e->function, ""); }

LLVMValueRef cc_variable(cc_emitter *e, LLVMTypeRef type) {
    return LLVMBuildAlloca(
        cc_builder_before(LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(e->function))), type, "");
}

LLVMValueRef cc_at(cc_emitter *e, LLVMValueRef pointer, uint64_t bytes) {
    return BUILD(GEP2, LLVMInt8Type(), pointer, &(LLVMValueRef){LLVMConstInt(LLVMInt64Type(), bytes, false)},
                 1);
}

void cc_branch_rarely(cc_emitter *e, LLVMValueRef condition, LLVMBasicBlockRef rare,
                      LLVMBasicBlockRef usual) {
    LLVMValueRef weights[] = {LLVMMDString("branch_weights", strlen("branch_weights")),
                              LLVMConstInt(LLVMInt32Type(), 1, false),
                              LLVMConstInt(LLVMInt32Type(), 1 << 20, false)};
    LLVMSetMetadata(LLVMBuildCondBr(e->b, condition, rare, usual), LLVMGetMDKindID("prof", strlen("prof")),
                    LLVMMDNode(weights, 3));
}

/* --- Regions --- */

static void emit_region(cc_emitter *e, const bl_region *region);

static LLVMBasicBlockRef block_with_phis(cc_emitter *e, const bl_value *phis, uint32_t count) {
    LLVMBasicBlockRef here = LLVMGetInsertBlock(e->b), block = cc_block(e);
    LLVMPositionBuilderAtEnd(e->b, block);
    for (uint32_t k = 0; k < count; k++) e->values[phis[k]->id] = BUILD(Phi, cc_llvm_type(phis[k]->type));
    LLVMPositionBuilderAtEnd(e->b, here);
    return block;
}

static void feed(cc_emitter *e, const bl_value *phis, const bl_value *values, uint32_t count) {
    LLVMBasicBlockRef here = LLVMGetInsertBlock(e->b);
    for (uint32_t k = 0; k < count; k++) {
        LLVMValueRef v = values[k]->kind == BL_UNDEFINED && values[k]->type != BL_BOOL
                             ? LLVMGetUndef(cc_llvm_type(values[k]->type))
                             : cc_value(e, values[k]);
        LLVMAddIncoming(e->values[phis[k]->id], &v, &here, 1);
    }
}

static void emit_branch(cc_emitter *e, const bl_inst *inst) {
    uint32_t count = inst->region_count;
    LLVMBasicBlockRef *arms = CC_NEW(LLVMBasicBlockRef, count);
    for (uint32_t i = 0; i < count; i++) arms[i] = cc_block(e);
    LLVMValueRef selector = cc_value(e, inst->args[0]);
    if (inst->op == BL_OP_if) {
        LLVMBuildCondBr(e->b, selector, arms[0], arms[1]);
    } else {
        LLVMValueRef choice = LLVMBuildSwitch(e->b, selector, arms[count - 1], count - 1);
        for (uint32_t i = 0; i + 1 < count; i++)
            LLVMAddCase(choice, LLVMConstInt(LLVMInt32Type(), i, false), arms[i]);
    }
    LLVMBasicBlockRef after = block_with_phis(e, inst->results, inst->result_count);
    for (uint32_t i = 0; i < count; i++) {
        LLVMPositionBuilderAtEnd(e->b, arms[i]);
        emit_region(e, inst->regions[i]);
        feed(e, inst->results, inst->regions[i]->yields, inst->result_count);
        LLVMBuildBr(e->b, after);
    }
    LLVMPositionBuilderAtEnd(e->b, after);
}

/* LLVM vectorises no loop that branches, calls, or carries a sum of floats. */
static bool may_vectorise(const bl_region *body) {
    for (uint32_t i = 0; i < body->param_count; i++)
        if (bl_is_float(body->params[i]->type)) return false;
    BL_EACH_INST (inst, body)
        if (inst->region_count || inst->op == BL_OP_call || inst->op == BL_OP_push ||
            bl_op_is(inst->op, BL_IS_MATH))
            return false;
    return true;
}

static void emit_loop(cc_emitter *e, const bl_inst *inst) {
    const bl_region *body = inst->regions[0];
    LLVMBasicBlockRef top = block_with_phis(e, body->params, body->param_count);
    feed(e, body->params, inst->args, body->param_count);
    LLVMBuildBr(e->b, top);
    LLVMPositionBuilderAtEnd(e->b, top);
    e->may_vectorise = may_vectorise(body);
    emit_region(e, body);
    e->may_vectorise = false;
    feed(e, body->params, body->yields + 1, body->param_count);
    LLVMBasicBlockRef after = cc_block(e);
    LLVMBuildCondBr(e->b, cc_value(e, body->yields[0]), top, after);
    LLVMPositionBuilderAtEnd(e->b, after);
    for (uint32_t k = 0; k < inst->result_count; k++)
        e->values[inst->results[k]->id] = cc_value(e, body->yields[k + 1]);
}

/* --- Calls --- */

static LLVMValueRef function_for(const bl_func *func, LLVMValueRef caller) {
    LLVMValueRef function = bl_c_get(&function_of_func, func);
    if (function) return function;
    bl_signature s = func->signature;
    LLVMTypeRef *params = CC_NEW(LLVMTypeRef, s.param_count + 1),
                *results = CC_NEW(LLVMTypeRef, s.result_count);
    params[0] = cc_pointer_type();
    for (uint32_t i = 0; i < s.param_count; i++) params[i + 1] = cc_llvm_type(s.params[i]);
    for (uint32_t i = 0; i < s.result_count; i++) results[i] = cc_llvm_type(s.results[i]);
    LLVMTypeRef type =
        LLVMFunctionType(LLVMStructType(results, s.result_count, false), params, s.param_count + 1, false);
    function = LLVMAddFunction(cc_importer.source, CC_FORMAT(CC_EMITTED "%s", func->name), type);
    cc_copy_target(function, caller);
    CC_PUT(function_of_func, func, function);
    CC_APPEND(waiting, func);
    return function;
}

/* An exception that leaves a derivative takes the tape with it. */
static LLVMValueRef call_with_cleanup(cc_emitter *e, LLVMValueRef callee, bl_c_values args,
                                      LLVMValueRef personality) {
    LLVMBasicBlockRef returned = cc_block(e), thrown = cc_block(e);
    LLVMValueRef result =
        BUILD(Invoke2, LLVMGlobalGetValueType(callee), callee, args.items, args.count, returned, thrown);
    LLVMPositionBuilderAtEnd(e->b, thrown);
    LLVMTypeRef exception = LLVMStructType((LLVMTypeRef[]){cc_pointer_type(), LLVMInt32Type()}, 2, false);
    LLVMValueRef pad = BUILD(LandingPad, exception, personality, 0);
    LLVMSetCleanup(pad, true);
    cc_build_call(e->b, cc_runtime_function("close"), &e->tape);
    LLVMBuildResume(e->b, pad);
    LLVMPositionBuilderAtEnd(e->b, returned);
    return result;
}

static LLVMValueRef find_personality(void) {
    static const char name[] = "__gxx_personality_v0";
    LLVMModuleRef module = cc_importer.source;
    if (LLVMGetNamedFunction(module, name) || !LLVMGetNamedFunction(module, "__cxa_throw"))
        return LLVMGetNamedFunction(module, name);
    return LLVMAddFunction(module, name, LLVMFunctionType(LLVMInt32Type(), NULL, 0, true));
}

static void emit_call(cc_emitter *e, const bl_inst *call) {
    bl_c_values args = {0};
    CC_APPEND(args, e->tape);
    for (uint32_t i = 0; i < call->arg_count; i++) CC_APPEND(args, cc_value(e, call->args[i]));
    LLVMValueRef callee = function_for(call->callee, e->function),
                 personality = e->owns_tape ? find_personality() : NULL;
    cc_store_stacks(e);
    cc_bind_results(e, call,
                    personality ? call_with_cleanup(e, callee, args, personality)
                                : cc_build_call(e->b, callee, args.items));
    cc_load_stacks(e);
}

static void emit_region(cc_emitter *e, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        if (inst->op == BL_OP_loop) emit_loop(e, inst);
        else if (inst->region_count) emit_branch(e, inst);
        else if (inst->op == BL_OP_call) (inst->callee->body ? emit_call : cc_emit_foreign)(e, inst);
        else if (inst->op == BL_OP_push) cc_emit_push(e, inst);
        else if (inst->op == BL_OP_pop) cc_emit_pop(e, inst);
        else if (bl_op_is(inst->op, BL_IS_ACCESS)) cc_emit_access(e, inst);
        else e->values[inst->results[0]->id] = cc_emit_plain(e, inst);
    }
}

static void define(LLVMValueRef function, const bl_func *func, bool is_stub) {
    cc_emitter emitter = {function, LLVMCreateBuilder(), CC_NEW(LLVMValueRef, func->id_count),
                          .owns_tape = is_stub},
               *e = &emitter;
    LLVMPositionBuilderAtEnd(e->b, cc_block(e));
    LLVMBasicBlockRef start = cc_block(e);
    LLVMBuildBr(e->b, start);
    LLVMPositionBuilderAtEnd(e->b, start);
    if (!is_stub) e->tape = LLVMGetParam(function, 0);
    bl_c_values params = {0};
    for (unsigned i = !is_stub; i < LLVMCountParams(function); i++)
        cc_disassemble(e, &params, LLVMGetParam(function, i));
    for (uint32_t i = 0; i < params.count; i++) e->values[func->body->params[i]->id] = params.items[i];
    cc_find_stacks(e, func->body);
    cc_load_stacks(e);
    emit_region(e, func->body);
    cc_store_stacks(e);
    LLVMValueRef *results = cc_values(e, func->body->yields, func->body->yield_count).items;
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    cc_build_return(e->b, type == LLVMVoidType() ? NULL : cc_assemble(e, type, &results));
    LLVMDisposeBuilder(e->b);
}

void cc_emit(LLVMValueRef stub, const bl_func *func) {
    define(stub, func, true);
    LLVMSetVisibility(stub, LLVMHiddenVisibility);
    while (waiting.count) {
        func = waiting.items[--waiting.count];
        define(function_for(func, stub), func, false);
    }
}
