/* Finds what depends on an active source, in program order. Where a derivative cannot be followed the value
 * is marked with the cause, and is refused only if it goes on to matter. */
#include "passes/ad/activity.h"
#include "passes/ad/rules.h"

static const char AS_INTEGER[] = "an active float is turned into an integer's bits, and those into a float";
static const char AS_FLOAT[] = "the bits of an integer from active memory are used as a float";
static const char CHOSEN[] = "a pointer to active memory is chosen at run time";
static const char STORED_POINTER[] = "a pointer to active memory is stored or turned into an integer";
static const char NO_SHADOW[] = "an active value is written to memory that has no shadow, and read back";
static const char ALIASED[] = "an active value passes through a pointer that is stored or chosen at run time";
static const char PAST_SHADOW[] =
    "an active value is read back from memory without the shadow it was written with";
static const char TWO_SHADOWS[] = "memory that is an active parameter is also an operand of dual";
static const char SHARED_SUM[] = "the result of fetch_add is used, and other threads may add to that memory";
static const char SWAPPED[] = "compare_swap is used on active memory";
static const char ACROSS_LANES[] = "an active value is summed across lanes";

typedef struct tracer {
    bl_activity *a;
    bl_ad_mark anywhere;  /* what was lost through pointers that may point at anything */
    bl_ad_mark somewhere; /* and through any pointer */
} tracer;

static bl_ad_mark lost(const bl_inst *inst, const char *cause) {
    return (bl_ad_mark){.loss = cause, .lost_at = inst};
}

static bl_ad_mark loss_of(bl_ad_mark mark) { return lost(mark.lost_at, mark.loss); }

static void require_whole(bl_ad_mark mark) {
    if (mark.loss) bl_throw_at(BL_UNSUPPORTED, mark.lost_at->place, "cannot differentiate: %s", mark.loss);
}

static void join(tracer *t, bl_ad_mark *to, bl_ad_mark from) {
    t->a->changes += (from.varied && !to->varied) || (from.loss && !to->loss);
    to->varied |= from.varied;
    if (!to->loss) to->loss = from.loss, to->lost_at = from.lost_at;
}

static bl_ad_mark *mark_of(const tracer *t, bl_value v) { return &t->a->marks[v->id]; }
static bool is_varied_float(const tracer *t, bl_value v) {
    return bl_is_float(v->type) && mark_of(t, v)->varied;
}

/* `inst` passes a value on unchanged. */
static void pass(tracer *t, const bl_inst *inst, bl_ad_mark *to, bl_value from) {
    if (bl_ad_is_source(t->a, from)) require_whole(lost(inst, CHOSEN));
    join(t, to, *mark_of(t, from));
}

/* --- Memory. Distinct parameters and handles are taken not to overlap. --- */

static bl_value origin(bl_value mem) {
    while (bl_is_result_of(mem, BL_OP_dual)) mem = mem->inst->args[0];
    return bl_is_result_of(mem, BL_OP_buffer) ? mem->inst->args[0] : mem;
}

static bool may_be_anything(bl_value mem) {
    bl_value v = origin(mem);
    return v->type == BL_MEM && (v->inst || (v->region && v->region->owner));
}

static bl_ad_mark *contents_of(const tracer *t, bl_value mem) { return &t->a->contents[origin(mem)->id]; }

static bl_ad_mark read_memory(tracer *t, const bl_inst *inst, bl_value mem) {
    bl_ad_mark contents = *contents_of(t, mem), seen = {.varied = bl_ad_is_source(t->a, mem)};
    if (bl_ad_is_own_local(t->a, mem)) return contents;
    if (bl_mem_flags(mem) & BL_READ_ONLY) return seen;
    bl_ad_mark found = contents.loss ? contents : may_be_anything(mem) ? t->somewhere : t->anywhere;
    if (!found.loss && contents.varied && !seen.varied) found = lost(inst, PAST_SHADOW);
    found.varied = seen.varied;
    return found;
}

static void write_memory(tracer *t, const bl_inst *inst, bl_value mem, bl_ad_mark written) {
    bool source = bl_ad_is_source(t->a, mem);
    if (source) require_whole(written);
    if (!source && !bl_ad_is_own_local(t->a, mem)) {
        bool aliased = may_be_anything(mem);
        written = written.varied ? lost(inst, aliased ? ALIASED : NO_SHADOW) : loss_of(written);
        join(t, &t->somewhere, written);
        if (aliased) join(t, &t->anywhere, written);
    }
    join(t, contents_of(t, mem), written);
}

static void trace_access(tracer *t, const bl_inst *inst) {
    bl_value mem = inst->args[BL_ARG_MEM];
    if (t->a->program->raw) {
        for (uint32_t i = 0; i < inst->result_count; i++)
            join(t, mark_of(t, inst->results[i]), (bl_ad_mark){.varied = bl_ad_is_source(t->a, mem)});
        return;
    }
    bl_ad_mark seen = read_memory(t, inst, mem);
    if (inst->op == BL_OP_compare_swap && seen.varied) require_whole(lost(inst, SWAPPED));
    if (inst->op == BL_OP_fetch_add && seen.varied && !(bl_mem_flags(mem) & BL_PRIVATE))
        seen = lost(inst, SHARED_SUM);
    for (uint32_t i = 0; i < inst->result_count; i++) {
        bool other_field = seen.loss == PAST_SHADOW || seen.loss == SHARED_SUM;
        if (bl_is_float(inst->results[i]->type) || !other_field) join(t, mark_of(t, inst->results[i]), seen);
    }
    for (uint32_t i = BL_ARG_VALUES; i < inst->arg_count; i++) {
        bl_ad_mark written = *mark_of(t, inst->args[i]);
        if (!bl_ad_is_own_local(t->a, mem)) written.varied = is_varied_float(t, inst->args[i]);
        write_memory(t, inst, mem, written);
    }
}

static void trace_tape(tracer *t, const bl_inst *inst) {
    bl_ad_mark *slots = bl_ad_channel_of(t->a, inst)->slots;
    for (uint32_t i = 0; i < inst->result_count; i++) join(t, mark_of(t, inst->results[i]), slots[i]);
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        pass(t, inst, &slots[i], inst->args[i]);
        if (t->a->program->tapes_cross_calls) require_whole(slots[i]);
    }
}

/* --- Calls --- */

static bool has_varied_argument(tracer *t, const bl_inst *call) {
    bool varied = false;
    for (uint32_t i = 0; i < call->arg_count; i++) {
        bl_value arg = call->args[i];
        bl_ad_mark mark = arg->type == BL_MEM ? read_memory(t, call, arg) : *mark_of(t, arg);
        require_whole(mark);
        varied |= mark.varied && !bl_is_int(arg->type);
    }
    return varied;
}

static void vary_results(tracer *t, const bl_inst *call) {
    t->a->marks[call->id].varied = true;
    for (uint32_t i = 0; i < call->result_count; i++)
        if (call->results[i]->type < BL_MEM)
            join(t, mark_of(t, call->results[i]), (bl_ad_mark){.varied = true});
}

static void trace_call(tracer *t, const bl_inst *call) {
    const bl_ad_mark varied = {.varied = true};
    bool active = has_varied_argument(t, call);
    if (call->callee->rule) {
        if (active || bl_ad_always_runs(call->callee->rule)) vary_results(t, call);
        return;
    }
    if (!call->callee->body) {
        if (active && !t->a->program->raw)
            bl_throw_at(BL_UNSUPPORTED, call->place,
                        "cannot differentiate: %s has no body, and is given an active argument",
                        call->callee->name);
        return;
    }
    const bl_ad_summary *s = bl_ad_summarise(t->a->program, call->callee);
    if (s->sees_globals) require_whole(t->somewhere);
    if (!active && !bl_ad_holds_source(t->a, call->callee)) return;
    vary_results(t, call);
    if (!s->writes || t->a->program->raw) return;
    for (uint32_t i = 0; i < call->arg_count; i++)
        if (call->args[i]->type == BL_MEM) write_memory(t, call, call->args[i], varied);
    if (!s->sees_globals) return;
    join(t, &t->anywhere, lost(call, NO_SHADOW));
    join(t, &t->somewhere, lost(call, NO_SHADOW));
}

/* --- Values and control --- */

static void trace_plain(tracer *t, const bl_inst *inst) {
    bl_ad_mark *result = mark_of(t, inst->results[0]);
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        bl_value arg = inst->args[i];
        bl_ad_mark mark = *mark_of(t, arg);
        if (bl_ad_carries(inst, i)) {
            pass(t, inst, result, arg);
        } else if ((inst->op == BL_OP_bitcast && !t->a->program->raw) || inst->op == BL_OP_lanes_sum) {
            const char *cause = inst->op == BL_OP_lanes_sum ? ACROSS_LANES
                                : bl_is_float(arg->type)    ? AS_INTEGER
                                                            : AS_FLOAT;
            join(t, result, mark.varied && !mark.loss ? lost(inst, cause) : loss_of(mark));
        } else if (inst->op == BL_OP_handle && bl_ad_is_source(t->a, arg)) {
            join(t, result, lost(inst, STORED_POINTER));
        } else if (inst->op == BL_OP_buffer) {
            require_whole(mark);
        } else if (inst->op == BL_OP_dual && mark.varied) {
            require_whole(lost(inst, TWO_SHADOWS));
        }
    }
}

static void trace_region(tracer *t, const bl_region *region);

static void trace_loop(tracer *t, const bl_inst *loop) {
    const bl_region *body = loop->regions[0];
    for (uint32_t i = 0; i < loop->arg_count; i++) pass(t, loop, mark_of(t, body->params[i]), loop->args[i]);
    uint32_t before;
    do {
        before = t->a->changes;
        trace_region(t, body);
        for (uint32_t i = 0; i < loop->arg_count; i++) {
            pass(t, loop, mark_of(t, body->params[i]), body->yields[i + 1]);
            pass(t, loop, mark_of(t, loop->results[i]), body->yields[i + 1]);
        }
    } while (t->a->changes != before);
}

static void trace_branch(tracer *t, const bl_inst *branch) {
    for (uint32_t r = 0; r < branch->region_count; r++) {
        trace_region(t, branch->regions[r]);
        for (uint32_t i = 0; i < branch->result_count; i++)
            pass(t, branch, mark_of(t, branch->results[i]), branch->regions[r]->yields[i]);
    }
}

static void trace_region(tracer *t, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        if (inst->op == BL_OP_loop) trace_loop(t, inst);
        else if (inst->region_count) trace_branch(t, inst);
        else if (inst->op == BL_OP_call) trace_call(t, inst);
        else if (inst->op == BL_OP_push || inst->op == BL_OP_pop) trace_tape(t, inst);
        else if (bl_op_is(inst->op, BL_IS_ACCESS)) trace_access(t, inst);
        else if (inst->result_count) trace_plain(t, inst);
    }
}

static void find_escapes(bl_activity *a, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        bool contained = bl_op_is(inst->op, BL_IS_ACCESS) || inst->op == BL_OP_size ||
                         (inst->op == BL_OP_call && inst->callee->body &&
                          !bl_ad_summarise(a->program, inst->callee)->leaks);
        for (uint32_t i = 0; !contained && i < inst->arg_count; i++) a->escapes[inst->args[i]->id] = true;
        for (uint32_t i = 0; i < inst->region_count; i++) find_escapes(a, inst->regions[i]);
    }
    for (uint32_t i = 0; i < region->yield_count; i++) a->escapes[region->yields[i]->id] = true;
}

void bl_ad_find_varied(bl_activity *a, bool callee) {
    const bl_region *body = a->func->body;
    tracer t = {.a = a};
    find_escapes(a, body);
    trace_region(&t, body);
    for (uint32_t i = 0; i < body->yield_count; i++) {
        bl_value v = body->yields[i];
        if (callee || bl_is_float(v->type)) require_whole(a->marks[v->id]);
        if (callee && bl_ad_is_source(a, v))
            bl_throw_at(BL_UNSUPPORTED, body->last ? body->last->place : (bl_place){0},
                        "cannot differentiate: a recursive function returns a pointer to active memory");
    }
}
