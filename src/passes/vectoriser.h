/* What the two halves of the vectoriser share. */
#pragma once

#include "ir/copy.h"
#include "passes/divergence.h"

/* An i32 that is a uniform `base` plus the lane, or, with `packed`, plus the lane's rank in that mask. */
typedef struct bl_ramp {
    bl_value base, packed;
} bl_ramp;

typedef struct bl_vectoriser {
    bl_divergence divergence;
    bl_ramp *ramps; /* by the source's ids */
    bl_value mask;  /* the lanes that are running */
    bl_value some;  /* whether there are any */
} bl_vectoriser;

/* For an access, a local, or the size of a local. The copier's user is the vectoriser. */
void bl_vectorise_memory(bl_copier *c, const bl_inst *inst);
