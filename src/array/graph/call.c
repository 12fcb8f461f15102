/* Calling a routine on terms. */
#include "array/graph/routine.h"
#include "array/graph/trace.h"

typedef struct call {
    bl_routine *routine;
    bl_signature signature;
    bl_term **args;
    bl_term **operands; /* borrowed */
    bl_term **results;  /* as the node numbers them */
    bl_term *node;
    size_t lanes;
    bool any_order;
} call;

static bl_status check_args(call *c) {
    for (uint32_t i = 0; i < c->signature.param_count; i++) {
        const bl_term *arg = c->args[i];
        bl_type type = c->signature.params[i];
        if (!arg || (type != BL_MEM && type != arg->type))
            return bl_fail(BL_INVALID, "argument %u of %s must have type %s", i, c->routine->func->name,
                           bl_type_name(type));
        if (type != BL_MEM) BL_TRY(bl_size_join(&c->lanes, arg->size));
        else if (!arg->ready || bl_trace_current()) BL_TRY(bl_need_memory(arg, "index into"));
    }
    return BL_OK;
}

/* The outermost call is the one that does the writes of a trace, starting from what the memory held. */
static bl_status find_operands(call *c) {
    bool traced = bl_trace_current();
    for (uint32_t i = 0; i < c->signature.param_count; i++) {
        bl_term *arg = c->args[i];
        if (traced && bl_routine_writes(c->routine, i)) BL_TRY(bl_trace_open(&arg, arg));
        else if (!traced && arg->kind == BL_OPEN_TERM) arg = arg->operands[0];
        c->operands[i] = arg;
    }
    return BL_OK;
}

static bl_status new_memory_result(call *c, uint32_t param) {
    bl_term *operand = c->operands[param];
    uint32_t index = c->signature.result_count + param;
    if (operand->kind != BL_OPEN_TERM && c->args[param]->kind != BL_OPEN_TERM)
        return bl_result_new(&c->results[index], c->node, index, BL_WRITTEN_TERM, operand->type,
                             operand->size);
    c->results[index] = bl_term_retain(operand->kind == BL_OPEN_TERM ? operand : c->args[param]);
    return BL_OK;
}

static bl_status new_node(call *c) {
    uint32_t params = c->signature.param_count, values = c->signature.result_count;
    BL_TRY(find_operands(c));
    BL_TRY(bl_term_new(
        &c->node, &(bl_term_form){BL_CALL_NODE, 0, 0, c->lanes, 0, c->operands, params, values + params}));
    c->node->routine = bl_routine_retain(c->routine);
    c->node->any_order = c->any_order && c->node->device == BL_DEVICE_CUDA;
    for (uint32_t k = 0; k < values; k++)
        BL_TRY(bl_result_new(&c->results[k], c->node, k, BL_RESULT_TERM, c->signature.results[k], c->lanes));
    for (uint32_t i = 0; i < params; i++)
        if (bl_routine_writes(c->routine, i)) BL_TRY(new_memory_result(c, i));
    bool is_formula = !c->routine->loops && !c->routine->has_memory;
    return is_formula ? BL_OK : bl_node_place(c->node);
}

/* Whoever got the open term from a write in the trace now holds the call's result. */
static void close_memory(bl_term *open, bl_term *node, uint32_t index) {
    bl_term_reset(open, BL_WRITTEN_TERM);
    open->operands[open->operand_count++] = bl_term_retain(node);
    open->bits = index;
    open->device = node->device;
    node->results[index] = open;
}

static void hand_over(bl_term **out, call *c) {
    uint32_t values = c->signature.result_count;
    for (uint32_t k = 0; k < values; k++) out[k] = c->results[k];
    for (uint32_t i = 0; i < c->signature.param_count; i++) {
        bl_term *memory = c->results[values + i];
        if (!memory) continue;
        if (memory->kind == BL_OPEN_TERM && !bl_trace_current()) close_memory(memory, c->node, values + i);
        bl_term_release(c->args[i]);
        c->args[i] = memory;
    }
}

static bl_status no_lanes(const call *c) {
    for (uint32_t k = 0; k < c->signature.result_count; k++)
        BL_TRY(bl_term_literal(&c->results[k], c->signature.results[k], 0, 0));
    return BL_OK;
}

bl_status bl_call_routine(bl_term **out, bl_routine *routine, bl_term **args, size_t size, bool any_order) {
    BL_LOCKED;
    call c = {routine, routine->func->signature, args, .lanes = size, .any_order = any_order};
    size_t params = c.signature.param_count, results = c.signature.result_count + params;
    for (uint32_t k = 0; k < c.signature.result_count; k++) out[k] = NULL;
    BL_TRY(check_args(&c));
    c.operands = BL_ALLOC(bl_term *, params + results);
    if (!c.operands) return BL_NO_MEMORY;
    c.results = c.operands + params;
    bl_status status = c.lanes ? new_node(&c) : no_lanes(&c);
    if (status == BL_OK) hand_over(out, &c);
    else bl_terms_release(c.results, results);
    bl_term_release(c.node);
    bl_free((void *)c.operands);
    return status;
}

bl_status bl_routine_call(bl_term **out, bl_routine *routine, bl_term **args, size_t size) {
    return bl_call_routine(out, routine, args, size, false);
}
