/* The reverse sweep. Adjoints are SSA values, NULL while they are zero, and a branch or a loop gains a
 * result for each outer adjoint that it adds to. */
#include "passes/ad/modes.h"
#include "passes/ad/rules.h"
#include "passes/ad/saving.h"

typedef struct sweep {
    const bl_activity *a;
    bl_saver *saver;
    bl_builder *b;
    bl_value *adjoints;        /* by id and direction; for memory, its shadow */
    const bl_inst **listed_by; /* by id; keeps a value from being listed twice */
    uint32_t direction, directions;
} sweep;

#define ADJOINT(s, v) ((s)->adjoints[(size_t)(v)->id * (s)->directions + (s)->direction])

static bl_value recall(sweep *s, bl_value v) { return bl_ad_recall(s->saver, v); }
static bl_value adjoint_of(sweep *s, bl_value v) { return bl_ad_or_zero(s->b, ADJOINT(s, v), v->type); }

static void add_to(sweep *s, bl_value v, bl_value adjoint) {
    if (BL_ACTIVE(s->a, v)) ADJOINT(s, v) = bl_ad_sum(s->b, ADJOINT(s, v), adjoint);
}

static bl_value shadow_of(sweep *s, bl_value mem) {
    if (!bl_is_result_of(mem, BL_OP_dual)) return ADJOINT(s, mem);
    return recall(s, bl_ad_shadow_in(mem, s->direction, s->directions));
}

/* These three go through every direction of each value. add_each gives what it has not used. */
static bl_values with_adjoints(sweep *s, bl_values list, bl_values values) {
    for (uint32_t i = 0; i < values.count; i++)
        EACH_DIRECTION (s) BL_APPEND(s->b->scratch, list, adjoint_of(s, values.items[i]));
    return list;
}

static void set_adjoints(sweep *s, bl_values values, const bl_value *adjoints) {
    for (uint32_t i = 0; i < values.count; i++)
        EACH_DIRECTION (s) ADJOINT(s, values.items[i]) = *adjoints++;
}

static const bl_value *add_each(sweep *s, bl_value v, const bl_value *adjoints) {
    EACH_DIRECTION (s) add_to(s, v, *adjoints++);
    return adjoints;
}

static void reverse_plain(sweep *s, const bl_inst *inst) {
    bl_builder *b = s->b;
    bl_value seed = ADJOINT(s, inst->results[0]);
    for (uint32_t k = 0; seed && k < inst->arg_count; k++) {
        bl_value arg = inst->args[k], zero = bl_zero(b, seed->type);
        if (!BL_ACTIVE(s->a, arg) || !bl_ad_carries(inst, k)) continue;
        if (inst->op == BL_OP_select)
            add_to(s, arg,
                   BL_OP(b, select, recall(s, inst->args[0]), k == 1 ? seed : zero, k == 1 ? zero : seed));
        else if (bl_op_is(inst->op, BL_ON_FLOATS) || inst->op == BL_OP_call)
            add_to(s, arg, bl_ad_scale(b, inst, k, seed, bl_ad_recall, s->saver));
        else add_to(s, arg, bl_cast(b, BL_OP_convert, arg->type, seed));
    }
}

/* --- Memory --- */

/* The operands with which an access would start at its value `first` in the shadow. */
static bl_values shadow_operands(sweep *s, const bl_inst *access, uint32_t first) {
    bl_builder *b = s->b;
    bl_values args = BL_NO_VALUES;
    BL_APPEND(b->scratch, args, shadow_of(s, access->args[BL_ARG_MEM]));
    BL_APPEND(b->scratch, args,
              BL_OP(b, iadd, recall(s, access->args[BL_ARG_INDEX]), bl_i32(b, first * access->bits)));
    BL_APPEND(b->scratch, args, recall(s, access->args[BL_ARG_MASK]));
    return args;
}

static bl_value *emit_access(sweep *s, bl_op op, const bl_inst *like, bl_values args, bl_values results) {
    bl_inst form = {.op = op, .bits = like->bits, .args = args.items, .arg_count = args.count};
    form.result_count = results.count;
    return bl_emit(s->b, &form, bl_types_of(s->b, results));
}

/* Narrows `values` to the span of the active ones, and gives how many came before it. */
static uint32_t trim(const sweep *s, bl_values *values) {
    uint32_t first = 0;
    while (values->count && !BL_ACTIVE(s->a, values->items[values->count - 1])) values->count--;
    while (first < values->count && !BL_ACTIVE(s->a, values->items[first])) first++;
    *values = bl_values_at(values->items + first, values->count - first);
    return first;
}

/* One accumulate. In its gaps goes -0, which leaves any float as it is, so that the folder can drop it. */
static void reverse_read(sweep *s, const bl_inst *access) {
    bl_values read = bl_values_at(access->results, access->result_count);
    uint32_t first = trim(s, &read);
    if (!read.count) return;
    bl_values args = shadow_operands(s, access, first);
    for (uint32_t i = 0; i < read.count; i++) {
        bl_value adjoint = ADJOINT(s, read.items[i]);
        BL_APPEND(s->b->scratch, args, adjoint ? adjoint : bl_float(s->b, read.items[0]->type, -0.0));
    }
    emit_access(s, BL_OP_accumulate, access, args, BL_NO_VALUES);
}

static void reverse_write(sweep *s, const bl_inst *access) {
    bl_values written = bl_values_at(access->args + BL_ARG_VALUES, access->arg_count - BL_ARG_VALUES);
    if (access->op == BL_OP_store && access->bits == 0) /* the last value overwrites the others */
        written = bl_values_at(written.items + written.count - 1, 1);
    uint32_t first = trim(s, &written);
    if (!written.count) return;
    bl_value *taken = emit_access(s, BL_OP_load, access, shadow_operands(s, access, first), written);
    for (uint32_t i = 0; i < written.count; i++) add_to(s, written.items[i], taken[i]);
}

static void reverse_access(sweep *s, const bl_inst *access) {
    reverse_write(s, access);
    reverse_read(s, access);
    if (access->op != BL_OP_store) return;
    bl_values args = shadow_operands(s, access, 0);
    for (uint32_t i = BL_ARG_VALUES; i < access->arg_count; i++)
        BL_APPEND(s->b->scratch, args, bl_zero(s->b, access->args[i]->type));
    emit_access(s, BL_OP_store, access, args, BL_NO_VALUES);
}

/* The adjoint of a pop is a push, and that of a push is a pop. */
static void reverse_tape(sweep *s, const bl_inst *inst) {
    const bl_ad_channel *channel = bl_ad_channel_of(s->a, inst);
    bool push = inst->op == BL_OP_push;
    bl_values moved = BL_NO_VALUES;
    for (uint32_t i = 0; i < channel->values.count; i++)
        if (channel->slots[i].active)
            BL_APPEND(s->b->scratch, moved, push ? inst->args[i] : inst->results[i]);
    bl_values adjoints = with_adjoints(s, BL_NO_VALUES, moved);
    if (!push) {
        bl_ad_push(s->b, channel->derived_bits, adjoints);
        return;
    }
    const bl_value *popped = bl_ad_pop(s->b, channel->derived_bits, adjoints);
    for (uint32_t i = 0; i < moved.count; i++) popped = add_each(s, moved.items[i], popped);
}

static bl_values with_result_adjoints(sweep *s, bl_values list, const bl_inst *call) {
    for (uint32_t i = 0; i < call->result_count; i++)
        if (bl_is_float(call->results[i]->type)) list = with_adjoints(s, list, BL_VALUES(call->results[i]));
    return list;
}

static void reverse_by_rule(sweep *s, const bl_inst *call) {
    bl_values seeds = with_result_adjoints(s, BL_NO_VALUES, call);
    const bl_value *adjoints =
        bl_ad_apply_rule(s->b, call->callee->rule->back, call, seeds, bl_ad_recall, s->saver).items;
    for (uint32_t i = 0; i < call->arg_count; i++)
        if (bl_is_float(call->args[i]->type)) adjoints = add_each(s, call->args[i], adjoints);
}

static void reverse_call(sweep *s, const bl_inst *call) {
    const bl_ad_job *callee = bl_ad_callee_of(s->a, call);
    bl_values args = BL_NO_VALUES;
    for (uint32_t i = 0; i < call->arg_count; i++)
        if (callee->active[i] && call->args[i]->type == BL_MEM)
            EACH_DIRECTION (s) BL_APPEND(s->b->scratch, args, shadow_of(s, call->args[i]));
    const bl_value *adjoints = bl_call(s->b, callee->back, with_result_adjoints(s, args, call));
    for (uint32_t i = 0; i < call->arg_count; i++)
        if (callee->active[i] && call->args[i]->type != BL_MEM)
            adjoints = add_each(s, call->args[i], adjoints);
}

/* --- Control --- */

static void reverse_region(sweep *s, const bl_region *region);

static void list_if_outer(sweep *s, bl_values *out, const bl_inst *control, bl_value v) {
    if (!BL_ACTIVE(s->a, v) || v->region->depth > control->parent->depth || s->listed_by[v->id] == control)
        return;
    s->listed_by[v->id] = control;
    BL_APPEND(s->b->scratch, *out, v);
}

/* Lists the values from outside `control` to whose adjoints the regions of `inst` add. */
static void list_outer(sweep *s, bl_values *out, const bl_inst *control, const bl_inst *inst) {
    for (uint32_t r = 0; r < inst->region_count; r++) {
        const bl_region *region = inst->regions[r];
        bool loop = inst->op == BL_OP_loop;
        for (uint32_t i = 0; i < inst->result_count; i++)
            if (BL_ACTIVE(s->a, inst->results[i]) || (loop && BL_ACTIVE(s->a, region->params[i])))
                list_if_outer(s, out, control, region->yields[i + loop]);
        BL_EACH_INST (inner, region) {
            if (!BL_ACTIVE(s->a, inner)) continue;
            for (uint32_t k = 0; k < inner->arg_count; k++) list_if_outer(s, out, control, inner->args[k]);
            list_outer(s, out, control, inner);
        }
    }
}

static bool may_use_tape(const sweep *s, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        if (!BL_ACTIVE(s->a, inst)) continue;
        if (inst->op == BL_OP_loop || inst->op == BL_OP_call || inst->op == BL_OP_push ||
            inst->op == BL_OP_pop)
            return true;
        for (uint32_t i = 0; i < inst->region_count; i++)
            if (may_use_tape(s, inst->regions[i])) return true;
    }
    return false;
}

/* Chooses the same region among the regions in the opposite order. */
static bl_value flipped(bl_builder *b, const bl_inst *branch, bl_value selector) {
    if (branch->op == BL_OP_if) return bl_not(b, selector);
    bl_value last = bl_i32(b, branch->region_count - 1);
    return BL_OP(b, select, BL_OP(b, ult, selector, last), BL_OP(b, isub, last, selector), bl_i32(b, 0));
}

static void reverse_branch(sweep *s, const bl_inst *branch) {
    bl_builder *b = s->b;
    uint32_t count = branch->region_count, taping = 0;
    for (uint32_t r = 0; r < count; r++) taping += may_use_tape(s, branch->regions[r]);
    bl_values outer = BL_NO_VALUES;
    list_outer(s, &outer, branch, branch);
    bl_values before = BL_NO_VALUES;
    for (uint32_t i = 0; i < outer.count; i++)
        EACH_DIRECTION (s) BL_APPEND(b->scratch, before, ADJOINT(s, outer.items[i]));
    bl_region **regions = BL_NEW(b->scratch, bl_region *, count);
    for (uint32_t r = 0; r < count; r++) {
        const bl_region *source = branch->regions[taping > 1 ? count - 1 - r : r];
        set_adjoints(s, outer, before.items);
        bl_open(b);
        bl_ad_restore(s->saver, source);
        for (uint32_t i = 0; i < branch->result_count; i++)
            EACH_DIRECTION (s) add_to(s, source->yields[i], ADJOINT(s, branch->results[i]));
        reverse_region(s, source);
        regions[r] = bl_close(b, with_adjoints(s, BL_NO_VALUES, outer));
    }
    b->place = branch->place;
    bl_value selector = recall(s, branch->args[0]);
    if (taping > 1) selector = flipped(b, branch, selector);
    set_adjoints(s, outer, bl_branch_like(b, branch, selector, regions));
}

/* Takes the adjoints of `outer` and then of what the trip yields for `params`; gives those of `outer` and
 * then of `params`. */
static bl_values reverse_trip(sweep *s, const bl_region *source, bl_values outer, bl_values params,
                              const bl_value *state) {
    set_adjoints(s, outer, state);
    state += (size_t)outer.count * s->directions;
    for (uint32_t i = 0; i < params.count; i++)
        state = add_each(s, source->yields[params.items[i]->index + 1], state);
    reverse_region(s, source);
    return with_adjoints(s, with_adjoints(s, BL_NO_VALUES, outer), params);
}

static void reverse_loop(sweep *s, const bl_inst *loop) {
    bl_builder *b = s->b;
    const bl_region *source = loop->regions[0];
    bl_values outer = BL_NO_VALUES, params = BL_NO_VALUES, initial = BL_NO_VALUES, yields = BL_NO_VALUES;
    list_outer(s, &outer, loop, loop);
    bl_value trips = bl_ad_recall_trips(s->saver, loop);
    bool has_lanes = !s->a->program->raw;
    BL_APPEND(b->scratch, initial, has_lanes ? BL_OP(b, lanes_max, trips) : trips);
    initial = with_adjoints(s, initial, outer);
    for (uint32_t i = 0; i < loop->arg_count; i++) {
        if (!BL_ACTIVE(s->a, loop->results[i]) && !BL_ACTIVE(s->a, source->params[i])) continue;
        BL_APPEND(b->scratch, params, source->params[i]);
        initial = with_adjoints(s, initial, BL_VALUES(loop->results[i]));
    }

    bl_region *body = bl_open_loop(b, initial);
    bl_ad_restore(s->saver, source);
    bl_value one = bl_constant(b, trips->type, 1), left = body->params[0], trip = BL_OP(b, isub, left, one);
    bl_values state = bl_values_at(body->params + 1, initial.count - 1);
    s->saver->copier.map[source->id] = trip;
    if (has_lanes) bl_open(b);
    bl_values next = reverse_trip(s, source, outer, params, state.items);
    b->place = loop->place;
    if (has_lanes) {
        bl_region *work = bl_close(b, next);
        next.items = bl_if(b, BL_OP(b, ult, trip, trips), work, bl_yielding(b, state));
    }
    BL_APPEND(b->scratch, yields, has_lanes ? BL_OP(b, ult, one, left) : BL_OP(b, ine, left, one));
    BL_APPEND(b->scratch, yields, trip);
    for (uint32_t i = 0; i < state.count; i++) BL_APPEND(b->scratch, yields, next.items[i]);
    bl_value *results = bl_loop(b, initial, bl_close(b, yields)) + 1;

    set_adjoints(s, outer, results);
    for (uint32_t i = 0; i < params.count; i++)
        if (BL_ACTIVE(s->a, params.items[i]))
            add_each(s, loop->args[params.items[i]->index],
                     results + (size_t)(outer.count + i) * s->directions);
}

static void reverse_region(sweep *s, const bl_region *region) {
    /* Nothing reads a local after its region, so its shadow can start here, as zeros. */
    BL_EACH_INST (inst, region) {
        s->b->place = inst->place;
        if (inst->op == BL_OP_local && bl_ad_has_shadow(s->a, inst->results[0]))
            EACH_DIRECTION (s) ADJOINT(s, inst->results[0]) = bl_local(s->b, inst->bits, 0);
    }
    BL_EACH_INST_BACKWARDS (inst, region) {
        if (!BL_ACTIVE(s->a, inst)) continue;
        s->b->place = inst->place;
        if (inst->op == BL_OP_loop) reverse_loop(s, inst);
        else if (inst->region_count) reverse_branch(s, inst);
        else if (inst->op == BL_OP_call && bl_ad_always_runs(inst->callee->rule)) reverse_by_rule(s, inst);
        else if (inst->op == BL_OP_call && !inst->callee->rule) reverse_call(s, inst);
        else if (inst->op == BL_OP_push || inst->op == BL_OP_pop) reverse_tape(s, inst);
        else if (bl_op_is(inst->op, BL_IS_ACCESS))
            EACH_DIRECTION (s) reverse_access(s, inst);
        else
            EACH_DIRECTION (s) reverse_plain(s, inst);
    }
}

/* --- The function --- */

/* `seeds` are the shadows and then the results' adjoints. Appends the parameters' adjoints to `results`. */
static bl_values reverse_body(bl_saver *saver, const bool *active, const bl_value *seeds, bl_values results) {
    const bl_func *source = saver->activity->func;
    const bl_region *body = source->body;
    bl_builder *b = saver->copier.b;
    sweep s = {
        .a = saver->activity, .saver = saver, .b = b, .directions = saver->activity->program->directions};
    s.adjoints = BL_NEW(b->scratch, bl_value, (size_t)source->id_count * s.directions);
    s.listed_by = BL_NEW(b->scratch, const bl_inst *, source->id_count);
    for (uint32_t i = 0; i < body->param_count; i++)
        if (active[i] && body->params[i]->type == BL_MEM)
            EACH_DIRECTION (&s) ADJOINT(&s, body->params[i]) = *seeds++;
    for (uint32_t i = 0; i < body->yield_count; i++)
        if (bl_is_float(body->yields[i]->type)) seeds = add_each(&s, body->yields[i], seeds);
    reverse_region(&s, body);
    for (uint32_t i = 0; i < body->param_count; i++)
        if (active[i] && body->params[i]->type != BL_MEM)
            results = with_adjoints(&s, results, BL_VALUES(body->params[i]));
    return results;
}

static void rehearse(bl_saver *saver, const bl_ad_job *job, bl_builder *b) {
    const bl_func *like = job->back ? job->back : job->func;
    bl_value *params = bl_begin(b, bl_func_new(&saver->activity->program->work, like->name, like->signature));
    saver->copier = bl_copier_new(b, saver->activity->func, NULL, NULL);
    reverse_body(saver, job->active, params + (job->back ? 0 : job->source->signature.param_count),
                 BL_NO_VALUES);
    bl_ad_plan(saver);
}

void bl_ad_build_reverse(const bl_activity *activity, const bl_ad_job *job) {
    bl_saver *saver = bl_ad_saver_new(activity, job->back != NULL);
    bl_builder b;
    rehearse(saver, job, &b);
    bl_value *params = bl_begin(&b, job->func), *seeds = params + job->source->signature.param_count;
    bl_values results = bl_ad_record(saver, &b, params);
    if (job->back) {
        bl_finish(&b, results);
        results = BL_NO_VALUES;
        seeds = bl_begin(&b, job->back);
        saver->copier = bl_copier_new(&b, activity->func, NULL, NULL);
        bl_ad_restore(saver, activity->func->body);
    }
    bl_finish(&b, reverse_body(saver, job->active, seeds, results));
}
