#include "passes/ad/saving.h"

#include "passes/ad/rules.h"

/* In instructions. A tape costs memory as well as time, whereas a branch's result costs at most a spill.
 * Memory cannot be saved, and so is rebuilt at almost any cost. The limits also bound recall's recursion. */
enum { MAX_IN_BRANCH = 2, MAX_IN_LOOP = 10, MAX_FOR_ADDRESS = 32, MAX_FOR_MEMORY = 64, TOO_DEAR = UINT8_MAX };

bl_saver *bl_ad_saver_new(const bl_activity *a, bool split) {
    uint32_t count = a->func->id_count;
    bl_saver *s = BL_NEW(a->arena, bl_saver, 1);
    *s = (bl_saver){.activity = a,
                    .split = split,
                    .rehearsing = true,
                    .wanted = BL_NEW(a->arena, bool, count),
                    .cost = BL_NEW(a->arena, uint8_t, count),
                    .trips = BL_NEW(a->arena, bl_value, count),
                    .saved = BL_NEW(a->arena, bl_values, count),
                    .tags = BL_NEW(a->arena, uint64_t, count)};
    return s;
}

static bool is_at_hand(const bl_saver *s, bl_value v) {
    return !v->region || (v->region->depth == 0 && !s->split);
}

/* What a loop's parameter grows by on each trip, if it is a counter. */
static bl_value step_of(bl_value param) {
    if (!param->region->owner) return NULL;
    bl_value next = param->region->yields[param->index + 1];
    if (!bl_is_result_of(next, BL_OP_iadd) && !bl_is_result_of(next, BL_OP_offset)) return NULL;
    bl_value *terms = next->inst->args, step = terms[terms[0] == param];
    return terms[terms[0] != param] == param && !bl_region_holds(param->region, step->region) ? step : NULL;
}

static bl_value start_of(bl_value param) { return param->region->owner->args[param->index]; }

/* --- What each value costs. `taped` is the innermost region that would push it, or NULL. --- */

static bool is_cheap(const bl_inst *inst, const bl_region *taped) {
    switch (inst->op) {
    case BL_OP_div:
    case BL_OP_sqrt:
    case BL_OP_sdiv:
    case BL_OP_udiv:
    case BL_OP_srem:
    case BL_OP_urem: return taped;
    case BL_OP_load: return taped && bl_mem_flags(inst->args[BL_ARG_MEM]) & (BL_READ_ONLY | BL_STABLE);
    case BL_OP_offset:
    case BL_OP_select:
    case BL_OP_convert:
    case BL_OP_uconvert:
    case BL_OP_bitcast: return true;
    default: return bl_op_is(inst->op, BL_ON_FLOATS | BL_ON_INTS) && !bl_op_is(inst->op, BL_IS_MATH);
    }
}

/* An operand is free if it is saved anyway, or can be saved once for all trips. */
static uint32_t price(const bl_saver *s, bl_value v, const bl_region *taped) {
    if (is_at_hand(s, v)) return 0;
    if (s->activity->program->raw) { /* LLVM will hoist what a loop does not change, and fold addresses */
        if (taped && v->region->depth < taped->depth) return 0;
        if (v->type == BL_MEM) return 1;
    }
    if (s->cost[v->id] != TOO_DEAR || v->type == BL_MEM) return s->cost[v->id];
    return s->wanted[v->id] || (taped && v->region->depth < taped->depth) ? 0 : TOO_DEAR;
}

static uint8_t cost_of_result(const bl_saver *s, const bl_inst *inst, const bl_region *taped) {
    bool memory = bl_op_is(inst->op, BL_IS_PLAIN) && inst->results[0]->type == BL_MEM;
    if (!memory && !is_cheap(inst, taped)) return TOO_DEAR;
    bool is_address =
        s->activity->program->raw && (inst->results[0]->type == BL_PTR || inst->results[0]->type == BL_I64);
    uint32_t cost = 1, limit = memory       ? MAX_FOR_MEMORY
                               : !taped     ? MAX_IN_BRANCH
                               : is_address ? MAX_FOR_ADDRESS
                                            : MAX_IN_LOOP;
    /* The fields of a struct share one saved pointer. */
    bool shares = inst->op == BL_OP_offset && bl_is_constant(inst->args[1]);
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        bl_value operand = bl_ad_operand(inst, i);
        uint32_t more = price(s, operand, taped);
        bool saved_instead = (memory || shares) && operand->type != BL_MEM && more == TOO_DEAR;
        if (!saved_instead) cost += more;
    }
    return cost <= limit ? cost : TOO_DEAR;
}

static uint8_t cost_of_param(const bl_saver *s, bl_value param) {
    bl_value step = step_of(param);
    if (!step) return TOO_DEAR;
    uint32_t cost = 1 + price(s, start_of(param), param->region) + price(s, step, param->region);
    return cost <= MAX_IN_LOOP ? cost : TOO_DEAR;
}

static void find_costs(bl_saver *s, const bl_region *region, const bl_region *taped) {
    for (uint32_t i = 0; i < region->param_count; i++)
        s->cost[region->params[i]->id] = cost_of_param(s, region->params[i]);
    BL_EACH_INST (inst, region) {
        uint8_t cost = cost_of_result(s, inst, taped);
        s->cost[inst->id] = cost;
        for (uint32_t i = 0; i < inst->result_count; i++) s->cost[inst->results[i]->id] = cost;
        for (uint32_t i = 0; i < inst->region_count; i++)
            find_costs(s, inst->regions[i], inst->op == BL_OP_loop ? inst->regions[i] : taped);
    }
}

/* --- What is saved where. Backwards, since a recomputed value wants its operands. --- */

/* Says whether the value is to be recomputed. */
static bool settle(bl_saver *s, bl_value v, bl_place place) {
    if (!s->wanted[v->id] || is_at_hand(s, v)) return false;
    if (s->cost[v->id] != TOO_DEAR) return true;
    if (v->type == BL_MEM)
        bl_throw_at(BL_UNSUPPORTED, place,
                    "cannot differentiate: a shadow is local to a branch, a loop or a recursive function, "
                    "or is chosen there at run time");
    BL_APPEND(s->activity->arena, s->saved[v->region->id], v);
    return false;
}

static uint32_t tape_for(const bl_saver *s, uint32_t level, bl_place place) {
    uint32_t unused[BL_TAPE_COUNT], count = 0;
    for (uint32_t tape = 0; tape < BL_TAPE_COUNT; tape++)
        if (!(s->activity->program->used_tapes >> tape & 1)) unused[count++] = tape;
    if (!count) bl_throw_at(BL_UNSUPPORTED, place, "cannot differentiate: all the tapes are in use");
    return unused[s->activity->program->raw ? 0 : level % count];
}

/* `level` counts the regions that push, up to and with this one. */
static void plan_region(bl_saver *s, const bl_region *region, uint32_t level) {
    bl_place place = region->owner   ? region->owner->place
                     : region->first ? region->first->place
                                     : (bl_place){0};
    BL_EACH_INST_BACKWARDS (inst, region) {
        bool recomputed = false, loop = inst->op == BL_OP_loop;
        for (uint32_t i = 0; i < inst->result_count; i++)
            recomputed |= settle(s, inst->results[i], inst->place);
        for (uint32_t i = 0; recomputed && i < inst->arg_count; i++)
            s->wanted[bl_ad_operand(inst, i)->id] = true;
        if (s->trips[inst->id]) settle(s, s->trips[inst->id], inst->place);
        for (uint32_t r = 0; r < inst->region_count; r++) {
            plan_region(s, inst->regions[r], level + loop);
            bl_values inner = s->saved[inst->regions[r]->id];
            for (uint32_t i = 0; !s->tags[inst->regions[r]->id] && i < inner.count; i++)
                BL_APPEND(s->activity->arena, s->saved[region->id], inner.items[i]);
        }
    }
    for (uint32_t i = 0; i < region->param_count; i++) {
        bl_value param = region->params[i];
        if (settle(s, param, place)) s->wanted[start_of(param)->id] = s->wanted[step_of(param)->id] = true;
    }
    bool pushes = region->owner ? region->owner->op == BL_OP_loop : s->split;
    pushes |= level > 0 && s->activity->program->raw;
    if (pushes && s->saved[region->id].count)
        s->tags[region->id] = bl_ad_new_tag(s->activity->program, tape_for(s, level - 1, place));
}

void bl_ad_plan(bl_saver *s) {
    const bl_region *body = s->activity->func->body;
    find_costs(s, body, s->split ? body : NULL);
    plan_region(s, body, s->split);
    s->rehearsing = false;
}

/* --- Recall. The builder merges what is recomputed twice. --- */

static bl_value recompute_counter(bl_saver *s, bl_value param) {
    bl_builder *b = s->copier.b;
    bl_value trip = bl_cast(b, BL_OP_uconvert, step_of(param)->type, s->copier.map[param->region->id]);
    bl_value distance = BL_OP(b, imul, trip, bl_ad_recall(s, step_of(param)));
    bl_value start = bl_ad_recall(s, start_of(param));
    return param->type == BL_PTR ? BL_OP(b, offset, start, distance) : BL_OP(b, iadd, start, distance);
}

bl_value bl_ad_recall(void *saver, bl_value v) {
    bl_saver *s = saver;
    if (s->rehearsing) {
        s->wanted[v->id] = true;
        return bl_undefined(s->copier.b, v->type);
    }
    if (!s->wanted[v->id]) bl_throw(BL_INTERNAL, "the reverse sweep needs a value that it did not ask for");
    if (is_at_hand(s, v) || s->cost[v->id] == TOO_DEAR) return bl_copied(&s->copier, v);
    if (!v->inst) return recompute_counter(s, v);
    bl_value args[3];
    for (uint32_t i = 0; i < v->inst->arg_count; i++) args[i] = bl_ad_recall(s, bl_ad_operand(v->inst, i));
    return bl_emit_like(s->copier.b, v->inst, bl_values_at(args, v->inst->arg_count))[v->index];
}

bl_value bl_ad_recall_trips(bl_saver *s, const bl_inst *loop) {
    bl_value *trips = &s->trips[loop->id];
    if (!*trips) {
        *trips = BL_NEW(s->activity->arena, struct bl_definition, 1);
        **trips = (struct bl_definition){.id = loop->id, .type = bl_ad_trip_type(s), .region = loop->parent};
    }
    return bl_ad_recall(s, *trips);
}
