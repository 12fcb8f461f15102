#include "passes/divergence.h"

static void note_local(bl_divergence *d, const bl_inst *inst, uint32_t arg) {
    uint32_t *size = &d->element_size[inst->args[arg]->id];
    if (inst->op == BL_OP_size) return;
    if (!bl_op_is(inst->op, BL_IS_ACCESS))
        bl_throw_at(BL_UNSUPPORTED, inst->place, "a kernel cannot store or choose the address of a local");
    uint32_t wanted = bl_type_size(bl_access_type(inst));
    *size = *size == 0 || *size == wanted ? wanted : UINT32_MAX;
}

static void survey(bl_divergence *d, bl_arena *arena, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        if (inst->op == BL_OP_call)
            bl_throw_at(BL_UNSUPPORTED, inst->place, "a kernel calls %s, which has no body",
                        inst->callee->name);
        bool across = bl_op_is(inst->op, BL_GIVES_UNIFORM | BL_GIVES_VARYING) || inst->op == BL_OP_origin;
        if (across && inst->op != BL_OP_lanes_max)
            bl_throw_at(BL_UNSUPPORTED, inst->place, "a scalar kernel cannot use %s", bl_ops[inst->op].name);
        if (inst->op == BL_OP_push) BL_APPEND(arena, d->pushes, inst);
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            d->used[inst->args[i]->id] = true;
            if (bl_is_result_of(inst->args[i], BL_OP_local)) note_local(d, inst, i);
        }
        for (uint32_t i = 0; i < inst->region_count; i++) survey(d, arena, inst->regions[i]);
    }
    for (uint32_t i = 0; i < region->yield_count; i++) {
        d->used[region->yields[i]->id] = true;
        if (bl_is_result_of(region->yields[i], BL_OP_local))
            bl_throw_at(BL_UNSUPPORTED, region->yields[i]->inst->place,
                        "a kernel cannot store or choose the address of a local");
    }
}

bool bl_tape_varies(const bl_divergence *d, const bl_inst *inst, uint32_t k) {
    for (uint32_t i = 0; i < d->pushes.count; i++) {
        const bl_inst *push = d->pushes.items[i];
        if (push->bits == inst->bits && k < push->arg_count && d->varies[push->args[k]->id]) return true;
    }
    return false;
}

static void taint(bl_divergence *d, bl_value v, bool varies) {
    d->changed |= varies && !d->varies[v->id];
    d->varies[v->id] |= varies;
}

static void spread(bl_divergence *d, const bl_region *region);

/* The lanes still in a loop have made the same number of trips, so only its results feel the exits. */
static void spread_loop(bl_divergence *d, const bl_inst *loop) {
    const bl_region *body = loop->regions[0];
    for (uint32_t i = 0; i < loop->arg_count; i++) taint(d, body->params[i], d->varies[loop->args[i]->id]);
    spread(d, body);
    for (uint32_t i = 0; i < loop->arg_count; i++) {
        taint(d, body->params[i], d->varies[body->yields[i + 1]->id]);
        taint(d, loop->results[i], d->varies[body->params[i]->id] || d->varies[body->yields[0]->id]);
    }
}

static void spread_inst(bl_divergence *d, const bl_inst *inst) {
    bool operands = inst->op == BL_OP_local || bl_op_fetches(inst->op);
    for (uint32_t i = 0; i < inst->arg_count; i++) operands |= d->varies[inst->args[i]->id];
    for (uint32_t r = 0; r < inst->region_count; r++) spread(d, inst->regions[r]);
    for (uint32_t i = 0; i < inst->result_count; i++) {
        bool varies = inst->op == BL_OP_pop ? bl_tape_varies(d, inst, i) : operands;
        for (uint32_t r = 0; r < inst->region_count; r++)
            varies |= d->varies[inst->regions[r]->yields[i]->id];
        taint(d, inst->results[i], varies && inst->op != BL_OP_lanes_max);
    }
}

static void spread(bl_divergence *d, const bl_region *region) {
    BL_EACH_INST (inst, region) (inst->op == BL_OP_loop ? spread_loop : spread_inst)(d, inst);
}

bl_divergence bl_find_divergence(bl_arena *arena, const bl_func *func) {
    bl_divergence d = {.varies = BL_NEW(arena, bool, func->id_count),
                       .used = BL_NEW(arena, bool, func->id_count),
                       .element_size = BL_NEW(arena, uint32_t, func->id_count)};
    survey(&d, arena, func->body);
    taint(&d, func->body->params[0], true);
    while (d.changed) {
        d.changed = false;
        spread(&d, func->body);
    }
    return d;
}
