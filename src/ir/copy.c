#include "ir/copy.h"

bl_copier bl_copier_new(bl_builder *b, const bl_func *source, bl_replace_fn *replace, void *user) {
    return (bl_copier){b, BL_NEW(b->scratch, bl_value, source->id_count), replace, user};
}

bl_value bl_copied(bl_copier *c, bl_value source) {
    bl_value *copy = &c->map[source->id];
    if (!*copy && source->kind == BL_CONSTANT) *copy = bl_constant(c->b, source->type, source->bits);
    if (!*copy && source->kind == BL_UNDEFINED) *copy = bl_undefined(c->b, source->type);
    if (!*copy) bl_throw(BL_INTERNAL, "a value was used before its definition in %s", c->b->func->name);
    return *copy;
}

bl_values bl_copied_all(bl_copier *c, const bl_value *sources, uint32_t count) {
    bl_values copies = {BL_NEW(c->b->scratch, bl_value, count), count, count};
    for (uint32_t i = 0; i < count; i++) copies.items[i] = bl_copied(c, sources[i]);
    return copies;
}

void bl_bind(bl_copier *c, const bl_value *sources, const bl_value *copies, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) c->map[sources[i]->id] = copies[i];
}

/* The same value in every lane, in a form that the builder would fold away. */
static bl_value spread(bl_builder *b, bl_value uniform) {
    bl_value lane = BL_OP(b, lane, NULL);
    bool verbatim = b->verbatim;
    b->verbatim = true;
    bl_value varying = BL_OP(b, select, BL_OP(b, ieq, lane, lane), uniform, uniform);
    b->verbatim = verbatim;
    return varying;
}

static bool any_varies(const bl_value *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (values[i]->varying) return true;
    return false;
}

/* Folding can make an operand uniform, which must not change what a push lays on its tape, or how many
 * times an addition to memory happens. */
static bl_value *keep_lanes(bl_builder *b, const bl_inst *inst, bl_values args) {
    bool adds = inst->op == BL_OP_accumulate || bl_op_fetches(inst->op);
    if (!(adds || inst->op == BL_OP_push) || !any_varies(inst->args, inst->arg_count)) return args.items;
    if (adds && (inst->flags & BL_CONTIGUOUS || any_varies(args.items, args.count))) return args.items;
    bl_value *kept = BL_NEW(b->scratch, bl_value, args.count);
    for (uint32_t i = 0; i < args.count; i++) {
        bool must_vary = adds ? i == BL_ARG_VALUES : i < inst->arg_count && inst->args[i]->varying;
        kept[i] = must_vary && !args.items[i]->varying ? spread(b, args.items[i]) : args.items[i];
    }
    return kept;
}

bl_value *bl_emit_like(bl_builder *b, const bl_inst *inst, bl_values args) {
    bl_inst form = *inst;
    form.args = keep_lanes(b, inst, args);
    form.arg_count = args.count;
    bl_value *results = bl_emit(b, &form, bl_types_of(b, bl_values_at(inst->results, inst->result_count)));
    if (inst->op == BL_OP_pop)
        for (uint32_t i = 0; i < inst->result_count; i++) results[i]->varying = inst->results[i]->varying;
    return results;
}

bl_value *bl_branch_like(bl_builder *b, const bl_inst *branch, bl_value selector, bl_region **regions) {
    if (branch->op == BL_OP_if) return bl_if(b, selector, regions[0], regions[1]);
    return bl_switch(b, selector, regions, branch->region_count);
}

const bl_region *bl_chosen_region(const bl_inst *branch, uint64_t selector) {
    return branch->regions[branch->op == BL_OP_if ? !selector : BL_MIN(selector, branch->region_count - 1)];
}

static bl_value *copy_branch(bl_copier *c, const bl_inst *inst) {
    bl_builder *b = c->b;
    bl_value selector = bl_copied(c, inst->args[0]), *known = &c->map[inst->args[0]->id];
    if (!selector->region || inst->region_count == 1)
        return bl_copy_region(c, bl_chosen_region(inst, selector->bits)).items;
    bl_region **regions = BL_NEW(b->scratch, bl_region *, inst->region_count);
    for (uint32_t i = 0; i < inst->region_count; i++) {
        if (inst->op == BL_OP_if) *known = bl_bool(b, i == 0);
        bl_open(b);
        regions[i] = bl_close(b, bl_copy_region(c, inst->regions[i]));
    }
    *known = selector;
    b->place = inst->place;
    return bl_branch_like(b, inst, selector, regions);
}

static bl_value *copy_loop(bl_copier *c, const bl_inst *inst) {
    bl_builder *b = c->b;
    const bl_region *source = inst->regions[0];
    bl_values initial = bl_copied_all(c, inst->args, inst->arg_count);
    bl_region *body = bl_open_loop(b, initial);
    for (uint32_t i = 0; i < initial.count; i++) {
        bl_value next = source->yields[i + 1];
        bool invariant = next == source->params[i] || next == inst->args[i];
        body->params[i]->varying |= source->params[i]->varying;
        c->map[source->params[i]->id] = invariant ? initial.items[i] : body->params[i];
    }
    bl_close(b, bl_copy_region(c, source));
    b->place = inst->place;
    bl_value *looped = bl_loop(b, initial, body);
    bl_value *results = BL_NEW(b->scratch, bl_value, initial.count);
    for (uint32_t i = 0; i < initial.count; i++)
        results[i] = body->yields[i + 1]->region == body ? looped[i] : body->yields[i + 1];
    return results;
}

void bl_copy_inst(bl_copier *c, const bl_inst *inst) {
    bl_value *results = inst->op == BL_OP_loop ? copy_loop(c, inst)
                        : inst->region_count
                            ? copy_branch(c, inst)
                            : bl_emit_like(c->b, inst, bl_copied_all(c, inst->args, inst->arg_count));
    bl_bind(c, inst->results, results, inst->result_count);
}

bl_values bl_copy_region(bl_copier *c, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        c->b->place = inst->place;
        if (!c->replace || !c->replace(c, inst)) bl_copy_inst(c, inst);
    }
    return bl_copied_all(c, region->yields, region->yield_count);
}

bl_values bl_inline(bl_builder *b, const bl_func *callee, bl_values args, bl_replace_fn *replace,
                    void *user) {
    bl_copier c = bl_copier_new(b, callee, replace, user);
    bl_bind(&c, callee->body->params, args.items, args.count);
    return bl_copy_region(&c, callee->body);
}

void bl_rewrite(bl_func *func, bl_replace_fn *replace, void *user) {
    bl_builder b;
    bl_values params = bl_values_at(bl_begin(&b, func), func->signature.param_count);
    bl_finish(&b, bl_inline(&b, func, params, replace, user));
}
