/* In forward mode a shadow is allocated and released with its primal. In reverse mode it is needed until the
 * sweep is done, so it comes from the tape's memory, unless the caller is to get it or the stack will do. */
#include "cc/shadow/shadow.h"

static bl_value size_of(cc_shadower *s, const cc_foreign *foreign, bl_values args) {
    if (foreign->role != CC_ALLOCATE) return args.items[0];
    bl_value size = cc_i64(s->b, 1);
    for (uint32_t i = 0; i < args.count; i++)
        if (cc_notes_of(foreign->callee)->size_arguments >> i & 1)
            size = BL_OP(s->b, imul, size, bl_cast(s->b, BL_OP_uconvert, BL_I64, args.items[i]));
    return size;
}

void cc_shadow_allocation(cc_shadower *s, const bl_inst *call) {
    bl_builder *b = s->b;
    const cc_object *o = s->f->frame->objects[call->id];
    bl_copy_inst(&s->c, call);
    if (!o->shadowed) return;
    bl_values args = bl_copied_all(&s->c, call->args, call->arg_count);
    bl_value size = size_of(s, cc_foreign_of(call->callee), args),
             *shadows = cc_new_shadows(s, call->results[0]);
    bool from_tape = s->reverse && (o->home == CC_ON_STACK ? o->transient : !o->lasting);
    for (uint32_t d = 0; d < s->directions; d++) {
        shadows[d] = from_tape ? CC_RUN(b, take, size) : bl_call(b, call->callee, args)[0];
        CC_RUN(b, fill, shadows[d], bl_zero(b, BL_I8), size);
    }
}

static void release(cc_shadower *s, const bl_inst *call, bl_value memory, bool later) {
    bl_builder *b = s->b;
    const cc_foreign *foreign = cc_foreign_of(call->callee);
    bl_values args = bl_copied_all(&s->c, call->args, call->arg_count);
    args.items[foreign->role == CC_DEFER] = memory;
    if (!later || foreign->role == CC_DEFER) {
        bl_bind(&s->c, call->results, bl_call(b, call->callee, args), call->result_count);
        return;
    }
    if (args.count > 3 || (call->result_count && LLVMGetFirstUse(foreign->model)))
        CC_REFUSE(s->f, call,
                  "a deallocator may take three arguments at most, and its result cannot be used");
    bl_value more[2] = {cc_i64(b, 0), cc_i64(b, 0)};
    for (uint32_t i = 1; i < args.count; i++)
        more[i - 1] =
            bl_cast(b, args.items[i]->type == BL_PTR ? BL_OP_bitcast : BL_OP_uconvert, BL_I64, args.items[i]);
    CC_RUN(b, defer, cc_symbol(b, foreign->callee), memory, more[0], more[1]);
}

/* The shadow that the caller passed as an argument stays the caller's. */
void cc_shadow_release(cc_shadower *s, const bl_inst *call) {
    bl_value memory = call->args[cc_foreign_of(call->callee)->role == CC_DEFER];
    cc_targets targets = cc_targets_at(s->f, memory);
    bool is_needed = false, has_own_shadow = false, is_argument = false;
    CC_EACH (target, targets) {
        const cc_object *o = target->object;
        is_needed |= o->kept || o->shared;
        has_own_shadow |= o->shadowed && (o->home == CC_GIVEN || (o->home == CC_ON_HEAP && o->lasting));
        is_argument |= o->home == CC_GIVEN && o->depth == 0;
    }
    cc_pointer p = cc_pointer_of(s, memory);
    if (has_own_shadow && !is_argument) {
        bl_open(s->b);
        for (uint32_t d = 0; d < s->directions; d++) release(s, call, p.shadows[d], s->reverse);
        bl_region *releasing = bl_close(s->b, BL_NO_VALUES);
        bl_if(s->b, p.has_shadow, releasing, bl_yielding(s->b, BL_NO_VALUES));
    }
    release(s, call, p.primal, s->reverse && is_needed);
}

/* realloc copies this many bytes of both, and the allocator may have rounded them up differently. */
void cc_shadow_measure(cc_shadower *s, const bl_inst *call) {
    bl_copy_inst(&s->c, call);
    bl_value *least = &s->c.map[call->results[0]->id];
    for (uint32_t d = 0; cc_has_shadow(cc_fact_of(s->f, call->args[0])) && d < s->directions; d++) {
        bl_value size = bl_call(s->b, call->callee, BL_VALUES(cc_shadows_of(s, call->args[0])[d]))[0];
        *least = BL_OP(s->b, select, BL_OP(s->b, ult, size, *least), size, *least);
    }
}
