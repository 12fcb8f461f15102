/* Where a range of threads can reach, by interval arithmetic on the indices. An index that depends on memory
 * or on a loop can be anywhere. */
#include "array/launch/launcher.h"

/* A vector that is partly idle may rewrite the places of all its lanes as they were. */
enum { IDLE_LANES = BL_MAX_WIDTH };

static const bl_interval anything = {INT32_MIN, INT32_MAX}, nothing = {INT64_MAX, INT64_MIN}, either = {0, 1};

typedef struct survey {
    const bl_launcher *launcher;
    bl_interval *values; /* by id: of an i32 as if signed, or a bool */
    bl_interval *reach;
} survey;

static bl_interval exactly(int64_t x) { return (bl_interval){x, x}; }

static bl_interval joined(bl_interval a, bl_interval b) {
    return (bl_interval){BL_MIN(a.low, b.low), BL_MAX(a.high, b.high)};
}

static bl_interval of(const survey *s, bl_value v) {
    if (v->type != BL_I32 && v->type != BL_BOOL) return anything;
    if (bl_is_constant(v)) return exactly((int32_t)v->bits);
    bool known = v->kind == BL_RESULT || (v->kind == BL_PARAMETER && !v->region->owner);
    return known ? s->values[v->id] : anything;
}

static bl_interval product(bl_interval a, bl_interval b) {
    bl_interval low = joined(exactly(a.low * b.low), exactly(a.low * b.high));
    return joined(low, joined(exactly(a.high * b.low), exactly(a.high * b.high)));
}

static bl_interval less(bl_interval a, bl_interval b) {
    return a.high < b.low ? exactly(1) : a.low >= b.high ? exactly(0) : either;
}

/* Minima and maxima are selects between the operands of their test. */
static bl_interval chosen(const survey *s, const bl_inst *select) {
    bl_value test = select->args[0], yes = select->args[1], no = select->args[2];
    bl_interval condition = of(s, test), a = of(s, yes), b = of(s, no);
    if (condition.low == condition.high) return condition.low ? a : b;
    if (!bl_is_result_of(test, BL_OP_slt) && !bl_is_result_of(test, BL_OP_sle)) return joined(a, b);
    const bl_value *tested = test->inst->args;
    if (tested[0] == yes && tested[1] == no)
        return (bl_interval){BL_MIN(a.low, b.low), BL_MIN(a.high, b.high)};
    if (tested[0] == no && tested[1] == yes)
        return (bl_interval){BL_MAX(a.low, b.low), BL_MAX(a.high, b.high)};
    return joined(a, b);
}

static bl_interval binary(bl_op op, bl_interval a, bl_interval b) {
    bool natural = a.low >= 0 && b.low >= 0, divides = a.low >= 0 && b.low > 0;
    switch (op) {
    case BL_OP_iadd: return (bl_interval){a.low + b.low, a.high + b.high};
    case BL_OP_isub: return (bl_interval){a.low - b.high, a.high - b.low};
    case BL_OP_imul: return product(a, b);
    case BL_OP_shl:
        return b.low >= 0 && b.high < 31 ? product(a, (bl_interval){1 << b.low, 1 << b.high}) : anything;
    case BL_OP_sdiv:
    case BL_OP_udiv: return divides ? (bl_interval){a.low / b.high, a.high / b.low} : anything;
    case BL_OP_srem:
    case BL_OP_urem: return !divides ? anything : a.high < b.low ? a : (bl_interval){0, b.high - 1};
    case BL_OP_slt: return less(a, b);
    case BL_OP_ult: return natural ? less(a, b) : either;
    case BL_OP_and: return natural ? (bl_interval){0, BL_MIN(a.high, b.high)} : anything;
    default: return anything;
    }
}

static bl_interval result_of(const survey *s, const bl_inst *inst) {
    if (inst->op == BL_OP_select) return chosen(s, inst);
    if (inst->arg_count != 2 || (inst->args[0]->type != BL_I32 && inst->args[0]->type != BL_BOOL))
        return anything;
    bl_interval found = binary(inst->op, of(s, inst->args[0]), of(s, inst->args[1]));
    return found.low < INT32_MIN || found.high > INT32_MAX ? anything : found;
}

static void note_access(survey *s, const bl_inst *inst) {
    bl_value mem = inst->args[BL_ARG_MEM];
    if (mem->kind != BL_PARAMETER || mem->region->owner || of(s, inst->args[BL_ARG_MASK]).high == 0) return;
    bl_interval index = of(s, inst->args[BL_ARG_INDEX]);
    int64_t unit = bl_type_size(bl_access_type(inst)), size = (int64_t)s->launcher->spans[mem->index].size;
    int64_t beyond = (bl_access_count(inst) - 1) * (int64_t)BL_MIN(inst->bits, INT32_MAX) + IDLE_LANES;
    bl_interval bytes = {BL_MAX(index.low - IDLE_LANES, 0) * unit,
                         BL_MIN((index.high + beyond) * unit, size) - 1};
    if (bytes.low <= bytes.high) s->reach[mem->index] = joined(s->reach[mem->index], bytes);
}

static void visit(survey *s, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        for (uint32_t i = 0; i < inst->region_count; i++) visit(s, inst->regions[i]);
        for (uint32_t i = 0; i < inst->result_count; i++) {
            bl_interval *value = &s->values[inst->results[i]->id];
            if (inst->op != BL_OP_if) *value = bl_op_is(inst->op, BL_IS_PURE) ? result_of(s, inst) : anything;
            else *value = joined(of(s, inst->regions[0]->yields[i]), of(s, inst->regions[1]->yields[i]));
        }
        if (bl_op_is(inst->op, BL_IS_ACCESS)) note_access(s, inst);
    }
}

/* The least box of coordinates that holds those threads. */
static void bound_coordinates(survey *s, const bl_value *coordinates, uint32_t first, uint32_t last) {
    for (int axis = 0; axis < BL_COORDINATES; axis++) {
        uint32_t extent = s->launcher->launch->extents[axis];
        s->values[coordinates[axis]->id] = first / extent == last / extent
                                               ? (bl_interval){first % extent, last % extent}
                                               : (bl_interval){0, extent - 1};
        first /= extent, last /= extent;
    }
}

bl_interval *bl_find_reach(bl_launcher *l, uint32_t first, uint32_t last) {
    const bl_func *func = l->routine->func;
    if (!l->bounds) l->bounds = BL_NEW(&l->arena, bl_interval, func->id_count);
    survey s = {l, l->bounds, BL_NEW(&l->arena, bl_interval, l->count)};
    for (uint32_t i = 0; i < l->count; i++) s.reach[i] = nothing;
    bound_coordinates(&s, func->body->params, first, last);
    for (uint32_t i = 0; i < l->launch->argument_count; i++) {
        bl_value param = func->body->params[BL_COORDINATES + i];
        s.values[param->id] =
            param->type == BL_I32 ? exactly((int32_t)l->launch->arguments[i].bits) : anything;
    }
    visit(&s, func->body);
    return s.reach;
}
