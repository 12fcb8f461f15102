/* Marks backwards from the effects and results until nothing changes, and copies what is marked. Branches
 * and loops lose their unused results, and loads those at either end. */
#include "ir/copy.h"
#include "passes/dump.h"
#include "passes/passes.h"

typedef struct marks {
    bool *live; /* by id */
    bool changed;
} marks;

static void mark(marks *m, uint32_t id) {
    m->changed |= !m->live[id];
    m->live[id] = true;
}

/* Writing to a local matters only if something else uses that local. */
static bool has_effect(const marks *m, const bl_inst *inst) {
    if (!bl_op_is(inst->op, BL_HAS_EFFECT)) return false;
    bool to_local = bl_op_is(inst->op, BL_IS_ACCESS) && bl_is_result_of(inst->args[BL_ARG_MEM], BL_OP_local);
    return !to_local || m->live[inst->args[BL_ARG_MEM]->id];
}

static bool mark_region(marks *m, const bl_region *region);

static bool mark_loop(marks *m, const bl_inst *loop, bool live) {
    const bl_region *body = loop->regions[0];
    if (live) mark(m, body->yields[0]->id);
    for (uint32_t i = 0; i < loop->arg_count; i++)
        if (m->live[loop->results[i]->id] || m->live[body->params[i]->id]) mark(m, body->yields[i + 1]->id);
    live |= mark_region(m, body);
    for (uint32_t i = 0; i < loop->arg_count; i++)
        if (m->live[body->params[i]->id]) mark(m, loop->args[i]->id);
    return live;
}

static bool mark_inst(marks *m, const bl_inst *inst) {
    bool live = m->live[inst->id] || has_effect(m, inst);
    for (uint32_t i = 0; i < inst->result_count; i++) live |= m->live[inst->results[i]->id];
    if (inst->op == BL_OP_loop) return mark_loop(m, inst, live);
    for (uint32_t r = 0; r < inst->region_count; r++) {
        for (uint32_t i = 0; i < inst->result_count; i++)
            if (m->live[inst->results[i]->id]) mark(m, inst->regions[r]->yields[i]->id);
        live |= mark_region(m, inst->regions[r]);
    }
    for (uint32_t i = 0; live && i < inst->arg_count; i++) mark(m, inst->args[i]->id);
    return live;
}

static bool mark_region(marks *m, const bl_region *region) {
    bool any = false;
    BL_EACH_INST_BACKWARDS (inst, region) {
        if (!mark_inst(m, inst)) continue;
        mark(m, inst->id);
        any = true;
    }
    return any;
}

static bool is_kept(const marks *m, const bl_inst *control, uint32_t i) {
    return m->live[control->results[i]->id] ||
           (control->op == BL_OP_loop && m->live[control->regions[0]->params[i]->id]);
}

/* Of values that stand one for each result, those whose result is kept. */
static bl_value *keep(bl_copier *c, const bl_inst *control, const bl_value *values, uint32_t skip) {
    bl_value *kept = BL_NEW(c->b->scratch, bl_value, control->result_count + skip), *next = kept;
    for (uint32_t i = 0; i < control->result_count + skip; i++)
        if (i < skip || is_kept(c->user, control, i - skip)) *next++ = values[i];
    return kept;
}

static void copy_control(bl_copier *c, const bl_inst *inst) {
    const marks *m = c->user;
    bool loop = inst->op == BL_OP_loop;
    bl_inst slim = *inst;
    slim.result_count = 0;
    for (uint32_t i = 0; i < inst->result_count; i++) slim.result_count += is_kept(m, inst, i);
    slim.results = keep(c, inst, inst->results, 0);
    slim.regions = BL_NEW(c->b->scratch, bl_region *, inst->region_count);
    for (uint32_t r = 0; r < inst->region_count; r++) {
        bl_region *region = slim.regions[r] = BL_NEW(c->b->scratch, bl_region, 1);
        *region = *inst->regions[r];
        region->yields = keep(c, inst, region->yields, loop);
        region->yield_count = slim.result_count + loop;
        if (loop) region->params = keep(c, inst, region->params, 0);
    }
    if (loop) {
        slim.args = keep(c, inst, inst->args, 0);
        slim.arg_count = slim.result_count;
        /* Where only the result is used, the dead initial value has no copy, and needs none. */
        for (uint32_t i = 0; i < slim.arg_count; i++)
            if (!m->live[slim.args[i]->id]) c->map[slim.args[i]->id] = bl_undefined(c->b, slim.args[i]->type);
    }
    bl_copy_inst(c, &slim);
}

static void copy_load(bl_copier *c, const bl_inst *inst) {
    const marks *m = c->user;
    bl_inst slim = *inst;
    uint32_t first = 0;
    while (!m->live[inst->results[first]->id]) first++;
    while (!m->live[inst->results[slim.result_count - 1]->id]) slim.result_count--;
    slim.results += first;
    slim.result_count -= first;
    bl_values args = bl_copied_all(c, inst->args, inst->arg_count);
    args.items[BL_ARG_INDEX] = BL_OP(c->b, iadd, args.items[BL_ARG_INDEX], bl_i32(c->b, first * inst->bits));
    bl_bind(c, slim.results, bl_emit_like(c->b, &slim, args), slim.result_count);
}

static bool sweep(bl_copier *c, const bl_inst *inst) {
    const marks *m = c->user;
    if (!m->live[inst->id]) return true;
    if (inst->region_count) copy_control(c, inst);
    else if (inst->op == BL_OP_load) copy_load(c, inst);
    else return false;
    return true;
}

void bl_pass_dce(bl_func *func) {
    marks m = {.live = BL_NEW(&func->scratch, bool, func->id_count)};
    for (uint32_t i = 0; i < func->body->yield_count; i++) mark(&m, func->body->yields[i]->id);
    do {
        m.changed = false;
        mark_region(&m, func->body);
    } while (m.changed);
    bl_rewrite(func, sweep, &m);
    bl_pass_done(func, "dce");
}
