/* Which values of a scalar function could differ between neighbouring elements of a launch. */
#pragma once

#include "ir/ir.h"

typedef struct bl_divergence {
    bool *varies, *used;    /* by id */
    uint32_t *element_size; /* by a local's mem: that of all its accesses, or UINT32_MAX if they differ */
    BL_LIST(const bl_inst *) pushes;
    bool changed;
} bl_divergence;

/* The first parameter is the element. Throws BL_UNSUPPORTED for what cannot be vectorised. */
bl_divergence bl_find_divergence(bl_arena *arena, const bl_func *func);

/* Whether value k varies in any push that shares the tag of this push or pop. */
bool bl_tape_varies(const bl_divergence *d, const bl_inst *inst, uint32_t k);
