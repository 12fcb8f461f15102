/* Operations whose derivatives are the caller's callbacks. */
#include "array/scope.h"
#include "array/trace.h"
#include "base/memory.h"

typedef struct operation {
    bl_grad_custom custom;
    bl_view *view;
} operation;

/* An array of zeros that stands for a node. */
static bl_array *stand_in(bl_maker *m, bl_node *node) {
    if (!node) return NULL;
    return bl_wrap(m, bl_float_array_type(node->type),
                   (bl_taped){bl_make_zeros(m, node->type, node->size), node});
}

/* A leaf for the callback to read a slot's gradient from, or to leave one in. */
static bl_array *slot_array(bl_maker *m, const bl_slot *slot) {
    if (!bl_is_float(slot->type)) return NULL;
    bl_term *zeros = bl_make_zeros(m, slot->type, slot->size);
    bl_node *leaf = bl_node_make(m, &(bl_node_form){.value = zeros, .trace = bl_trace_serial()});
    if (leaf) leaf->gradient = bl_term_retain(slot->gradient);
    return stand_in(m, leaf);
}

static void call_back(const bl_turn *turn, bl_grad_mode mode) {
    bl_maker *m = turn->m;
    const bl_node *hub = turn->node;
    const operation *op = bl_node_data(hub);
    bl_slot *slots = bl_node_slots(hub);
    size_t count = (size_t)hub->edge_count + hub->slot_count;
    bl_array **inputs = (bl_array **)bl_maker_alloc(m, count, sizeof(bl_array *));
    if (!inputs) return;
    bl_array **outputs = inputs + hub->edge_count;
    for (uint32_t k = 0; k < hub->edge_count; k++) inputs[k] = stand_in(m, bl_operand(turn, k));
    for (uint32_t i = 0; i < hub->slot_count; i++) outputs[i] = slot_array(m, &slots[i]);
    if (m->status == BL_OK) {
        bl_view *view = bl_view_swap(op->view);
        bl_graph_set_place((bl_place){0});
        uint32_t depth = bl_tape_pause();
        m->status = op->custom.run(op->custom.user, mode, inputs, outputs);
        bl_tape_resume(depth);
        bl_view_swap(view);
    }
    for (uint32_t i = 0; mode == BL_GRAD_FORWARD && i < hub->slot_count; i++)
        if (outputs[i]) bl_assign(&slots[i].gradient, outputs[i]->node->gradient);
    for (size_t i = 0; i < count; i++) bl_array_release(inputs[i]);
    bl_free((void *)inputs);
}

static bl_term *forward(const bl_turn *turn) {
    call_back(turn, BL_GRAD_FORWARD);
    return NULL;
}

static void backward(const bl_turn *turn, bl_term *gradient) {
    (void)gradient;
    call_back(turn, BL_GRAD_BACKWARD);
}

static void release(bl_node *hub) {
    const operation *op = bl_node_data(hub);
    bl_view_release(op->view);
    if (op->custom.release) op->custom.release(op->custom.user);
}

static bl_node *new_hub(bl_maker *m, bl_array *const *inputs, size_t input_count, size_t output_count) {
    static const bl_rule rule = {forward, backward, release};
    const bl_array *attached = NULL;
    for (size_t k = 0; k < input_count; k++)
        if (inputs[k] && bl_grad_enabled(inputs[k])) attached = inputs[k];
    if (!attached || output_count == 0) return NULL;
    bl_node *hub =
        bl_node_make(m, &(bl_node_form){&rule, attached->term, bl_trace_serial(), 0, (uint32_t)input_count, 0,
                                        (uint32_t)output_count, sizeof(operation)});
    for (uint32_t k = 0; k < input_count; k++)
        if (inputs[k] && bl_grad_enabled(inputs[k])) bl_node_link(hub, k, inputs[k]->node);
    return hub;
}

/* The compiler cannot see into the callbacks, so a trace must refuse to be differentiated from outside. */
static void warn_traces(bl_maker *m, bl_array *const *inputs, size_t count) {
    if (bl_everything_suspended()) return;
    for (bl_trace *trace = bl_trace_innermost(); trace; trace = trace->outer) trace->has_custom = true;
    for (size_t k = 0; k < count; k++)
        if (inputs[k]) bl_trace_lift(m, bl_take(m, inputs[k]));
}

bl_status bl_grad_attach_custom(bl_array **outputs, size_t output_count, bl_array *const *inputs,
                                size_t input_count, const bl_grad_custom *custom) {
    bl_maker m;
    bl_maker_begin(&m);
    warn_traces(&m, inputs, input_count);
    bl_array **results = (bl_array **)bl_maker_alloc(&m, output_count, sizeof(bl_array *));
    bl_node *hub = new_hub(&m, inputs, input_count, output_count);
    if (hub) *(operation *)bl_node_data(hub) = (operation){*custom, bl_view_capture()};
    for (uint32_t i = 0; hub && i < output_count; i++) {
        const bl_array *output = outputs[i];
        if (output && bl_holds_floats(output->type))
            results[i] =
                bl_wrap(&m, output->type, (bl_taped){output->term, bl_node_result(&m, hub, i, output->term)});
    }
    for (size_t i = 0; hub && i < output_count; i++) {
        if (!results[i]) continue;
        bl_array_release(m.status == BL_OK ? outputs[i] : results[i]);
        if (m.status == BL_OK) outputs[i] = results[i];
    }
    bl_free((void *)results);
    bl_status status = bl_maker_finish(&m);
    if (!hub && custom->release) custom->release(custom->user);
    return status;
}
