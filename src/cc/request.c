/* The body of a stub: it opens a tape, calls the derivative, and returns what the caller's prototype has room
 * for. */
#include "cc/request.h"

#include "cc/library/library.h"

static LLVMTypeRef returned_type(const cc_call *call) {
    LLVMValueRef stub = call->request->stub;
    return call->result_place ? cc_type_attribute(stub, 1, "sret")
                              : LLVMGetReturnType(LLVMGlobalGetValueType(stub));
}

static bool fits(bl_values values, bl_c_types types) {
    bool same = values.count == types.count;
    for (uint32_t i = 0; same && i < types.count; i++) {
        bl_type have = values.items[i]->type, want = types.items[i];
        same =
            have == want || (bl_is_float(have) && bl_is_float(want)) || (bl_is_int(have) && bl_is_int(want));
    }
    return same;
}

static void finish(cc_call *call, bl_values values) {
    bl_c_types types = cc_types_of(returned_type(call));
    if (values.count && types.count && !fits(values, types))
        CC_REJECT(
            call,
            "it gives %u value%s here, which its declared result does not match; declare it, under a longer name, with a struct of as many",
            values.count, values.count == 1 ? "" : "s");
    bl_values results = {0};
    for (uint32_t i = 0; i < types.count; i++)
        CC_APPEND(results, values.count ? bl_cast(call->b, BL_OP_convert, types.items[i], values.items[i])
                                        : bl_zero(call->b, types.items[i]));
    if (call->result_place) cc_write_value(call->b, call->result_place, returned_type(call), results, 0);
    bl_finish(call->b, call->result_place ? BL_NO_VALUES : results);
}

static bl_c_types results_of(const cc_call *call) {
    return cc_types_of(LLVMGetReturnType(LLVMGlobalGetValueType(call->request->subject->function)));
}

static bl_derivative derivative_of(cc_call *call) {
    if (call->next < call->operands.count)
        CC_REJECT(call, "there are too many arguments for %s",
                  cc_readable_name(call->request->subject->function));
    call->task.inputs = call->inputs.items;
    return cc_derivative_for(call->request->subject, call->task);
}

static bl_value *call_on_tape(cc_call *call, bl_func *derivative, bl_values more) {
    bl_builder *b = call->b;
    if (!call->task.nested) CC_RUN(b, open, cc_stack_memory(b, CC_STACK, cc_i64(b, sizeof(cc_tape)), 16));
    bl_value *results = bl_call(b, derivative, cc_concat(cc_concat(call->primals, call->shadows), more));
    if (!call->task.nested) cc_call_runtime(b, "close", BL_NO_VALUES);
    return results;
}

static uint32_t count_shadows(const cc_call *call, bl_c_types results) {
    uint32_t count = 0;
    CC_EACH (type, results) count += *type == BL_PTR ? call->task.directions : 0;
    return count;
}

/* --- Forward mode gives, for each direction, a value like the function's. --- */

static bl_values tangents_in(cc_call *call, uint32_t direction, const bl_value *results) {
    if (call->outputs.count)
        return cc_read_value(call->b, call->outputs.items[0].shadows[direction],
                             call->outputs.items[0].in_memory, 0);
    bl_c_types types = results_of(call);
    const bl_value *shadows = results + types.count, *tangents = shadows + count_shadows(call, types);
    bl_values values = {0};
    CC_EACH (type, types) {
        const bl_value **next = *type == BL_PTR ? &shadows : bl_is_float(*type) ? &tangents : NULL;
        CC_APPEND(values, next ? (*next)[direction] : bl_zero(call->b, *type));
        if (next) *next += call->task.directions;
    }
    return values;
}

static void build_forward(cc_call *call) {
    bl_value *results = call_on_tape(call, derivative_of(call).func, call->tangents);
    bl_values values = {0};
    if (call->wants_primal)
        values = call->outputs.count
                     ? cc_read_value(call->b, call->primals.items[0], call->outputs.items[0].in_memory, 0)
                     : bl_values_at(results, results_of(call).count);
    bool has_derivative = call->outputs.count || results_of(call).count > 1 ||
                          (results_of(call).count && results_of(call).items[0] > BL_I64);
    for (uint32_t d = 0; has_derivative && call->task.results_matter && d < call->task.directions; d++)
        values = cc_concat(values, tangents_in(call, d, results));
    finish(call, values);
}

/* --- Reverse mode --- */

static bl_values seeds_of(cc_call *call, bool from_caller) {
    bl_c_types results = results_of(call);
    bl_values seeds = {0};
    CC_EACH (type, results)
        for (uint32_t d = 0; bl_is_float(*type) && d < call->task.directions; d++) {
            if (call->task.results_matter && results.count > 1)
                CC_REJECT(
                    call,
                    "%s returns a struct, which has no one seed; return it through a pointer with a shadow",
                    cc_readable_name(call->request->subject->function));
            bool is_given = from_caller && call->task.results_matter;
            CC_APPEND(seeds, is_given ? cc_take(call, *type, "the result's adjoint")
                                      : bl_float(call->b, *type, call->task.results_matter));
        }
    return seeds;
}

static bl_values with_gradients(cc_call *call, bl_values values, const bl_value *adjoints) {
    values = cc_concat(values, BL_NO_VALUES);
    CC_EACH (output, call->outputs)
        for (uint32_t d = 0; d < call->task.directions; d++) {
            if (output->in_memory)
                values = cc_concat(values, cc_read_value(call->b, output->shadows[d], output->in_memory, 0));
            else CC_APPEND(values, *adjoints++);
        }
    return values;
}

static void build_reverse(cc_call *call) {
    bl_c_types types = results_of(call);
    /* Nothing could be done with the shadow of a pointer that is returned. */
    if (count_shadows(call, types) == types.count * call->task.directions) call->task.results_matter = false;
    bl_values seeds = seeds_of(call, false);
    bl_value *results = call_on_tape(call, derivative_of(call).func, seeds);
    finish(call, with_gradients(call, bl_values_at(results, call->wants_primal ? types.count : 0),
                                results + types.count + count_shadows(call, types)));
}

/* --- Split mode. The tape remembers the shadows, so both halves must be given the same. --- */

static bl_value fingerprint(cc_call *call, bl_derivative derivative) {
    bl_builder *b = call->b;
    uint64_t number = 0;
    while (cc_ir.funcs.items[number] != derivative.func) number++;
    bl_value hash = cc_i64(b, 2 * number);
    CC_EACH (shadow, call->shadows)
        hash = BL_OP(b, iadd, BL_OP(b, imul, hash, cc_i64(b, 0x9e3779b97f4a7c15)),
                     bl_cast(b, BL_OP_bitcast, BL_I64, *shadow));
    return hash;
}

static void build_taping(cc_call *call) {
    bl_builder *b = call->b;
    bl_derivative derivative = derivative_of(call);
    bl_value tape = CC_RUN(b, create, fingerprint(call, derivative));
    bl_value *results = bl_call(b, derivative.func, cc_concat(call->primals, call->shadows));
    if (call->is_allocated) cc_write_value(b, call->tape, cc_pointer_type(), BL_VALUES(tape), 0);
    bl_values values = cc_concat(call->is_allocated ? BL_NO_VALUES : BL_VALUES(tape),
                                 bl_values_at(results, derivative.func->signature.result_count));
    bl_c_types types = cc_types_of(returned_type(call));
    values.count = BL_MIN(values.count, types.count);
    finish(call, call->is_allocated && types.count == 1 && types.items[0] == BL_PTR && !fits(values, types)
                     ? BL_NO_VALUES
                     : values);
}

static void build_back(cc_call *call) {
    bl_builder *b = call->b;
    bl_values seeds = seeds_of(call, true);
    bl_value tape = call->tape ? call->tape : cc_take(call, BL_PTR, "the tape");
    if (call->is_allocated) tape = cc_read_value(b, tape, cc_pointer_type(), 0).items[0];
    bl_derivative derivative = derivative_of(call);
    CC_RUN(b, resume, tape, fingerprint(call, derivative));
    bl_value *adjoints = bl_call(b, derivative.back, seeds);
    if (!call->keeps_tape) cc_call_runtime(b, "close", BL_NO_VALUES);
    finish(call, with_gradients(call, BL_NO_VALUES, adjoints));
}

void cc_build_stub(bl_func *func, const cc_request *request, bool nested) {
    bl_builder b;
    bool reverse = !cc_equal(request->entry, "__enzyme_fwddiff"),
         split = reverse && !cc_equal(request->entry, "__enzyme_autodiff");
    cc_call call = {request,
                    &b,
                    {.asked_at = request->place,
                     .directions = 1,
                     .reverse = reverse,
                     .split = split,
                     .nested = nested,
                     .results_matter = true}};
    cc_read_options(&call, bl_begin(&b, func));
    if (cc_equal(request->entry, "__enzyme_augmentsize")) {
        finish(&call, BL_VALUES(cc_i64(&b, sizeof(void *))));
        return;
    }
    if (split && nested) CC_REJECT(&call, "split mode cannot be differentiated in turn");
    cc_read_arguments(&call);
    if (!split) (reverse ? build_reverse : build_forward)(&call);
    else (cc_equal(request->entry, "__enzyme_reverse") ? build_back : build_taping)(&call);
}
