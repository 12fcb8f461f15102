/* Chooses the cheapest form for each access: once for all lanes, contiguous, packed, or lane by lane. */
#include "passes/vectoriser.h"

enum { LOCAL_ALIGNMENT = 8 };

static uint64_t lane_bytes(const bl_inst *local) {
    return (local->bits + LOCAL_ALIGNMENT - 1) / LOCAL_ALIGNMENT * LOCAL_ALIGNMENT;
}

/* Each lane has its own copy of a local. Their elements interleave if all have one size, so that a uniform
 * index is contiguous; otherwise the copies follow each other. An index outside its copy must miss all. */
static void address_local(bl_copier *c, const bl_inst *inst, bl_inst *form, bl_value *args) {
    bl_builder *b = c->b;
    const bl_vectoriser *v = c->user;
    bl_value mem = inst->args[BL_ARG_MEM], index = args[BL_ARG_INDEX], lane = BL_OP(b, lane, NULL);
    uint32_t size = bl_type_size(bl_access_type(inst));
    uint64_t count = mem->inst->bits / size, reach = (bl_access_count(inst) - 1) * inst->bits;
    bl_value inside = BL_OP(b, ult, index, bl_i32(b, count > reach ? (uint32_t)(count - reach) : 0));
    if (v->divergence.element_size[mem->id] == size) {
        form->bits *= b->width;
        index = BL_OP(b, imul, index, bl_i32(b, b->width));
        if (index->varying || bl_op_fetches(inst->op)) index = BL_OP(b, iadd, index, lane);
        else form->flags |= BL_CONTIGUOUS;
    } else {
        index = BL_OP(b, iadd, index, BL_OP(b, imul, lane, bl_i32(b, lane_bytes(mem->inst) / size)));
    }
    args[BL_ARG_INDEX] = BL_OP(b, select, inside, index, bl_i32(b, INT32_MAX));
}

static void use_ramp(const bl_vectoriser *v, const bl_inst *inst, bl_inst *form, bl_value *args) {
    bl_ramp ramp = v->ramps[inst->args[BL_ARG_INDEX]->id];
    if (!ramp.base || args[BL_ARG_MEM]->varying || bl_op_fetches(inst->op)) return;
    if (ramp.packed && (ramp.packed != args[BL_ARG_MASK] || inst->op != BL_OP_store)) return;
    form->flags |= ramp.packed ? BL_PACKED : BL_CONTIGUOUS;
    args[BL_ARG_INDEX] = ramp.base;
}

/* Whether one access at the place that the lanes share can stand for all of theirs. */
static bool can_be_shared(const bl_inst *inst, const bl_value *args) {
    if (args[BL_ARG_MEM]->varying || args[BL_ARG_INDEX]->varying) return false;
    if (inst->op == BL_OP_compare_swap) return false;
    bl_type type = bl_access_type(inst);
    if (inst->op == BL_OP_accumulate) return bl_type_size(type) >= 4;
    if (inst->op == BL_OP_fetch_add)
        return type == BL_I32 && bl_is_constant(args[BL_ARG_VALUES]) && args[BL_ARG_VALUES]->bits == 1;
    for (uint32_t i = BL_ARG_VALUES; i < inst->arg_count; i++)
        if (args[i]->varying) return false;
    return true;
}

static bl_value sum_of_lanes(bl_builder *b, bl_value mask, bl_value value) {
    bl_value nothing = bl_is_float(value->type) ? bl_float(b, value->type, -0.0) : bl_zero(b, value->type);
    return BL_OP(b, lanes_sum, BL_OP(b, select, mask, value, nothing));
}

static void access_once(bl_copier *c, const bl_inst *inst, bl_values args, bl_value own_mask) {
    bl_builder *b = c->b;
    bl_vectoriser *v = c->user;
    bl_value mask = args.items[BL_ARG_MASK];
    args.items[BL_ARG_MASK] = own_mask->varying ? BL_OP(b, any, mask) : BL_OP(b, and, v->some, own_mask);
    if (inst->op == BL_OP_fetch_add) args.items[BL_ARG_VALUES] = BL_OP(b, count, mask);
    for (uint32_t i = BL_ARG_VALUES; inst->op == BL_OP_accumulate && i < args.count; i++)
        args.items[i] = sum_of_lanes(b, mask, args.items[i]);
    bl_value *results = bl_emit_like(b, inst, args);
    for (uint32_t i = 0; i < inst->result_count; i++) {
        bl_value result = results[i];
        uint32_t id = inst->results[i]->id;
        if (inst->op == BL_OP_fetch_add) {
            v->ramps[id] = (bl_ramp){result, mask};
            result = BL_OP(b, iadd, result, BL_OP(b, rank, mask));
        }
        c->map[id] = BL_OP(b, select, own_mask, result, bl_zero(b, result->type));
    }
}

static void vectorise_access(bl_copier *c, const bl_inst *inst) {
    const bl_vectoriser *v = c->user;
    bl_values args = bl_copied_all(c, inst->args, inst->arg_count);
    bl_value own_mask = args.items[BL_ARG_MASK];
    args.items[BL_ARG_MASK] = BL_OP(c->b, and, v->mask, own_mask);
    bl_inst form = *inst;
    if (bl_is_result_of(inst->args[BL_ARG_MEM], BL_OP_local)) {
        address_local(c, inst, &form, args.items);
    } else if (can_be_shared(inst, args.items)) {
        access_once(c, inst, args, own_mask);
        return;
    } else {
        use_ramp(v, inst, &form, args.items);
    }
    bl_bind(c, inst->results, bl_emit_like(c->b, &form, args), inst->result_count);
}

void bl_vectorise_memory(bl_copier *c, const bl_inst *inst) {
    bl_builder *b = c->b;
    if (inst->op == BL_OP_local)
        c->map[inst->results[0]->id] = bl_local(b, lane_bytes(inst) * b->width, inst->flags);
    else if (inst->op == BL_OP_size)
        c->map[inst->results[0]->id] = bl_i32(b, inst->args[0]->inst->bits / inst->bits);
    else vectorise_access(c, inst);
}
