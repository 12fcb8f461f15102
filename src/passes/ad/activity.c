/* Of the floats that depend on a source, finds those that a result or active memory depends on. */
#include "passes/ad/activity.h"

#include "passes/ad/rules.h"

static bool have_same_types(bl_values x, bl_values y) {
    for (uint32_t i = 0; x.count == y.count && i < x.count; i++)
        if (x.items[i]->type != y.items[i]->type) return false;
    return x.count == y.count;
}

bl_ad_channel *bl_ad_channel_of(const bl_activity *a, const bl_inst *inst) {
    bl_ad_program *p = a->program;
    bl_values values = inst->op == BL_OP_push ? bl_values_at(inst->args, inst->arg_count)
                                              : bl_values_at(inst->results, inst->result_count);
    for (uint32_t i = 0; i < p->channels.count; i++) {
        bl_ad_channel *known = p->channels.items[i];
        if (known->bits == inst->bits && have_same_types(known->values, values)) return known;
    }
    bl_ad_channel *channel = BL_NEW(a->arena, bl_ad_channel, 1);
    *channel = (bl_ad_channel){inst->bits, bl_ad_new_tag(p, inst->bits % BL_TAPE_COUNT), values,
                               BL_NEW(a->arena, bl_ad_mark, values.count)};
    /* Functions are analysed one by one, so between them every float on a tape counts as active. */
    for (uint32_t i = 0; p->tapes_cross_calls && i < values.count; i++)
        channel->slots[i].varied = channel->slots[i].active = bl_is_float(values.items[i]->type);
    BL_APPEND(a->arena, p->channels, channel);
    return channel;
}

bool bl_ad_holds_source(const bl_activity *a, const bl_func *callee) {
    if (callee->rule) return bl_ad_always_runs(callee->rule);
    const bl_ad_summary *s = bl_ad_summarise(a->program, callee);
    return s->has_dual || s->tapes;
}

const bl_ad_job *bl_ad_callee_of(const bl_activity *a, const bl_inst *call) {
    bool *active = BL_NEW(a->arena, bool, call->arg_count);
    for (uint32_t i = 0; i < call->arg_count; i++)
        active[i] = BL_ACTIVE(a, call->args[i]) || bl_ad_has_shadow(a, call->args[i]);
    return bl_ad_job_for(a->program, call->callee, active);
}

static bool activate(bl_activity *a, bl_ad_mark *mark) {
    a->changes += mark->varied && !mark->active;
    return mark->active = mark->varied;
}

static bool use(bl_activity *a, bl_value v) { return bl_is_float(v->type) && activate(a, &a->marks[v->id]); }

static bool has_active_result(const bl_activity *a, const bl_inst *inst) {
    for (uint32_t i = 0; i < inst->result_count; i++)
        if (BL_ACTIVE(a, inst->results[i])) return true;
    return false;
}

static void use_region(bl_activity *a, const bl_region *region);

static void use_loop(bl_activity *a, const bl_inst *loop) {
    const bl_region *body = loop->regions[0];
    uint32_t before;
    do {
        before = a->changes;
        for (uint32_t i = 0; i < loop->arg_count; i++)
            if (BL_ACTIVE(a, loop->results[i]) || BL_ACTIVE(a, body->params[i])) use(a, body->yields[i + 1]);
        use_region(a, body);
    } while (a->changes != before);
    for (uint32_t i = 0; i < loop->arg_count; i++)
        if (BL_ACTIVE(a, body->params[i])) use(a, loop->args[i]);
}

static void use_branch(bl_activity *a, const bl_inst *branch) {
    for (uint32_t r = 0; r < branch->region_count; r++) {
        for (uint32_t i = 0; i < branch->result_count; i++)
            if (BL_ACTIVE(a, branch->results[i])) use(a, branch->regions[r]->yields[i]);
        use_region(a, branch->regions[r]);
    }
}

static void use_access(bl_activity *a, const bl_inst *inst) {
    bl_value mem = inst->args[BL_ARG_MEM];
    if (bl_ad_has_shadow(a, mem))
        for (uint32_t i = BL_ARG_VALUES; i < inst->arg_count; i++) use(a, inst->args[i]);
    if (bl_ad_is_own_local(a, mem) && has_active_result(a, inst)) activate(a, &a->contents[mem->id]);
}

static void use_tape(bl_activity *a, const bl_inst *inst) {
    bl_ad_mark *slots = bl_ad_channel_of(a, inst)->slots;
    for (uint32_t i = 0; i < inst->result_count; i++)
        if (BL_ACTIVE(a, inst->results[i])) activate(a, &slots[i]);
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (slots[i].active) use(a, inst->args[i]);
}

static void use_call(bl_activity *a, const bl_inst *call) {
    if (!a->marks[call->id].varied) return;
    bool matters = has_active_result(a, call) || bl_ad_holds_source(a, call->callee);
    for (uint32_t i = 0; i < call->arg_count; i++) matters |= bl_ad_has_shadow(a, call->args[i]);
    if (!matters) return;
    activate(a, &a->marks[call->id]);
    for (uint32_t i = 0; i < call->arg_count; i++) {
        use(a, call->args[i]);
        if (bl_ad_is_own_local(a, call->args[i])) activate(a, &a->contents[call->args[i]->id]);
    }
}

static void use_region(bl_activity *a, const bl_region *region) {
    BL_EACH_INST_BACKWARDS (inst, region) {
        if (inst->op == BL_OP_loop) use_loop(a, inst);
        else if (inst->region_count) use_branch(a, inst);
        else if (inst->op == BL_OP_call) use_call(a, inst);
        else if (inst->op == BL_OP_push || inst->op == BL_OP_pop) use_tape(a, inst);
        else if (bl_op_is(inst->op, BL_IS_ACCESS)) use_access(a, inst);
        else if (has_active_result(a, inst))
            for (uint32_t i = 0; i < inst->arg_count; i++)
                if (bl_ad_carries(inst, i)) use(a, inst->args[i]);
    }
}

static bool has_active_effect(const bl_activity *a, const bl_inst *inst) {
    bool active = false;
    if (inst->op == BL_OP_push || inst->op == BL_OP_pop) {
        const bl_ad_channel *channel = bl_ad_channel_of(a, inst);
        for (uint32_t i = 0; i < channel->values.count; i++) active |= channel->slots[i].active;
    } else if (bl_op_is(inst->op, BL_IS_ACCESS) && bl_ad_has_shadow(a, inst->args[BL_ARG_MEM])) {
        active = inst->op == BL_OP_store; /* even a constant overwrites a derivative */
        for (uint32_t i = BL_ARG_VALUES; i < inst->arg_count; i++) active |= BL_ACTIVE(a, inst->args[i]);
    }
    return active;
}

static bool mark_instructions(bl_activity *a, const bl_region *region) {
    bool any = false;
    BL_EACH_INST (inst, region) {
        bool *active = &a->marks[inst->id].active;
        *active |= has_active_result(a, inst) || has_active_effect(a, inst);
        for (uint32_t i = 0; i < inst->region_count; i++) *active |= mark_instructions(a, inst->regions[i]);
        any |= *active;
    }
    return any;
}

const bl_activity *bl_ad_analyse(bl_ad_program *p, const bl_func *func, const bool *active, bool callee) {
    bl_arena *arena = &p->work.arena;
    bl_activity *a = BL_NEW(arena, bl_activity, 1);
    *a = (bl_activity){.program = p,
                       .func = func,
                       .arena = arena,
                       .marks = BL_NEW(arena, bl_ad_mark, func->id_count),
                       .contents = BL_NEW(arena, bl_ad_mark, func->id_count),
                       .escapes = BL_NEW(arena, bool, func->id_count)};
    const bl_region *body = func->body;
    for (uint32_t i = 0; i < body->param_count; i++) a->marks[body->params[i]->id].varied = active[i];
    bl_ad_find_varied(a, callee);
    for (uint32_t i = 0; i < body->yield_count; i++) use(a, body->yields[i]);
    use_region(a, body);
    mark_instructions(a, body);
    return a;
}
