/* The entry points: check the request, build each derivative that it leads to, and tidy up. */
#include "passes/ad/ad.h"

#include "passes/ad/modes.h"
#include "passes/dump.h"

typedef struct request {
    bl_ad_program program;
    const bl_func *func;
    const bool *active;
} request;

static const bool *checked_pattern(bl_arena *arena, const bl_func *func, const bool *active) {
    if (!func->body) bl_throw(BL_UNSUPPORTED, "cannot differentiate %s, which has no body", func->name);
    if (func->width != 1)
        bl_throw(BL_UNSUPPORTED, "cannot differentiate %s, which is vectorised", func->name);
    bool *pattern = BL_NEW(arena, bool, func->signature.param_count);
    for (uint32_t i = 0; active && i < func->signature.param_count; i++) {
        bl_type type = func->signature.params[i];
        if (active[i] && !bl_is_float(type) && type != BL_MEM)
            bl_throw(BL_INVALID, "parameter %u of %s has type %s, and only floats and memory can be active",
                     i, func->name, bl_type_name(type));
        pattern[i] = active[i];
    }
    return pattern;
}

/* Derivatives that are inlined into one function should not share tags, so each starts where its name says.
 */
static uint64_t first_tag(const char *name) {
    uint32_t hash = 0;
    while (*name) hash = (hash + (unsigned char)*name++) * 0x9e3779b1;
    return (uint64_t)(hash >> 8) * 1000;
}

static void differentiate(void *argument) {
    request *r = argument;
    bl_ad_program *p = &r->program;
    const bool *pattern = checked_pattern(&p->work.arena, r->func, r->active);
    const bl_ad_summary *summary = bl_ad_summarise(p, r->func);
    p->used_tapes = summary->tapes;
    p->next_tag = BL_MAX(first_tag(p->name), summary->last_tag + 1);
    bl_ad_job_for(p, r->func, pattern);
    for (uint32_t i = 0; i < p->jobs.count; i++) {
        const bl_ad_job *job = p->jobs.items[i];
        const bl_activity *activity = bl_ad_analyse(p, bl_ad_prepare(p, job->source), job->active, i > 0);
        (p->reverse ? bl_ad_build_reverse : bl_ad_build_forward)(activity, job);
        bl_pass_done(job->func, p->reverse ? "reverse" : "forward");
        if (job->back) bl_pass_done(job->back, "reverse");
    }
}

/* Gives the index of the derivative among the module's functions. */
static uint32_t run(bl_ad_program program, const bl_func *func, const bool *active) {
    request r = {program, func, active};
    bl_module *module = program.module;
    uint32_t first = module->funcs.count;
    bl_status status = bl_protect(differentiate, &r);
    bl_module_clear(&r.program.work);
    if (status == BL_OK) return first;
    while (module->funcs.count > first) {
        bl_func *unfinished = module->funcs.items[--module->funcs.count];
        bl_arena_clear(&unfinished->arena);
        bl_arena_clear(&unfinished->draft);
        bl_arena_clear(&unfinished->scratch);
    }
    bl_rethrow(status);
}

bl_func *bl_forward(bl_module *module, const char *name, const bl_func *func, const bool *active) {
    uint32_t index = run((bl_ad_program){.module = module, .name = name, .directions = 1}, func, active);
    return module->funcs.items[index];
}

bl_func *bl_reverse(bl_module *module, const char *name, const bl_func *func, const bool *active) {
    bl_ad_program program = {.module = module, .name = name, .reverse = true, .directions = 1};
    uint32_t index = run(program, func, active);
    return module->funcs.items[index];
}

bl_derivative bl_differentiate_raw(bl_module *module, const char *name, const bl_func *func,
                                   const bool *active, bl_ad_request wanted) {
    bl_ad_program program = {.module = module,
                             .name = name,
                             .reverse = wanted.reverse,
                             .raw = true,
                             .split = wanted.split,
                             .directions = wanted.directions};
    uint32_t index = run(program, func, active);
    return (bl_derivative){module->funcs.items[index], wanted.split ? module->funcs.items[index + 1] : NULL};
}
