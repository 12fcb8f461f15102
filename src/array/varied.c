/* Which results of a routine, and which of its memories, depend on its attached parameters. */
#include "array/call.h"
#include "base/memory.h"
#include "passes/ad/rules.h"

typedef struct search {
    const bl_routine *routine;
    bool *varied; /* by id. For a mem, its contents. */
    bool changed, rereads;
} search;

static void flow(search *s, bl_value from, bl_value to) {
    if (!s->varied[from->id] || s->varied[to->id]) return;
    s->varied[to->id] = s->changed = true;
}

static void follow_access(search *s, const bl_inst *access) {
    bl_value mem = access->args[BL_ARG_MEM];
    for (uint32_t k = BL_ARG_VALUES; k < access->arg_count; k++) flow(s, access->args[k], mem);
    for (uint32_t i = 0; i < access->result_count; i++) flow(s, mem, access->results[i]);
    s->rereads |=
        access->result_count && mem->kind == BL_PARAMETER && bl_routine_writes(s->routine, mem->index);
}

/* Anything that goes in may come out. */
static void follow_call(search *s, const bl_inst *call) {
    for (uint32_t k = 0; k < call->arg_count; k++) {
        bl_value arg = call->args[k];
        for (uint32_t i = 0; i < call->result_count; i++)
            if (bl_is_float(call->results[i]->type)) flow(s, arg, call->results[i]);
        for (uint32_t i = 0; i < call->arg_count; i++)
            if (call->args[i]->type == BL_MEM) flow(s, arg, call->args[i]);
    }
}

static void follow(search *s, const bl_region *region);

static void follow_control(search *s, const bl_inst *inst) {
    bool loop = inst->op == BL_OP_loop;
    for (uint32_t r = 0; r < inst->region_count; r++) {
        const bl_region *region = inst->regions[r];
        for (uint32_t i = 0; i < region->param_count; i++) flow(s, inst->args[i], region->params[i]);
        follow(s, region);
        for (uint32_t i = 0; i < inst->result_count; i++) {
            flow(s, region->yields[i + loop], inst->results[i]);
            if (loop) flow(s, region->yields[i + 1], region->params[i]);
        }
    }
}

static void follow(search *s, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        if (inst->region_count) follow_control(s, inst);
        else if (inst->op == BL_OP_call) follow_call(s, inst);
        else if (bl_op_is(inst->op, BL_IS_ACCESS)) follow_access(s, inst);
        else if (inst->result_count == 1)
            for (uint32_t k = 0; k < inst->arg_count; k++)
                if (inst->op == BL_OP_bitcast || bl_ad_carries(inst, k))
                    flow(s, inst->args[k], inst->results[0]);
    }
}

bl_status bl_find_varied(bool *varied, bool *rereads, const bl_routine *routine) {
    const bl_func *func = bl_routine_func(routine);
    const bl_region *body = func->body;
    search s = {.routine = routine, .varied = BL_ALLOC(bool, func->id_count)};
    if (!s.varied) return BL_NO_MEMORY;
    bool *params = varied + body->yield_count;
    for (uint32_t i = 0; i < body->param_count; i++) s.varied[body->params[i]->id] = params[i];
    do {
        s.changed = false;
        follow(&s, body);
    } while (s.changed);
    for (uint32_t i = 0; i < body->param_count; i++) params[i] = s.varied[body->params[i]->id];
    for (uint32_t i = 0; i < body->yield_count; i++) varied[i] = s.varied[body->yields[i]->id];
    *rereads = s.rereads;
    bl_free(s.varied);
    return BL_OK;
}
