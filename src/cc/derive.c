#include "cc/derive.h"

#include "cc/host/unit.h"
#include "cc/request.h"
#include "cc/shadow/shadow.h"
#include "ir/copy.h"
#include "passes/passes.h"

typedef struct made {
    const char *key;
    bl_derivative derivative;
} made;

static BL_LIST(cc_request *) requests;
static BL_LIST(made) derivatives;
static bl_c_map request_of_stub, subject_of_function, completed;

/* --- Reading the requests --- */

static LLVMValueRef make_root(LLVMValueRef function) {
    LLVMValueRef root =
        LLVMAddFunction(LLVMGetGlobalParent(function), CC_FORMAT("bl.root.%s", bl_c_name(function)),
                        LLVMGlobalGetValueType(function));
    LLVMValueRef *params = CC_NEW(LLVMValueRef, LLVMCountParams(root));
    LLVMGetParams(root, params);
    cc_copy_target(root, function);
    LLVMBuilderRef b = cc_builder_in(root);
    LLVMValueRef call = cc_build_call(b, function, params);
    cc_add_attribute(call, "alwaysinline");
    cc_build_return(b, call);
    return root;
}

static const cc_subject *subject_for(LLVMValueRef function) {
    cc_subject *s = bl_c_get(&subject_of_function, function);
    if (s) return s;
    unsigned count = LLVMCountParams(function);
    s = CC_NEW(cc_subject, 1);
    *s = (cc_subject){function, make_root(function), CC_NEW(const cc_declared *, count), CC_NEW(bool, count),
                      CC_NEW(bool, count)};
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef param = LLVMGetParam(function, i);
        if (bl_c_is_pointer(LLVMTypeOf(param))) s->pointees[i] = cc_parameter_pointee(param);
        s->continues_struct[i] = cc_continues_struct(param);
        s->packs_float[i] = cc_packs_float(param);
    }
    CC_PUT(subject_of_function, function, s);
    return s;
}

static void read_request(LLVMValueRef global) {
    LLVMValueRef members = LLVMGetInitializer(global);
    cc_request *r = CC_NEW(cc_request, 1);
    *r = (cc_request){LLVMGetOperand(members, CC_REQUEST_STUB),
                      cc_text_of(LLVMGetOperand(members, CC_REQUEST_ENTRY)),
                      cc_text_of(LLVMGetOperand(members, CC_REQUEST_PLACE)),
                      subject_for(LLVMGetOperand(members, CC_REQUEST_SUBJECT))};
    for (int i = CC_REQUEST_OPERANDS; i < LLVMGetNumOperands(members); i++)
        CC_APPEND(r->operands, LLVMGetOperand(members, i));
    CC_PUT(request_of_stub, r->stub, r);
    CC_APPEND(requests, r);
    LLVMDeleteGlobal(global);
}

/* --- Derivatives --- */

static bool inline_call(bl_copier *c, const bl_inst *inst) {
    if (inst->op != BL_OP_call || !inst->callee->body || inst->callee->outlined) return false;
    bl_values args = bl_copied_all(c, inst->args, inst->arg_count);
    bl_bind(c, inst->results, bl_inline(c->b, inst->callee, args, inline_call, NULL).items,
            inst->result_count);
    return true;
}

static void flatten(bl_func *func) {
    bl_rewrite(func, inline_call, NULL);
    bl_optimise(func);
}

static void complete(bl_func *func);

static void complete_callees(const bl_region *region) {
    BL_EACH_INST (inst, region) {
        for (uint32_t i = 0; i < inst->region_count; i++) complete_callees(inst->regions[i]);
        if (inst->op == BL_OP_call && !cc_foreign_of(inst->callee)) complete(inst->callee);
    }
}

/* Puts the derivatives that an imported function asks for in place of its calls of stubs. */
static void complete(bl_func *func) {
    cc_request *request = cc_stub_of(func) ? bl_c_get(&request_of_stub, cc_stub_of(func)) : NULL;
    if (request && request->in_progress)
        cc_fail("%s: a function asks for its own derivative", request->place);
    if (request && !func->body) {
        request->in_progress = true;
        cc_build_stub(func, request, true);
        request->in_progress = false;
    }
    if (request || bl_c_get(&completed, func)) return;
    CC_PUT(completed, func, func);
    complete_callees(func->body);
    flatten(func);
}

static const char *key_of(const cc_subject *subject, const cc_task *t) {
    const char *key = CC_FORMAT("%p %u %d%d%d%d%d ", (const void *)subject, t->directions, t->reverse,
                                t->split, t->nested, t->results_matter, t->doubts_shadows);
    for (uint32_t i = 0; i < t->func->signature.param_count; i++)
        key = CC_FORMAT("%s %d%p", key, t->inputs[i].active, (void *)t->inputs[i].global);
    return key;
}

static bool multiply_plainly(bl_copier *c, const bl_inst *inst) {
    if (inst->op != BL_OP_mulz) return false;
    c->map[inst->results[0]->id] = BL_OP(c->b, mul, bl_copied(c, inst->args[0]), bl_copied(c, inst->args[1]));
    return true;
}

static bl_derivative differentiate(const cc_task *task, const char *name) {
    cc_flow *flow = cc_analyse(task);
    if (task->reverse) cc_plan_reverse(flow);
    bl_func *shadowed = cc_add_shadows(flow, name);
    bool *active = CC_NEW(bool, shadowed->signature.param_count);
    for (uint32_t i = 0; i < task->func->signature.param_count; i++)
        active[i] = task->inputs[i].active && bl_is_float(shadowed->signature.params[i]);
    uint32_t first = cc_ir.funcs.count;
    bl_derivative d = bl_differentiate_raw(&cc_ir, name, shadowed, active,
                                           (bl_ad_request){task->reverse, task->split, task->directions});
    for (uint32_t i = first; i < cc_ir.funcs.count; i++)
        cc_ir.funcs.items[i]->outlined = i > first || !task->nested;
    for (uint32_t i = first; i < cc_ir.funcs.count; i++) flatten(cc_ir.funcs.items[i]);
    if (cc_is_polynomial(task->func)) bl_rewrite(d.back ? d.back : d.func, multiply_plainly, NULL);
    return d;
}

bl_derivative cc_derivative_for(const cc_subject *subject, cc_task task) {
    bl_func *root = cc_import(subject->root);
    task.func = root;
    const char *key = key_of(subject, &task);
    CC_EACH (known, derivatives)
        if (cc_equal(known->key, key)) return known->derivative;
    static uint32_t count;
    complete(root);
    bl_derivative d = differentiate(&task, CC_FORMAT("d%u.%s", count++, bl_c_name(subject->function)));
    CC_APPEND(derivatives, (made){key, d});
    return d;
}

void cc_derive_all(LLVMModuleRef program) {
    cc_open_program(program);
    bl_c_values descriptions = {0}, roots = {0};
    CC_EACH_GLOBAL (g, program)
        if (cc_is_request(g)) CC_APPEND(descriptions, g);
    CC_EACH (g, descriptions) read_request(*g);
    CC_EACH (r, requests) CC_APPEND(roots, (*r)->subject->root);
    cc_optimise_program(program, roots);
    cc_open_bridge(program);
    cc_untangle();
    CC_EACH (r, requests) {
        (*r)->body = cc_new_func_like(bl_c_name((*r)->stub), LLVMGlobalGetValueType((*r)->stub));
        cc_build_stub((*r)->body, *r, false);
    }
    /* Last, since a stub with a body would be imported like any function. */
    CC_EACH (r, requests) cc_emit((*r)->stub, (*r)->body);
    cc_close_program(program);
}
