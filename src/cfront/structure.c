/* Turns a graph into nested regions, emitting each block once.
 *
 * At any point some jumps are pending, of which exactly one has been taken. A node is ready once all the
 * jumps to it are among them. If it is the only one awaited, its code follows at the same level. If not, a
 * branch on its flag separates it from the rest. Each arm of a branch goes on for as long as it has a ready
 * node, and then yields the flags and phi values of the jumps that it leaves pending.
 *
 * So whatever a block dominates is emitted in its scope, and only phis need results. Most flags and many
 * results are never read, and are left for dce. */
#include "cfront/translate.h"

typedef struct jump {
    const bl_c_node *to;
    uint32_t sources;  /* how many nodes' jumps this stands for */
    bl_value taken;    /* not needed if no other jump is pending */
    bl_values *values; /* for each input */
} jump;

typedef BL_LIST(jump) jumps; /* in order of `to` */

typedef struct emitter {
    bl_translator *t;
    bl_builder *b;
    bl_arena *arena;
    const bl_c_graph *graph;
} emitter;

static jumps advance(emitter *e, jumps pending);

static jumps only(emitter *e, jump j) {
    jumps list = {0};
    BL_APPEND(e->arena, list, j);
    return list;
}

static jump *find_jump(jumps pending, const bl_c_node *to) {
    for (uint32_t i = 0; i < pending.count; i++)
        if (pending.items[i].to == to) return &pending.items[i];
    return NULL;
}

static bl_value is_taken(emitter *e, jumps pending, const bl_c_node *to) {
    const jump *j = find_jump(pending, to);
    return j && pending.count > 1 ? j->taken : bl_bool(e->b, j != NULL);
}

static const bl_values *find_variable(jumps pending, uint32_t variable) {
    for (const jump *j = pending.items; j && j < pending.items + pending.count; j++)
        for (uint32_t i = 0; i < j->to->inputs.count; i++)
            if (j->to->inputs.items[i].variable == variable) return &j->values[i];
    return NULL;
}

static bl_values undefined_input(emitter *e, bl_c_input input) {
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(e->t->function));
    return bl_c_undefined(e->t, input.phi ? LLVMTypeOf(input.phi) : result);
}

static bl_values incoming(emitter *e, const bl_c_node *from, const bl_c_node *to, LLVMValueRef phi) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(from->block);
    if (!phi) return LLVMGetNumOperands(branch) ? bl_c_operand(e->t, branch, 0) : BL_NO_VALUES;
    if (to->loop && from == to->loop->test && to == to->loop->head) return bl_c_value(e->t, phi);
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi, i) != from->block) i++;
    return bl_c_value(e->t, LLVMGetIncomingValue(phi, i));
}

static jumps jump_to(emitter *e, const bl_c_node *from, const bl_c_node *to) {
    jump j = {.to = to, .sources = 1, .values = BL_NEW(e->arena, bl_values, to->inputs.count)};
    for (uint32_t i = 0; i < to->inputs.count; i++)
        j.values[i] = incoming(e, from, to, to->inputs.items[i].phi);
    return only(e, j);
}

/* --- Branches --- */

/* Where a result of the branch is to be put. */
typedef struct result {
    bl_value *home;
    uint32_t index;
} result;

typedef struct merger {
    uint32_t arm_count;
    const jumps *arms;
    BL_LIST(result) wanted;
    BL_LIST(bl_value *) distinct; /* for each result, what each arm yields */
} merger;

static void want(emitter *e, merger *m, bl_value *home, bl_value *yields) {
    uint32_t index = 0;
    for (; index < m->distinct.count; index++) {
        uint32_t same = 0;
        while (same < m->arm_count && m->distinct.items[index][same] == yields[same]) same++;
        if (same == m->arm_count) break;
    }
    if (index == m->distinct.count) BL_APPEND(e->arena, m->distinct, yields);
    BL_APPEND(e->arena, m->wanted, (result){home, index});
}

static void want_jump(emitter *e, merger *m, jump *j) {
    bl_value *flags = BL_NEW(e->arena, bl_value, m->arm_count);
    for (uint32_t a = 0; a < m->arm_count; a++) flags[a] = is_taken(e, m->arms[a], j->to);
    want(e, m, &j->taken, flags);
    j->values = BL_NEW(e->arena, bl_values, j->to->inputs.count);
    const bl_values **given = BL_NEW(e->arena, const bl_values *, m->arm_count);
    for (uint32_t i = 0; i < j->to->inputs.count; i++) {
        bl_c_input input = j->to->inputs.items[i];
        bl_values values = j->values[i] = undefined_input(e, input);
        for (uint32_t a = 0; a < m->arm_count; a++) given[a] = find_variable(m->arms[a], input.variable);
        for (uint32_t k = 0; k < values.count; k++) {
            bl_value *yields = BL_NEW(e->arena, bl_value, m->arm_count);
            for (uint32_t a = 0; a < m->arm_count; a++) yields[a] = (given[a] ? *given[a] : values).items[k];
            want(e, m, &values.items[k], yields);
        }
    }
}

static jumps unite(emitter *e, const jumps *arms, uint32_t count) {
    jumps all = {0};
    for (uint32_t a = 0; a < count; a++)
        for (uint32_t i = 0; i < arms[a].count; i++) {
            jump j = arms[a].items[i], *known = find_jump(all, j.to);
            if (known) {
                known->sources += j.sources;
                continue;
            }
            BL_APPEND(e->arena, all, j);
            uint32_t at = all.count - 1;
            for (; at > 0 && all.items[at - 1].to->order > j.to->order; at--)
                all.items[at] = all.items[at - 1];
            all.items[at] = j;
        }
    return all;
}

/* One flag tells two jumps apart. */
static jumps with_fewer_flags(emitter *e, jumps pending) {
    if (pending.count == 2) pending.items[1].taken = bl_not(e->b, pending.items[0].taken);
    return pending;
}

static bl_region *open_region(emitter *e, bl_values initial) {
    if (e->b->region->depth + 1 >= BL_MAX_NESTING)
        bl_c_refuse(e->t->im, "branches and loops nest more than %d deep", BL_MAX_NESTING - 1);
    return bl_open_loop(e->b, initial);
}

static bl_value *emit_if(bl_builder *b, bl_value condition, bl_region **regions) {
    bool negated = bl_is_result_of(condition, BL_OP_xor) && bl_is_constant(condition->inst->args[1]) &&
                   condition->inst->args[1]->bits;
    return bl_if(b, negated ? condition->inst->args[0] : condition, regions[negated], regions[!negated]);
}

/* `arms` holds the jumps with which each arm starts. A bool selects as for `if`, an i32 as for `switch`. */
static jumps emit_branch(emitter *e, bl_value selector, jumps *arms, uint32_t count) {
    bl_place place = e->b->place;
    bl_region **regions = BL_NEW(e->arena, bl_region *, count);
    for (uint32_t a = 0; a < count; a++) {
        open_region(e, BL_NO_VALUES);
        arms[a] = advance(e, arms[a]);
        regions[a] = bl_close(e->b, BL_NO_VALUES);
    }
    jumps all = unite(e, arms, count);
    merger m = {.arm_count = count, .arms = arms};
    for (uint32_t i = 0; i < all.count; i++) want_jump(e, &m, &all.items[i]);
    /* What an arm must yield is known only when the last is done. */
    for (uint32_t a = 0; a < count; a++) {
        regions[a]->yield_count = m.distinct.count;
        regions[a]->yields = BL_NEW(&e->b->func->draft, bl_value, m.distinct.count);
        for (uint32_t i = 0; i < m.distinct.count; i++) regions[a]->yields[i] = m.distinct.items[i][a];
    }
    e->b->place = e->t->im->place = place;
    bl_value *results = selector->type == BL_BOOL ? emit_if(e->b, selector, regions)
                                                  : bl_switch(e->b, selector, regions, count);
    for (uint32_t i = 0; i < m.wanted.count; i++) *m.wanted.items[i].home = results[m.wanted.items[i].index];
    return with_fewer_flags(e, all);
}

static void bind_inputs(emitter *e, jump j) {
    for (uint32_t i = 0; i < j.to->inputs.count; i++) bl_c_bind(e->t, j.to->inputs.items[i].phi, j.values[i]);
}

static void emit_instructions(emitter *e, const bl_c_node *node) {
    LLVMValueRef inst = LLVMGetFirstInstruction(node->block);
    for (; !LLVMIsATerminatorInst(inst); inst = LLVMGetNextInstruction(inst))
        if (!LLVMIsAPHINode(inst)) bl_c_emit_instruction(e->t, inst);
}

/* Host code is full of checks that throw or abort. Each gets its own copy of the block that does so, and what
 * follows stays at this level, or the checks would nest without end. */
static bool is_dead_end(const emitter *e, const bl_c_node *node) {
    return e->t->im->host && node->block && node->next.count == 0;
}

static jumps emit_check(emitter *e, const bl_c_node *node, bl_c_choice choice, uint32_t failing) {
    bl_region *regions[2];
    for (uint32_t a = 0; a < 2; a++) {
        open_region(e, BL_NO_VALUES);
        if (a == failing) {
            bind_inputs(e, jump_to(e, node, choice.targets.items[a]).items[0]);
            emit_instructions(e, choice.targets.items[a]);
        }
        regions[a] = bl_close(e->b, BL_NO_VALUES);
    }
    emit_if(e->b, choice.selector, regions);
    return jump_to(e, node, choice.targets.items[!failing]);
}

static jumps emit_terminator(emitter *e, const bl_c_node *node) {
    bl_c_move_to(e->t, LLVMGetBasicBlockTerminator(node->block));
    bl_c_choice choice = bl_c_emit_choice(e->t, node);
    if (choice.targets.count == 0) return (jumps){0};
    if (choice.targets.count == 1) return jump_to(e, node, choice.targets.items[0]);
    for (uint32_t a = 0; choice.targets.count == 2 && a < 2; a++)
        if (is_dead_end(e, choice.targets.items[a])) return emit_check(e, node, choice, a);
    jumps *arms = BL_NEW(e->arena, jumps, choice.targets.count);
    for (uint32_t a = 0; a < choice.targets.count; a++) arms[a] = jump_to(e, node, choice.targets.items[a]);
    return emit_branch(e, choice.selector, arms, choice.targets.count);
}

static jumps emit_block(emitter *e, const bl_c_node *node) {
    emit_instructions(e, node);
    return emit_terminator(e, node);
}

/* --- Loops carry the inputs of the head, then those of the exits that share none, then the exits' flags. */

typedef struct slot {
    bl_c_input input;
    uint32_t start; /* among the values */
} slot;

typedef struct carried {
    BL_LIST(slot) slots;
    bl_values initial;
} carried;

/* Where the variable's values start, or UINT32_MAX. */
static uint32_t start_of(const carried *c, uint32_t variable) {
    for (uint32_t i = 0; i < c->slots.count; i++)
        if (c->slots.items[i].input.variable == variable) return c->slots.items[i].start;
    return UINT32_MAX;
}

static void append_all(emitter *e, bl_values *list, bl_values more) {
    for (uint32_t i = 0; i < more.count; i++) BL_APPEND(e->arena, *list, more.items[i]);
}

static void carry(emitter *e, carried *c, const bl_c_node *node, const bl_values *initial) {
    for (uint32_t i = 0; i < node->inputs.count; i++) {
        bl_c_input input = node->inputs.items[i];
        if (start_of(c, input.variable) != UINT32_MAX) continue;
        BL_APPEND(e->arena, c->slots, (slot){input, c->initial.count});
        append_all(e, &c->initial, initial ? initial[i] : undefined_input(e, input));
    }
}

/* Points the jump's values at their places among `all`. */
static void take_values(emitter *e, const carried *c, jump *j, bl_value *all) {
    bl_values *values = BL_NEW(e->arena, bl_values, j->to->inputs.count);
    for (uint32_t i = 0; i < j->to->inputs.count; i++) {
        uint32_t start = start_of(c, j->to->inputs.items[i].variable);
        values[i] = bl_c_new_values(e->t, j->values[i].count);
        for (uint32_t k = 0; k < values[i].count; k++) values[i].items[k] = all[start + k];
    }
    j->values = values;
}

static void start_trip(emitter *e, const carried *c, jump entry, bl_value *params) {
    const bl_c_loop *loop = entry.to->loop;
    const bl_values *initial = entry.values;
    take_values(e, c, &entry, params);
    bind_inputs(e, entry);
    for (uint32_t i = 0; i < entry.to->inputs.count; i++) {
        LLVMValueRef phi = entry.to->inputs.items[i].phi, step = bl_c_step_of(e->graph, loop, phi);
        if (!e->t->im->host && bl_c_is_pointer(LLVMTypeOf(phi)) &&
            bl_c_keeps_memory(e->t->im, e->graph, loop, phi))
            entry.values[i].items[BL_C_MEM] = initial[i].items[BL_C_MEM];
        /* Outside any branch, a counter stays plain to see for the unroller and the vectoriser. */
        if (step) bl_c_emit_instruction(e->t, step);
    }
}

static bl_values end_trip(emitter *e, const carried *c, const bl_c_loop *loop, jumps pending) {
    bl_values yields = {0};
    BL_APPEND(e->arena, yields, is_taken(e, pending, loop->head));
    for (uint32_t i = 0; i < c->slots.count; i++) {
        const bl_values *given = find_variable(pending, c->slots.items[i].input.variable);
        append_all(e, &yields, given ? *given : undefined_input(e, c->slots.items[i].input));
    }
    for (uint32_t i = 0; i < loop->exits.count; i++)
        BL_APPEND(e->arena, yields, is_taken(e, pending, loop->exits.items[i]));
    return yields;
}

/* Does without the results that repeat an earlier one or come from outside. */
static bl_value *fewest_results(emitter *e, const bl_region *body, const bl_value *results) {
    bl_value *fewest = BL_NEW(e->arena, bl_value, body->param_count), *next = body->yields + 1;
    for (uint32_t i = 0; i < body->param_count; i++) {
        uint32_t first = 0;
        while (next[first] != next[i]) first++;
        fewest[i] = next[i]->region == body ? results[first] : next[i];
    }
    return fewest;
}

static jumps emit_loop(emitter *e, jump entry) {
    const bl_c_loop *loop = entry.to->loop;
    carried c = {0};
    carry(e, &c, loop->head, entry.values);
    for (uint32_t i = 0; i < loop->exits.count; i++) carry(e, &c, loop->exits.items[i], NULL);
    uint32_t first_flag = c.initial.count;
    for (uint32_t i = 0; i < loop->exits.count; i++)
        BL_APPEND(e->arena, c.initial, bl_undefined(e->b, BL_BOOL));
    if (loop->extent.first) e->t->im->place = bl_c_place_of_loop(e->t->im, loop->extent);
    bl_place place = e->b->place = e->t->im->place;

    bl_region *body = open_region(e, c.initial);
    e->t->loop = loop;
    start_trip(e, &c, entry, body->params);
    jumps pending = advance(e, emit_block(e, loop->head)), left = {0};
    bl_close(e->b, end_trip(e, &c, loop, pending));
    e->t->loop = loop->parent;

    e->b->place = place;
    bl_value *results = fewest_results(e, body, bl_loop(e->b, c.initial, body));
    for (uint32_t i = 0; i < loop->exits.count; i++) {
        jump *j = find_jump(pending, loop->exits.items[i]);
        if (!j) continue;
        take_values(e, &c, j, results);
        j->taken = results[first_flag + i];
        BL_APPEND(e->arena, left, *j);
    }
    return with_fewer_flags(e, unite(e, &left, 1));
}

/* --- The order of it all --- */

static bool is_ready(const emitter *e, jump j) {
    return is_dead_end(e, j.to) || (j.sources == j.to->entries && bl_c_level_of(j.to) == e->t->loop);
}

static jumps advance(emitter *e, jumps pending) {
    for (;;) {
        uint32_t ready = 0;
        while (ready < pending.count && !is_ready(e, pending.items[ready])) ready++;
        if (ready == pending.count) return pending;
        jump j = pending.items[ready];
        if (pending.count > 1) {
            jumps arms[2] = {only(e, j)};
            for (uint32_t i = 0; i < pending.count; i++)
                if (i != ready) BL_APPEND(e->arena, arms[1], pending.items[i]);
            pending = emit_branch(e, j.taken, arms, 2);
        } else if (bl_c_is_head(j.to)) {
            pending = emit_loop(e, j);
        } else {
            bind_inputs(e, j);
            pending = emit_block(e, j.to);
        }
    }
}

bl_values bl_c_emit_graph(bl_translator *t, const bl_c_graph *graph) {
    emitter e = {t, t->b, t->im->arena, graph};
    jumps pending = advance(&e, emit_block(&e, graph->nodes.items[0]));
    if (pending.count == 0) return undefined_input(&e, graph->end->inputs.items[0]);
    if (pending.items[0].to != graph->end)
        bl_throw_at(BL_INTERNAL, t->im->place, "part of %s was never reached", bl_c_name(t->function));
    return pending.items[0].values[0];
}
