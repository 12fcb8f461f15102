/* Calls of foreign functions, by their roles. */
#include "cc/flow/flow.h"

static void reach(cc_flow *f, cc_objects *found, cc_targets targets) {
    CC_EACH (target, targets) {
        if (target->object->last_search == f->searches) continue;
        target->object->last_search = f->searches;
        CC_APPEND(*found, target->object);
    }
}

cc_objects cc_reachable(cc_flow *f, const bl_inst *call) {
    cc_objects found = {0};
    f->searches++;
    for (uint32_t i = 0; i < call->arg_count; i++) reach(f, &found, cc_targets_at(f, call->args[i]));
    for (uint32_t i = 0; i < found.count; i++) {
        const cc_object *o = found.items[i];
        CC_EACH (cell, o->cells) reach(f, &found, (*cell)->fact.targets);
    }
    return found;
}

static bool holds_active(const cc_object *o) {
    if (o->home == CC_GIVEN && !cc_is_inert(o->declared)) return true;
    CC_EACH (cell, o->cells)
        if (bl_is_float((*cell)->type) && ((*cell)->fact.varied || (*cell)->fact.lost)) return true;
    return false;
}

bool cc_is_given_active(cc_flow *f, const bl_inst *call) {
    const cc_foreign *foreign = cc_foreign_of(call->callee);
    for (uint32_t i = 0; i < call->arg_count; i++) {
        const cc_fact *arg = cc_fact_of(f, call->args[i]);
        if (arg->varied || (arg->lost && (!foreign->callee || bl_is_float(call->args[i]->type)))) return true;
    }
    cc_objects reached = foreign->reads || foreign->writes ? cc_reachable(f, call) : (cc_objects){0};
    CC_EACH (o, reached)
        if (holds_active(*o)) return true;
    return false;
}

static void give_unknown(cc_flow *f, const bl_inst *call) {
    for (uint32_t i = 0; i < call->result_count; i++) {
        cc_fact *result = cc_fact_of(f, call->results[i]);
        if (call->results[i]->type == BL_PTR || result->wanted & CC_ADDRESS)
            cc_aim(f, result, (cc_target){.object = f->unknown});
    }
}

/* The function may keep what it is given, and hand it back. */
static void share(cc_flow *f, const bl_inst *call) {
    bool gives_pointer = call->result_count && call->results[0]->type == BL_PTR;
    give_unknown(f, call);
    for (uint32_t i = 0; i < call->arg_count && (gives_pointer || cc_foreign_of(call->callee)->writes); i++) {
        cc_targets targets = cc_targets_at(f, call->args[i]);
        CC_EACH (target, targets) cc_set(f, &target->object->shared, true);
    }
}

/* If all that the call does is to give numbers, then only their use as floats is an error. */
static void trace_opaque(cc_flow *f, const bl_inst *call, const cc_foreign *foreign) {
    share(f, call);
    bool only_computes = !foreign->writes;
    for (uint32_t i = 0; i < call->result_count; i++) only_computes &= call->results[i]->type != BL_PTR;
    if (!only_computes && !f->checking) return;
    if (!cc_is_given_active(f, call)) return;
    const cc_loss *loss =
        cc_new_loss(f, call, CC_FORMAT("%s, and is given an active argument", cc_describe(foreign)));
    if (!only_computes) cc_refuse(f, loss);
    for (uint32_t i = 0; i < call->result_count; i++)
        if (call->results[i]->type != BL_BOOL) cc_lose(f, cc_fact_of(f, call->results[i]), CC_HALVES, loss);
}

/* The rule may read and write derivatives in anything that it can reach. */
static void trace_ruled(cc_flow *f, const bl_inst *call) {
    give_unknown(f, call);
    if (!cc_is_given_active(f, call)) return;
    cc_objects reached = cc_reachable(f, call);
    CC_EACH (o, reached) {
        cc_expose(f, *o);
        if ((*o)->home == CC_GLOBAL) cc_give_shadow(f, *o);
    }
    for (uint32_t i = 0; i < call->result_count; i++)
        if (bl_is_float(call->results[i]->type))
            cc_mark(f, &cc_fact_of(f, call->results[i])->varied, cc_lane_of(call->results[i]->type));
    for (uint32_t i = 0; f->checking && i < call->arg_count; i++)
        if (bl_is_float(call->args[i]->type) && cc_fact_of(f, call->args[i])->lost)
            cc_refuse(f, cc_fact_of(f, call->args[i])->loss);
}

static void trace_allocation(cc_flow *f, const bl_inst *call, cc_role role) {
    cc_object **o = &f->frame->objects[call->id];
    bool on_stack = role == CC_STACK || role == CC_STACK_HERE;
    bool outlives_sweep = role == CC_STACK && f->frame == f->frames.items[0] && !f->task->split;
    if (!*o)
        *o = cc_new_object(f, (cc_object){.home = on_stack ? CC_ON_STACK : CC_ON_HEAP,
                                          .size = role == CC_STACK ? (int64_t)call->args[0]->bits : 0,
                                          .transient = on_stack && !outlives_sweep,
                                          .lasting = !f->task->reverse});
    cc_aim(f, cc_fact_of(f, call->results[0]), (cc_target){.object = *o});
}

/* One call releases the shadows of all its targets in one way. */
static void trace_release(cc_flow *f, cc_targets targets, bool lasting) {
    CC_EACH (target, targets)
        lasting |= target->object->shadowed && (target->object->lasting || target->object->home == CC_GIVEN);
    CC_EACH (target, targets)
        cc_set(f, &target->object->lasting, lasting && target->object->home == CC_ON_HEAP);
}

/* Of an object that the function itself constructs, its virtual pointer tells. */
static bool may_have_method(cc_target target, LLVMValueRef method) {
    if (target.object->home >= CC_GLOBAL) return true;
    CC_EACH (cell, target.object->cells) {
        if ((*cell)->type != BL_PTR || !cc_overlap((*cell)->range, 1, target.range, 1)) continue;
        CC_EACH (table, (*cell)->fact.targets) {
            const cc_object *o = table->object;
            if (o->global ? cc_table_holds(o->global, method) : o->home >= CC_GIVEN) return true;
        }
    }
    return false;
}

static void trace_view(cc_flow *f, const bl_inst *call, const cc_foreign *foreign) {
    cc_fact *result = cc_fact_of(f, call->results[0]);
    cc_targets targets = cc_targets_at(f, call->args[0]);
    CC_EACH (target, targets) {
        cc_object *o = target->object;
        if (!may_have_method(*target, cc_notes_of(foreign->callee)->method)) continue;
        bool is_callers = o->home >= CC_GIVEN && !o->global;
        const void *class = foreign->declared ? (const void *)foreign->declared : foreign->callee;
        cc_aim(f, result,
               is_callers ? (cc_target){.object = cc_outer_object(f, o, class, o->depth, foreign->declared)}
                          : *target);
    }
}

static void trace_declaration(cc_flow *f, const bl_inst *call, const cc_declared *d) {
    bl_type type = d->members.count ? d->members.items[0].type : BL_I8;
    int64_t size = call->arg_count > 1 ? cc_known_size(call->args[1]) : -1;
    cc_targets targets = cc_targets_at(f, call->args[0]);
    CC_EACH (target, targets) {
        cc_range range = cc_add_ranges(target->range, (cc_range){0, size == d->size ? 0 : d->size});
        cc_cell_at(f, target->object, cc_aligned(range, d->size), type, range.stride ? CC_DENSE : CC_SHARP);
    }
}

/* An integer that other threads may read cannot be followed, so it must carry nothing. */
static void check_counter(cc_flow *f, const bl_inst *call) {
    for (uint32_t i = 0; f->checking && i < call->arg_count; i++) {
        const cc_fact *arg = cc_fact_of(f, call->args[i]);
        if (bl_is_int(call->args[i]->type) && (arg->varied || arg->lost || cc_has_shadow(arg)))
            CC_REFUSE(f, call, "an active float or pointer is written as an atomic or volatile integer");
    }
}

void cc_trace_foreign(cc_flow *f, const bl_inst *call) {
    const cc_foreign *foreign = cc_foreign_of(call->callee);
    switch (foreign->role) {
    case CC_OPAQUE: trace_opaque(f, call, foreign); break;
    case CC_UNKNOWN:
        /* Given anything active it stops the program, so then it shares and returns nothing. */
        if (f->trusts_unknown_calls && !cc_is_given_active(f, call)) share(f, call);
        break;
    case CC_COUNTER: check_counter(f, call); break;
    case CC_INACTIVE: share(f, call); break;
    case CC_SLOPED: cc_trace_floats(f, call); break;
    case CC_RULED: trace_ruled(f, call); break;
    case CC_STACK:
    case CC_STACK_HERE:
    case CC_ALLOCATE:
    case CC_TAKE: trace_allocation(f, call, foreign->role); break;
    case CC_RELEASE:
    case CC_MEASURE: trace_release(f, cc_targets_at(f, call->args[0]), foreign->role == CC_MEASURE); break;
    case CC_DEFER: trace_release(f, cc_targets_at(f, call->args[1]), false); break;
    case CC_COPY:
    case CC_MOVE: cc_trace_copy(f, call); break;
    case CC_FILL: cc_trace_fill(f, call); break;
    case CC_VIEW: trace_view(f, call, foreign); break;
    case CC_DETACH: share(f, call); break;
    case CC_DECLARE: trace_declaration(f, call, foreign->declared); break;
    default: give_unknown(f, call);
    }
}
