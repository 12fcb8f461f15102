#pragma once

#include "ir/ir.h"

/* Checks every rule of ir.h and ops.def. Fails with BL_INTERNAL, naming the function, the instruction and
 * `maker`, the pass to blame. */
bl_status bl_func_verify(const bl_func *func, const char *maker);
