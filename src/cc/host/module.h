/* Conveniences for LLVM's modules, which all share the global context. */
#pragma once

#include "cc/common.h"
#include "cfront/layout.h"

#define CC_PREFIX "__backlight." /* of the symbols that objects export for their derivatives */

#define CC_EACH_FUNCTION(f, module) \
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
#define CC_EACH_GLOBAL(g, module) \
    for (LLVMValueRef g = LLVMGetFirstGlobal(module); g; g = LLVMGetNextGlobal(g))

LLVMModuleRef cc_load(const void *bitcode, size_t size);
void cc_save(LLVMModuleRef module, const char *path);

/* Takes both. `module` may be NULL. */
LLVMModuleRef cc_join(LLVMModuleRef module, LLVMModuleRef more);
void cc_run_passes(LLVMModuleRef module, const char *passes);

static inline LLVMTypeRef cc_pointer_type(void) {
    return LLVMPointerTypeInContext(LLVMGetGlobalContext(), 0);
}

/* Snapshots, so that the caller may change the module as it goes. */
bl_c_values cc_instructions(LLVMValueRef function);
bl_c_values cc_users(LLVMValueRef value);

static inline bool cc_is_call(LLVMValueRef v) { return LLVMIsACallInst(v) || LLVMIsAInvokeInst(v); }

/* NULL unless `inst` calls a function directly. */
LLVMValueRef cc_callee(LLVMValueRef inst);

/* The builder, set to add code before `inst` with its place, or to a new block at the function's end. */
LLVMBuilderRef cc_builder_before(LLVMValueRef inst);
LLVMBuilderRef cc_builder_in(LLVMValueRef function);
LLVMValueRef cc_build_call(LLVMBuilderRef b, LLVMValueRef function, LLVMValueRef *args);
void cc_build_return(LLVMBuilderRef b, LLVMValueRef value);
void cc_replace(LLVMValueRef inst, LLVMValueRef with);

/* Attributes of a function or of a call. Index 0 is the result, and parameters count from 1. */
LLVMAttributeRef cc_attribute(LLVMValueRef holder, unsigned index, const char *name);
LLVMTypeRef cc_type_attribute(LLVMValueRef holder, unsigned index, const char *name);
void cc_add_attribute(LLVMValueRef holder, const char *name);
void cc_remove_attribute(LLVMValueRef function, const char *name);
void cc_copy_attributes(LLVMValueRef to, LLVMValueRef from, unsigned index);
void cc_copy_target(LLVMValueRef function, LLVMValueRef from);

/* Declares that calls of the function depend on their arguments alone, and do nothing else. */
void cc_mark_pure(LLVMValueRef function);

/* The text of a constant array of characters, or of a global that holds one; else NULL. */
const char *cc_text_of(LLVMValueRef constant);

/* Operands of a metadata node, which may be NULL and has NULL for those that it lacks. */
uint32_t cc_node_count(LLVMMetadataRef node);
LLVMValueRef cc_node_value(LLVMMetadataRef node, uint32_t index);
LLVMMetadataRef cc_node_operand(LLVMMetadataRef node, uint32_t index);
const char *cc_node_text(LLVMMetadataRef node, uint32_t index); /* "" unless that is a string */

/* The path of a debug location's file, from the current folder. */
const char *cc_file_of(LLVMMetadataRef location);

/* The name as the source has it, where that is known. */
const char *cc_readable_name(LLVMValueRef function);
