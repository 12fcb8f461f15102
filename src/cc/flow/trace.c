/* Visits every instruction until nothing changes, and then once more to refuse what cannot be followed. */
#include "cc/flow/flow.h"
#include "ir/eval.h"
#include "passes/ad/rules.h"

#include <stdlib.h>

enum { MAX_DEPTH = 8, MAX_STRIDE = 1 << 24 };

static const cc_range ANY = {0, 1};

static void pass(cc_flow *f, bl_value to, bl_value from) {
    cc_pass(f, cc_fact_of(f, to), cc_fact_of(f, from));
}

/* --- Pointers --- */

/* The distance between two pointers into one array is a multiple of its elements' size. */
static cc_range distance(cc_flow *f, bl_value to, bl_value from) {
    cc_range all = {0, 0};
    cc_targets ends = cc_targets_at(f, to), starts = cc_targets_at(f, from);
    CC_EACH (end, ends)
        CC_EACH (start, starts) {
            const cc_declared *d = end->object->declared;
            cc_range gap = cc_subtract_ranges(end->range, start->range);
            if (end->object->home >= CC_GIVEN && start->object->home >= CC_GIVEN)
                all = cc_join_ranges(all, d && d->may_repeat && d == start->object->declared
                                              ? cc_add_ranges(gap, (cc_range){0, d->size})
                                              : ANY);
            else if (end->object == start->object) all = cc_join_ranges(all, gap);
        }
    return all;
}

static bool is_address(bl_value v) {
    return bl_is_result_of(v, BL_OP_bitcast) && v->inst->args[0]->type == BL_PTR;
}

static cc_range range_of(cc_flow *f, bl_value v, int depth) {
    if (!v->region)
        return llabs(bl_signed_of_bits(v->type, v->bits) >> 1) < INT32_MAX
                   ? (cc_range){bl_signed_of_bits(v->type, v->bits), 0}
                   : ANY;
    if (!v->inst || depth == MAX_DEPTH) return ANY;
    bl_value *args = v->inst->args;
    switch (v->inst->op) {
    case BL_OP_iadd: return cc_add_ranges(range_of(f, args[0], depth + 1), range_of(f, args[1], depth + 1));
    case BL_OP_isub:
        if (is_address(args[0]) && is_address(args[1])) return distance(f, args[0], args[1]);
        return cc_subtract_ranges(range_of(f, args[0], depth + 1), range_of(f, args[1], depth + 1));
    case BL_OP_select:
        return cc_join_ranges(range_of(f, args[1], depth + 1), range_of(f, args[2], depth + 1));
    case BL_OP_and:
        return bl_is_constant(args[1]) ? (cc_range){0, 1 << __builtin_ctzll(args[1]->bits | MAX_STRIDE)}
                                       : ANY;
    case BL_OP_imul: {
        cc_range x = range_of(f, args[0], depth + 1), k = range_of(f, args[1], depth + 1);
        if (k.stride || llabs(k.offset) > MAX_STRIDE) return ANY;
        if (x.stride > MAX_STRIDE || llabs(x.offset) > MAX_STRIDE) x = ANY;
        return cc_range_of(x.offset * k.offset, llabs(x.stride * k.offset));
    }
    default: return ANY;
    }
}

static void trace_offset(cc_flow *f, const bl_inst *inst) {
    cc_fact *result = cc_fact_of(f, inst->results[0]);
    cc_range step = range_of(f, inst->args[1], 0);
    cc_targets bases = cc_targets_at(f, inst->args[0]);
    CC_EACH (base, bases) cc_aim(f, result, (cc_target){base->object, cc_add_ranges(base->range, step)});
    if (f->checking && !inst->args[0]->region && !inst->args[0]->bits &&
        cc_has_shadow(cc_fact_of(f, inst->args[1])))
        CC_REFUSE(f, inst, "a pointer to active memory is made by adding its address to NULL");
}

static void trace_bitcast(cc_flow *f, const bl_inst *inst) {
    bl_value from = inst->args[0], to = inst->results[0];
    cc_fact *result = cc_fact_of(f, to), *operand = cc_fact_of(f, from);
    uint8_t lane = cc_lane_of(to->type);
    if (from->type == BL_F16 || to->type == BL_F16) {
        if (operand->varied && !result->lost)
            cc_lose(f, result, CC_LOW, cc_new_loss(f, inst, "an active _Float16 is used as an integer"));
        cc_lose(f, result, operand->lost, operand->loss);
    } else if (bl_is_float(to->type)) {
        cc_mark(f, &operand->wanted, lane);
        cc_mark(f, &result->varied, operand->varied & lane);
        cc_lose(f, result, operand->lost ? CC_HALVES : 0, operand->loss);
        if (operand->varied & ~lane && !result->lost)
            cc_lose(f, result, CC_HALVES,
                    cc_new_loss(f, inst, "the bits of active floats are used as a double"));
    } else {
        cc_mark(f, &operand->wanted, lane);
        pass(f, to, from);
    }
    bool is_computed = from->inst && bl_op_is(from->inst->op, BL_ON_INTS);
    if (f->checking && to->type == BL_PTR && is_computed && !operand->targets.count &&
        cc_fact_of(f, to)->wanted)
        CC_REFUSE(f, inst, "a pointer is made from an integer whose origin cannot be followed");
}

/* --- Arithmetic --- */

void cc_trace_floats(cc_flow *f, const bl_inst *inst) {
    cc_fact *result = cc_fact_of(f, inst->results[0]);
    for (uint32_t k = 0; k < inst->arg_count; k++) {
        if (!bl_is_float(inst->args[k]->type) || !bl_ad_carries(inst, k)) continue;
        const cc_fact *operand = cc_fact_of(f, inst->args[k]);
        if (operand->varied) cc_mark(f, &result->varied, cc_lane_of(inst->results[0]->type));
        if (operand->lost) cc_lose(f, result, CC_HALVES, operand->loss);
    }
}

static void trace_plain(cc_flow *f, const bl_inst *inst) {
    bl_value result = inst->results[0];
    if (result->type == BL_BOOL || result->type == BL_MEM) return;
    if (inst->op == BL_OP_select) pass(f, result, inst->args[1]), pass(f, result, inst->args[2]);
    else if (inst->op == BL_OP_offset) trace_offset(f, inst);
    else if (inst->op == BL_OP_bitcast) trace_bitcast(f, inst);
    else if (bl_is_float(result->type)) cc_trace_floats(f, inst);
    else if (bl_is_int(inst->args[0]->type)) cc_trace_integer(f, inst);
}

/* --- Control --- */

static void trace_region(cc_flow *f, const bl_region *region);

static cc_frame *frame_for(cc_flow *f, const bl_func *func, bl_place called_at) {
    cc_frame *frame = bl_c_get(&f->frame_of_func, func);
    if (frame) return frame;
    frame = CC_NEW(cc_frame, 1);
    *frame = (cc_frame){func,
                        f->frame,
                        called_at,
                        CC_NEW(cc_fact, func->id_count),
                        CC_NEW(cc_fact, func->signature.result_count),
                        CC_NEW(cc_object *, func->id_count),
                        CC_NEW(cc_plan, func->id_count)};
    CC_PUT(f->frame_of_func, func, frame);
    CC_APPEND(f->frames, frame);
    f->changed = true;
    return frame;
}

static void trace_call(cc_flow *f, const bl_inst *call) {
    cc_frame *callee = frame_for(f, call->callee, call->place);
    for (uint32_t i = 0; i < call->arg_count; i++)
        cc_pass(f, &callee->facts[call->callee->body->params[i]->id], cc_fact_of(f, call->args[i]));
    for (uint32_t i = 0; i < call->result_count; i++)
        cc_pass(f, cc_fact_of(f, call->results[i]), &callee->results[i]);
}

cc_channel *cc_channel_of(cc_flow *f, const bl_inst *inst) {
    uint32_t count = inst->arg_count + inst->result_count;
    CC_EACH (known, f->channels)
        if ((*known)->bits == inst->bits && (*known)->count == count) return *known;
    cc_channel *channel = CC_NEW(cc_channel, 1);
    *channel = (cc_channel){inst->bits, count, CC_NEW(cc_fact, count)};
    CC_APPEND(f->channels, channel);
    return channel;
}

static void trace_tape(cc_flow *f, const bl_inst *inst) {
    cc_fact *slots = cc_channel_of(f, inst)->facts;
    for (uint32_t i = 0; i < inst->arg_count; i++) cc_pass(f, &slots[i], cc_fact_of(f, inst->args[i]));
    for (uint32_t i = 0; i < inst->result_count; i++) cc_pass(f, cc_fact_of(f, inst->results[i]), &slots[i]);
}

static void trace_control(cc_flow *f, const bl_inst *inst) {
    bool is_loop = inst->op == BL_OP_loop;
    for (uint32_t r = 0; r < inst->region_count; r++) {
        const bl_region *region = inst->regions[r];
        for (uint32_t i = 0; i < region->param_count; i++) pass(f, region->params[i], inst->args[i]);
        trace_region(f, region);
        for (uint32_t i = 0; i < region->param_count; i++) pass(f, region->params[i], region->yields[i + 1]);
        for (uint32_t i = 0; i < inst->result_count; i++)
            pass(f, inst->results[i], region->yields[i + is_loop]);
    }
}

static void trace_region(cc_flow *f, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        if (inst->region_count) trace_control(f, inst);
        else if (inst->op == BL_OP_call) (inst->callee->body ? trace_call : cc_trace_foreign)(f, inst);
        else if (inst->op == BL_OP_push || inst->op == BL_OP_pop) trace_tape(f, inst);
        else if (bl_op_is(inst->op, BL_IS_ACCESS)) cc_trace_access(f, inst);
        else trace_plain(f, inst);
    }
}

/* --- The whole --- */

static void trace_results(cc_flow *f) {
    const cc_frame *top = f->frames.items[0];
    const bl_region *body = top->func->body;
    for (uint32_t i = 0; i < body->yield_count; i++) {
        const cc_fact *result = &top->results[i];
        CC_EACH (target, result->targets) {
            cc_set(f, &target->object->shared, true);
            if (f->task->results_matter) cc_expose(f, target->object);
        }
        if (!f->checking || !f->task->results_matter) continue;
        if (result->lost && bl_is_float(body->yields[i]->type)) cc_refuse(f, result->loss);
        if (result->varied && bl_is_int(body->yields[i]->type))
            CC_REFUSE(f, body->last,
                      "the result mixes floats and integers in one word; return it through a pointer");
    }
}

static void sweep(cc_flow *f) {
    f->changed = false;
    for (uint32_t i = 0; i < f->frames.count; i++) {
        const bl_region *body = (f->frame = f->frames.items[i])->func->body;
        trace_region(f, body);
        for (uint32_t k = 0; k < body->yield_count; k++)
            cc_pass(f, &f->frame->results[k], cc_fact_of(f, body->yields[k]));
    }
    f->frame = f->frames.items[0];
    trace_results(f);
    for (uint32_t i = 0; i < f->objects.count; i++) cc_settle(f, f->objects.items[i]);
}

static void check_not_named(cc_flow *f, LLVMValueRef global) {
    const cc_object *o = global ? bl_c_get(&f->object_of_symbol, global) : NULL;
    for (uint32_t i = 0; o && !cc_notes_of(global)->inactive && i < o->cells.count; i++)
        if (!bl_is_int(o->cells.items[i]->type))
            CC_REFUSE(f, NULL, "%s is passed with a shadow, and also used by name, without it",
                      cc_readable_name(global));
}

cc_flow *cc_analyse(const cc_task *task) {
    cc_flow *f = CC_NEW(cc_flow, 1);
    f->task = task;
    f->unknown = cc_new_object(f, (cc_object){.home = CC_BARE});
    f->frame = frame_for(f, task->func, (bl_place){0});
    for (uint32_t i = 0; i < task->func->signature.param_count; i++) {
        bl_value param = task->func->body->params[i];
        cc_input input = task->inputs[i];
        cc_object object = {.home = input.active ? CC_GIVEN : CC_BARE,
                            .declared = input.pointee,
                            .restricted = input.restricted};
        if (param->type == BL_PTR)
            cc_aim(f, cc_fact_of(f, param), (cc_target){.object = cc_new_object(f, object)});
        else if (input.active) cc_fact_of(f, param)->varied = cc_lane_of(param->type);
    }
    while (f->changed) sweep(f);
    f->trusts_unknown_calls = f->changed = true;
    while (f->changed) sweep(f);
    f->checking = true;
    sweep(f);
    for (uint32_t i = 0; i < task->func->signature.param_count; i++)
        check_not_named(f, task->inputs[i].global);
    return f;
}
