/* Attaching arrays, and reading and writing their gradients. */
#include "array/record.h"
#include "array/scope.h"
#include "array/trace.h"

#include <math.h>

bl_status bl_grad_enable(bl_array **array) {
    const bl_array *old = *array;
    if (!bl_holds_floats(old->type) || old->node || bl_everything_suspended()) return BL_OK;
    bl_maker m;
    bl_maker_begin(&m);
    bl_node *leaf = bl_node_make(&m, &(bl_node_form){.value = old->term, .trace = bl_trace_serial()});
    return bl_finish_in_place(&m, array, (bl_taped){old->term, leaf});
}

bool bl_grad_enabled(const bl_array *array) { return array->node && !bl_is_suspended(array->node); }
uint64_t bl_grad_id(const bl_array *array) { return array->node ? array->node->id : 0; }

bl_status bl_grad_detach(bl_array **out, bl_array *array) {
    if (!array->node && !bl_flow_tracing()) {
        *out = bl_array_retain(array);
        return BL_OK;
    }
    bl_maker m;
    bl_maker_begin(&m);
    return bl_finish_with(&m, out, array->type, bl_untaped(bl_trace_detach(&m, array->term)));
}

bl_status bl_grad_share(bl_array **out, bl_array *array) {
    if (bl_is_suspended(array->node)) return bl_grad_detach(out, array);
    *out = bl_array_retain(array);
    return BL_OK;
}

/* For the compiler's transform: the value less a zero that has the other's derivative, negated. */
static bl_term *graft(bl_maker *m, bl_term *value, bl_term *other) {
    bl_term *size = BL_MAKE(m, abs, other);
    bl_term *finite = BL_MAKE(m, lt, size, bl_make_number(m, bl_term_type(value), INFINITY));
    bl_term *zero = bl_make_masked(m, finite, BL_MAKE(m, sub, bl_trace_detach(m, other), other));
    return BL_MAKE(m, sub, bl_trace_detach(m, value), zero);
}

bl_status bl_grad_replace(bl_array **out, bl_array *value, bl_array *derivative) {
    bl_maker m;
    bl_maker_begin(&m);
    bl_expect_type(&m, derivative, value->type, "the array with the derivative");
    size_t own = bl_array_size(value), others = bl_array_size(derivative), size = own == 1 ? others : own;
    if (others != size && others != 1)
        BL_MAKER_FAIL(&m, BL_INVALID, "an array of size %zu cannot take the derivative of one of size %zu",
                      own, others);
    bl_taped parts[] = {bl_untaped(value->term), bl_take(&m, derivative)};
    uint64_t trace = bl_trace_place(&m, parts, 2);
    bl_term *term = trace ? bl_trace_detach(&m, value->term) : value->term;
    if (m.status == BL_OK && trace && bl_trace_innermost()->differentiable && bl_holds_floats(value->type) &&
        bl_is_symbolic(parts[1].term))
        term = graft(&m, value->term, parts[1].term);
    bl_taped result = {bl_make_wide(&m, term, size), parts[1].node};
    if (trace || others != size) result = bl_record_copy(&m, parts[1].node, result.term, trace);
    return bl_finish_with(&m, out, value->type, result);
}

bl_status bl_grad_get(bl_array **out, bl_array *array) {
    bl_maker m;
    bl_maker_begin(&m);
    const bl_node *node = bl_grad_enabled(array) ? array->node : NULL;
    if (node && bl_is_foreign(node) && bl_trace_has_deposit(node))
        BL_MAKER_FAIL(&m, BL_UNSUPPORTED,
                      "this gradient cannot be read until the loop or branch that adds to it has ended");
    size_t size = bl_array_size(array);
    bl_term *gradient = node && node->gradient ? bl_make_wide(&m, node->gradient, size)
                                               : bl_make_zeros(&m, bl_stored_as(array->type), size);
    gradient = bl_make_on(&m, gradient, bl_term_device(array->term));
    return bl_finish_with(&m, out, array->type, bl_untaped(bl_trace_detach(&m, gradient)));
}

bool bl_grad_present(const bl_array *array) {
    if (!bl_grad_enabled(array)) return false;
    bl_tape_lock();
    bool present = array->node->gradient != NULL;
    bl_tape_unlock();
    return present;
}

/* NULL if it is empty. */
static bl_term *take_gradient(bl_maker *m, const bl_node *node, const bl_array *gradient) {
    size_t size = bl_array_size(gradient);
    if (size == 0) return NULL;
    if (size != node->size && size != 1 && node->size != 1)
        BL_MAKER_FAIL(m, BL_INVALID, "a gradient of size %zu does not fit an array of size %zu", size,
                      node->size);
    bool is_unsigned = !bl_holds_floats(gradient->type) && !bl_holds_signed(gradient->type);
    bl_term *term = bl_make_on(m, gradient->term, node->device);
    return bl_make_cast(m, is_unsigned ? BL_OP_uconvert : BL_OP_convert, node->type, term);
}

bl_status bl_grad_set(bl_array *array, bl_array *gradient) {
    if (!bl_grad_enabled(array)) return BL_OK;
    bl_node *node = array->node;
    bl_maker m;
    bl_maker_begin(&m);
    bl_term *term = take_gradient(&m, node, gradient);
    if (bl_is_foreign(node)) bl_trace_note_overwrite(&m, node);
    if (term) term = bl_fit_gradient(&m, node, term, bl_term_size(term));
    if (m.status == BL_OK) bl_assign(&node->gradient, term);
    return bl_maker_finish(&m);
}

bl_status bl_grad_add(bl_array *array, bl_array *gradient) {
    if (!bl_grad_enabled(array)) return BL_OK;
    bl_maker m;
    bl_maker_begin(&m);
    bl_accumulate(&m, array->node, take_gradient(&m, array->node, gradient), bl_array_size(gradient));
    return bl_maker_finish(&m);
}

void bl_grad_clear(bl_array *array) {
    if (!bl_grad_enabled(array)) return;
    bl_tape_lock();
    bl_assign(&array->node->gradient, NULL);
    bl_tape_unlock();
}
