/* Traced loops and branches: opening them, and putting the finished call on the tape. */
#include "array/call.h"
#include "array/record.h"
#include "array/scope.h"
#include "array/trace.h"
#include "base/memory.h"

struct bl_flow {
    bl_trace trace;
    bool is_open, is_loop;
    size_t arms_left;
    size_t count;
    bl_array **passed; /* for each output, what it is if the routine does not compute it */
};

/* A trace that is turning into a call. The tables have the layout of the hub's slots. */
typedef struct closing {
    bl_flow *flow;
    bl_traced traced;
    bl_taped *args;
    bool *varied;
    uint32_t result_count;
    bl_node *hub;
    const char *refusal;
} closing;

/* --- Opening --- */

/* Begins the maker too. */
static bl_flow *new_flow(bl_maker *m) {
    bl_maker_begin(m);
    return bl_maker_alloc(m, 1, sizeof(bl_flow));
}

static void open_flow(bl_flow *flow) {
    bl_trace_push(&flow->trace);
    flow->is_open = true;
}

static bl_status hand_over(bl_maker *m, bl_flow **out, bl_flow *flow) {
    bl_status status = bl_maker_finish(m);
    if (status != BL_OK) bl_flow_release(flow);
    *out = status == BL_OK ? flow : NULL;
    return status;
}

static bool expect_outputs(bl_maker *m, bl_flow *flow, size_t count) {
    flow->passed = (bl_array **)bl_maker_alloc(m, count, sizeof(bl_array *));
    flow->count = flow->passed ? count : 0;
    return flow->passed != NULL;
}

static bl_array *new_state(bl_maker *m, const bl_array *initial) {
    bl_taped start = {initial->term, initial->node};
    bl_term *term;
    term = BL_MAKER_TRY(m, bl_trace_input(&term, start.term)) ? bl_keep(m, term) : NULL;
    if (start.node) bl_trace_note_import(m, start, term, true);
    return bl_wrap(m, initial->type,
                   bl_record_refusal(m, term, &start, 1, bl_trace_serial(),
                                     "from inside a loop through a variable that it assigns: detach that"));
}

bl_status bl_flow_begin_loop(bl_flow **out, bl_array **state, bl_array *const *initial, size_t count) {
    bl_maker m;
    bl_flow *flow = new_flow(&m);
    size_t lanes = 1;
    for (size_t i = 0; i < count; i++) {
        state[i] = NULL;
        lanes = bl_wider(lanes, initial[i]->term);
    }
    if (!flow || !expect_outputs(&m, flow, count)) return hand_over(&m, out, flow);
    for (size_t i = 0; i < count; i++)
        flow->passed[i] = bl_wrap(&m, initial[i]->type, bl_take(&m, initial[i]));
    if (!BL_MAKER_TRY(&m, bl_trace_loop(bl_running_lanes(lanes)))) return hand_over(&m, out, flow);
    flow->is_loop = true;
    open_flow(flow);
    for (size_t i = 0; i < count; i++) state[i] = new_state(&m, flow->passed[i]);
    bl_drop_if_failed(&m, state, count);
    return hand_over(&m, out, flow);
}

bl_status bl_flow_begin_branch(bl_flow **out, bl_array *selector, bl_array *mask, size_t arm_count) {
    bl_maker m;
    bl_flow *flow = new_flow(&m);
    bool is_bool = selector->type == BL_ARRAY_BOOL;
    if (is_bool ? arm_count != 2 : arm_count == 0)
        BL_MAKER_FAIL(&m, BL_INVALID, "a branch on %s cannot have %zu arms",
                      bl_array_type_name(selector->type), arm_count);
    bl_term *chosen = is_bool ? selector->term : bl_take_index(&m, selector), *on = bl_take_mask(&m, mask);
    on = bl_make_both(&m, on, bl_running_lanes(bl_wider(bl_array_size(selector), on)));
    if (flow && BL_MAKER_TRY(&m, bl_trace_branch(chosen, on))) {
        flow->arms_left = arm_count;
        open_flow(flow);
    }
    return hand_over(&m, out, flow);
}

/* --- The body --- */

static bl_status check_innermost(const bl_flow *flow, bool is_loop) {
    if (!flow->is_open || bl_trace_innermost() != &flow->trace)
        return bl_fail(BL_INVALID, "this is not the innermost trace that is open on this thread");
    if (flow->is_loop == is_loop) return BL_OK;
    return bl_fail(BL_INVALID, "this trace is not of a %s", is_loop ? "loop" : "branch");
}

bl_status bl_flow_test(bl_flow *flow, bl_array *condition) {
    BL_TRY(check_innermost(flow, true));
    return bl_trace_condition(condition->term);
}

static void yield(bl_maker *m, bl_flow *flow, bl_array *const *outputs) {
    bl_term **terms = (bl_term **)bl_maker_alloc(m, flow->count, sizeof(bl_term *));
    for (size_t i = 0; m->status == BL_OK && i < flow->count; i++) {
        bl_taped value = bl_take(m, outputs[i]);
        bl_array *passed = flow->passed[i];
        if (passed) bl_expect_type(m, outputs[i], passed->type, "this result of a loop or an arm");
        terms[i] = bl_trace_lift(m, value).term;
        if (m->status != BL_OK || (passed && !bl_trace_wrote(value.term))) continue;
        flow->passed[i] =
            bl_trace_wrote(value.term) ? bl_array_retain(outputs[i]) : bl_wrap(m, outputs[i]->type, value);
        bl_array_release(passed);
    }
    (void)BL_MAKER_TRY(m, bl_trace_yield(terms, (uint32_t)flow->count));
    bl_free((void *)terms);
}

bl_status bl_flow_end_arm(bl_flow *flow, bl_array *const *results, size_t count) {
    BL_TRY(check_innermost(flow, false));
    if (flow->arms_left == 0) return bl_fail(BL_INVALID, "all the arms of this branch have ended");
    if (flow->passed && count != flow->count)
        return bl_fail(BL_INVALID, "an arm gives %zu results, but the first gave %zu", count, flow->count);
    bl_maker m;
    bl_maker_begin(&m);
    if (flow->passed || expect_outputs(&m, flow, count)) yield(&m, flow, results);
    flow->arms_left -= m.status == BL_OK;
    return bl_maker_finish(&m);
}

/* --- Closing --- */

static bl_node *node_of_parameter(const closing *c, const bl_trace *outermost, uint32_t i) {
    const bl_trace *trace = &c->flow->trace;
    for (size_t k = 0; k < trace->imports.count; k++)
        if (trace->imports.items[k].inner == c->traced.origins[i]) return trace->imports.items[k].node;
    for (size_t k = 0; k < outermost->writes.count; k++)
        if (outermost->writes.items[k].array->term == c->traced.args[i])
            return outermost->writes.items[k].origin;
    return NULL;
}

/* Says whether any is attached. An enclosing trace must tell those from its other captures too. */
static bool find_arguments(bl_maker *m, closing *c) {
    const bl_trace *outermost = &c->flow->trace;
    while (outermost->outer) outermost = outermost->outer;
    bool attached = false;
    for (uint32_t i = 0; i < c->traced.arg_count; i++) {
        bl_node *node = bl_everything_suspended() ? NULL : node_of_parameter(c, outermost, i);
        c->args[i] = (bl_taped){c->traced.before[i], node};
        attached |= c->varied[c->result_count + i] = node != NULL;
        bl_term *lifted = bl_trace_lift(m, (bl_taped){c->traced.args[i], node}).term;
        if (lifted) bl_assign(&c->traced.args[i], lifted);
    }
    return attached;
}

static bool reads_outer_writes(const closing *c) {
    for (uint32_t i = 0; i < c->traced.arg_count; i++)
        if (bl_trace_wrote(c->traced.args[i]) && !bl_routine_writes(c->traced.routine, i)) return true;
    return false;
}

static void record(bl_maker *m, closing *c) {
    const bl_trace *trace = &c->flow->trace;
    bool attached = find_arguments(m, c), rereads = false;
    if (attached) (void)BL_MAKER_TRY(m, bl_find_varied(c->varied, &rereads, c->traced.routine));
    if (!trace->imports.count && !attached) return;
    if (trace->has_custom && !bl_everything_suspended())
        c->refusal = "a symbolic loop or branch that holds a custom operation: use the evaluated mode";
    else if (trace->outer && (rereads || reads_outer_writes(c)))
        c->refusal = "from inside a loop or branch through an inner one that reads what is scattered";
    /* What only a custom operation used is no argument, yet the enclosing trace must know to refuse. */
    for (size_t k = 0; trace->has_custom && k < trace->imports.count; k++)
        bl_trace_lift(m, (bl_taped){trace->imports.items[k].outer, trace->imports.items[k].node});
    if (attached && !c->refusal)
        c->hub = bl_record_call(m, c->traced.routine, c->args, c->traced.size, bl_trace_serial(), c->varied);
}

static bl_node *refusal_for(bl_maker *m, const closing *c, bl_term *value) {
    const bl_trace *trace = &c->flow->trace;
    uint32_t count = (uint32_t)trace->imports.count;
    bl_node_form form = {.value = value, .trace = bl_trace_serial(), .edge_count = count};
    bl_node *node = bl_node_refusing(m, form, c->refusal);
    for (uint32_t k = 0; k < count; k++) bl_node_link(node, k, trace->imports.items[k].node);
    return node;
}

static bl_node *node_of_slot(bl_maker *m, const closing *c, uint32_t slot, bl_term *value) {
    if (!value || !bl_is_float(bl_term_type(value))) return NULL;
    if (c->refusal) return refusal_for(m, c, value);
    return c->hub && c->varied[slot] ? bl_node_result(m, c->hub, slot, value) : NULL;
}

/* What was scattered into gets its true node only now. Until then it has the one it had before. */
static void attach_writes(bl_maker *m, const closing *c) {
    const bl_trace *trace = &c->flow->trace;
    for (uint32_t i = 0; i < c->traced.arg_count; i++) {
        if (!bl_routine_writes(c->traced.routine, i)) continue;
        bl_node *node = NULL;
        for (size_t k = 0; k < trace->writes.count; k++) {
            bl_array *array = trace->writes.items[k].array;
            if (array->term != c->traced.args[i]) continue;
            if (!node) node = node_of_slot(m, c, c->result_count + i, array->term);
            bl_node_release(array->node);
            array->node = bl_node_retain(node);
        }
    }
}

static void restore_writes(const bl_trace *trace) {
    for (size_t k = 0; k < trace->writes.count; k++) {
        const bl_written *written = &trace->writes.items[k];
        bl_node_release(written->array->node);
        written->array->node = bl_node_retain(written->origin);
    }
}

static void run(bl_maker *m, closing *c, bl_array **out, bl_term **terms) {
    const bl_flow *flow = c->flow;
    record(m, c);
    /* A derivative runs the lanes again, and they must meet as they did. */
    c->traced.any_order &= !c->hub;
    if (!BL_MAKER_TRY(m, bl_traced_run(terms, &c->traced))) return;
    attach_writes(m, c);
    for (size_t i = 0; i < flow->count; i++) {
        bl_term *term = bl_keep(m, terms[i]);
        int32_t slot = c->traced.results[i];
        out[i] = slot == BL_NO_RESULT ? bl_array_retain(flow->passed[i])
                                      : bl_wrap(m, flow->passed[i]->type,
                                                (bl_taped){term, node_of_slot(m, c, (uint32_t)slot, term)});
    }
}

static void pop(bl_flow *flow) {
    bl_trace_pop();
    flow->is_open = false;
    restore_writes(&flow->trace);
}

/* Finishes the maker. */
static bl_status close_flow(bl_maker *m, bl_flow *flow, bl_array **out) {
    closing c = {.flow = flow};
    for (size_t i = 0; i < flow->count; i++) out[i] = NULL;
    if (m->status != BL_OK) return bl_maker_finish(m);
    pop(flow);
    bl_maker_check(m, bl_trace_end(&c.traced));
    if (m->status != BL_OK) return bl_maker_finish(m);

    c.result_count = bl_routine_func(c.traced.routine)->signature.result_count;
    c.args = bl_maker_alloc(m, c.traced.arg_count, sizeof(bl_taped));
    c.varied = bl_maker_alloc(m, (size_t)c.result_count + c.traced.arg_count, sizeof(bool));
    bl_term **terms = (bl_term **)bl_maker_alloc(m, flow->count, sizeof(bl_term *));
    if (terms) run(m, &c, out, terms);
    bl_free((void *)terms);
    bl_free(c.varied);
    bl_free(c.args);
    bl_traced_clear(&c.traced);
    (void)BL_MAKER_TRY(m, bl_trace_settle(&flow->trace));
    bl_trace_clear(&flow->trace);
    return bl_finish_all(m, out, flow->count);
}

bl_status bl_flow_end_loop(bl_flow *flow, bl_array **final, bl_array *const *next) {
    bl_maker m;
    bl_maker_begin(&m);
    if (bl_maker_check(&m, check_innermost(flow, true))) yield(&m, flow, next);
    return close_flow(&m, flow, final);
}

bl_status bl_flow_end_branch(bl_flow *flow, bl_array **out) {
    bl_maker m;
    bl_maker_begin(&m);
    bl_maker_check(&m, check_innermost(flow, false));
    if (flow->arms_left)
        BL_MAKER_FAIL(&m, BL_INVALID, "%zu arms of this branch are missing", flow->arms_left);
    return close_flow(&m, flow, out);
}

bl_status bl_flow_end_unrun(bl_flow *flow, bl_unrun_fn *take, void *user) {
    bl_maker m;
    bl_maker_begin(&m);
    closing c = {.flow = flow};
    if (bl_maker_check(&m, check_innermost(flow, false))) {
        pop(flow);
        bl_maker_check(&m, bl_trace_end(&c.traced));
    }
    if (flow->trace.has_custom || flow->trace.deposits.count)
        BL_MAKER_FAIL(&m, BL_UNSUPPORTED, "it holds a custom operation, or goes backward");
    c.args = bl_maker_alloc(&m, c.traced.arg_count, sizeof(bl_taped));
    c.varied = bl_maker_alloc(&m, c.traced.arg_count, sizeof(bool));
    if (m.status == BL_OK) {
        find_arguments(&m, &c);
        take(&m, user, &c.traced, c.args);
    }
    bl_free(c.varied);
    bl_free(c.args);
    bl_traced_clear(&c.traced);
    return bl_maker_finish(&m);
}

static bool is_open_here(const bl_flow *flow) {
    const bl_trace *trace = bl_trace_innermost();
    while (trace && trace != &flow->trace) trace = trace->outer;
    return trace != NULL;
}

void bl_flow_release(bl_flow *flow) {
    if (!flow || (flow->is_open && !is_open_here(flow))) return; /* another thread still points to it */
    bl_tape_lock();
    while (flow->is_open) { /* with any that were left open inside it */
        pop((bl_flow *)bl_trace_innermost());
        bl_trace_abandon();
    }
    bl_trace_clear(&flow->trace);
    for (size_t i = 0; i < flow->count; i++) bl_array_release(flow->passed[i]);
    bl_tape_unlock();
    bl_free((void *)flow->passed);
    bl_free(flow);
}
