/* Forward mode: a copy of the primal, with each active instruction followed by its tangent. */
#include "passes/ad/modes.h"
#include "passes/ad/rules.h"

typedef struct sweep {
    const bl_activity *a;
    bl_copier c;
    bl_value *tangents; /* by id and direction, NULL for zero; for memory, its shadow */
    uint32_t direction, directions;
} sweep;

#define TANGENT(s, v) ((s)->tangents[(size_t)(v)->id * (s)->directions + (s)->direction])

static bl_value primal(void *user, bl_value v) { return bl_copied(&((sweep *)user)->c, v); }

/* An undefined value's tangent is undefined too, so that the two fold alike. */
static bl_value tangent_of(sweep *s, bl_value v) {
    if (bl_is_result_of(v, BL_OP_dual)) return primal(s, bl_ad_shadow_in(v, s->direction, s->directions));
    if (v->kind == BL_UNDEFINED) return bl_undefined(s->c.b, v->type);
    return bl_ad_or_zero(s->c.b, TANGENT(s, v), v->type);
}

/* Tangents travel after the values, for those that are `chosen`. */
static bl_values with_tangents(sweep *s, bl_values list, const bl_value *values, const bool *chosen,
                               uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (chosen[i])
            EACH_DIRECTION (s) BL_APPEND(s->c.b->scratch, list, tangent_of(s, values[i]));
    return list;
}

static void bind(sweep *s, const bl_value *values, const bool *chosen, uint32_t count,
                 const bl_value *built) {
    bl_bind(&s->c, values, built, count);
    built += count;
    for (uint32_t i = 0; i < count; i++)
        if (chosen[i])
            EACH_DIRECTION (s) TANGENT(s, values[i]) = *built++;
}

static bool *floats_among(sweep *s, const bl_value *values, uint32_t count) {
    bool *chosen = BL_NEW(s->c.b->scratch, bool, count);
    for (uint32_t i = 0; i < count; i++) chosen[i] = bl_is_float(values[i]->type);
    return chosen;
}

static bl_value plain_tangent(sweep *s, const bl_inst *inst) {
    bl_builder *b = s->c.b;
    bl_value *args = inst->args, sum = NULL;
    if (inst->op == BL_OP_select)
        return BL_OP(b, select, primal(s, args[0]), tangent_of(s, args[1]), tangent_of(s, args[2]));
    if (inst->op == BL_OP_convert || inst->op == BL_OP_uconvert)
        return bl_cast(b, BL_OP_convert, inst->results[0]->type, tangent_of(s, args[0]));
    for (uint32_t k = 0; k < inst->arg_count; k++)
        if (TANGENT(s, args[k]) && bl_ad_carries(inst, k))
            sum = bl_ad_sum(b, sum, bl_ad_scale(b, inst, k, TANGENT(s, args[k]), primal, s));
    return sum;
}

/* An access is linear, so its tangent is the same access of the shadow. */
static void forward_access(sweep *s, const bl_inst *access) {
    bl_values args = bl_ad_copy_operands(&s->c, access);
    args.items[BL_ARG_MEM] = tangent_of(s, access->args[BL_ARG_MEM]);
    for (uint32_t i = BL_ARG_VALUES; i < args.count; i++) args.items[i] = tangent_of(s, access->args[i]);
    bl_value *read = bl_emit_like(s->c.b, access, args);
    for (uint32_t i = 0; i < access->result_count; i++)
        if (BL_ACTIVE(s->a, access->results[i])) TANGENT(s, access->results[i]) = read[i];
}

static void forward_tape(sweep *s, const bl_inst *inst) {
    bl_builder *b = s->c.b;
    const bl_ad_channel *channel = bl_ad_channel_of(s->a, inst);
    uint32_t count = channel->values.count;
    bool *chosen = BL_NEW(b->scratch, bool, count);
    for (uint32_t i = 0; i < count; i++) chosen[i] = channel->slots[i].active;
    if (inst->op == BL_OP_push) {
        bl_values args = bl_ad_copy_operands(&s->c, inst);
        bl_ad_push(b, channel->derived_bits, with_tangents(s, args, inst->args, chosen, count));
        return;
    }
    bl_values like = BL_NO_VALUES;
    for (uint32_t i = 0; i < count; i++) BL_APPEND(b->scratch, like, inst->results[i]);
    like = with_tangents(s, like, inst->results, chosen, count);
    bind(s, inst->results, chosen, count, bl_ad_pop(b, channel->derived_bits, like));
}

static void forward_call(sweep *s, const bl_inst *call) {
    const bl_ad_job *job = call->callee->rule ? NULL : bl_ad_callee_of(s->a, call);
    const bool *chosen = job ? job->active : floats_among(s, call->args, call->arg_count);
    bl_values args = with_tangents(s, bl_ad_copy_operands(&s->c, call), call->args, chosen, call->arg_count);
    bind(s, call->results, floats_among(s, call->results, call->result_count), call->result_count,
         bl_call(s->c.b, job ? job->func : call->callee->rule->forward, args));
}

static bool *carried_by(sweep *s, const bl_inst *control) {
    bool *chosen = BL_NEW(s->c.b->scratch, bool, control->result_count);
    for (uint32_t i = 0; i < control->result_count; i++)
        chosen[i] = BL_ACTIVE(s->a, control->results[i]) ||
                    (control->op == BL_OP_loop && BL_ACTIVE(s->a, control->regions[0]->params[i]));
    return chosen;
}

static void forward_branch(sweep *s, const bl_inst *branch) {
    bl_builder *b = s->c.b;
    const bool *chosen = carried_by(s, branch);
    bl_region **regions = BL_NEW(b->scratch, bl_region *, branch->region_count);
    for (uint32_t r = 0; r < branch->region_count; r++) {
        const bl_region *source = branch->regions[r];
        bl_open(b);
        bl_values yields = bl_copy_region(&s->c, source);
        regions[r] = bl_close(b, with_tangents(s, yields, source->yields, chosen, branch->result_count));
    }
    b->place = branch->place;
    bind(s, branch->results, chosen, branch->result_count,
         bl_branch_like(b, branch, primal(s, branch->args[0]), regions));
}

static void forward_loop(sweep *s, const bl_inst *loop) {
    bl_builder *b = s->c.b;
    const bl_region *source = loop->regions[0];
    const bool *chosen = carried_by(s, loop);
    uint32_t count = loop->arg_count;
    bl_values initial = with_tangents(s, bl_copied_all(&s->c, loop->args, count), loop->args, chosen, count);
    bl_region *body = bl_open_loop(b, initial);
    bind(s, source->params, chosen, count, body->params);
    bl_values yields = bl_copy_region(&s->c, source);
    bl_close(b, with_tangents(s, yields, source->yields + 1, chosen, count));
    b->place = loop->place;
    bind(s, loop->results, chosen, count, bl_loop(b, initial, body));
}

static bool forward(bl_copier *c, const bl_inst *inst) {
    sweep *s = c->user;
    if (!BL_ACTIVE(s->a, inst)) {
        if (inst->region_count) return false;
        bl_ad_copy(c, inst);
        if (inst->op == BL_OP_local && bl_ad_has_shadow(s->a, inst->results[0]))
            EACH_DIRECTION (s) TANGENT(s, inst->results[0]) = bl_local(c->b, inst->bits, 0);
    } else if (inst->region_count) {
        (inst->op == BL_OP_loop ? forward_loop : forward_branch)(s, inst);
    } else if (inst->op == BL_OP_call && !bl_ad_has_slopes(inst)) {
        forward_call(s, inst);
    } else if (inst->op == BL_OP_push || inst->op == BL_OP_pop) {
        forward_tape(s, inst);
    } else {
        bl_ad_copy(c, inst);
        EACH_DIRECTION (s) {
            if (bl_op_is(inst->op, BL_IS_ACCESS)) forward_access(s, inst);
            else TANGENT(s, inst->results[0]) = plain_tangent(s, inst);
        }
    }
    return true;
}

void bl_ad_build_forward(const bl_activity *activity, const bl_ad_job *job) {
    const bl_func *source = activity->func;
    const bl_region *body = source->body;
    bl_builder b;
    bl_value *params = bl_begin(&b, job->func);
    sweep s = {.a = activity, .directions = activity->program->directions};
    s.tangents = BL_NEW(b.scratch, bl_value, (size_t)source->id_count * s.directions);
    s.c = bl_copier_new(&b, source, forward, &s);
    bind(&s, body->params, job->active, body->param_count, params);
    bl_values results = bl_ad_copy_body(&s.c, source);
    const bool *floats = floats_among(&s, body->yields, body->yield_count);
    bl_finish(&b, with_tangents(&s, results, body->yields, floats, body->yield_count));
}
