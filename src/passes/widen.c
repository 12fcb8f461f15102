/* Makes a scalar function compute in f64 wherever it did in f32. Memory and the functions that it calls keep
 * their types, so values are converted on their way to and from those. */
#include "ir/copy.h"
#include "passes/dump.h"
#include "passes/passes.h"

#include <math.h>
#include <string.h>

/* --- Constants --- */

static uint32_t bits_of(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* The first multiple of `unit` by a fraction with a small denominator that rounds to x, or else NaN. */
static double as_fraction_of(float x, double unit) {
    static const int denominators[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 180, 360};
    for (size_t i = 0; i < BL_COUNT(denominators); i++) {
        double above = nearbyint(x / unit * denominators[i]), value = above * unit / denominators[i];
        if (fabs(above) <= 16 && (float)value == x) return value;
    }
    return NAN;
}

static double as_decimal(float x) {
    enum { DIGITS = 6, EXACT_POWERS = 22 };
    double places = DIGITS - 1 - floor(log10(fabs((double)x)));
    if (places < 0 || places > EXACT_POWERS) return NAN;
    double scale = pow(10, places), value = nearbyint(x * scale) / scale;
    return (float)value == x ? value : NAN;
}

/* What its author is likely to have meant: a simple multiple of π or its kin, or a short decimal. A wrong
 * guess costs nothing, since it too rounds to x. */
static double meant_by(float x) {
    static const double units[] = {1, M_PI, M_1_PI, M_1_PI * M_1_PI, M_SQRT2, M_2_SQRTPI, M_LN2, M_LOG2E};
    if (!isfinite(x) || (bits_of(x) & 0x3FF) == 0) return x; /* so few bits are no accident */
    for (size_t i = 0; i < BL_COUNT(units); i++) {
        double value = as_fraction_of(x, units[i]);
        if (!isnan(value)) return value;
    }
    if (x == (float)(180 / M_PI)) return 180 / M_PI;
    double decimal = as_decimal(x);
    return isnan(decimal) ? x : decimal;
}

static void widen_constants(bl_copier *c, const bl_value *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        bl_value v = values[i];
        if (v->type != BL_F32 || c->map[v->id]) continue;
        if (v->kind == BL_UNDEFINED) c->map[v->id] = bl_undefined(c->b, BL_F64);
        float x;
        memcpy(&x, &(uint32_t){(uint32_t)v->bits}, sizeof x);
        if (v->kind == BL_CONSTANT) c->map[v->id] = bl_float(c->b, BL_F64, meant_by(x));
    }
}

static void widen_all_constants(bl_copier *c, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        widen_constants(c, inst->args, inst->arg_count);
        for (uint32_t i = 0; i < inst->region_count; i++) widen_all_constants(c, inst->regions[i]);
    }
    widen_constants(c, region->yields, region->yield_count);
}

/* --- Instructions --- */

static bl_type wide(bl_type type) { return type == BL_F32 ? BL_F64 : type; }

static bl_value as(bl_builder *b, bl_type type, bl_value v) {
    return v->type == type ? v : bl_cast(b, BL_OP_convert, type, v);
}

static bool holds_doubles(bl_value mem, uint64_t handles) {
    while (bl_is_result_of(mem, BL_OP_dual)) mem = mem->inst->args[0];
    if (!bl_is_result_of(mem, BL_OP_buffer)) return false;
    bl_value handle = mem->inst->args[0];
    return bl_is_constant(handle) && handle->bits < 64 && handles >> handle->bits & 1;
}

static bool stays_single(const bl_inst *inst, uint64_t handles) {
    if (inst->op == BL_OP_accumulate) return !holds_doubles(inst->args[BL_ARG_MEM], handles);
    return bl_op_is(inst->op, BL_IS_ACCESS) || inst->op == BL_OP_call || inst->op == BL_OP_bitcast;
}

static bool widen(bl_copier *c, const bl_inst *inst) {
    if (inst->region_count) return false;
    bl_builder *b = c->b;
    bool single = stays_single(inst, *(const uint64_t *)c->user);
    bl_values args = bl_copied_all(c, inst->args, inst->arg_count);
    bl_type *types = bl_types_of(b, bl_values_at(inst->results, inst->result_count));
    for (uint32_t i = 0; single && i < args.count; i++)
        args.items[i] = as(b, inst->args[i]->type, args.items[i]);
    for (uint32_t i = 0; !single && i < inst->result_count; i++) types[i] = wide(types[i]);
    bl_inst form = *inst;
    form.args = args.items;
    bool idle = (inst->op == BL_OP_convert || inst->op == BL_OP_uconvert) && args.items[0]->type == types[0];
    bl_value *results = idle ? args.items : bl_emit(b, &form, types);
    for (uint32_t i = 0; i < inst->result_count; i++)
        c->map[inst->results[i]->id] = as(b, wide(results[i]->type), results[i]);
    return true;
}

static const bl_type *wide_types(bl_arena *arena, const bl_type *types, uint32_t count) {
    bl_type *widened = BL_NEW(arena, bl_type, count);
    for (uint32_t i = 0; i < count; i++) widened[i] = wide(types[i]);
    return widened;
}

bl_func *bl_widen(bl_module *module, const bl_func *func, uint64_t double_sums) {
    bl_signature signature = func->signature;
    signature.params = wide_types(&module->arena, signature.params, signature.param_count);
    signature.results = wide_types(&module->arena, signature.results, signature.result_count);
    bl_builder b;
    bl_value *params = bl_begin(&b, bl_func_new(module, func->name, signature));
    bl_copier c = bl_copier_new(&b, func, widen, &double_sums);
    bl_bind(&c, func->body->params, params, signature.param_count);
    widen_all_constants(&c, func->body);
    bl_finish(&b, bl_copy_region(&c, func->body));
    bl_pass_done(b.func, "widen");
    return b.func;
}
