#include "ir/verify_types.h"

#include "ir/print.h"

#define REQUIRE(condition, rule) \
    do { \
        if (!(condition)) return rule; \
    } while (0)

bool bl_have_types(const bl_value *values, uint32_t count, const bl_type *types, uint32_t type_count) {
    bool same = count == type_count;
    for (uint32_t i = 0; same && i < count; i++) same = values[i]->type == types[i];
    return same;
}

bool bl_any_varies(const bl_value *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (values[i]->varying) return true;
    return false;
}

static bool same_types(const bl_value *a, const bl_value *b, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (a[i]->type != b[i]->type) return false;
    return true;
}

static bool computes(bl_type type) { return bl_is_int(type) || type == BL_F32 || type == BL_F64; }

static uint32_t allowed_flags(bl_op op) {
    switch (op) {
    case BL_OP_buffer: return BL_READ_ONLY | BL_PRIVATE;
    case BL_OP_local: return BL_UNSET;
    case BL_OP_raw: return BL_STABLE | BL_TYPED | BL_SHADOW;
    case BL_OP_load:
    case BL_OP_accumulate: return BL_CONTIGUOUS;
    case BL_OP_store: return BL_CONTIGUOUS | BL_PACKED;
    default: return 0;
    }
}

static const char *check_form(const bl_inst *inst) {
    bl_op op = inst->op;
    int wanted = bl_ops[op].arg_count;
    REQUIRE(wanted == BL_ANY || inst->arg_count == (uint32_t)wanted, "it has the wrong number of operands");
    REQUIRE(!(inst->flags & ~allowed_flags(op)), "it has a flag of another operation");
    REQUIRE(!inst->bits || bl_uses_tape(op) || bl_counts_bytes(op) || bl_op_is(op, BL_IS_ACCESS),
            "it takes no immediate");
    REQUIRE(!inst->callee == (op != BL_OP_call), "calls, and only calls, have a callee");
    uint32_t regions = op == BL_OP_switch ? BL_MAX(inst->region_count, 1)
                       : op == BL_OP_if   ? 2
                                          : op == BL_OP_loop;
    REQUIRE(inst->region_count == regions, "it has the wrong number of regions");
    if (op == BL_OP_call || op == BL_OP_pop || op == BL_OP_load || bl_op_is(op, BL_IS_CONTROL)) return NULL;
    uint32_t results = bl_op_fetches(op) || !bl_op_is(op, BL_HAS_EFFECT);
    REQUIRE(inst->result_count == results, "it has the wrong number of results");
    return NULL;
}

static const char *check_arithmetic(const bl_inst *inst) {
    bl_op op = inst->op;
    bl_type type = inst->args[0]->type;
    REQUIRE(same_types(inst->args, inst->args + 1, inst->arg_count - 1), "its operands differ in type");
    bool logical = op == BL_OP_and || op == BL_OP_or || op == BL_OP_xor || op == BL_OP_ieq || op == BL_OP_ine;
    if (bl_op_is(op, BL_ON_FLOATS)) REQUIRE(type == BL_F32 || type == BL_F64, "it takes f32 or f64");
    else REQUIRE(bl_is_int(type) || (logical && type == BL_BOOL), "it takes integers");
    REQUIRE(inst->results[0]->type == (bl_op_is(op, BL_IS_TEST) ? BL_BOOL : type),
            "its result has the wrong type");
    return NULL;
}

static bool converts(bl_type from, bl_type to) {
    if (from == to || from >= BL_MEM || to >= BL_MEM) return false;
    if (from == BL_F16 || to == BL_F16) return bl_is_float(from) && bl_is_float(to);
    return !(bl_is_float(from) && to == BL_BOOL);
}

static const char *check_access(const bl_inst *inst) {
    static const bl_type address[BL_ARG_VALUES] = {BL_MEM, BL_I32, BL_BOOL};
    REQUIRE(inst->arg_count >= BL_ARG_VALUES && bl_access_count(inst) > 0, "it moves no value");
    REQUIRE(bl_have_types(inst->args, BL_ARG_VALUES, address, BL_ARG_VALUES),
            "it takes a mem, an i32 index and a bool mask");
    REQUIRE(inst->bits <= UINT32_MAX, "its stride does not fit in 32 bits");
    const bl_value *values = inst->op == BL_OP_load ? inst->results : inst->args + BL_ARG_VALUES;
    for (uint32_t i = 0; i < bl_access_count(inst); i++) {
        bl_type type = values[i]->type;
        REQUIRE(bl_is_int(type) || bl_is_float(type) || type == BL_PTR, "it moves only integers and floats");
        REQUIRE(bl_type_size(type) == bl_type_size(values[0]->type), "its values differ in size");
    }
    if (inst->op == BL_OP_compare_swap)
        REQUIRE(bl_is_int(values[0]->type) && same_types(values, values + 1, 1),
                "it takes two like integers");
    if (bl_op_fetches(inst->op))
        REQUIRE(same_types(inst->results, values, 1), "its result has the wrong type");
    REQUIRE(inst->flags != (BL_CONTIGUOUS | BL_PACKED), "it is both contiguous and packed");
    REQUIRE(!inst->flags || !bl_any_varies(inst->args, BL_ARG_MASK), "its mem and index must be uniform");
    return NULL;
}

static const char *check_branch(const bl_inst *inst) {
    bl_value selector = inst->args[0];
    REQUIRE(selector->type == (inst->op == BL_OP_if ? BL_BOOL : BL_I32), "its condition has the wrong type");
    REQUIRE(!selector->varying, "its condition must be uniform");
    for (uint32_t i = 0; i < inst->region_count; i++) {
        const bl_region *arm = inst->regions[i];
        REQUIRE(arm->param_count == 0, "its regions take no parameters");
        REQUIRE(arm->yield_count == inst->result_count &&
                    same_types(arm->yields, inst->results, arm->yield_count),
                "a region's yields do not match its results");
    }
    return NULL;
}

static const char *check_loop(const bl_inst *inst) {
    const bl_region *body = inst->regions[0];
    uint32_t count = inst->arg_count;
    REQUIRE(body->param_count == count && inst->result_count == count && body->yield_count == count + 1 &&
                same_types(inst->args, body->params, count) && same_types(inst->args, inst->results, count) &&
                same_types(inst->args, body->yields + 1, count),
            "its operands, parameters, yields and results do not match");
    REQUIRE(body->yields[0]->type == BL_BOOL, "it must yield a bool first");
    REQUIRE(!body->yields[0]->varying, "its condition must be uniform");
    for (uint32_t i = 0; i < count; i++)
        REQUIRE(body->params[i]->varying || !(inst->args[i]->varying || body->yields[i + 1]->varying),
                "a uniform parameter gets a varying value");
    return NULL;
}

static const char *check_call(const bl_inst *inst) {
    bl_signature s = inst->callee->signature;
    REQUIRE(bl_have_types(inst->args, inst->arg_count, s.params, s.param_count) &&
                bl_have_types(inst->results, inst->result_count, s.results, s.result_count),
            "it does not match the callee's signature");
    REQUIRE(!bl_any_varies(inst->args, inst->arg_count), "its arguments must be uniform");
    return NULL;
}

/* For an operation whose operands all have one fixed type. */
static const char *check_fixed(const bl_inst *inst, bl_type operand, bl_type result) {
    for (uint32_t i = 0; i < inst->arg_count; i++)
        REQUIRE(inst->args[i]->type == operand, "an operand has the wrong type");
    REQUIRE(!inst->result_count || inst->results[0]->type == result, "its result has the wrong type");
    return NULL;
}

static const char *check_types(const bl_inst *inst) {
    if (bl_op_is(inst->op, BL_ON_FLOATS | BL_ON_INTS)) return check_arithmetic(inst);
    if (bl_op_is(inst->op, BL_IS_ACCESS)) return check_access(inst);
    bl_type from = inst->arg_count ? inst->args[0]->type : BL_BOOL;
    bl_type to = inst->result_count ? inst->results[0]->type : BL_BOOL;
    switch (inst->op) {
    case BL_OP_select:
        REQUIRE(from == BL_BOOL, "its condition has the wrong type");
        return inst->args[1]->type == to && inst->args[2]->type == to ? NULL : "its choices differ in type";
    case BL_OP_convert:
    case BL_OP_uconvert: return converts(from, to) ? NULL : "these types do not convert";
    case BL_OP_bitcast:
        REQUIRE((bl_is_int(from) && (bl_is_float(to) || to == BL_PTR)) ||
                    ((bl_is_float(from) || from == BL_PTR) && bl_is_int(to)),
                "it goes between an integer and a float");
        return bl_type_bits(from) == bl_type_bits(to) ? NULL : "its types differ in size";
    case BL_OP_buffer: return check_fixed(inst, BL_I32, BL_MEM);
    case BL_OP_raw: return check_fixed(inst, BL_PTR, BL_MEM);
    case BL_OP_offset:
        return from == BL_PTR && inst->args[1]->type == BL_I64 && to == BL_PTR ? NULL
                                                                               : "it adds an i64 to a ptr";
    case BL_OP_size: return inst->bits ? check_fixed(inst, BL_MEM, BL_I32) : "its elements have no size";
    case BL_OP_handle: return check_fixed(inst, BL_MEM, BL_I32);
    case BL_OP_local:
    case BL_OP_dual: return check_fixed(inst, BL_MEM, BL_MEM);
    case BL_OP_if:
    case BL_OP_switch: return check_branch(inst);
    case BL_OP_loop: return check_loop(inst);
    case BL_OP_call: return check_call(inst);
    case BL_OP_lane:
    case BL_OP_rank:
    case BL_OP_count: return check_fixed(inst, BL_BOOL, BL_I32);
    case BL_OP_any: return check_fixed(inst, BL_BOOL, BL_BOOL);
    case BL_OP_lanes_sum:
        return computes(from) ? check_fixed(inst, from, from) : "its operand cannot be added";
    case BL_OP_lanes_max: return check_fixed(inst, BL_I32, BL_I32);
    case BL_OP_origin:
        return inst->args[0]->varying ? "its operand must be uniform" : check_fixed(inst, BL_I32, BL_I32);
    default: return NULL;
    }
}

static bool should_vary(const bl_inst *inst, uint32_t index) {
    if (inst->op == BL_OP_pop) return inst->results[index]->varying;
    if (inst->op == BL_OP_loop) return inst->regions[0]->params[index]->varying;
    if (bl_op_is(inst->op, BL_GIVES_UNIFORM)) return false;
    bool varies = bl_op_is(inst->op, BL_GIVES_VARYING) || inst->flags & BL_CONTIGUOUS;
    for (uint32_t i = 0; i < inst->region_count; i++) varies |= inst->regions[i]->yields[index]->varying;
    return varies || bl_any_varies(inst->args, inst->arg_count);
}

const char *bl_broken_rule(const bl_inst *inst) {
    const char *rule = check_form(inst);
    if (!rule) rule = check_types(inst);
    if (rule) return rule;
    for (uint32_t i = 0; i < inst->result_count; i++)
        REQUIRE(inst->results[i]->varying == should_vary(inst, i),
                inst->results[i]->varying ? "a result must be uniform" : "a result must be varying");
    return NULL;
}
