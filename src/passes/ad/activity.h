/* What needs derivative code: a float that depends on an active source, and that a float result or active
 * memory depends on. depend.c follows values forwards, and activity.c backwards. */
#pragma once

#include "passes/ad/program.h"

/* About a value, the contents of some memory, or a slot of a tape. */
typedef struct bl_ad_mark {
    bool varied; /* it depends on a source. An integer that does may be the bits of a float. */
    bool active;
    const char *loss; /* it depends on a source in a way that cannot be followed, for this reason */
    const bl_inst *lost_at;
} bl_ad_mark;

/* The pushes and pops that match each other. */
typedef struct bl_ad_channel {
    uint64_t bits, derived_bits; /* theirs, and those of their derivatives */
    bl_values values;            /* of one of them, for the types */
    bl_ad_mark *slots;
} bl_ad_channel;

/* The tables go by id. */
typedef struct bl_activity {
    bl_ad_program *program;
    const bl_func *func;
    bl_arena *arena;
    bl_ad_mark *marks; /* an instruction is active if it needs derivative code, or holds one that does */
    bl_ad_mark *contents;
    bool *escapes;    /* of a local: it can be reached by another name */
    uint32_t changes; /* a loop is analysed until this stands still */
} bl_activity;

/* Throws if a derivative would be lost. */
const bl_activity *bl_ad_analyse(bl_ad_program *p, const bl_func *func, const bool *active, bool callee);
void bl_ad_find_varied(bl_activity *a, bool callee);

#define BL_ACTIVE(activity, value_or_inst) ((activity)->marks[(value_or_inst)->id].active)

/* Whether the memory comes with a shadow, rather than being a local that is given one. */
static inline bool bl_ad_is_source(const bl_activity *a, bl_value mem) {
    return bl_is_result_of(mem, BL_OP_dual) || (mem->type == BL_MEM && a->marks[mem->id].varied);
}

static inline bool bl_ad_is_own_local(const bl_activity *a, bl_value mem) {
    return bl_is_result_of(mem, BL_OP_local) && !a->escapes[mem->id];
}

static inline bool bl_ad_has_shadow(const bl_activity *a, bl_value mem) {
    return bl_ad_is_source(a, mem) || (bl_ad_is_own_local(a, mem) && a->contents[mem->id].active);
}

/* Whether the callee is active whatever its arguments are. */
bool bl_ad_holds_source(const bl_activity *a, const bl_func *callee);

bl_ad_channel *bl_ad_channel_of(const bl_activity *a, const bl_inst *push_or_pop);

/* The derivative for an active call. */
const bl_ad_job *bl_ad_callee_of(const bl_activity *a, const bl_inst *call);
