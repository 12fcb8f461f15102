#include "array/trace.h"

#include "array/function.h"
#include "array/scope.h"
#include "base/memory.h"

static _Thread_local bl_trace *innermost;

#define MAKE_ROOM(m, list) BL_MAKER_TRY(m, BL_RESERVE((list).items, (list).capacity, (list).count + 1))

void bl_trace_push(bl_trace *trace) {
    static atomic_uint_least64_t begun;
    *trace =
        (bl_trace){.outer = innermost,
                   .serial = ++begun,
                   .differentiable = !bl_everything_suspended() || (innermost && innermost->differentiable),
                   .outer_lanes = bl_lanes_swap(NULL)};
    innermost = trace;
}

void bl_trace_pop(void) {
    bl_trace *trace = innermost;
    for (size_t i = 0; i < trace->overwritten.count; i++) {
        const bl_deposit *old = &trace->overwritten.items[i];
        bl_term **gradient = &old->node->gradient;
        if (*gradient && bl_term_is_traced(*gradient)) bl_assign(gradient, old->term);
    }
    while (bl_running_lanes(1)) bl_flow_pop_mask();
    bl_lanes_swap(trace->outer_lanes);
    innermost = trace->outer;
}

static void clear_deposits(bl_deposit *items, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bl_node_release(items[i].node);
        bl_term_release(items[i].term);
    }
    bl_free(items);
}

void bl_trace_clear(bl_trace *trace) {
    for (size_t i = 0; i < trace->imports.count; i++) {
        bl_node_release(trace->imports.items[i].node);
        bl_term_release(trace->imports.items[i].outer);
        bl_term_release(trace->imports.items[i].inner);
    }
    for (size_t i = 0; i < trace->writes.count; i++) {
        bl_array_release(trace->writes.items[i].array);
        bl_node_release(trace->writes.items[i].origin);
    }
    bl_free(trace->imports.items);
    bl_free(trace->writes.items);
    clear_deposits(trace->overwritten.items, trace->overwritten.count);
    clear_deposits(trace->deposits.items, trace->deposits.count);
    *trace = (bl_trace){0};
}

bl_trace *bl_trace_innermost(void) { return innermost; }
uint64_t bl_trace_serial(void) { return innermost ? innermost->serial : 0; }
bool bl_flow_tracing(void) { return innermost != NULL; }

static bl_trace *outermost(void) {
    bl_trace *trace = innermost;
    while (trace && trace->outer) trace = trace->outer;
    return trace;
}

bl_stepped_out bl_trace_step_out(void) {
    bl_stepped_out traces = {innermost, bl_trace_suspend()};
    innermost = NULL;
    return traces;
}

void bl_trace_step_in(bl_stepped_out traces) {
    innermost = traces.ours;
    bl_trace_resume(traces.graphs);
}

bl_status bl_array_outside_traces(bl_status (*work)(void *user), void *user) {
    bl_stepped_out traces = bl_trace_step_out();
    bl_lanes *lanes = bl_lanes_swap(NULL);
    bl_status status = work(user);
    bl_lanes_swap(lanes);
    bl_trace_step_in(traces);
    return status;
}

bl_home bl_home_of(const bl_node *node) {
    if (node->trace == 0) return BL_HOME_OUTSIDE;
    for (const bl_trace *trace = innermost; trace; trace = trace->outer)
        if (trace->serial == node->trace) return trace == innermost ? BL_HOME_INNERMOST : BL_HOME_ENCLOSING;
    return node->rule ? BL_HOME_ENDED : BL_HOME_OUTSIDE; /* a leaf may outlive the trace that attached it */
}

bool bl_is_foreign(const bl_node *node) { return innermost && node->trace != innermost->serial; }

/* --- For differentiation from outside --- */

bl_term *bl_trace_detach(bl_maker *m, bl_term *term) {
    if (!innermost || !innermost->differentiable || !term) return term;
    if (!bl_is_float(bl_term_type(term)) || !bl_is_symbolic(term) || bl_trace_wrote(term)) return term;
    return BL_MAKE(m, detach, term);
}

void bl_trace_note_import(bl_maker *m, bl_taped outer, bl_term *inner, bool is_state) {
    if (!MAKE_ROOM(m, innermost->imports)) return;
    innermost->imports.items[innermost->imports.count++] =
        (bl_import){bl_node_retain(outer.node), bl_term_retain(outer.term), bl_term_retain(inner), is_state};
}

bl_taped bl_trace_lift(bl_maker *m, bl_taped value) {
    if (!value.node || !bl_is_foreign(value.node) || !innermost->differentiable) return value;
    if (m->status != BL_OK || bl_trace_wrote(value.term)) return value;
    for (size_t i = 0; i < innermost->imports.count; i++) {
        const bl_import *known = &innermost->imports.items[i];
        if (known->is_state) continue;
        if (known->node == value.node && (known->outer == value.term || known->inner == value.term))
            return (bl_taped){known->inner, value.node};
    }
    bl_term *inner;
    inner = BL_MAKER_TRY(m, bl_trace_import(&inner, value.term)) ? bl_keep(m, inner) : NULL;
    bl_trace_note_import(m, value, inner, false);
    return (bl_taped){inner, value.node};
}

/* Work on outer values alone stays outside, where it is done once and can be gathered from or reduced. */
uint64_t bl_trace_place(bl_maker *m, bl_taped *operands, size_t count) {
    if (!innermost || m->status != BL_OK) return 0;
    bool inside = false;
    for (size_t i = 0; i < count; i++) {
        const bl_node *node = operands[i].node;
        inside |= bl_term_is_traced(operands[i].term) || (node && bl_home_of(node) != BL_HOME_OUTSIDE);
    }
    for (size_t i = 0; inside && i < count; i++) operands[i] = bl_trace_lift(m, operands[i]);
    return inside ? innermost->serial : 0;
}

static const bl_written *find_write(const bl_term *term) {
    const bl_trace *trace = outermost();
    for (size_t i = trace ? trace->writes.count : 0; i-- > 0;)
        if (trace->writes.items[i].array->term == term) return &trace->writes.items[i];
    return NULL;
}

bool bl_trace_wrote(const bl_term *term) { return find_write(term) != NULL; }

/* A loop's state stands for the memory that it started as. */
static bl_node *outer_node(bl_taped value) {
    for (const bl_trace *trace = innermost; trace; trace = trace->outer)
        for (size_t i = 0; i < trace->imports.count; i++) {
            const bl_import *import = &trace->imports.items[i];
            if (import->inner == value.term) value = (bl_taped){import->outer, import->node};
        }
    return value.node;
}

void bl_trace_note_write(bl_maker *m, bl_array *result, bl_taped target) {
    bl_trace *trace = outermost();
    if (!trace || !MAKE_ROOM(m, trace->writes)) return;
    const bl_written *earlier = find_write(target.term);
    bl_node *origin = earlier ? earlier->origin : outer_node(target);
    trace->writes.items[trace->writes.count++] =
        (bl_written){bl_array_retain(result), bl_node_retain(origin)};
}

/* --- For differentiation from inside --- */

static bl_deposit *find_deposit(bl_deposit *items, size_t count, const bl_node *node) {
    for (size_t i = 0; i < count; i++)
        if (items[i].node == node) return &items[i];
    return NULL;
}

static bl_deposit *deposit_for(bl_maker *m, bl_node *node) {
    bl_trace *trace = outermost();
    if (bl_home_of(node) != BL_HOME_OUTSIDE && m->status == BL_OK)
        m->status =
            bl_fail_at(BL_UNSUPPORTED, node->place,
                       "cannot go backward from inside a loop or a branch to this value of an enclosing "
                       "one: go backward after the inner one has ended");
    bl_deposit *found = find_deposit(trace->deposits.items, trace->deposits.count, node);
    if (found || !MAKE_ROOM(m, trace->deposits)) return found;
    trace->deposits.items[trace->deposits.count] = (bl_deposit){.node = bl_node_retain(node)};
    return &trace->deposits.items[trace->deposits.count++];
}

bl_term **bl_trace_deposit(bl_maker *m, bl_node *node) {
    bl_deposit *deposit = deposit_for(m, node);
    if (!deposit) return NULL;
    deposit->carries_on |= bl_traversing();
    if (!deposit->term)
        bl_assign(&deposit->term, bl_make_on(m, bl_make_zeros(m, node->type, node->size), node->device));
    return deposit->term ? &deposit->term : NULL;
}

bool bl_trace_has_deposit(const bl_node *node) {
    const bl_trace *trace = outermost();
    const bl_deposit *deposit = find_deposit(trace->deposits.items, trace->deposits.count, node);
    return deposit && deposit->term;
}

void bl_trace_note_overwrite(bl_maker *m, bl_node *node) {
    if (find_deposit(innermost->overwritten.items, innermost->overwritten.count, node)) return;
    if (!MAKE_ROOM(m, innermost->overwritten)) return;
    innermost->overwritten.items[innermost->overwritten.count++] =
        (bl_deposit){.node = bl_node_retain(node), .term = bl_term_retain(node->gradient)};
}

void bl_trace_plant(bl_maker *m, bl_node *node, bool is_seed) {
    bl_deposit *old = find_deposit(innermost->overwritten.items, innermost->overwritten.count, node);
    if (!old && !is_seed) return;
    if (old) {
        bl_term *seed = bl_keep(m, node->gradient);
        node->gradient = old->term;
        bl_keep_node(m, old->node);
        *old = innermost->overwritten.items[--innermost->overwritten.count];
        bl_accumulate(m, node, seed, node->size);
    }
    bl_deposit *deposit = deposit_for(m, node);
    if (deposit) deposit->carries_on = true;
}

bl_status bl_trace_settle(const bl_trace *trace) {
    bl_seeds seeds = {0};
    bl_maker m;
    bl_maker_begin(&m);
    for (size_t i = 0; i < trace->deposits.count; i++) {
        const bl_deposit *deposit = &trace->deposits.items[i];
        bl_accumulate(&m, deposit->node, deposit->term, deposit->node->size);
        if (deposit->carries_on) bl_maker_check(&m, bl_seeds_add(&seeds, deposit->node, BL_GRAD_BACKWARD));
    }
    bl_status status = bl_maker_finish(&m);
    if (status == BL_OK && seeds.count) status = bl_carry_on(&seeds, BL_GRAD_CLEAR_ALL);
    bl_seeds_clear(&seeds);
    return status;
}
