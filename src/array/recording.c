/* Array code recorded as a routine: it is traced as a branch with one arm, which is then never run. */
#include "array/apply.h"
#include "array/function.h"
#include "array/trace.h"
#include "base/memory.h"

bool bl_array_is_constant(const bl_array *array, uint64_t *bits) {
    return !array->node && bl_term_size(array->term) == 1 && bl_term_is_literal(array->term, bits);
}

bl_type bl_array_ir_type(const bl_array *array) { return bl_stored_as(array->type); }

bl_status bl_recording_begin(bl_recording *recording) {
    *recording = (bl_recording){0};
    bl_array *first_arm;
    BL_TRY(bl_array_literal(&first_arm, BL_ARRAY_U32, (bl_array_number){0}, 1));
    bl_status status = bl_flow_begin_branch(&recording->flow, first_arm, NULL, 1);
    bl_array_release(first_arm);
    return status;
}

bl_status bl_recording_argument(bl_array **out, bl_recording *r, bl_array_type type) {
    bl_maker m;
    bl_maker_begin(&m);
    bl_term *outer = bl_make_bits(&m, bl_stored_as(type), 0), *inner = NULL;
    if (BL_MAKER_TRY(&m, BL_RESERVE(r->arguments, r->argument_capacity, r->argument_count + 1)) &&
        bl_maker_check(&m, bl_trace_import(&inner, outer)))
        inner = bl_keep(&m, inner);
    BL_TRY(bl_finish_with(&m, out, type, bl_untaped(inner)));
    r->arguments[r->argument_count++] = bl_array_retain(*out);
    return BL_OK;
}

static bl_recorded_input input_for(bl_maker *m, const bl_recording *r, const bl_term *origin,
                                   bl_taped value) {
    for (uint32_t k = 0; k < r->argument_count; k++)
        if (r->arguments[k]->term == origin) return (bl_recorded_input){.argument = k};
    return (bl_recorded_input){.capture = bl_wrap(m, bl_array_type_for(bl_term_type(value.term)), value)};
}

static void keep_routine(bl_maker *m, void *user, const bl_traced *traced, const bl_taped *args) {
    bl_recording *r = user;
    if (traced->size != 1)
        BL_MAKER_FAIL(m, BL_INVALID,
                      "it computes with an array of %zu elements from outside: gather from that",
                      traced->size);
    for (uint32_t i = 0; i < traced->arg_count; i++)
        if (bl_routine_writes(traced->routine, i)) BL_MAKER_FAIL(m, BL_UNSUPPORTED, "it scatters");
    r->inputs = bl_maker_alloc(m, traced->arg_count, sizeof *r->inputs);
    if (!r->inputs) return;
    r->routine = bl_routine_retain(traced->routine);
    for (uint32_t i = 0; i < traced->arg_count; i++)
        r->inputs[i] = input_for(m, r, traced->origins[i], args[i]);
}

bl_status bl_recording_end(bl_recording *recording, bl_array *const *results, size_t count) {
    BL_TRY(bl_flow_end_arm(recording->flow, results, count));
    return bl_flow_end_unrun(recording->flow, keep_routine, recording);
}

void bl_recording_clear(bl_recording *r) {
    bl_flow_release(r->flow);
    for (size_t k = 0; k < r->argument_count; k++) bl_array_release(r->arguments[k]);
    for (uint32_t i = 0; r->routine && i < bl_routine_func(r->routine)->signature.param_count; i++)
        bl_array_release(r->inputs[i].capture);
    bl_routine_release(r->routine);
    bl_free(r->inputs);
    bl_free((void *)r->arguments);
    *r = (bl_recording){0};
}
