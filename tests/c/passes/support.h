/* Passes throw, and these tests only ever expect that of a few calls. */
#pragma once

#include "ir/ir.h"
#include "support/harness.h"

/* Parses and verifies, and gives the last function. */
bl_func *parse(bl_module *module, const char *text);

bl_status run_pass(void (*pass)(bl_func *), bl_func *func);
bl_status legalise(bl_func *func);
bl_status vectorise(bl_func **out, const bl_func *kernel, uint32_t width);
bl_status vectorise_twice(bl_func **out, const bl_func *kernel, uint32_t width);

/* How many instructions of the function have this operation and all these flags. */
uint32_t count_ops(const bl_func *func, bl_op op, uint32_t flags);
