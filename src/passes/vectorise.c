/* Runs neighbouring elements in the lanes of a vector, as ispc does. Uniform values stay scalar and uniform
 * branches stay branches. A varying branch becomes masks, and a varying loop runs until its last lane is
 * done. Idle lanes compute rubbish, which no access and no result ever sees. */
#include "passes/dump.h"
#include "passes/passes.h"
#include "passes/regular.h"
#include "passes/vectoriser.h"

/* In instructions. Skipping less than this saves less than a mispredicted branch costs. */
enum { WORTH_SKIPPING = 24, ACCESS_COST = 10, SLOW_COST = 4 };

static uint32_t cost_of(const bl_region *region) {
    uint32_t cost = 0;
    BL_EACH_INST (inst, region) {
        /* These three may run only if a lane does. */
        if (inst->op == BL_OP_loop || inst->op == BL_OP_push || inst->op == BL_OP_pop) return WORTH_SKIPPING;
        /* An access to the null handle is a fault, and so hardly ever wanted. */
        if (bl_op_is(inst->op, BL_IS_ACCESS) && bl_is_constant(inst->args[BL_ARG_MEM]) &&
            !inst->args[BL_ARG_MEM]->bits)
            return WORTH_SKIPPING;
        if (bl_op_is(inst->op, BL_IS_ACCESS)) cost += ACCESS_COST + 2 * bl_access_count(inst);
        else cost += inst->op == BL_OP_div || inst->op == BL_OP_sqrt ? SLOW_COST : 1;
        for (uint32_t i = 0; i < inst->region_count; i++) cost += cost_of(inst->regions[i]);
        if (cost >= WORTH_SKIPPING) break;
    }
    return cost;
}

static bl_values copy_under(bl_copier *c, const bl_region *region, bl_value mask, bl_value some) {
    bl_vectoriser *v = c->user;
    bl_value outer_mask = v->mask, outer_some = v->some;
    v->mask = mask, v->some = some;
    bl_values yields = bl_copy_region(c, region);
    v->mask = outer_mask, v->some = outer_some;
    return yields;
}

static bl_values blend(bl_builder *b, bl_value chosen, bl_values yields, bl_values others) {
    for (uint32_t i = 0; i < others.count; i++)
        yields.items[i] = BL_OP(b, select, chosen, yields.items[i], others.items[i]);
    return yields;
}

/* What a region yields in the running lanes that have `chosen` it, and `others` in the rest. */
static bl_values run_masked(bl_copier *c, const bl_region *region, bl_value chosen, bl_values others) {
    bl_builder *b = c->b;
    bl_value mask = BL_OP(b, and, ((bl_vectoriser *)c->user)->mask, chosen), some = BL_OP(b, any, mask);
    if (cost_of(region) < WORTH_SKIPPING) return blend(b, chosen, copy_under(c, region, mask, some), others);
    bl_place place = b->place;
    bl_open(b);
    bl_region *run = bl_close(b, blend(b, chosen, copy_under(c, region, mask, bl_bool(b, true)), others));
    b->place = place;
    return bl_values_at(bl_if(b, some, run, bl_yielding(b, others)), others.count);
}

static bl_value chooses(bl_builder *b, const bl_inst *branch, bl_value selector, uint32_t k) {
    if (branch->op == BL_OP_if) return k == 0 ? selector : bl_not(b, selector);
    if (k + 1 < branch->region_count) return BL_OP(b, ieq, selector, bl_i32(b, k));
    return BL_OP(b, ule, bl_i32(b, k), selector);
}

/* An empty `else` goes first, so that nothing is blended while no lane takes the branch. */
static void flatten_branch(bl_copier *c, const bl_inst *inst, bl_value selector) {
    bl_builder *b = c->b;
    bool backwards = inst->op == BL_OP_if && !inst->regions[1]->first;
    bl_values results = BL_NO_VALUES;
    for (uint32_t i = 0; i < inst->result_count; i++)
        BL_APPEND(b->scratch, results, bl_undefined(b, inst->results[i]->type));
    for (uint32_t turn = 0; turn < inst->region_count; turn++) {
        uint32_t k = backwards ? !turn : turn;
        b->place = inst->place;
        results = run_masked(c, inst->regions[k], chooses(b, inst, selector, k), results);
    }
    bl_bind(c, inst->results, results.items, results.count);
}

/* In a loop that lanes leave at different times, a used result is held from the trip on which its lane
 * left: in the parameter itself if that varies, else in a new one. The mask is the last parameter. */
static void vectorise_loop(bl_copier *c, const bl_inst *inst) {
    bl_builder *b = c->b;
    const bl_vectoriser *v = c->user;
    const bl_region *source = inst->regions[0];
    const bool *varies = v->divergence.varies, ragged = varies[source->yields[0]->id];
    uint32_t count = inst->arg_count, *holder = BL_NEW(b->scratch, uint32_t, count);
    bl_values initial = bl_copied_all(c, inst->args, count);
    for (uint32_t i = 0; i < count; i++) {
        bool apart = ragged && v->divergence.used[inst->results[i]->id] && !varies[source->params[i]->id];
        holder[i] = apart ? initial.count : i;
        if (apart) BL_APPEND(b->scratch, initial, bl_undefined(b, inst->args[i]->type));
    }
    if (ragged) BL_APPEND(b->scratch, initial, v->mask);
    bl_region *body = bl_open_loop(b, initial);
    for (uint32_t i = 0; i < initial.count; i++)
        body->params[i]->varying = i >= count || varies[source->params[i]->id];
    bl_bind(c, source->params, body->params, count);
    bl_value mask = ragged ? body->params[initial.count - 1] : v->mask;
    bl_value *next = copy_under(c, source, mask, v->some).items;
    bl_values yields = {BL_NEW(b->scratch, bl_value, initial.count + 1), initial.count + 1, 0};
    b->place = inst->place;
    for (uint32_t i = 0; i <= count; i++) yields.items[i] = next[i];
    for (uint32_t i = 0; ragged && i < count; i++)
        if (v->divergence.used[inst->results[i]->id])
            yields.items[holder[i] + 1] = BL_OP(b, select, mask, next[i + 1], body->params[holder[i]]);
    if (ragged) {
        yields.items[initial.count] = BL_OP(b, and, mask, next[0]);
        yields.items[0] = BL_OP(b, any, yields.items[initial.count]);
    }
    bl_value *results = bl_loop(b, initial, bl_close(b, yields));
    for (uint32_t i = 0; i < count; i++) c->map[inst->results[i]->id] = results[holder[i]];
}

/* The same in the running lanes. The idle ones get a constant that the folder cannot take for it. */
static bl_value made_varying(bl_builder *b, bl_value mask, bl_value x) {
    if (x->varying) return x;
    if (x->kind == BL_UNDEFINED) x = bl_zero(b, x->type);
    return BL_OP(b, select, mask, x, bl_constant(b, x->type, bl_is_constant(x) && x->bits == 0));
}

static void vectorise_tape(bl_copier *c, const bl_inst *inst) {
    const bl_vectoriser *v = c->user;
    bl_values args = bl_copied_all(c, inst->args, inst->arg_count);
    for (uint32_t i = 0; i < args.count; i++)
        if (bl_tape_varies(&v->divergence, inst, i))
            args.items[i] = made_varying(c->b, v->mask, args.items[i]);
    bl_value *results = bl_emit_like(c->b, inst, args);
    for (uint32_t i = 0; i < inst->result_count; i++)
        results[i]->varying = v->divergence.varies[inst->results[i]->id];
    bl_bind(c, inst->results, results, inst->result_count);
}

static void follow_ramp(bl_copier *c, const bl_inst *sum) {
    bl_ramp *ramps = ((bl_vectoriser *)c->user)->ramps;
    for (int side = 0; side < 2; side++) {
        bl_ramp ramp = ramps[sum->args[side]->id];
        bl_value other = bl_copied(c, sum->args[!side]);
        if (ramp.base && !other->varying)
            ramps[sum->results[0]->id] = (bl_ramp){BL_OP(c->b, iadd, ramp.base, other), ramp.packed};
    }
}

static bool vectorise(bl_copier *c, const bl_inst *inst) {
    bl_builder *b = c->b;
    bl_value first = inst->arg_count ? bl_copied(c, inst->args[0]) : NULL;
    switch (inst->op) {
    case BL_OP_if:
    case BL_OP_switch:
        if (!first || !first->varying) return false;
        flatten_branch(c, inst, first);
        return true;
    case BL_OP_loop: vectorise_loop(c, inst); return true;
    case BL_OP_push:
    case BL_OP_pop: vectorise_tape(c, inst); return true;
    case BL_OP_iadd: follow_ramp(c, inst); return false;
    case BL_OP_lanes_max:
        first = BL_OP(b, select, ((bl_vectoriser *)c->user)->mask, first, bl_i32(b, 0));
        c->map[inst->results[0]->id] = BL_OP(b, lanes_max, first);
        return true;
    default: break;
    }
    bool local = inst->op == BL_OP_local || (first && bl_is_result_of(first, BL_OP_local));
    if (!local && !bl_op_is(inst->op, BL_IS_ACCESS)) return false;
    bl_vectorise_memory(c, inst);
    return true;
}

typedef struct range {
    bl_value first, end;
    bool whole; /* it is a number of whole vectors */
} range;

static bl_region *build_lane_loop(bl_builder *b, const bl_func *kernel, range r, const bl_value *params) {
    bl_vectoriser v = {.divergence = bl_find_divergence(b->scratch, kernel),
                       .ramps = BL_NEW(b->scratch, bl_ramp, kernel->id_count)};
    bl_copier c = bl_copier_new(b, kernel, vectorise, &v);
    bl_value start = bl_open_loop(b, BL_VALUES(r.first))->params[0], width = bl_i32(b, b->width);
    bl_value left = BL_OP(b, isub, r.end, start), lane = BL_OP(b, lane, NULL);
    bl_emit(b, &(bl_inst){.op = BL_OP_origin, .args = &start, .arg_count = 1}, NULL);
    v.ramps[kernel->body->params[0]->id].base = start;
    c.map[kernel->body->params[0]->id] = BL_OP(b, iadd, start, lane);
    bl_bind(&c, kernel->body->params + 1, params, kernel->signature.param_count - 1);
    copy_under(&c, kernel->body, r.whole ? bl_bool(b, true) : BL_OP(b, ult, lane, left), bl_bool(b, true));
    b->place = (bl_place){0};
    return bl_close(b, BL_VALUES(BL_OP(b, ult, width, left), BL_OP(b, iadd, start, width)));
}

static void run_range(bl_builder *b, const bl_func *kernel, range r, const bl_value *params) {
    bl_value wanted = BL_OP(b, ult, r.first, r.end);
    bl_open(b);
    bl_loop(b, BL_VALUES(r.first), build_lane_loop(b, kernel, r, params));
    bl_region *run = bl_close(b, BL_NO_VALUES);
    bl_if(b, wanted, run, bl_yielding(b, BL_NO_VALUES));
}

/* Runs as many elements as need no mask and no guard, and gives the first of the rest. */
static bl_value run_whole_vectors(bl_builder *b, const bl_func *kernel, range all, const bl_value *params) {
    bl_value count = BL_OP(b, and, BL_OP(b, isub, all.end, all.first), bl_i32(b, -b->width));
    bl_value end = BL_OP(b, iadd, all.first, count);
    bl_value safe = bl_guards_hold(b, kernel, all.first, BL_OP(b, isub, end, bl_i32(b, 1)), params);
    end = BL_OP(b, select, BL_OP(b, and, safe, BL_OP(b, ult, all.first, all.end)), end, all.first);
    run_range(b, bl_without_guards(b->func->module, kernel), (range){all.first, end, true}, params);
    return end;
}

static bl_func *vectorise_kernel(bl_module *module, const char *name, const bl_func *kernel, uint32_t width,
                                 bool twice) {
    bl_signature scalar = kernel->signature;
    if (scalar.param_count == 0 || scalar.params[0] != BL_I32 || scalar.result_count > 0)
        bl_throw(BL_INVALID, "the kernel %s must take its element first, and give nothing", kernel->name);
    bl_type *types = BL_NEW(&module->arena, bl_type, scalar.param_count + 1);
    for (uint32_t i = 0; i <= scalar.param_count; i++) types[i] = scalar.params[i ? i - 1 : 0];
    bl_func *func =
        bl_func_new(module, name, (bl_signature){.params = types, .param_count = scalar.param_count + 1});
    bl_builder b;
    bl_value *params = bl_begin(&b, func);
    b.width = width;
    range rest = {params[0], params[1], false};
    if (twice) rest.first = run_whole_vectors(&b, kernel, rest, params + 2);
    run_range(&b, kernel, rest, params + 2);
    bl_finish(&b, BL_NO_VALUES);
    bl_pass_done(func, "vectorise");
    bl_pass_dce(func);
    return func;
}

bl_func *bl_vectorise(bl_module *module, const char *name, const bl_func *kernel, uint32_t width) {
    return vectorise_kernel(module, name, kernel, width, false);
}

bl_func *bl_vectorise_twice(bl_module *module, const char *name, const bl_func *kernel, uint32_t width) {
    return vectorise_kernel(module, name, kernel, width, width > 1 && bl_is_straight(kernel));
}
