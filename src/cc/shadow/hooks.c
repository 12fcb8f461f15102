/* A hook is a function that does nothing, with a rule for the reverse sweep. */
#include "cc/shadow/shadow.h"

/* Calls a new hook, and starts its rule, which gets the same arguments. */
static bl_value *begin_hook(cc_shadower *s, bl_builder *back, bl_values args) {
    bl_c_types types = {.items = bl_types_of(s->b, args), .count = args.count};
    bl_func *hook = cc_new_func("hook", types, (bl_c_types){0});
    bl_given_rule *rule = CC_NEW(bl_given_rule, 1);
    rule->back = cc_new_func("hook.back", types, (bl_c_types){0});
    hook->rule = rule;
    bl_begin(back, hook);
    bl_finish(back, BL_NO_VALUES);
    bl_call(s->b, hook, args);
    return bl_begin(back, rule->back);
}

static bool is_redone(const cc_shadower *s, const bl_inst *inst) {
    return s->f->frame->plans[inst->id] == CC_UNDONE_AND_REDONE;
}

void cc_undo_store(cc_shadower *s, const bl_inst *store) {
    uint32_t size = bl_type_size(bl_access_type(store));
    bl_value place = bl_copied(&s->c, cc_address_of(store));
    bl_value old = bl_load(s->b, BL_I8 + __builtin_ctz(size), bl_raw(s->b, place, 0), bl_i32(s->b, 0));
    bl_builder back;
    bl_value *args = begin_hook(s, &back, BL_VALUES(place, old));
    if (is_redone(s, store)) CC_RUN(&back, note, args[0], cc_i64(&back, size));
    bl_write(&back, BL_OP_store, bl_raw(&back, args[0], 0), bl_i32(&back, 0), args[1]);
    bl_finish(&back, BL_NO_VALUES);
}

void cc_undo_bytes(cc_shadower *s, const bl_inst *call) {
    bl_value place = bl_copied(&s->c, call->args[0]), size = bl_copied(&s->c, call->args[2]);
    bl_value old = CC_RUN(s->b, take, size);
    CC_RUN(s->b, copy, old, place, size);
    bl_builder back;
    bl_value *args = begin_hook(s, &back, BL_VALUES(place, old, size));
    if (is_redone(s, call)) CC_RUN(&back, note, args[0], args[2]);
    CC_RUN(&back, copy, args[0], args[1], args[2]);
    bl_finish(&back, BL_NO_VALUES);
}

void cc_clear_shadow(cc_shadower *s, cc_pointer p, bl_value size) {
    size = BL_OP(s->b, select, p.has_shadow, size, cc_i64(s->b, 0));
    for (uint32_t d = 0; d < s->directions; d++) {
        if (!s->reverse) {
            CC_RUN(s->b, fill, p.shadows[d], bl_zero(s->b, BL_I8), size);
            continue;
        }
        bl_builder back;
        bl_value *args = begin_hook(s, &back, BL_VALUES(p.shadows[d], size));
        CC_RUN(&back, fill, args[0], bl_zero(&back, BL_I8), args[1]);
        bl_finish(&back, BL_NO_VALUES);
    }
}
