/* The interpreter: the meaning of the IR, against which passes and back ends are tested. */
#pragma once

#include "ir/launch.h"

/* Runs a valid function of any width. Arguments and results are bits, as a constant's are. A fault is left
 * in the launch. Fails with BL_CANCELLED, or with BL_UNSUPPORTED on calling a function that has no body or
 * on recursing too deeply. */
bl_status bl_interpret(uint64_t *results, const bl_func *func, const uint64_t *args, bl_launch *launch);
