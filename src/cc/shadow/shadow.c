/* Functions and control flow, which carry twins along with their values. */
#include "cc/shadow/shadow.h"

#include "passes/dump.h"

/* For each of some values, the fact that says which twins it travels with. */
typedef const cc_fact **likes;

static likes facts_of(const cc_frame *frame, const bl_value *values, uint32_t count) {
    likes all = CC_NEW(const cc_fact *, count);
    for (uint32_t i = 0; i < count; i++) all[i] = &frame->facts[values[i]->id];
    return all;
}

static likes each_of(const cc_fact *facts, uint32_t count) {
    likes all = CC_NEW(const cc_fact *, count);
    for (uint32_t i = 0; i < count; i++) all[i] = &facts[i];
    return all;
}

/* Appends to `copies` the twins of the values that they are copies of. */
static bl_values with_twins(cc_shadower *s, bl_values copies, likes like, const bl_value *values,
                            uint32_t count) {
    copies = cc_concat(copies, BL_NO_VALUES);
    for (uint32_t i = 0; i < count; i++) copies = cc_with_twins(s, copies, like[i], values[i]);
    return copies;
}

static bl_values copied_with_twins(cc_shadower *s, likes like, const bl_value *values, uint32_t count) {
    return with_twins(s, bl_copied_all(&s->c, values, count), like, values, count);
}

static void bind(cc_shadower *s, likes like, const bl_value *values, uint32_t count, const bl_value *built) {
    bl_bind(&s->c, values, built, count);
    built += count;
    for (uint32_t i = 0; i < count; i++) built = cc_bind_twins(s, like[i], values[i], built);
}

static bl_c_types types_with_twins(const cc_shadower *s, likes like, const bl_type *types, uint32_t count) {
    bl_c_types all = {0};
    for (uint32_t i = 0; i < count; i++) CC_APPEND(all, types[i]);
    for (uint32_t i = 0; i < count; i++) {
        for (uint8_t lane = CC_LOW; bl_is_int(types[i]) && lane <= CC_WHOLE; lane *= 2)
            if (like[i]->varied & lane) CC_APPEND(all, lane == CC_WHOLE ? BL_F64 : BL_F32);
        for (uint32_t d = 0; cc_has_shadow(like[i]) && d < s->directions; d++) CC_APPEND(all, types[i]);
    }
    return all;
}

static void shadow_branch(cc_shadower *s, const bl_inst *branch) {
    likes like = facts_of(s->f->frame, branch->results, branch->result_count);
    bl_region **regions = CC_NEW(bl_region *, branch->region_count);
    for (uint32_t r = 0; r < branch->region_count; r++) {
        bl_open(s->b);
        bl_values yields = bl_copy_region(&s->c, branch->regions[r]);
        regions[r] = bl_close(s->b, with_twins(s, yields, like, branch->regions[r]->yields, yields.count));
    }
    s->b->place = branch->place;
    bind(s, like, branch->results, branch->result_count,
         bl_branch_like(s->b, branch, bl_copied(&s->c, branch->args[0]), regions));
}

static void shadow_loop(cc_shadower *s, const bl_inst *loop) {
    const bl_region *source = loop->regions[0];
    uint32_t count = loop->arg_count;
    likes like = facts_of(s->f->frame, source->params, count);
    bl_values initial = copied_with_twins(s, like, loop->args, count);
    bl_region *body = bl_open_loop(s->b, initial);
    bind(s, like, source->params, count, body->params);
    bl_values yields = bl_copy_region(&s->c, source);
    bl_close(s->b, with_twins(s, yields, like, source->yields + 1, count));
    s->b->place = loop->place;
    bind(s, like, loop->results, count, bl_loop(s->b, initial, body));
}

static void shadow_tape(cc_shadower *s, const bl_inst *inst) {
    const cc_channel *channel = cc_channel_of(s->f, inst);
    likes like = each_of(channel->facts, channel->count);
    if (inst->op == BL_OP_push) {
        bl_emit_like(s->b, inst, copied_with_twins(s, like, inst->args, inst->arg_count));
        return;
    }
    bl_c_types types = types_with_twins(
        s, like, bl_types_of(s->b, bl_values_at(inst->results, inst->result_count)), inst->result_count);
    bl_inst form = {.op = BL_OP_pop, .bits = inst->bits, .result_count = types.count};
    bind(s, like, inst->results, inst->result_count, bl_emit(s->b, &form, types.items));
}

static likes parameter_facts(const cc_frame *frame) {
    return facts_of(frame, frame->func->body->params, frame->func->signature.param_count);
}
static likes result_facts(const cc_frame *frame) {
    return each_of(frame->results, frame->func->signature.result_count);
}

static void shadow_call(cc_shadower *s, const bl_inst *call) {
    const cc_frame *callee = bl_c_get(&s->f->frame_of_func, call->callee);
    bl_values args = copied_with_twins(s, parameter_facts(callee), call->args, call->arg_count);
    bind(s, result_facts(callee), call->results, call->result_count,
         bl_call(s->b, bl_c_get(&s->func_of_frame, callee), args));
}

static void count_order(cc_shadower *s, const bl_inst *call) {
    bl_values args = bl_copied_all(&s->c, call->args, call->arg_count);
    if (args.count != 2 || !bl_is_int(args.items[0]->type) || !bl_is_int(args.items[1]->type))
        CC_REFUSE(s->f, call, "__enzyme_iter takes two integers");
    args.items[0] =
        BL_OP(s->b, iadd, args.items[0], bl_cast(s->b, BL_OP_convert, args.items[0]->type, args.items[1]));
    bl_bind(&s->c, call->results, bl_call(s->b, call->callee, args), call->result_count);
}

static void shadow_foreign(cc_shadower *s, const bl_inst *call) {
    switch (cc_foreign_of(call->callee)->role) {
    case CC_STACK:
    case CC_STACK_HERE:
    case CC_ALLOCATE:
    case CC_TAKE: cc_shadow_allocation(s, call); return;
    case CC_RELEASE:
    case CC_DEFER: cc_shadow_release(s, call); return;
    case CC_MEASURE: cc_shadow_measure(s, call); return;
    case CC_COPY:
    case CC_MOVE:
    case CC_FILL: cc_shadow_bytes(s, call); return;
    case CC_ITERATIONS: count_order(s, call); return;
    case CC_VIEW: s->twins[call->results[0]->id].shadows = cc_shadows_of(s, call->args[0]); break;
    case CC_RULED:
        if (!cc_is_given_active(s->f, call)) break;
        cc_apply_rule(s, call);
        return;
    case CC_UNKNOWN:
        if (!cc_is_given_active(s->f, call)) break;
        cc_stop(s->b,
                CC_FORMAT("the call at %s:%u leads to a function that was not linked with its derivative",
                          call->place.file ? call->place.file : "?", call->place.line));
        break;
    default: break;
    }
    bl_copy_inst(&s->c, call);
}

static bool shadow_inst(bl_copier *c, const bl_inst *inst) {
    cc_shadower *s = c->user;
    if (inst->region_count) (inst->op == BL_OP_loop ? shadow_loop : shadow_branch)(s, inst);
    else if (inst->op == BL_OP_call) (inst->callee->body ? shadow_call : shadow_foreign)(s, inst);
    else if (inst->op == BL_OP_push || inst->op == BL_OP_pop) shadow_tape(s, inst);
    else if (bl_op_is(inst->op, BL_IS_ACCESS)) cc_shadow_access(s, inst);
    else cc_shadow_plain(s, inst);
    return true;
}

/* The caller of the first function wants the shadows of all pointers, and no other twins. */
static likes facts_of_results(const cc_shadower *s, const cc_frame *frame) {
    static cc_object shadowed = {.shadowed = true};
    static cc_target target = {.object = &shadowed};
    static const cc_fact pointer = {.targets = {&target, 1, 1}}, other;
    likes like = result_facts(frame);
    for (uint32_t i = 0; frame == s->f->frames.items[0] && i < frame->func->signature.result_count; i++)
        like[i] = frame->func->signature.results[i] == BL_PTR ? &pointer : &other;
    return like;
}

static void define(cc_shadower *s, cc_frame *frame) {
    const bl_region *body = frame->func->body;
    bl_func *func = bl_c_get(&s->func_of_frame, frame);
    bl_value *params = bl_begin(s->b, func);
    s->f->frame = frame;
    s->c = bl_copier_new(s->b, frame->func, shadow_inst, s);
    s->twins = CC_NEW(cc_twins, frame->func->id_count);
    bind(s, parameter_facts(frame), body->params, body->param_count, params);
    if (frame == s->f->frames.items[0]) cc_clear_globals(s);
    bl_values results = bl_copy_region(&s->c, body);
    bl_finish(s->b, with_twins(s, results, facts_of_results(s, frame), body->yields, results.count));
    bl_pass_done(func, "shadow");
}

bl_func *cc_add_shadows(cc_flow *f, const char *name) {
    bl_builder b;
    cc_shadower s = {.f = f, .b = &b, .directions = f->task->directions, .reverse = f->task->reverse};
    CC_EACH (frame, f->frames) {
        bl_signature old = (*frame)->func->signature;
        bl_func *func =
            cc_new_func(CC_FORMAT("%s.%s", name, (*frame)->func->name),
                        types_with_twins(&s, parameter_facts(*frame), old.params, old.param_count),
                        types_with_twins(&s, facts_of_results(&s, *frame), old.results, old.result_count));
        func->outlined = true;
        CC_PUT(s.func_of_frame, *frame, func);
    }
    CC_EACH (frame, f->frames) define(&s, *frame);
    return bl_c_get(&s.func_of_frame, f->frames.items[0]);
}
