/* Rewriting clang's unoptimised output into LLVM IR that is simple to translate. */
#pragma once

#include "cfront/importer.h"

/* Leaves only external functions, with their variables in SSA form and their loops closed (LCSSA). */
void bl_c_prepare(bl_importer *im);

/* Gives every loop a single entry, at the price of the module's switches. */
void bl_c_make_reducible(bl_importer *im);

/* Steps of bl_c_prepare, each in a file of its own. */
void bl_c_flatten_parameters(bl_importer *im);
void bl_c_split_accesses(bl_importer *im, LLVMValueRef function);
void bl_c_narrow_flags(bl_importer *im, LLVMValueRef function);
