#include "array/contest.h"

#include "base/memory.h"
#include "ir/copy.h"

enum { LOADS = 1 << 0, STORES = 1 << 1, ADDS = 1 << 2 };

/* Both variants take the routine's parameters, a table of owners for each contested memory, and the lane. */
typedef struct variant {
    const bl_func *source;
    const uint8_t *uses; /* by parameter; the contested have STORES */
    uint32_t contested;
    bool claims; /* writes the tables, rather than reading them */
    bl_module module;
    bl_value *params;
    bl_routine *routine;
} variant;

static void find_uses(uint8_t *uses, const bool *shadowed, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        for (uint32_t i = 0; i < inst->region_count; i++) find_uses(uses, shadowed, inst->regions[i]);
        if (!bl_op_is(inst->op, BL_IS_ACCESS)) continue;
        bl_value mem = inst->args[BL_ARG_MEM];
        if (mem->kind != BL_PARAMETER || !shadowed[mem->index]) continue;
        uses[mem->index] |= inst->result_count ? LOADS : 0;
        if (inst->op != BL_OP_load) uses[mem->index] |= inst->op == BL_OP_store ? STORES : ADDS;
    }
}

static void emit_store(bl_builder *b, bl_value mem, bl_value index, bl_value mask, bl_value value) {
    bl_value args[] = {mem, index, mask, value};
    bl_emit(b, &(bl_inst){.op = BL_OP_store, .bits = 1, .args = args, .arg_count = BL_COUNT(args)}, NULL);
}

static bl_value owns(bl_builder *b, bl_value owners, bl_value index, bl_value mask, bl_value lane) {
    bl_value args[] = {owners, index, mask};
    bl_inst load = {
        .op = BL_OP_load, .bits = 1, .args = args, .arg_count = BL_COUNT(args), .result_count = 1};
    return BL_OP(b, and, mask, BL_OP(b, ieq, bl_emit(b, &load, &(bl_type){BL_I32})[0], lane));
}

static bool replace_store(bl_copier *c, const bl_inst *inst) {
    const variant *v = c->user;
    if (inst->op != BL_OP_store) return false;
    bl_value mem = inst->args[BL_ARG_MEM];
    if (mem->kind != BL_PARAMETER || v->uses[mem->index] != STORES) return false;
    bl_value *owners = v->params + v->source->signature.param_count, lane = owners[v->contested];
    for (uint32_t i = 0; i < mem->index; i++) owners += v->uses[i] == STORES;

    bl_builder *b = c->b;
    bl_value *args = bl_copied_all(c, inst->args, inst->arg_count).items, mask = args[BL_ARG_MASK];
    for (uint32_t k = 0; k < bl_access_count(inst); k++) {
        bl_value index = BL_OP(b, iadd, args[BL_ARG_INDEX], bl_i32(b, k * (uint32_t)inst->bits));
        if (v->claims) emit_store(b, *owners, index, mask, lane);
        else
            emit_store(b, args[BL_ARG_MEM], index, owns(b, *owners, index, mask, lane),
                       args[BL_ARG_VALUES + k]);
    }
    return true;
}

static void build(void *argument) {
    variant *v = argument;
    bl_signature s = v->source->signature;
    uint32_t own = s.param_count;
    s.param_count += v->contested + 1;
    bl_type *types = BL_NEW(&v->module.arena, bl_type, s.param_count);
    for (uint32_t i = 0; i < s.param_count; i++) types[i] = i < own ? s.params[i] : BL_MEM;
    types[s.param_count - 1] = BL_I32;
    s.params = types;
    if (v->claims) s.result_count = 0;

    bl_builder b;
    v->params = bl_begin(&b, bl_func_new(&v->module, v->claims ? "claims" : "winners", s));
    bl_values results = bl_inline(&b, v->source, bl_values_at(v->params, own), replace_store, v);
    bl_finish(&b, v->claims ? BL_NO_VALUES : results);
    bl_must(bl_routine_wrap(&v->routine, b.func));
}

static bl_routine *make_variant(bl_maker *m, variant v, bool claims) {
    v.claims = claims;
    (void)BL_MAKER_TRY(m, bl_protect(build, &v));
    bl_module_clear(&v.module);
    return v.routine;
}

static void find_owners(bl_maker *m, const variant *v, bl_term **args, size_t lanes) {
    uint32_t own = v->source->signature.param_count, count = own;
    for (uint32_t i = 0; i < own; i++)
        if (v->uses[i] == STORES) args[count++] = bl_make_zeros(m, BL_I32, bl_term_size(args[i]));
    args[count++] = bl_make_counter(m, lanes);
    bl_routine *claims = make_variant(m, *v, true);
    bl_term **held = (bl_term **)bl_maker_alloc(m, count, sizeof(bl_term *));
    if (held) {
        for (uint32_t i = 0; i < count; i++) held[i] = bl_term_retain(args[i]);
        bl_maker_check(m, bl_routine_call(NULL, claims, held, lanes));
        for (uint32_t i = 0; i < own; i++) bl_term_release(held[i]);
        for (uint32_t i = own; i < count; i++) args[i] = bl_keep(m, held[i]);
    }
    bl_free((void *)held);
    bl_routine_release(claims);
}

bl_contest bl_settle_contest(bl_maker *m, bl_routine *routine, const bool *shadowed, bl_term **args,
                             size_t lanes) {
    variant v = {.source = bl_routine_func(routine)};
    uint32_t count = v.source->signature.param_count;
    uint8_t *uses = bl_maker_alloc(m, count, 1);
    if (uses && lanes > 1) find_uses(uses, shadowed, v.source->body);
    for (uint32_t i = 0; uses && i < count; i++) {
        if (uses[i] & (uses[i] - 1))
            bl_maker_check(m,
                           bl_fail_at(BL_UNSUPPORTED, bl_graph_place(),
                                      "cannot go backward through a symbolic loop or branch unless it only "
                                      "stores, or only adds, into each array that it scatters into: use the "
                                      "evaluated mode"));
        v.contested += uses[i] == STORES;
    }
    v.uses = uses;
    /* In a trace no adjoint comes from the memory, which is complete only after the outermost. */
    bool needed = v.contested && bl_trace_depth() == 0;
    if (needed) find_owners(m, &v, args, lanes);
    bl_contest contest = {needed ? make_variant(m, v, false) : bl_routine_retain(routine),
                          needed ? v.contested + 1 : 0};
    bl_free(uses);
    return contest;
}
