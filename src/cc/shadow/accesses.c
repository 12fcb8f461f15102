/* Loads and stores. */
#include "cc/shadow/shadow.h"

bl_value cc_access(bl_builder *b, bl_op op, bl_value mem, bl_value mask, bl_type type, bl_value value) {
    bl_value args[] = {mem, bl_i32(b, 0), mask, value};
    bl_inst form = {.op = op, .bits = 1, .args = args, .arg_count = value ? 4 : 3, .result_count = !value};
    bl_value *results = bl_emit(b, &form, &type);
    return value ? NULL : results[0];
}

bl_value cc_dual(cc_shadower *s, bl_value primal, cc_pointer p, uint32_t flags) {
    uint32_t shadow_flags = (flags & BL_TYPED) | BL_SHADOW;
    bl_value list = bl_raw(s->b, p.shadows[s->directions - 1], shadow_flags);
    for (uint32_t d = s->directions - 1; d-- > 0;)
        list = BL_OP(s->b, dual, bl_raw(s->b, p.shadows[d], shadow_flags), list);
    return BL_OP(s->b, dual, bl_raw(s->b, primal, flags), list);
}

bl_value cc_load_shadow(cc_shadower *s, cc_pointer p, uint32_t direction, bl_value mask, bl_value primal,
                        uint32_t flags) {
    bl_builder *b = s->b;
    bl_value shadow =
        cc_access(b, BL_OP_load, bl_raw(b, p.shadows[direction], flags), mask, primal->type, NULL);
    if (!p.may_lack) return shadow;
    return BL_OP(b, select, BL_OP(b, ieq, bl_cast(b, BL_OP_bitcast, BL_I64, shadow), cc_i64(b, 0)), primal,
                 shadow);
}

typedef struct access {
    const bl_inst *inst;
    cc_pointer at;
    bl_value mask;
    uint32_t flags;
    bl_value moved; /* in the old function */
} access;

static bl_value plain(cc_shadower *s, access a, bl_value mask, bl_type type, bl_value value) {
    return cc_access(s->b, a.inst->op, bl_raw(s->b, a.at.primal, a.flags), mask, type, value);
}

static bl_value move_float(cc_shadower *s, access a, bl_type type, bl_value value) {
    bl_builder *b = s->b;
    bl_value active = cc_access(b, a.inst->op, cc_dual(s, a.at.primal, a.at, a.flags),
                                BL_OP(b, and, a.mask, a.at.has_shadow), type, value);
    bl_value inactive = plain(s, a, BL_OP(b, and, a.mask, bl_not(b, a.at.has_shadow)), type, value);
    return value ? NULL : BL_OP(b, select, a.at.has_shadow, active, inactive);
}

/* Before the primal's, since a twin may be the pointer itself. */
static void store_shadows(cc_shadower *s, access a) {
    const bl_value *shadows = cc_shadows_of(s, a.moved);
    for (uint32_t d = 0; d < s->directions; d++)
        cc_access(s->b, BL_OP_store, bl_raw(s->b, a.at.shadows[d], a.flags), a.mask, a.moved->type,
                  shadows[d]);
}

/* Only the primal's writes are undone, so a shadow pointer can be loaded again only if there are none. */
static void load_shadows(cc_shadower *s, access a) {
    uint32_t flags = s->f->frame->plans[a.inst->id] == CC_UNCHANGED ? a.flags : a.flags & BL_TYPED;
    bl_value *shadows = cc_new_shadows(s, a.moved);
    for (uint32_t d = 0; d < s->directions; d++)
        shadows[d] = cc_load_shadow(s, a.at, d, a.mask, bl_copied(&s->c, a.moved), flags);
}

/* The floats in an integer are moved again as floats. */
static void move_floats_in(cc_shadower *s, access a, cc_layout layout) {
    CC_EACH (run, layout)
        for (int64_t k = 0; run->type != BL_PTR && k < run->count; k++) {
            int64_t offset = run->offset + k * run->stride;
            uint8_t lane = run->type == BL_F64 ? CC_WHOLE : offset ? CC_HIGH : CC_LOW;
            if (offset % bl_type_size(run->type))
                CC_REFUSE(s->f, a.inst, "an integer holds an active float that is not aligned");
            access part = a;
            part.at = cc_advance(s, a.at, cc_i64(s->b, offset));
            part.flags &= ~BL_TYPED;
            if (a.inst->op == BL_OP_load)
                s->twins[a.moved->id].floats[lane] = move_float(s, part, run->type, NULL);
            else move_float(s, part, run->type, cc_float_twin(s, a.moved, lane));
        }
}

static cc_layout layout_of(cc_shadower *s, access a) {
    cc_layout layout = cc_layout_at(s->f, a.inst, cc_address_of(a.inst), bl_type_size(a.moved->type));
    CC_EACH (run, layout)
        if (!run->count)
            run->count =
                (bl_type_size(a.moved->type) - run->offset - bl_type_size(run->type)) / run->stride + 1;
    return layout;
}

static void shadow_load(cc_shadower *s, access a) {
    bl_type type = a.moved->type;
    const cc_fact *fact = cc_fact_of(s->f, a.moved);
    bool is_active = bl_is_float(type) && cc_is_active_access(s->f, a.inst);
    s->c.map[a.moved->id] = is_active ? move_float(s, a, type, NULL) : plain(s, a, a.mask, type, NULL);
    if (cc_has_shadow(fact)) load_shadows(s, a);
    if (bl_is_int(type) && fact->varied) move_floats_in(s, a, layout_of(s, a));
}

/* Whether the function's own memory, such as an arena, may hold here now a pointer and now an active float.
 */
static bool changes_type(cc_shadower *s, access a) {
    cc_targets targets = cc_targets_at(s->f, cc_address_of(a.inst));
    bool meets = false;
    CC_EACH (target, targets) {
        if (target->object->shared) return false;
        CC_EACH (cell, target->object->cells)
            meets |= (a.moved->type == BL_PTR ? (*cell)->fact.varied : (*cell)->type == BL_PTR) &&
                     cc_sees(*cell, target->range, a.moved->type, true);
    }
    return meets;
}

/* Neither a later nor an earlier float may take a shadow pointer for its adjoint. */
static void separate_types(cc_shadower *s, access a) {
    bl_type type = a.moved->type;
    a.at.has_shadow = BL_OP(s->b, and, a.mask, a.at.has_shadow);
    if (type == BL_PTR) cc_clear_shadow(s, a.at, cc_i64(s->b, bl_type_size(type)));
    for (uint32_t d = 0; type != BL_PTR && d < s->directions; d++)
        CC_RUN(s->b, fill, a.at.shadows[d], bl_zero(s->b, BL_I8),
               BL_OP(s->b, select, a.at.has_shadow, cc_i64(s->b, bl_type_size(type)), cc_i64(s->b, 0)));
}

static void shadow_store(cc_shadower *s, access a) {
    bl_type type = a.moved->type;
    bl_value value = bl_copied(&s->c, a.moved);
    if (s->f->frame->plans[a.inst->id] >= CC_UNDONE) cc_undo_store(s, a.inst);
    if (s->reverse && !bl_is_int(type) && changes_type(s, a)) separate_types(s, a);
    if (bl_is_float(type) && cc_is_active_access(s->f, a.inst)) {
        move_float(s, a, type, value);
        return;
    }
    bool has_shadow = cc_has_shadow(cc_fact_of(s->f, cc_address_of(a.inst)));
    cc_layout layout = bl_is_int(type) && has_shadow ? layout_of(s, a) : (cc_layout){0};
    if (has_shadow && (type == BL_PTR || (layout.count && layout.items[0].type == BL_PTR)))
        store_shadows(s, a);
    plain(s, a, a.mask, type, value);
    move_floats_in(s, a, layout);
    if (bl_is_int(type) && !layout.count && cc_is_active_access(s->f, a.inst))
        cc_clear_shadow(s, a.at,
                        BL_OP(s->b, select, a.mask, cc_i64(s->b, bl_type_size(type)), cc_i64(s->b, 0)));
}

void cc_shadow_access(cc_shadower *s, const bl_inst *inst) {
    bool loads = inst->op == BL_OP_load;
    access a = {inst, cc_pointer_of(s, cc_address_of(inst)), bl_copied(&s->c, inst->args[BL_ARG_MASK]),
                bl_mem_flags(inst->args[BL_ARG_MEM]) & BL_TYPED,
                loads ? inst->results[0] : inst->args[BL_ARG_VALUES]};
    if (loads && s->f->frame->plans[inst->id] != CC_AS_USUAL) a.flags |= BL_STABLE;
    (loads ? shadow_load : shadow_store)(s, a);
}
