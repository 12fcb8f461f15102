/* From kernel C to the IR. docs/kernel-c.md says what the C may hold, and cmake/Kernels.cmake how clang
 * makes the bitcode. */
#pragma once

#include "ir/ir.h"

/* Adds the bitcode's external functions to the module. A declaration and a definition of one name are one
 * function, and must have one signature. Fails with BL_UNSUPPORTED and "file:line: cause", or with
 * BL_INVALID, and then leaves the module's functions as they were. */
bl_status bl_import(bl_module *module, const void *bitcode, size_t size);

/* A local has no handle, so storing or comparing a pointer into one works only where bl_optimise folds that
 * away. Run this afterwards: it fails with BL_UNSUPPORTED and "file:line: cause" if any such use is left. */
bl_status bl_check_local_pointers(const bl_func *func);
