/* Rewrites a function so that differentiation can take it: every pointer that may lead to a shadow gets that
 * shadow's address as a twin, every integer that carries active floats gets them as twins, and active floats
 * are loaded and stored through `dual`. Where memory has no shadow, a pointer's twin is the pointer itself.
 */
#pragma once

#include "cc/flow/flow.h"
#include "ir/copy.h"

/* The new function takes the shadows of each active pointer after the other parameters, and gives the shadows
 * of each pointer after the other results. Each comes once for each direction. */
bl_func *cc_add_shadows(cc_flow *f, const char *name);

/* --- The rest is shared by the files of this folder. --- */

typedef struct cc_twins {
    bl_value floats[CC_WHOLE + 1]; /* by lane */
    bl_value *shadows;             /* by direction */
} cc_twins;

typedef struct cc_shadower {
    cc_flow *f;
    bl_builder *b;
    bl_copier c;
    cc_twins *twins; /* by id */
    uint32_t directions;
    bool reverse;
    bl_c_map func_of_frame, shadows_of_global;
} cc_shadower;

/* A pointer of the new function. */
typedef struct cc_pointer {
    bl_value primal, *shadows;
    bl_value has_shadow; /* a bool, which is seldom not constant */
    bool may_lack;       /* pointers in its shadow may be NULL where the primal's are not */
} cc_pointer;

/* twins.c. These take values of the old function. */
bl_value cc_float_twin(cc_shadower *s, bl_value v, uint8_t lane);
bl_value *cc_shadows_of(cc_shadower *s, bl_value v);
cc_pointer cc_pointer_of(cc_shadower *s, bl_value v);
cc_pointer cc_advance(cc_shadower *s, cc_pointer p, bl_value bytes);
static inline bl_value *cc_new_shadows(cc_shadower *s, bl_value v) {
    return s->twins[v->id].shadows = CC_NEW(bl_value, s->directions);
}

/* Twins travel after the values, for what `like` may hold. cc_bind_twins gives what it has not used. */
bl_values cc_with_twins(cc_shadower *s, bl_values list, const cc_fact *like, bl_value v);
const bl_value *cc_bind_twins(cc_shadower *s, const cc_fact *like, bl_value v, const bl_value *built);
void cc_shadow_plain(cc_shadower *s, const bl_inst *inst);
void cc_clear_globals(cc_shadower *s);

/* accesses.c. A NULL `value` makes a load. */
bl_value cc_access(bl_builder *b, bl_op op, bl_value mem, bl_value mask, bl_type type, bl_value value);
bl_value cc_dual(cc_shadower *s, bl_value primal, cc_pointer p, uint32_t flags);
bl_value cc_load_shadow(cc_shadower *s, cc_pointer p, uint32_t direction, bl_value mask, bl_value primal,
                        uint32_t flags);
void cc_shadow_access(cc_shadower *s, const bl_inst *access);

/* hooks.c: what the reverse sweep does besides derivatives, when it gets back to the cursor. */
void cc_undo_store(cc_shadower *s, const bl_inst *store);
void cc_undo_bytes(cc_shadower *s, const bl_inst *call);

/* The derivatives in these bytes are overwritten with nothing. That happens now in forward mode. */
void cc_clear_shadow(cc_shadower *s, cc_pointer p, bl_value size);

/* copies.c, allocations.c and rules.c */
void cc_shadow_bytes(cc_shadower *s, const bl_inst *call);
void cc_shadow_allocation(cc_shadower *s, const bl_inst *call);
void cc_shadow_release(cc_shadower *s, const bl_inst *call);
void cc_shadow_measure(cc_shadower *s, const bl_inst *call);
void cc_apply_rule(cc_shadower *s, const bl_inst *call);
