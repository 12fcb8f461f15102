/* A function, its regions and its control flow. */
#include "backend/lower/lower.h"

#include <string.h>

static void lower_inst(bl_lowering *l, const bl_inst *inst);

/* Stops before `end`, which may be NULL. */
static void lower_region(bl_lowering *l, const bl_region *region, const bl_inst *end) {
    for (const bl_inst *inst = region->first; inst != end; inst = inst->next) lower_inst(l, inst);
}

/* The values, each as varying as its match in `like`. */
static LLVMValueRef *shaped(bl_lowering *l, const bl_value *values, const bl_value *like, uint32_t count) {
    LLVMValueRef *out = BL_NEW(l->arena, LLVMValueRef, count);
    for (uint32_t i = 0; i < count; i++) out[i] = ll_operand(l, values[i], ll_varies(l, like[i]));
    return out;
}

/* Gives what a region of a branch yields. */
static LLVMValueRef *lower_arm(bl_lowering *l, const bl_inst *branch, uint32_t arm) {
    uint32_t frame_top = l->frame_top;
    lower_region(l, branch->regions[arm], NULL);
    l->frame_top = frame_top;
    return shaped(l, branch->regions[arm]->yields, branch->results, branch->result_count);
}

/* Gives `phis` these values when control comes from the current block. */
static void feed(bl_lowering *l, const bl_value *phis, LLVMValueRef *values, uint32_t count) {
    LLVMBasicBlockRef here = ll_here(l);
    for (uint32_t k = 0; k < count; k++) LLVMAddIncoming(ll_value(l, phis[k]), &values[k], &here, 1);
}

static LLVMBasicBlockRef block_with_phis(bl_lowering *l, const bl_value *phis, uint32_t count) {
    LLVMBasicBlockRef here = ll_here(l), block = ll_block(l);
    ll_enter(l, block);
    for (uint32_t k = 0; k < count; k++) ll_bind(l, phis[k], LL(Phi, ll_type_of(l, phis[k])));
    ll_enter(l, here);
    return block;
}

static void lower_branch(bl_lowering *l, const bl_inst *inst) {
    uint32_t count = inst->region_count;
    LLVMBasicBlockRef *arms = BL_NEW(l->arena, LLVMBasicBlockRef, count);
    for (uint32_t i = 0; i < count; i++) arms[i] = ll_block(l);
    LLVMValueRef selector = ll_value(l, inst->args[0]);
    if (inst->op == BL_OP_if) LLVMBuildCondBr(l->b, selector, arms[0], arms[1]);
    else {
        LLVMValueRef choice = LLVMBuildSwitch(l->b, selector, arms[count - 1], count - 1);
        for (uint32_t i = 0; i + 1 < count; i++) LLVMAddCase(choice, ll_i32(l, i), arms[i]);
    }
    LLVMBasicBlockRef after = block_with_phis(l, inst->results, inst->result_count);
    for (uint32_t i = 0; i < count; i++) {
        ll_enter(l, arms[i]);
        feed(l, inst->results, lower_arm(l, inst, i), inst->result_count);
        LLVMBuildBr(l->b, after);
    }
    ll_enter(l, after);
}

static void poll(bl_lowering *l) {
    LLVMBasicBlockRef here = ll_here(l), next = ll_block(l);
    if (!l->cancelled) {
        ll_enter(l, l->cancelled = ll_block(l));
        LLVMBuildRet(l->b, ll_i32(l, BL_CANCELLED));
        ll_enter(l, here);
    }
    LLVMValueRef flag = ll_load(l, l->i8, ll_load_invariant(l, l->pointer, l->run, offsetof(bl_run, cancel)));
    LLVMSetOrdering(flag, LLVMAtomicOrderingMonotonic);
    ll_expect(l, LL(ICmp, LLVMIntEQ, flag, ll_int(l->i8, 0)), next, l->cancelled);
    ll_enter(l, next);
}

static LLVMValueRef *next_values(bl_lowering *l, const bl_region *body) {
    return shaped(l, body->yields + 1, body->params, body->param_count);
}

/* A `while` loop ends with an `if` on its own condition. One arm then goes straight back to the top and the
 * other straight out, which spares copying every value where they would meet. Gives the loop's results. */
static LLVMValueRef *lower_while(bl_lowering *l, const bl_region *body, LLVMBasicBlockRef top) {
    const bl_inst *test = body->last;
    lower_region(l, body, test);
    LLVMBasicBlockRef arms[] = {ll_block(l), ll_block(l)};
    LLVMBuildCondBr(l->b, ll_value(l, test->args[0]), arms[0], arms[1]);
    for (uint32_t i = 0;; i++) {
        ll_enter(l, arms[i]);
        LLVMValueRef *yields = lower_arm(l, test, i);
        for (uint32_t k = 0; k < test->result_count; k++) ll_bind(l, test->results[k], yields[k]);
        if (i == 1) return next_values(l, body);
        feed(l, body->params, next_values(l, body), body->param_count);
        LLVMBuildBr(l->b, top);
    }
}

static LLVMValueRef *lower_do_while(bl_lowering *l, const bl_region *body, LLVMBasicBlockRef top) {
    lower_region(l, body, NULL);
    LLVMValueRef *next = next_values(l, body);
    feed(l, body->params, next, body->param_count);
    LLVMBasicBlockRef after = ll_block(l);
    LLVMBuildCondBr(l->b, ll_value(l, body->yields[0]), top, after);
    ll_enter(l, after);
    return next;
}

static void lower_loop(bl_lowering *l, const bl_inst *inst) {
    const bl_region *body = inst->regions[0];
    uint32_t count = body->param_count, frame_top = l->frame_top;
    LLVMBasicBlockRef top = block_with_phis(l, body->params, count);
    feed(l, body->params, shaped(l, inst->args, body->params, count), count);
    LLVMBuildBr(l->b, top);
    ll_enter(l, top);
    poll(l);
    bool is_while = body->last && body->last->op == BL_OP_if && body->last->args[0] == body->yields[0];
    LLVMValueRef *results = (is_while ? lower_while : lower_do_while)(l, body, top);
    for (uint32_t k = 0; k < count; k++) ll_bind(l, inst->results[k], results[k]);
    l->frame_top = frame_top;
}

static LLVMValueRef lower_select(bl_lowering *l, const bl_inst *inst) {
    bool varies = ll_varies(l, inst->results[0]);
    if (ll_varies(l, inst->args[0]) && bl_is_constant(inst->args[2]) && inst->args[2]->bits == 0)
        return ll_keep(l, ll_value(l, inst->args[0]), ll_operand(l, inst->args[1], true));
    LLVMValueRef condition = ll_condition(l, inst->args[0], ll_varies(l, inst->args[0]));
    LLVMValueRef a = ll_operand(l, inst->args[1], varies), b = ll_operand(l, inst->args[2], varies);
    return LL(Select, condition, a, b);
}

/* An instruction with one result and no effect. */
static LLVMValueRef lower_plain(bl_lowering *l, const bl_inst *inst) {
    if (bl_op_is(inst->op, BL_GIVES_UNIFORM | BL_GIVES_VARYING)) return ll_across_lanes(l, inst);
    switch (inst->op) {
    case BL_OP_select: return lower_select(l, inst);
    case BL_OP_convert:
    case BL_OP_uconvert:
    case BL_OP_bitcast: return ll_conversion(l, inst);
    case BL_OP_size: return ll_size(l, inst);
    case BL_OP_buffer:
    case BL_OP_handle:
    case BL_OP_dual: return ll_operand(l, inst->args[0], ll_varies(l, inst->results[0]));
    default: return ll_arithmetic(l, inst);
    }
}

static void lower_inst(bl_lowering *l, const bl_inst *inst) {
    switch (inst->op) {
    case BL_OP_if:
    case BL_OP_switch: lower_branch(l, inst); break;
    case BL_OP_loop: lower_loop(l, inst); break;
    case BL_OP_local: ll_local(l, inst); break;
    case BL_OP_push: ll_push(l, inst); break;
    case BL_OP_pop: ll_pop(l, inst); break;
    case BL_OP_origin:
        ll_store(l, ll_value(l, inst->args[0]), ll_offset(l, l->launch, offsetof(bl_launch, origin)));
        break;
    case BL_OP_offset:
    case BL_OP_raw: bl_throw(BL_UNSUPPORTED, "%s uses raw pointers, which kernels may not", l->func->name);
    case BL_OP_call:
        bl_throw(BL_UNSUPPORTED, "%s still calls %s, which must be inlined before compiling", l->func->name,
                 inst->callee->name);
    default:
        if (bl_op_is(inst->op, BL_IS_ACCESS)) ll_any_access(l, inst);
        else ll_bind(l, inst->results[0], lower_plain(l, inst));
    }
}

static void add_attribute(bl_lowering *l, const char *name, uint64_t value) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(l->function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(l->context, kind, value));
}

static void declare(bl_lowering *l) {
    LLVMTypeRef params[] = {l->pointer, l->pointer, l->pointer};
    l->function = LLVMAddFunction(l->module, "kernel", LLVMFunctionType(l->i32, params, 3, false));
    add_attribute(l, "nounwind", 0);
    /* Helpers save vector registers at fixed offsets from our stack pointer. */
    add_attribute(l, "alignstack", (uint64_t)4 * l->isa->target.width);
    LLVMAddTargetDependentFunctionAttr(l->function, "probe-stack", "inline-asm");
    LLVMAddTargetDependentFunctionAttr(l->function, "prefer-vector-width", "512");
    ll_enter(l, l->entry = ll_block(l));
    l->run = LLVMGetParam(l->function, 0);
    l->launch = ll_load_invariant(l, l->pointer, l->run, offsetof(bl_run, launch));
    l->zeros = ll_load_invariant(l, l->pointer, l->run, offsetof(bl_run, zeros));
}

static LLVMTypeRef bits_type(bl_lowering *l, bl_type type) {
    return LLVMIntTypeInContext(l->context, bl_type_bits(type));
}

static void lower_body(bl_lowering *l, const bl_region *body) {
    for (uint32_t i = 0; i < body->param_count; i++) {
        bl_value v = body->params[i];
        LLVMValueRef bits =
            ll_load(l, l->i64, ll_offset(l, LLVMGetParam(l->function, 1), i * sizeof(uint64_t)));
        ll_bind(l, v, LL(BitCast, LL(TruncOrBitCast, bits, bits_type(l, v->type)), ll_type_of(l, v)));
    }
    lower_region(l, body, NULL);
    for (uint32_t i = 0; i < body->yield_count; i++) {
        LLVMValueRef bits =
            LL(ZExtOrBitCast, LL(BitCast, ll_value(l, body->yields[i]), bits_type(l, body->yields[i]->type)),
               l->i64);
        ll_store(l, bits, ll_offset(l, LLVMGetParam(l->function, 2), i * sizeof(uint64_t)));
    }
    LLVMBuildRet(l->b, ll_i32(l, BL_OK));
}

void bl_lower_to_llvm(bl_lowered *out, const bl_func *func, const bl_isa *isa, LLVMModuleRef module,
                      LLVMBuilderRef builder, bl_arena *arena) {
    if (!func->body) bl_throw(BL_UNSUPPORTED, "%s has no body to compile", func->name);
    *out = (bl_lowered){.run_size = sizeof(bl_run)};
    LLVMContextRef context = LLVMGetModuleContext(module);
    bl_lowering l = {.func = func,
                     .isa = isa,
                     .width = func->width,
                     .out = out,
                     .arena = arena,
                     .bindings = BL_NEW(arena, bl_binding, func->id_count),
                     .frame_top = sizeof(bl_run),
                     .context = context,
                     .module = module,
                     .b = builder,
                     .i1 = LLVMInt1TypeInContext(context),
                     .i8 = LLVMInt8TypeInContext(context),
                     .i32 = LLVMInt32TypeInContext(context),
                     .i64 = LLVMInt64TypeInContext(context),
                     .pointer = LLVMPointerTypeInContext(context, 0)};
    declare(&l);
    lower_body(&l, func->body);
}
