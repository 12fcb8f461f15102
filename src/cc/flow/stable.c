/* Finds the loads that the reverse sweep may simply repeat, which keeps their values off the tape.
 *
 * That holds if nothing writes the memory afterwards. It also holds if the reverse sweep undoes each such
 * write as it passes it, which pays where the writes are in fewer loops than the load: a product of a matrix
 * and a vector then saves the vector once, and not once for each row. */
#include "cc/flow/flow.h"

typedef struct event {
    cc_frame *frame;
    const bl_inst *inst;
    cc_targets targets;
    int64_t size;   /* negative: anywhere in the targets */
    uint32_t time;  /* all that is in one outermost loop or call has the same */
    uint32_t loops; /* around it */
    enum { ANYTHING, FLOATS, OTHERS } type;
    bool reaches_shared, can_undo;
} event;

typedef struct planner {
    cc_flow *f;
    BL_LIST(event) loads, writes;
    uint32_t time;
    bl_c_map visits; /* of each outlined function, the outermost call that last led to it */
    const bl_inst *outermost;
} planner;

static event event_at(planner *p, const bl_inst *inst, uint32_t loops) {
    bool on_top = p->f->frame == p->f->frames.items[0];
    return (event){p->f->frame,
                   inst,
                   .size = -1,
                   .time = p->time,
                   .loops = on_top ? loops : 0,
                   .can_undo = on_top && !p->f->task->split && !p->f->task->nested};
}

static void note_access(planner *p, const bl_inst *inst, uint32_t loops) {
    event e = event_at(p, inst, loops);
    e.targets = cc_targets_at(p->f, cc_address_of(inst));
    e.size = bl_type_size(bl_access_type(inst));
    e.can_undo &= bl_is_constant(inst->args[BL_ARG_MASK]);
    if (bl_mem_flags(inst->args[BL_ARG_MEM]) & BL_TYPED)
        e.type = bl_is_float(bl_access_type(inst)) ? FLOATS : OTHERS;
    if (inst->op == BL_OP_load) CC_APPEND(p->loads, e);
    else CC_APPEND(p->writes, e);
}

static void note_foreign(planner *p, const bl_inst *call, uint32_t loops) {
    const cc_foreign *foreign = cc_foreign_of(call->callee);
    cc_role role = foreign->role;
    event e = event_at(p, call, loops);
    if (role == CC_COPY || role == CC_MOVE || role == CC_FILL) {
        e.targets = cc_targets_at(p->f, call->args[0]);
        e.size = cc_known_size(call->args[2]);
        CC_APPEND(p->writes, e);
        return;
    }
    bool stops = role == CC_UNKNOWN && cc_is_given_active(p->f, call);
    if (role > CC_RULED || role == CC_HARMLESS || !foreign->writes || stops) return;
    cc_objects reached = cc_reachable(p->f, call);
    CC_EACH (o, reached) CC_APPEND(e.targets, (cc_target){*o, {0, 1}});
    e.can_undo = false;
    e.reaches_shared = foreign->writes_elsewhere;
    e.type = role == CC_COUNTER ? OTHERS : ANYTHING;
    CC_APPEND(p->writes, e);
}

static void survey(planner *p, const bl_region *region, uint32_t loops);

static void survey_callee(planner *p, const bl_func *callee, uint32_t loops) {
    if (bl_c_get(&p->visits, callee) == p->outermost) return;
    CC_PUT(p->visits, callee, p->outermost);
    cc_frame *caller = p->f->frame;
    p->f->frame = bl_c_get(&p->f->frame_of_func, callee);
    survey(p, callee->body, loops + 1);
    p->f->frame = caller;
}

static void survey(planner *p, const bl_region *region, uint32_t loops) {
    BL_EACH_INST (inst, region) {
        if (!loops) p->time++, p->outermost = inst;
        for (uint32_t i = 0; i < inst->region_count; i++)
            survey(p, inst->regions[i], loops + (inst->op == BL_OP_loop));
        if (bl_op_is(inst->op, BL_IS_ACCESS)) note_access(p, inst, loops);
        else if (inst->op == BL_OP_call && inst->callee->body) survey_callee(p, inst->callee, loops);
        else if (inst->op == BL_OP_call) note_foreign(p, inst, loops);
    }
}

/* --- Conflicts --- */

static bool is_constant(const cc_object *o) {
    return o->global && (!LLVMIsAGlobalVariable(o->global) || LLVMIsGlobalConstant(o->global));
}
static bool has_other_names(const cc_object *o) { return o->shared && !o->restricted && !is_constant(o); }

/* Two names can be one object only if at least one of them is the caller's. */
static bool may_be_same(const cc_object *a, const cc_object *b) {
    bool is_vague = (a->home >= CC_GIVEN && !a->global) || (b->home >= CC_GIVEN && !b->global);
    bool is_view = a->root == b->root && !a->depth && !b->depth;
    return is_view || (is_vague && has_other_names(a) && has_other_names(b));
}

static bool conflict(const event *load, const event *write) {
    bool types_differ = load->type && write->type && load->type != write->type;
    CC_EACH (read, load->targets) {
        if (write->reaches_shared && has_other_names(read->object)) return true;
        CC_EACH (written, write->targets) {
            if (read->object != written->object) {
                if (!types_differ && may_be_same(read->object, written->object)) return true;
            } else if (read->object->home >= CC_GIVEN) {
                if (!types_differ && !is_constant(read->object)) return true;
            } else if (write->size < 0 || cc_overlap(read->range, load->size, written->range, write->size)) {
                return true;
            }
        }
    }
    return false;
}

/* In split mode the caller may change its memory between the sweeps. */
static bool lasts(const planner *p, cc_targets targets) {
    CC_EACH (t, targets)
        if (t->object->transient || (p->f->task->split && t->object->shared && !is_constant(t->object)))
            return false;
    return true;
}

static bool keep(cc_targets targets) {
    bool is_shared = false;
    CC_EACH (target, targets) target->object->kept = true, is_shared |= target->object->shared;
    return is_shared;
}

static cc_plan plan_load(const planner *p, const event *load) {
    if (!lasts(p, load->targets)) return CC_AS_USUAL;
    cc_plan plan = CC_UNCHANGED;
    CC_EACH (write, p->writes) {
        if (write->time < load->time || !conflict(load, write)) continue;
        if (!write->can_undo || write->loops >= load->loops || !lasts(p, write->targets)) return CC_AS_USUAL;
        plan = CC_RESTORED;
    }
    return plan;
}

void cc_plan_reverse(cc_flow *f) {
    planner p = {.f = f};
    f->frame = f->frames.items[0];
    survey(&p, f->frame->func->body, 0);
    bl_c_map planned = {0};
    CC_EACH (load, p.loads) {
        /* An outlined function's load is judged at its first call, which has the most writes after it. */
        bool is_taped = load->loops || load->frame != f->frame || f->task->split;
        if (!is_taped || bl_c_get(&planned, load->inst)) continue;
        CC_PUT(planned, load->inst, load);
        cc_plan plan = load->frame->plans[load->inst->id] = plan_load(&p, load);
        if (plan != CC_AS_USUAL) keep(load->targets);
        CC_EACH (write, p.writes)
            if (plan == CC_RESTORED && write->time >= load->time && conflict(load, write))
                write->frame->plans[write->inst->id] =
                    keep(write->targets) ? CC_UNDONE_AND_REDONE : CC_UNDONE;
    }
}
