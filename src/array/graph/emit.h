/* The IR of one term, in a kernel or a routine. Everything here throws on failure. */
#pragma once

#include "array/graph/term.h"
#include "ir/build.h"

/* Making a NaN is reported as a fault at this index, in memory of size 0. */
#define BL_NAN_INDEX 0xff4e614eU

/* For an operation, a copy or a node, at the builder's place. `args` has a value or a mem for each operand.
 * `out` gets its value, or for a node one for each result that has lanes. */
void bl_emit_term(bl_value *out, bl_builder *b, const bl_term *term, bl_value *args, bool find_nans);

/* These keep a bool in a byte. */
bl_value bl_emit_load(bl_builder *b, bl_type type, bl_value mem, bl_value index);
void bl_emit_store(bl_builder *b, bl_value mem, bl_value index, bl_value mask, bl_value value);
