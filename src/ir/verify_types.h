/* The verifier's rules for one instruction. */
#pragma once

#include "ir/ir.h"

/* The rule of ops.def that it breaks, or NULL. Its operands, results and regions must exist. */
const char *bl_broken_rule(const bl_inst *inst);

bool bl_have_types(const bl_value *values, uint32_t count, const bl_type *types, uint32_t type_count);
bool bl_any_varies(const bl_value *values, uint32_t count);
