/* Ordering the lazy terms under some roots, without recursion. It needs the turn. */
#pragma once

#include "array/graph/term.h"

typedef struct bl_step {
    bl_term *term;
    uint32_t next; /* operand */
} bl_step;

typedef struct bl_walk {
    uint64_t visit;
    bl_terms order; /* each after its operands */
    BL_VECTOR(bl_step) stack;
} bl_walk;

void bl_walk_begin(bl_walk *walk);

/* Appends the lazy terms that are new to this walk, with their scratch zeroed but for `uses`, which counts
 * the operands among them. Fails on one that cannot be evaluated. */
bl_status bl_walk_add(bl_walk *walk, bl_term *root);

/* With `keep`, lists of ordinary length stay for the next walk. */
void bl_walk_end(bl_walk *walk, bool keep);
