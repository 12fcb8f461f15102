/* The rules that a program registers, in Enzyme's forms, become rules of the IR. The function that has them
 * takes the call's arguments and then a shadow for each pointer among them. */
#include "cc/shadow/shadow.h"

typedef struct rule {
    cc_shadower *s;
    const bl_inst *call;
    LLVMValueRef function;
    bl_c_types params, results; /* of the function with the rule, less the tape */
} rule;

static bl_c_types joined(bl_c_types types, bl_c_types more, bool only_floats) {
    bl_c_types all = {0};
    CC_EACH (type, types) CC_APPEND(all, *type);
    CC_EACH (type, more)
        if (!only_floats || bl_is_float(*type)) CC_APPEND(all, *type);
    return all;
}

static LLVMTypeRef result_of(LLVMValueRef function) {
    LLVMTypeRef in_memory = cc_type_attribute(function, 1, "sret");
    return in_memory ? in_memory : LLVMGetReturnType(LLVMGlobalGetValueType(function));
}

static bl_c_types parameters_of(LLVMValueRef function) {
    bl_c_types types = {0};
    for (unsigned i = cc_attribute(function, 1, "sret") != NULL; i < LLVMCountParams(function); i++)
        types = joined(types, cc_types_of(LLVMTypeOf(LLVMGetParam(function, i))), false);
    return types;
}

static void require(const rule *r, LLVMValueRef part, bl_values values, bl_c_types types) {
    bool fits = values.count == types.count;
    for (uint32_t i = 0; fits && i < types.count; i++) fits = values.items[i]->type == types.items[i];
    if (!fits)
        CC_REFUSE(r->s->f, r->call, "%s does not have the parameters and results of a rule for %s",
                  cc_readable_name(part), cc_readable_name(r->function));
}

static bl_values call_part(const rule *r, bl_builder *b, LLVMValueRef part, bl_values args) {
    require(r, part, args, parameters_of(part));
    if (!cc_attribute(part, 1, "sret")) return cc_call_function(b, part, CC_OPAQUE, args);
    bl_value result =
        cc_stack_memory(b, CC_STACK, cc_i64(b, bl_c_size_of(&cc_importer, result_of(part))), 16);
    cc_call_function(b, part, CC_OPAQUE, cc_concat(BL_VALUES(result), args));
    return cc_read_value(b, result, result_of(part), 0);
}

/* Each pointer is followed by its shadow, and each float by its tangent if there are any. */
static bl_values interleaved(const rule *r, const bl_value *params, const bl_value *tangents) {
    bl_values args = {0};
    const bl_value *shadows = params + r->call->arg_count;
    for (uint32_t i = 0; i < r->call->arg_count; i++) {
        CC_APPEND(args, params[i]);
        if (params[i]->type == BL_PTR) CC_APPEND(args, *shadows++);
        else if (tangents && bl_is_float(params[i]->type)) CC_APPEND(args, *tangents++);
    }
    return args;
}

/* Where the rule leaves the result out, the function itself is called too. */
static bl_values call_original(const rule *r, bl_builder *b, bl_value *params) {
    return bl_values_at(bl_call(b, r->call->callee, bl_values_at(params, r->call->arg_count)),
                        r->results.count);
}

static bl_func *forward_rule(const rule *r, LLVMValueRef derivative) {
    bl_c_types results = joined(r->results, r->results, true);
    bl_func *func = cc_new_func("rule", r->params, r->results);
    bl_given_rule *given = CC_NEW(bl_given_rule, 1);
    given->forward = cc_new_func("rule.forward", joined(r->params, r->params, true), results);
    func->rule = given;
    bl_builder b;
    bl_value *params = bl_begin(&b, given->forward);
    bl_values values = cc_types_of(result_of(derivative)).count < results.count ? call_original(r, &b, params)
                                                                                : BL_NO_VALUES;
    values =
        cc_concat(values, call_part(r, &b, derivative, interleaved(r, params, params + r->params.count)));
    require(r, derivative, values, results);
    bl_finish(&b, values);
    return func;
}

/* The taping pass gives the tape and then the result, either of which it may leave out. */
static bl_func *taping_pass(const rule *r, LLVMValueRef augment, bl_c_types tape) {
    bl_c_types results = joined(r->results, tape, false);
    bl_func *func = cc_new_func("rule", r->params, results);
    bl_builder b;
    bl_value *params = bl_begin(&b, func);
    bool gives_result = cc_types_of(result_of(augment)).count >= results.count;
    bl_values values = gives_result ? BL_NO_VALUES : call_original(r, &b, params);
    bl_values given = call_part(r, &b, augment, interleaved(r, params, NULL));
    if (gives_result) values = bl_values_at(given.items + given.count - r->results.count, r->results.count);
    values = cc_concat(values, bl_values_at(given.items, BL_MIN(tape.count, given.count)));
    require(r, augment, values, results);
    bl_finish(&b, values);
    return func;
}

/* The reverse pass takes the arguments, the adjoint of a float result, and whatever else it has as the tape.
 */
static bl_func *reverse_rule(const rule *r, LLVMValueRef augment, LLVMValueRef gradient) {
    bl_c_types wanted = parameters_of(gradient), seeds = joined((bl_c_types){0}, r->results, true),
               tape = {0};
    for (uint32_t i = r->params.count + seeds.count; i < wanted.count; i++) CC_APPEND(tape, wanted.items[i]);
    bl_func *func = taping_pass(r, augment, tape);
    bl_c_types params =
        joined(joined(joined(r->params, r->results, false), tape, false), joined(seeds, tape, true), false);
    bl_c_types adjoints = joined((bl_c_types){0}, r->params, true);
    bl_given_rule *given = CC_NEW(bl_given_rule, 1);
    given->back = cc_new_func("rule.back", params, adjoints);
    func->rule = given;
    bl_builder b;
    bl_value *args = bl_begin(&b, given->back), *kept = args + r->params.count + r->results.count;
    bl_values more = cc_concat(bl_values_at(kept + tape.count, seeds.count), bl_values_at(kept, tape.count));
    bl_values values = call_part(r, &b, gradient, cc_concat(interleaved(r, args, NULL), more));
    require(r, gradient, values, adjoints);
    bl_finish(&b, values);
    return func;
}

static void check(const rule *r, bool is_registered) {
    const char *name = cc_readable_name(r->function);
    cc_flow *f = r->s->f;
    if (!is_registered)
        CC_REFUSE(f, r->call, "%s has a rule only for %s mode", name, r->s->reverse ? "forward" : "reverse");
    if (r->s->directions > 1)
        CC_REFUSE(f, r->call, "the rule for %s takes one direction, and enzyme_width asks for more", name);
    bool by_value = cc_attribute(r->function, 1, "sret") || r->results.count > 1 ||
                    (r->results.count && r->results.items[0] == BL_PTR);
    for (unsigned i = 0; i < LLVMCountParams(r->function); i++)
        by_value |= cc_attribute(r->function, i + 1, "byval") != NULL;
    if (by_value)
        CC_REFUSE(f, r->call,
                  "%s has a rule, so it can return only a number, and take large structs only by pointer",
                  name);
    cc_objects reached = cc_reachable(f, r->call);
    CC_EACH (o, reached)
        if (!(*o)->shadowed && !cc_is_inert((*o)->declared) && (*o)->depth == 0)
            CC_REFUSE(f, r->call, "the rule for %s needs a shadow for each pointer, and one has none", name);
}

void cc_apply_rule(cc_shadower *s, const bl_inst *call) {
    LLVMValueRef function = cc_foreign_of(call->callee)->callee;
    const cc_notes *notes = cc_notes_of(function);
    bl_values args = bl_copied_all(&s->c, call->args, call->arg_count);
    for (uint32_t i = 0; i < call->arg_count; i++)
        if (call->args[i]->type == BL_PTR) CC_APPEND(args, cc_shadows_of(s, call->args[i])[0]);
    rule r = {s,
              call,
              function,
              {.items = bl_types_of(s->b, args), .count = args.count},
              cc_types_of(LLVMGetReturnType(LLVMGlobalGetValueType(function)))};
    check(&r, (s->reverse ? notes->gradient : notes->derivative) != NULL);
    bl_func *func =
        s->reverse ? reverse_rule(&r, notes->augment, notes->gradient) : forward_rule(&r, notes->derivative);
    bl_bind(&s->c, call->results, bl_call(s->b, func, args), call->result_count);
}
