#include "array/call.h"

#include "array/contest.h"
#include "array/trace.h"
#include "base/memory.h"

typedef struct call {
    bl_routine *routine;
    bool has_shadow[]; /* for each parameter: written memory that derivatives pass through */
} call;

/* A call of a derivative. It owns its terms. */
typedef struct derived {
    const call *primal;
    bl_signature signature; /* the primal's */
    bl_routine *source;     /* the primal, or a variant with more parameters */
    bool *active;
    bl_term **args, **results;
    uint32_t arg_count;
    size_t room; /* in each of those three lists */
} derived;

static bool is_written(const derived *d, uint32_t i) {
    return d->signature.params[i] == BL_MEM && bl_routine_writes(d->primal->routine, i);
}

static void add_arg(derived *d, bl_term *term) { d->args[d->arg_count++] = bl_term_retain(term); }

static bool begin(derived *d, const bl_turn *turn) {
    const call *c = bl_node_data(turn->node);
    *d = (derived){.primal = c, .signature = bl_routine_func(c->routine)->signature};
    d->source = bl_routine_retain(c->routine);
    d->room = 3 * (size_t)turn->node->slot_count + 1;
    d->active = bl_maker_alloc(turn->m, d->room, sizeof(bool));
    d->args = (bl_term **)bl_maker_alloc(turn->m, 2 * d->room, sizeof(bl_term *));
    if (!d->args) return false;
    d->results = d->args + d->room;
    for (uint32_t i = 0; i < d->signature.param_count; i++) add_arg(d, turn->node->saved[i]);
    return true;
}

static bool run(derived *d, const bl_turn *turn, bool reverse) {
    bl_routine *routine = NULL;
    if (BL_MAKER_TRY(turn->m, bl_routine_derive(&routine, d->source, reverse, d->active, 0)))
        bl_maker_check(turn->m, bl_routine_call(d->results, routine, d->args, turn->node->size));
    bl_routine_release(routine);
    return turn->m->status == BL_OK;
}

static void end(derived *d) {
    for (size_t i = 0; d->args && i < 2 * d->room; i++) bl_term_release(d->args[i]);
    bl_routine_release(d->source);
    bl_free((void *)d->args);
    bl_free(d->active);
}

/* Memory for the derivatives of parameter i. */
static bl_term *shadow_of(const bl_turn *turn, uint32_t i, bl_term *derivative) {
    const bl_term *primal = turn->node->saved[i];
    return derivative ? bl_make_wide(turn->m, derivative, bl_term_size(primal))
                      : bl_make_zeros(turn->m, bl_term_type(primal), bl_term_size(primal));
}

static void run_forward(derived *d, const bl_turn *turn) {
    bl_signature s = d->signature;
    for (uint32_t i = 0; i < s.param_count; i++) {
        bl_term *tangent = bl_tangent(turn, i);
        d->active[i] = tangent || d->primal->has_shadow[i];
        if (d->active[i]) add_arg(d, s.params[i] == BL_MEM ? shadow_of(turn, i, tangent) : tangent);
    }
    if (!run(d, turn, false)) return;
    bl_slot *slots = bl_node_slots(turn->node);
    bl_term **tangent = d->results + s.result_count, **shadow = d->args + s.param_count;
    for (uint32_t i = 0; i < s.result_count; i++)
        if (bl_is_float(s.results[i])) bl_assign(&slots[i].gradient, *tangent++);
    for (uint32_t i = 0; i < s.param_count; shadow += d->active[i++])
        if (d->active[i] && is_written(d, i)) bl_assign(&slots[s.result_count + i].gradient, *shadow);
}

static bl_term *forward(const bl_turn *turn) {
    derived d;
    if (begin(&d, turn)) run_forward(&d, turn);
    end(&d);
    return NULL;
}

/* In a trace, what is gathered from outside it gets its gradient straight into its deposit. */
static bl_term **deposit_of(const derived *d, const bl_turn *turn, uint32_t i) {
    bl_node *from = bl_operand(turn, i);
    if (d->signature.params[i] != BL_MEM || is_written(d, i) || !bl_is_foreign(from)) return NULL;
    return bl_shadow(turn->m, from);
}

static void keep_winning_stores(derived *d, const bl_turn *turn) {
    bl_contest contest =
        bl_settle_contest(turn->m, d->source, d->primal->has_shadow, d->args, turn->node->size);
    bl_routine_release(d->source);
    d->source = contest.routine;
    for (uint32_t i = 0; i < contest.extra_count; i++) add_arg(d, d->args[d->arg_count]);
}

static void run_backward(derived *d, const bl_turn *turn) {
    bl_signature s = d->signature;
    const bl_slot *slots = bl_node_slots(turn->node);
    keep_winning_stores(d, turn);
    bl_term **adjoint = d->results + s.result_count, **shadow = d->args + d->arg_count;
    for (uint32_t i = 0; i < s.param_count; i++) {
        d->active[i] = bl_operand(turn, i) || d->primal->has_shadow[i];
        if (!d->active[i] || s.params[i] != BL_MEM) continue;
        bl_term **deposit = deposit_of(d, turn, i);
        add_arg(d, deposit ? *deposit : shadow_of(turn, i, slots[s.result_count + i].gradient));
    }
    for (uint32_t i = 0; i < s.result_count; i++)
        if (bl_is_float(s.results[i]))
            add_arg(d, slots[i].gradient ? slots[i].gradient : bl_make_bits(turn->m, s.results[i], 0));
    if (!run(d, turn, true)) return;
    for (uint32_t i = 0; i < s.param_count; i++) {
        if (!d->active[i]) continue;
        bl_term **deposit = deposit_of(d, turn, i);
        bool is_memory = s.params[i] == BL_MEM;
        bl_term *gradient = is_memory ? *shadow++ : *adjoint++;
        if (deposit) bl_assign(deposit, gradient);
        else bl_accumulate(turn->m, bl_operand(turn, i), gradient, is_memory ? 1 : turn->node->size);
    }
}

static void backward(const bl_turn *turn, bl_term *gradient) {
    (void)gradient;
    derived d;
    if (begin(&d, turn)) run_backward(&d, turn);
    end(&d);
}

static void release(bl_node *node) { bl_routine_release(((call *)bl_node_data(node))->routine); }

bl_node *bl_record_call(bl_maker *m, bl_routine *routine, const bl_taped *args, size_t size, uint64_t trace,
                        const bool *varied) {
    static const bl_rule rule = {forward, backward, release};
    bl_signature s = bl_routine_func(routine)->signature;
    bl_node *hub = bl_node_make(m, &(bl_node_form){.rule = &rule,
                                                   .value = args[0].term,
                                                   .trace = trace,
                                                   .edge_count = s.param_count,
                                                   .saved_count = s.param_count,
                                                   .slot_count = s.result_count + s.param_count,
                                                   .data_size = sizeof(call) + s.param_count});
    if (!hub) return NULL;
    hub->size = size;
    hub->place = bl_graph_place();
    call *c = bl_node_data(hub);
    c->routine = bl_routine_retain(routine);
    for (uint32_t i = 0; i < s.param_count; i++) {
        hub->saved[i] = bl_term_retain(args[i].term);
        bl_node_link(hub, i, args[i].node);
        c->has_shadow[i] = varied && varied[s.result_count + i] && s.params[i] == BL_MEM &&
                           bl_routine_writes(routine, i) && bl_is_float(bl_term_type(args[i].term));
    }
    return hub;
}
