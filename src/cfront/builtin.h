/* The functions that become instructions: Backlight's own, libm's and LLVM's. */
#pragma once

#include "cfront/translate.h"

/* Whether `symbol` is `name`, or that with a dot and a suffix. */
bool bl_c_is_builtin(const char *symbol, const char *name);

/* The operation that does just what the function does, or BL_OP_COUNT. */
bl_op bl_c_op_named(const char *symbol);

/* The scalars of all the arguments. */
bl_values bl_c_arguments(bl_translator *t, LLVMValueRef call);

/* `results` comes in undefined, with the declared types. Returns false if it is an ordinary function. */
bool bl_c_emit_builtin(bl_translator *t, LLVMValueRef call, bl_values *results);

/* Likewise, for the LLVM intrinsics that are not one operation. */
void bl_c_emit_intrinsic(bl_translator *t, LLVMValueRef call, bl_values results);
