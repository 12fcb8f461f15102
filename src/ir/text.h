/* The IR's text form, which docs/ir.md describes. What is printed parses back to the same IR. */
#pragma once

#include "ir/ir.h"

/* These append to `out`, whose status says whether they ran out of memory. Values are numbered in order of
 * appearance, so equal IR has equal text. */
void bl_func_print(bl_text *out, const bl_func *func);
void bl_module_print(bl_text *out, const bl_module *module);

/* Adds the text's functions to the module. A declaration and a definition of one name are one function,
 * and must have one signature. Fails with BL_INVALID and "name:line: cause". */
bl_status bl_module_parse(bl_module *module, const char *name, const char *text, size_t size);
