/* From a finished trace to a routine. A survey finds each section's terms and the parameters; then the
 * sections are emitted, each in the order in which its terms were made, which orders the accesses. */
#include "array/graph/emit.h"
#include "array/graph/routine.h"
#include "array/graph/trace.h"

#include <stdlib.h>

typedef BL_LIST(bl_term *) term_list;

/* What is known of a term that the trace uses. The numbers count from 1. */
typedef struct note {
    uint32_t section;          /* the latest that computes it */
    uint32_t as_value, as_mem; /* its parameters */
    bool changes;              /* it is state that the loop changes */
    bl_value *values;          /* its own, or a node's */
} note;

typedef struct parameter {
    bl_term *term;
    bool is_mem;
} parameter;

typedef struct closer {
    const bl_trace *trace;
    bl_traced *out;
    bl_arena arena;
    uint64_t mark;
    BL_LIST(note *) notes;
    BL_LIST(parameter) params;
    term_list *sections;
    BL_LIST(bl_type) result_types;
    bl_builder b;
    bl_value *args;
} closer;

#define refuse(c, ...) bl_throw_at(BL_INVALID, (c)->trace->place, __VA_ARGS__)

static note *note_of(closer *c, bl_term *t) {
    if (t->mark != c->mark) {
        BL_APPEND(&c->arena, c->notes, BL_NEW(&c->arena, note, 1));
        t->mark = c->mark;
        t->slot = c->notes.count - 1;
    }
    return c->notes.items[t->slot];
}

static bool is_mine(const closer *c, const bl_term *t) {
    return t->kind == BL_PLACEHOLDER_TERM && t->scope == c->trace->id;
}

static bool is_inner(const closer *c, const bl_term *t) { return t->scope >= c->trace->id && !is_mine(c, t); }

static bl_term *as_memory(bl_term *t) { return t->kind == BL_PLACEHOLDER_TERM && t->memory ? t->memory : t; }

static bl_term *const *yields_of(const bl_trace *trace, size_t section) {
    size_t start = section ? trace->sections.items[section - 1].yields_end : 0;
    return start ? trace->yields.items + start : trace->yields.items; /* which may be NULL */
}

/* --- Outputs that need no result --- */

static bl_term *known_state(closer *c, uint32_t i) {
    bl_term *state = c->trace->state.items[i], *next = yields_of(c->trace, 1)[i];
    if (as_memory(next) == as_memory(state)) return state->memory ? state->memory : state->operands[0];
    if (state->memory) refuse(c, "a loop cannot both assign to a variable and scatter to it");
    note_of(c, state)->changes = true;
    return NULL;
}

static bl_term *known_output(const closer *c, uint32_t i) {
    const bl_trace *trace = c->trace;
    bl_term *first = as_memory(yields_of(trace, 0)[i]), *open = NULL;
    bool same = true;
    for (size_t s = 0; s < trace->sections.count; s++) {
        bl_term *t = as_memory(yields_of(trace, s)[i]);
        same &= t == first;
        if (t->kind == BL_OPEN_TERM) open = t;
    }
    for (size_t s = 0; open && s < trace->sections.count; s++) {
        bl_term *t = as_memory(yields_of(trace, s)[i]);
        if (t != open && t != open->operands[0])
            refuse(c, "a branch can give an array that it scatters to only if every arm gives that argument");
    }
    if (open) return open;
    if (!same || trace->mask || trace->selector->type != BL_BOOL || is_inner(c, first)) return NULL;
    return is_mine(c, first) ? first->operands[0] : first;
}

static void find_outputs(closer *c) {
    const bl_trace *trace = c->trace;
    bl_traced *out = c->out;
    uint32_t count = (uint32_t)(trace->selector ? trace->sections.items[0].yields_end : trace->state.count);
    out->known = BL_ALLOC(bl_term *, count);
    out->results = BL_ALLOC(int32_t, count);
    if (!out->known || !out->results) bl_rethrow(BL_NO_MEMORY);
    out->output_count = count;
    for (uint32_t i = 0; i < count; i++) {
        out->known[i] = bl_term_retain(trace->selector ? known_output(c, i) : known_state(c, i));
        out->results[i] = out->known[i] ? BL_NO_RESULT : (int32_t)c->result_types.count;
        if (!out->known[i])
            BL_APPEND(&c->arena, c->result_types, yields_of(trace, !trace->selector)[i]->type);
    }
}

/* --- The survey --- */

static void capture(closer *c, bl_term *t, bool is_mem) {
    note *n = note_of(c, t);
    uint32_t *number = is_mem ? &n->as_mem : &n->as_value;
    if (*number) return;
    if (is_mem && n->changes) refuse(c, "a loop cannot gather from a variable that it assigns to");
    if (is_mem && t->kind != BL_OPEN_TERM) bl_must(bl_need_memory(t, "index into"));
    if (!is_mem) bl_must(bl_size_join(&c->out->size, t->size));
    BL_APPEND(&c->arena, c->params, (parameter){t, is_mem});
    *number = c->params.count;
}

/* Whether it is right only if no other lane comes between its load and its store, or its lanes were promised
 * an order. */
static bool relies_on_order(const bl_term *t) {
    bool only_stores = t->kind == BL_WRITE_NODE && bl_operand_use(t, BL_ARG_MEM) == BL_STORES;
    return !only_stores && bl_pace_of(t) != BL_IN_PARALLEL;
}

static void include(closer *c, bl_term *t, uint32_t section) {
    c->out->any_order &= !relies_on_order(t);
    note_of(c, t)->section = section + 1;
    bl_must(bl_size_join(&c->out->size, t->size));
    BL_APPEND(&c->arena, c->sections[section], t);
}

static void use_value(closer *c, bl_term *t, uint32_t section) {
    if (as_memory(t)->kind == BL_OPEN_TERM)
        refuse(c, "inside a loop or branch that scatters to an array, only a gather can read it");
    if (!is_inner(c, t)) {
        capture(c, t, false);
        return;
    }
    /* A loop's body sees the values of its condition, but no arm sees another's. */
    uint32_t seen = note_of(c, t)->section;
    if (seen == section + 1 || (seen && !c->trace->selector)) return;
    if (t->kind == BL_SUM_TERM || t->kind == BL_HOST_TERM) bl_must(bl_need_whole(t, "use"));
    if (t->kind == BL_PLACEHOLDER_TERM || bl_has_effect(t))
        refuse(c, "a symbolic value is used outside the loop or the arm that made it");
    include(c, t, section);
}

static int by_age(const void *left, const void *right) {
    uint64_t a = (*(bl_term *const *)left)->id, b = (*(bl_term *const *)right)->id;
    return (a > b) - (a < b);
}

static void survey_section(closer *c, uint32_t s) {
    const bl_trace *trace = c->trace;
    const bl_section *section = &trace->sections.items[s];
    for (size_t i = s ? section[-1].effects_end : 0; i < section->effects_end; i++)
        include(c, trace->effects.items[i], s);
    if (!trace->selector && s == 0) use_value(c, trace->yields.items[0], s);
    else
        for (uint32_t i = 0; i < c->out->output_count; i++)
            if (!c->out->known[i]) use_value(c, yields_of(trace, s)[i], s);
    term_list *terms = &c->sections[s];
    for (uint32_t next = 0; next < terms->count; next++) {
        const bl_term *t = terms->items[next];
        for (uint32_t i = 0; i < t->operand_count; i++)
            if (bl_operand_use(t, i)) capture(c, as_memory(t->operands[i]), true);
            else use_value(c, t->operands[i], s);
    }
    if (terms->count) qsort((void *)terms->items, terms->count, sizeof(bl_term *), by_age);
}

static void survey(closer *c) {
    const bl_trace *trace = c->trace;
    size_t count = trace->sections.count;
    bool two = !trace->selector || trace->selector->type == BL_BOOL;
    if (count == 0 || (two && count != 2) ||
        trace->sections.items[count - 1].effects_end != trace->effects.count)
        refuse(c, "a loop or branch was closed before it was complete");
    find_outputs(c);
    for (size_t i = 0; i < trace->state.count; i++)
        if (!c->out->known[i]) capture(c, trace->state.items[i], false);
    if (trace->selector) capture(c, trace->selector, false);
    if (trace->mask) capture(c, trace->mask, false);
    c->sections = BL_NEW(&c->arena, term_list, count);
    for (uint32_t s = 0; s < count; s++) survey_section(c, s);
}

static void list_args(const closer *c) {
    bl_traced *out = c->out;
    uint32_t count = c->params.count;
    out->args = BL_ALLOC(bl_term *, 3 * (size_t)count);
    if (!out->args) bl_rethrow(BL_NO_MEMORY);
    out->before = out->args + count;
    out->origins = out->before + count;
    out->arg_count = count;
    for (uint32_t i = 0; i < count; i++) {
        bl_term *t = c->params.items[i].term, *arg = is_mine(c, t) ? t->operands[0] : t;
        out->args[i] = bl_term_retain(arg);
        out->before[i] = bl_term_retain(arg->kind == BL_OPEN_TERM ? arg->operands[0] : arg);
        out->origins[i] = is_mine(c, t) ? bl_term_retain(t) : NULL;
    }
}

/* --- Building --- */

static bl_value value_of(closer *c, bl_term *t) {
    const note *n = note_of(c, t);
    return n->values ? n->values[0] : c->args[n->as_value - 1];
}

static void emit(closer *c, bl_term *t) {
    note *n = note_of(c, t);
    if (t->kind == BL_RESULT_TERM) {
        n->values = note_of(c, t->operands[0])->values + t->bits;
        return;
    }
    bl_value *args = BL_NEW(&c->arena, bl_value, t->operand_count);
    for (uint32_t i = 0; i < t->operand_count; i++)
        args[i] = bl_operand_use(t, i) ? c->args[note_of(c, as_memory(t->operands[i]))->as_mem - 1]
                                       : value_of(c, t->operands[i]);
    n->values = BL_NEW(&c->arena, bl_value, t->result_count + 1);
    c->b.place = t->place;
    bl_emit_term(n->values, &c->b, t, args, false);
}

static void emit_section(closer *c, uint32_t s) {
    for (uint32_t i = 0; i < c->sections[s].count; i++) emit(c, c->sections[s].items[i]);
    c->b.place = c->trace->place;
}

/* Of terms that stand one for each output, the values of those that are results; or zeros. */
static bl_values results_among(closer *c, bl_term *const *terms) {
    bl_values values = BL_NO_VALUES;
    for (uint32_t i = 0; i < c->out->output_count; i++)
        if (!c->out->known[i])
            BL_APPEND(&c->arena, values,
                      terms ? value_of(c, terms[i]) : bl_zero(&c->b, c->result_types.items[values.count]));
    return values;
}

static bl_region *emit_arm(closer *c, uint32_t s) {
    bl_open(&c->b);
    emit_section(c, s);
    return bl_close(&c->b, results_among(c, yields_of(c->trace, s)));
}

static bl_value *emit_branch(closer *c, bl_value selector, bl_values zeros) {
    uint32_t count = (uint32_t)c->trace->sections.count;
    bl_region **arms = BL_NEW(&c->arena, bl_region *, count + 1);
    for (uint32_t s = 0; s < count; s++) arms[s] = emit_arm(c, s);
    if (selector->type == BL_BOOL) return bl_if(&c->b, selector, arms[0], arms[1]);
    arms[count] = bl_yielding(&c->b, zeros);
    return bl_switch(&c->b, selector, arms, count + 1);
}

static bl_value *emit_loop(closer *c, bl_values initial) {
    bl_builder *b = &c->b;
    const bl_trace *trace = c->trace;
    bl_region *body = bl_open_loop(b, initial);
    for (size_t i = 0; i < trace->state.count; i++)
        if (!c->out->known[i]) note_of(c, trace->state.items[i])->values = body->params + c->out->results[i];
    emit_section(c, 0);
    bl_values yields = BL_NO_VALUES;
    BL_APPEND(&c->arena, yields, value_of(c, trace->yields.items[0]));
    bl_region *step = emit_arm(c, 1), *stay = bl_yielding(b, bl_values_at(body->params, initial.count));
    bl_value *next = bl_if(b, yields.items[0], step, stay);
    for (uint32_t i = 0; i < initial.count; i++) BL_APPEND(&c->arena, yields, next[i]);
    return bl_loop(b, initial, bl_close(b, yields));
}

static bl_func *build(bl_module *module, void *user) {
    closer *c = user;
    const bl_trace *trace = c->trace;
    bl_builder *b = &c->b;
    survey(c);
    bl_type *types = BL_NEW(&c->arena, bl_type, c->params.count);
    for (uint32_t i = 0; i < c->params.count; i++)
        types[i] = c->params.items[i].is_mem ? BL_MEM : c->params.items[i].term->type;
    bl_signature signature = {types, c->result_types.items, c->params.count, c->result_types.count};
    c->args = bl_begin(b, bl_func_new(module, trace->selector ? "branch" : "loop", signature));
    b->place = trace->place;
    bl_values idle = results_among(c, trace->selector ? NULL : trace->state.items);
    bl_value mask = trace->mask ? value_of(c, trace->mask) : NULL;
    if (mask) bl_open(b);
    bl_value *results =
        trace->selector ? emit_branch(c, value_of(c, trace->selector), idle) : emit_loop(c, idle);
    if (mask) {
        bl_region *run = bl_close(b, bl_values_at(results, idle.count));
        results = bl_if(b, mask, run, bl_yielding(b, idle));
    }
    bl_finish(b, bl_values_at(results, idle.count));
    list_args(c);
    return b->func;
}

bl_status bl_trace_close(bl_traced *out, const bl_trace *trace) {
    closer c = {.trace = trace, .out = out, .mark = bl_fresh_id()};
    out->size = 1;
    out->any_order = !bl_graph_flag_is_set(BL_GRAPH_DETERMINISTIC);
    bl_status status = bl_routine_new(&out->routine, build, &c);
    bl_arena_clear(&c.arena);
    return status;
}
