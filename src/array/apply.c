#include "array/apply.h"

#include "array/call.h"
#include "array/graph/routine.h"
#include "array/record.h"
#include "array/trace.h"
#include "base/memory.h"

bl_taped bl_take_as(bl_maker *m, const bl_array *array, bl_type type) {
    bl_taped value = bl_take(m, array);
    if (bl_stored_as(array->type) == type) return value;
    if (bl_holds_floats(array->type) && bl_is_float(type)) return bl_record_convert(m, type, value);
    bool is_signed = bl_holds_signed(array->type) || bl_holds_floats(array->type);
    return bl_untaped(bl_make_cast(m, is_signed ? BL_OP_convert : BL_OP_uconvert, type, value.term));
}

bl_array_type bl_array_type_for(bl_type type) {
    bl_array_type found = BL_ARRAY_BOOL;
    while (found < BL_ARRAY_F64 && bl_stored_as(found) != type) found++;
    return found;
}

/* The lists have the layout of the hub's slots: the results, and then the parameters. */
typedef struct applying {
    bl_routine *routine;
    bl_signature signature;
    bl_taped *operands;
    bl_term **terms;
    bool *varied;
    size_t lanes;
    uint64_t trace;
} applying;

static void place(bl_maker *m, applying *a) {
    a->trace = bl_trace_place(m, a->operands, a->signature.param_count);
    /* What reads memory or loops runs in the innermost trace, even on outer values alone. */
    if (a->routine->has_memory || a->routine->loops) a->trace = bl_trace_serial();
    if (a->trace && a->routine->writes)
        BL_MAKER_FAIL(m, BL_UNSUPPORTED,
                      "%s writes to an array, so it cannot be called in a symbolic loop or branch",
                      a->routine->func->name);
    for (uint32_t i = 0; a->trace && i < a->signature.param_count; i++)
        a->operands[i] = bl_trace_lift(m, a->operands[i]);
}

static void run(bl_maker *m, applying *a) {
    bl_term **args = a->terms + a->signature.result_count;
    for (uint32_t i = 0; i < a->signature.param_count; i++) {
        args[i] = a->operands[i].term;
        if (bl_routine_writes(a->routine, i)) bl_term_retain(args[i]);
        if (a->signature.params[i] != BL_MEM) a->lanes = bl_wider(a->lanes, args[i]);
    }
    bool ran = bl_maker_check(m, bl_routine_call(a->terms, a->routine, args, 1));
    for (uint32_t k = 0; ran && k < a->signature.result_count; k++) a->terms[k] = bl_keep(m, a->terms[k]);
    for (uint32_t i = 0; i < a->signature.param_count; i++)
        if (bl_routine_writes(a->routine, i)) args[i] = bl_keep(m, args[i]);
}

/* Gives the hub, or NULL if nothing is attached. */
static bl_node *record(bl_maker *m, const applying *a) {
    bool rereads = false;
    if (!bl_any_attached(a->operands, a->signature.param_count)) return NULL;
    for (uint32_t i = 0; i < a->signature.param_count; i++)
        a->varied[a->signature.result_count + i] = a->operands[i].node != NULL;
    if (!BL_MAKER_TRY(m, bl_find_varied(a->varied, &rereads, a->routine))) return NULL;
    return bl_record_call(m, a->routine, a->operands, a->lanes, a->trace, a->varied);
}

static bl_taped taped_slot(bl_maker *m, const applying *a, bl_node *hub, uint32_t slot) {
    bl_term *term = a->terms[slot];
    bool attached = hub && a->varied[slot] && bl_is_float(bl_term_type(term));
    return (bl_taped){term, attached ? bl_node_result(m, hub, slot, term) : NULL};
}

void bl_apply_routine(bl_maker *m, bl_taped *results, bl_routine *routine, bl_taped *operands) {
    bl_signature s = routine->func->signature;
    size_t slots = (size_t)s.result_count + s.param_count;
    applying a = {routine,
                  s,
                  operands,
                  (bl_term **)bl_maker_alloc(m, slots, sizeof(bl_term *)),
                  bl_maker_alloc(m, slots, sizeof(bool)),
                  .lanes = 1};
    if (m->status == BL_OK) place(m, &a);
    if (m->status == BL_OK) run(m, &a);
    bl_node *hub = m->status == BL_OK ? record(m, &a) : NULL;
    for (uint32_t k = 0; m->status == BL_OK && k < s.result_count; k++)
        results[k] = taped_slot(m, &a, hub, k);
    for (uint32_t i = 0; m->status == BL_OK && i < s.param_count; i++)
        if (bl_routine_writes(routine, i)) operands[i] = taped_slot(m, &a, hub, s.result_count + i);
    bl_free(a.varied);
    bl_free((void *)a.terms);
}
