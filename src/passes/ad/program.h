/* What one differentiation knows across functions. Calls are inlined, but for the recursive and the outlined
 * ones: each of those gets a derivative of its own for each pattern of active arguments. */
#pragma once

#include "ir/copy.h"

/* What a function does, counting the functions that it calls. */
typedef struct bl_ad_summary {
    const bl_func *func;
    bool recursive, has_dual;
    bool writes;       /* to memory other than its locals */
    bool sees_globals; /* memory that has no shadow, may change, and is no argument */
    bool leaks;        /* may keep or return a pointer */
    uint32_t tapes;    /* a bit for each that it uses */
    uint64_t last_tag;
} bl_ad_summary;

/* A derivative to build. In reverse mode a callee is split: `func` does the work and pushes what `back`
 * needs, and `back` takes the shadows and the results' adjoints, and gives the parameters' adjoints. */
typedef struct bl_ad_job {
    const bl_func *source;
    const bool *active;
    bl_func *func, *back;
} bl_ad_job;

typedef struct bl_ad_program {
    bl_module *module;
    bl_module work; /* all that is temporary, functions and tables alike */
    const char *name;
    bool reverse, raw, split; /* as in ad.h */
    uint32_t directions;
    bool tapes_cross_calls;
    uint32_t used_tapes;
    uint64_t next_tag;
    BL_LIST(const bl_ad_summary *) summaries;
    BL_LIST(const bl_ad_job *) jobs;
    BL_LIST(struct bl_ad_channel *) channels;
} bl_ad_program;

static inline bool bl_ad_always_runs(const bl_given_rule *rule) { return rule && !rule->slopes; }

const bl_ad_summary *bl_ad_summarise(bl_ad_program *p, const bl_func *func);

/* An optimised copy, whose only calls are to recursive, outlined, ruled and bodiless functions. */
const bl_func *bl_ad_prepare(bl_ad_program *p, const bl_func *func);

/* Declares a derivative and queues it. The first is the one that was asked for, and the rest are callees. */
const bl_ad_job *bl_ad_job_for(bl_ad_program *p, const bl_func *source, const bool *active);

/* The `bits` of a new pair of push and pop. */
static inline uint64_t bl_ad_new_tag(bl_ad_program *p, uint32_t tape) {
    return p->next_tag++ * BL_TAPE_COUNT + tape;
}
