#include "ir/interpret.h"

#include "base/memory.h"
#include "ir/copy.h"
#include "ir/eval.h"
#include "ir/interpret_memory.h"

/* Of regions and calls together, as each takes some of the C stack. */
enum { MAX_DEPTH = 2048 };

static void assign(const bl_frame *f, const bl_value *targets, const bl_value *sources, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t lane = 0; lane < bl_lane_count(f, targets[i]); lane++)
            bl_slots(f, targets[i])[lane] = bl_lane_bits(f, sources[i], lane);
}

/* How many of the first `lanes` lanes are true. */
static uint32_t count_true(const bl_frame *f, bl_value v, uint32_t lanes) {
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < lanes; lane++) count += bl_lane_bits(f, v, lane);
    return count;
}

static uint64_t lanes_max(const bl_frame *f, bl_value v) {
    uint64_t most = 0;
    for (uint32_t lane = 0; lane < f->width; lane++) most = BL_MAX(most, bl_lane_bits(f, v, lane));
    return most;
}

/* Of the lanes first, first + step, first + 2 step ... Halving a vector adds them in this tree. */
static uint64_t lanes_sum(const bl_frame *f, bl_value v, uint32_t first, uint32_t step) {
    if (step == f->width) return bl_lane_bits(f, v, first);
    uint64_t halves[3] = {lanes_sum(f, v, first, 2 * step), lanes_sum(f, v, first + step, 2 * step)};
    return bl_eval(bl_is_float(v->type) ? BL_OP_add : BL_OP_iadd, v->type, v->type, halves);
}

static uint64_t compute(const bl_frame *f, const bl_inst *inst, uint32_t lane) {
    uint64_t x[3] = {0};
    for (uint32_t i = 0; i < inst->arg_count; i++) x[i] = bl_lane_bits(f, inst->args[i], lane);
    switch (inst->op) {
    case BL_OP_select: return x[0] ? x[1] : x[2];
    case BL_OP_buffer:
    case BL_OP_dual: return x[0];
    case BL_OP_handle: return (uint32_t)x[0];
    case BL_OP_size: return bl_machine_size(f->machine, x[0], inst->bits);
    case BL_OP_local: return bl_machine_local(f->machine, inst->bits);
    case BL_OP_lane: return lane;
    case BL_OP_rank: return count_true(f, inst->args[0], lane);
    case BL_OP_any: return count_true(f, inst->args[0], f->width) != 0;
    case BL_OP_count: return count_true(f, inst->args[0], f->width);
    case BL_OP_lanes_sum: return lanes_sum(f, inst->args[0], 0, 1);
    case BL_OP_lanes_max: return lanes_max(f, inst->args[0]);
    default: return bl_eval(inst->op, inst->results[0]->type, inst->args[0]->type, x);
    }
}

static void run_region(const bl_frame *f, const bl_region *region);

static bl_frame new_frame(bl_machine *m, const bl_func *func) {
    if (!func->body) bl_throw(BL_UNSUPPORTED, "@%s is called but has no body", func->name);
    return (bl_frame){m, bl_machine_allocate(m, func->id_count, func->width * sizeof(uint64_t)), func->width};
}

static void run_call(const bl_frame *f, const bl_inst *inst) {
    size_t block_count = f->machine->block_count;
    bl_frame callee = new_frame(f->machine, inst->callee);
    const bl_region *body = inst->callee->body;
    for (uint32_t i = 0; i < inst->arg_count; i++)
        *bl_slots(&callee, body->params[i]) = bl_lane_bits(f, inst->args[i], 0);
    run_region(&callee, body);
    for (uint32_t i = 0; i < inst->result_count; i++)
        *bl_slots(f, inst->results[i]) = bl_lane_bits(&callee, body->yields[i], 0);
    bl_machine_release(f->machine, block_count);
}

/* The results hold the next values for a moment, since a yield may be another of the parameters. */
static void run_loop(const bl_frame *f, const bl_inst *inst) {
    const bl_region *body = inst->regions[0];
    const atomic_bool *cancel = f->machine->launch->cancel;
    assign(f, inst->results, inst->args, inst->arg_count);
    do {
        if (cancel && atomic_load_explicit(cancel, memory_order_relaxed)) bl_throw(BL_CANCELLED, "cancelled");
        assign(f, body->params, inst->results, inst->arg_count);
        run_region(f, body);
        assign(f, inst->results, body->yields + 1, inst->arg_count);
    } while (bl_lane_bits(f, body->yields[0], 0));
}

static void run_branch(const bl_frame *f, const bl_inst *inst) {
    const bl_region *arm = bl_chosen_region(inst, bl_lane_bits(f, inst->args[0], 0));
    run_region(f, arm);
    assign(f, inst->results, arm->yields, inst->result_count);
}

static void run_inst(const bl_frame *f, const bl_inst *inst) {
    if (bl_op_is(inst->op, BL_IS_ACCESS)) bl_run_access(f, inst);
    else if (inst->op == BL_OP_loop) run_loop(f, inst);
    else if (inst->region_count) run_branch(f, inst);
    else if (inst->op == BL_OP_call) run_call(f, inst);
    else if (inst->op == BL_OP_push) bl_run_push(f, inst);
    else if (inst->op == BL_OP_pop) bl_run_pop(f, inst);
    else if (bl_op_is(inst->op, BL_IS_RAW)) bl_throw(BL_UNSUPPORTED, "raw pointers cannot be interpreted");
    else if (inst->op == BL_OP_origin) f->machine->launch->origin = bl_lane_bits(f, inst->args[0], 0);
    else
        for (uint32_t lane = 0; lane < bl_lane_count(f, inst->results[0]); lane++)
            bl_slots(f, inst->results[0])[lane] = compute(f, inst, lane);
}

static void run_region(const bl_frame *f, const bl_region *region) {
    bl_machine *m = f->machine;
    if (++m->depth > MAX_DEPTH)
        bl_throw(BL_UNSUPPORTED, "calls, branches and loops nest more than %d deep", MAX_DEPTH);
    size_t block_count = m->block_count;
    BL_EACH_INST (inst, region) run_inst(f, inst);
    bl_machine_release(m, block_count);
    m->depth--;
}

typedef struct run {
    bl_machine machine;
    const bl_func *func;
    const uint64_t *args;
    uint64_t *results;
} run;

static void run_func(void *argument) {
    run *r = argument;
    bl_frame f = new_frame(&r->machine, r->func);
    const bl_region *body = r->func->body;
    for (uint32_t i = 0; i < body->param_count; i++)
        *bl_slots(&f, body->params[i]) = r->args[i] & bl_all_ones(body->params[i]->type);
    run_region(&f, body);
    for (uint32_t i = 0; i < body->yield_count; i++)
        r->results[i] = bl_lane_bits(&f, body->yields[i], 0) & bl_all_ones(body->yields[i]->type);
}

bl_status bl_interpret(uint64_t *results, const bl_func *func, const uint64_t *args, bl_launch *launch) {
    run r = {.machine = {.launch = launch}, .func = func, .args = args, .results = results};
    bl_status status = bl_protect(run_func, &r);
    bl_machine_release(&r.machine, 0);
    bl_free(r.machine.blocks);
    return status;
}
