#include "cc/shadow/shadow.h"

static const uint8_t float_lanes[] = {CC_LOW, CC_HIGH, CC_WHOLE};

/* Where there is no twin the bits serve, and have no derivative. */
bl_value cc_float_twin(cc_shadower *s, bl_value v, uint8_t lane) {
    bl_builder *b = s->b;
    bl_value bits = bl_copied(&s->c, v), twin = s->twins[v->id].floats[lane];
    if (twin) return twin;
    if (lane == CC_WHOLE) return bl_cast(b, BL_OP_bitcast, BL_F64, bits);
    if (lane == CC_HIGH) bits = BL_OP(b, lshr, bits, cc_i64(b, 32));
    return bl_cast(b, BL_OP_bitcast, BL_F32, bl_cast(b, BL_OP_convert, BL_I32, bits));
}

static LLVMValueRef *shadows_of_global(cc_shadower *s, const cc_object *o) {
    LLVMValueRef *shadows = bl_c_get(&s->shadows_of_global, o);
    if (shadows) return shadows;
    shadows = CC_NEW(LLVMValueRef, s->directions);
    for (uint32_t d = 0; d < s->directions; d++) {
        LLVMTypeRef type = LLVMArrayType2(LLVMInt8Type(), o->size);
        shadows[d] = LLVMAddGlobal(cc_importer.source, type, "bl.shadow");
        LLVMSetInitializer(shadows[d], LLVMConstNull(type));
        LLVMSetLinkage(shadows[d], LLVMInternalLinkage);
        LLVMSetAlignment(shadows[d], 16);
        LLVMSetThreadLocal(shadows[d], LLVMIsThreadLocal(o->global));
    }
    CC_PUT(s->shadows_of_global, o, shadows);
    return shadows;
}

void cc_clear_globals(cc_shadower *s) {
    CC_EACH (o, s->f->objects)
        for (uint32_t d = 0; (*o)->global && (*o)->shadowed && d < s->directions; d++)
            CC_RUN(s->b, fill, cc_symbol(s->b, shadows_of_global(s, *o)[d]), bl_zero(s->b, BL_I8),
                   cc_i64(s->b, (*o)->size));
}

bl_value *cc_shadows_of(cc_shadower *s, bl_value v) {
    if (s->twins[v->id].shadows) return s->twins[v->id].shadows;
    const cc_fact *fact = cc_fact_of(s->f, v);
    const cc_object *global = bl_is_constant(v) && cc_has_shadow(fact) ? fact->targets.items[0].object : NULL;
    bl_value *shadows = CC_NEW(bl_value, s->directions);
    for (uint32_t d = 0; d < s->directions; d++)
        shadows[d] = global ? cc_symbol(s->b, shadows_of_global(s, global)[d]) : bl_copied(&s->c, v);
    return shadows;
}

static bl_value address(bl_builder *b, bl_value v) { return bl_cast(b, BL_OP_bitcast, BL_I64, v); }

cc_pointer cc_pointer_of(cc_shadower *s, bl_value v) {
    const cc_fact *fact = cc_fact_of(s->f, v);
    cc_pointer p = {bl_copied(&s->c, v), cc_shadows_of(s, v), bl_bool(s->b, cc_has_shadow(fact))};
    bool is_sure = true;
    CC_EACH (target, fact->targets) {
        const cc_object *o = target->object;
        bool is_doubted = o->home == CC_GIVEN && s->f->task->doubts_shadows;
        is_sure &= o->shadowed && !is_doubted;
        p.may_lack |= o->shadowed && (is_doubted || (o->shared && !o->exposed && o->home != CC_GIVEN));
    }
    if (cc_has_shadow(fact) && !is_sure)
        p.has_shadow = BL_OP(s->b, ine, address(s->b, p.shadows[0]), address(s->b, p.primal));
    return p;
}

cc_pointer cc_advance(cc_shadower *s, cc_pointer p, bl_value bytes) {
    bl_value *shadows = CC_NEW(bl_value, s->directions);
    for (uint32_t d = 0; d < s->directions; d++) shadows[d] = BL_OP(s->b, offset, p.shadows[d], bytes);
    return (cc_pointer){BL_OP(s->b, offset, p.primal, bytes), shadows, p.has_shadow, p.may_lack};
}

bl_values cc_with_twins(cc_shadower *s, bl_values list, const cc_fact *like, bl_value v) {
    for (size_t i = 0; bl_is_int(v->type) && i < BL_COUNT(float_lanes); i++)
        if (like->varied & float_lanes[i]) CC_APPEND(list, cc_float_twin(s, v, float_lanes[i]));
    return cc_has_shadow(like) ? cc_concat(list, bl_values_at(cc_shadows_of(s, v), s->directions)) : list;
}

const bl_value *cc_bind_twins(cc_shadower *s, const cc_fact *like, bl_value v, const bl_value *built) {
    for (size_t i = 0; bl_is_int(v->type) && i < BL_COUNT(float_lanes); i++)
        if (like->varied & float_lanes[i]) s->twins[v->id].floats[float_lanes[i]] = *built++;
    bl_value *shadows = cc_has_shadow(like) ? cc_new_shadows(s, v) : NULL;
    for (uint32_t d = 0; shadows && d < s->directions; d++) shadows[d] = *built++;
    return built;
}

/* --- Instructions that only compute --- */

static bl_value float_result(cc_shadower *s, const bl_inst *inst, uint8_t lane) {
    bl_builder *b = s->b;
    bl_value *args = inst->args;
    if (inst->op == BL_OP_select)
        return BL_OP(b, select, bl_copied(&s->c, args[0]), cc_float_twin(s, args[1], lane),
                     cc_float_twin(s, args[2], lane));
    if (inst->op == BL_OP_bitcast) return bl_is_float(args[0]->type) ? bl_copied(&s->c, args[0]) : NULL;
    cc_source source = cc_source_of(inst, lane);
    bl_value twin = cc_float_twin(s, source.operand, source.half);
    if (source.clears_sign) twin = BL_OP(b, abs, twin);
    return source.flips_sign ? BL_OP(b, neg, twin) : twin;
}

/* A shadow stays as far from its primal as it was, however the address is rounded or tagged. */
static bl_value shadow_result(cc_shadower *s, const bl_inst *inst, uint32_t d) {
    bl_builder *b = s->b;
    bl_value *args = inst->args, result = bl_copied(&s->c, inst->results[0]);
    if (inst->op == BL_OP_select)
        return BL_OP(b, select, bl_copied(&s->c, args[0]), cc_shadows_of(s, args[1])[d],
                     cc_shadows_of(s, args[2])[d]);
    if (inst->op == BL_OP_offset)
        return BL_OP(b, offset, cc_shadows_of(s, args[0])[d], bl_copied(&s->c, args[1]));
    if (inst->op == BL_OP_bitcast)
        return bl_cast(b, BL_OP_bitcast, result->type, cc_shadows_of(s, args[0])[d]);
    bl_value pointer = args[!cc_has_shadow(cc_fact_of(s->f, args[0]))];
    return BL_OP(b, iadd, result, BL_OP(b, isub, cc_shadows_of(s, pointer)[d], bl_copied(&s->c, pointer)));
}

void cc_shadow_plain(cc_shadower *s, const bl_inst *inst) {
    bl_value result = inst->results[0];
    const cc_fact *fact = cc_fact_of(s->f, result);
    if (inst->op == BL_OP_raw) return; /* each access makes its own */
    bl_copy_inst(&s->c, inst);
    if (inst->op == BL_OP_bitcast && bl_is_float(result->type) && fact->varied)
        s->c.map[result->id] = cc_float_twin(s, inst->args[0], fact->varied);
    for (size_t i = 0; bl_is_int(result->type) && i < BL_COUNT(float_lanes); i++)
        if (fact->varied & float_lanes[i])
            s->twins[result->id].floats[float_lanes[i]] = float_result(s, inst, float_lanes[i]);
    bl_value *shadows = cc_has_shadow(fact) ? cc_new_shadows(s, result) : NULL;
    for (uint32_t d = 0; shadows && d < s->directions; d++) shadows[d] = shadow_result(s, inst, d);
}
