/* What only debug information knows: the C types behind LLVM's, and where a loop's text ends. */
#pragma once

#include "cfront/layout.h"

/* The variable's storage if `inst` marks its declaration, else NULL. */
LLVMValueRef bl_c_declared_storage(LLVMValueRef inst);

/* Notes in `variables` the type of the variable that `inst` declares. */
void bl_c_note_variable(bl_importer *im, bl_c_map *variables, LLVMValueRef inst);

/* What a pointer that was read from a variable or returned by a function points at. No leaves if unknown. */
bl_c_layout bl_c_pointee_layout(bl_importer *im, const bl_c_map *variables, LLVMValueRef pointer);

/* The layout of a value, less the bytes with which clang pads an over-aligned struct. */
bl_c_layout bl_c_fields_of(bl_importer *im, LLVMTypeRef type);

/* From the first to the last token of a loop statement. */
typedef struct bl_c_extent {
    LLVMMetadataRef first, last; /* NULL if unknown */
} bl_c_extent;

bl_c_extent bl_c_loop_extent(bl_importer *im, LLVMValueRef back_branch);
bl_place bl_c_place_of_loop(bl_importer *im, bl_c_extent extent);
bool bl_c_extent_holds(bl_c_extent extent, LLVMBasicBlockRef block);
