#include "passes/ad/program.h"

#include "passes/passes.h"

#include <string.h>

typedef BL_LIST(const bl_func *) funcs;

static void note_access(bl_ad_summary *s, const bl_inst *access) {
    bl_value mem = access->args[BL_ARG_MEM];
    if (bl_is_result_of(mem, BL_OP_local) || bl_mem_flags(mem) & BL_READ_ONLY) return;
    s->writes |= access->op != BL_OP_load;
    s->sees_globals |= mem->kind != BL_PARAMETER && !bl_is_result_of(mem, BL_OP_dual);
}

static void note_callee(bl_arena *arena, bl_ad_summary *s, funcs *reached, const bl_func *callee) {
    s->recursive |= callee == s->func;
    s->leaks |= !callee->body;
    s->has_dual |= bl_ad_always_runs(callee->rule);
    for (uint32_t i = 0; i < reached->count; i++)
        if (reached->items[i] == callee) return;
    if (callee->body) BL_APPEND(arena, *reached, callee);
}

static void survey(bl_arena *arena, bl_ad_summary *s, funcs *reached, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        s->has_dual |= inst->op == BL_OP_dual;
        s->leaks |= inst->op == BL_OP_handle;
        if (bl_op_is(inst->op, BL_IS_ACCESS)) note_access(s, inst);
        if (inst->op == BL_OP_call) note_callee(arena, s, reached, inst->callee);
        if (inst->op == BL_OP_push || inst->op == BL_OP_pop) {
            s->tapes |= 1U << inst->bits % BL_TAPE_COUNT;
            s->last_tag = BL_MAX(s->last_tag, inst->bits / BL_TAPE_COUNT);
        }
        for (uint32_t i = 0; i < inst->region_count; i++) survey(arena, s, reached, inst->regions[i]);
    }
}

const bl_ad_summary *bl_ad_summarise(bl_ad_program *p, const bl_func *func) {
    for (uint32_t i = 0; i < p->summaries.count; i++)
        if (p->summaries.items[i]->func == func) return p->summaries.items[i];
    bl_arena *arena = &p->work.arena;
    bl_ad_summary *s = BL_NEW(arena, bl_ad_summary, 1);
    s->func = func;
    for (uint32_t i = 0; i < func->signature.result_count; i++)
        s->leaks |= func->signature.results[i] == BL_MEM;
    funcs reached = {0};
    BL_APPEND(arena, reached, func);
    for (uint32_t i = 0; i < reached.count; i++) survey(arena, s, &reached, reached.items[i]->body);
    BL_APPEND(arena, p->summaries, s);
    return s;
}

typedef struct inliner {
    bl_ad_program *program;
    uint32_t depth;
} inliner;

static bool inline_call(bl_copier *c, const bl_inst *inst) {
    if (inst->op != BL_OP_call || !inst->callee->body || inst->callee->rule) return false;
    const inliner *outer = c->user;
    const bl_ad_summary *s = bl_ad_summarise(outer->program, inst->callee);
    if (s->recursive || inst->callee->outlined) {
        outer->program->tapes_cross_calls |= s->tapes != 0;
        return false;
    }
    if (outer->depth == BL_MAX_NESTING)
        bl_throw_at(BL_UNSUPPORTED, inst->place, "cannot differentiate calls nested more than %d deep",
                    BL_MAX_NESTING);
    inliner inner = {outer->program, outer->depth + 1};
    bl_values args = bl_copied_all(c, inst->args, inst->arg_count);
    bl_bind(c, inst->results, bl_inline(c->b, inst->callee, args, inline_call, &inner).items,
            inst->result_count);
    return true;
}

const bl_func *bl_ad_prepare(bl_ad_program *p, const bl_func *func) {
    const char *name = bl_arena_format(&p->work.arena, "%s.primal", func->name);
    bl_func *copy = bl_func_new(&p->work, name, func->signature);
    copy->read_only = func->read_only;
    bl_builder b;
    bl_values params = bl_values_at(bl_begin(&b, copy), func->signature.param_count);
    bl_finish(&b, bl_inline(&b, func, params, inline_call, &(inliner){.program = p}));
    bl_optimise(copy);
    return copy;
}

typedef BL_LIST(bl_type) types;

typedef struct interface {
    types params, results;
} interface;

static void add_primal(bl_arena *arena, interface *to, bl_signature s) {
    for (uint32_t i = 0; i < s.param_count; i++) BL_APPEND(arena, to->params, s.params[i]);
    for (uint32_t i = 0; i < s.result_count; i++) BL_APPEND(arena, to->results, s.results[i]);
}

/* Reverse mode takes the floats that forward mode gives, and gives those that it takes. */
static void add_derivatives(bl_ad_program *p, interface *to, bl_signature s, const bool *active) {
    bl_arena *arena = &p->work.arena;
    for (uint32_t i = 0; i < s.param_count; i++) {
        types *list = p->reverse && s.params[i] != BL_MEM ? &to->results : &to->params;
        for (uint32_t d = 0; active[i] && d < p->directions; d++) BL_APPEND(arena, *list, s.params[i]);
    }
    types *list = p->reverse ? &to->params : &to->results;
    for (uint32_t i = 0; i < s.result_count; i++)
        for (uint32_t d = 0; bl_is_float(s.results[i]) && d < p->directions; d++)
            BL_APPEND(arena, *list, s.results[i]);
}

static bl_func *declare(bl_ad_program *p, const char *name, interface i) {
    return bl_func_new(p->module, name,
                       (bl_signature){i.params.items, i.results.items, i.params.count, i.results.count});
}

const bl_ad_job *bl_ad_job_for(bl_ad_program *p, const bl_func *source, const bool *active) {
    for (uint32_t i = 1; i < p->jobs.count; i++) {
        const bl_ad_job *job = p->jobs.items[i];
        if (job->source == source && memcmp(job->active, active, source->signature.param_count) == 0)
            return job;
    }
    bl_arena *arena = &p->work.arena;
    bool callee = p->jobs.count > 0, split = p->reverse && (callee || p->split);
    const char *name =
        callee ? bl_arena_format(arena, "%s.%s.%u", p->name, source->name, p->jobs.count) : p->name;
    interface whole = {0}, back = {0};
    add_primal(arena, &whole, source->signature);
    add_derivatives(p, split ? &back : &whole, source->signature, active);
    bl_ad_job *job = BL_NEW(arena, bl_ad_job, 1);
    *job = (bl_ad_job){.source = source, .active = active, .func = declare(p, name, whole)};
    if (split) job->back = declare(p, bl_arena_format(arena, "%s.back", name), back);
    BL_APPEND(arena, p->jobs, job);
    return job;
}
