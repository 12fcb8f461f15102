/* What the steps of an import share. They throw on failure, and their memory is the importer's arena. */
#pragma once

#include "ir/ir.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

typedef struct bl_importer {
    const struct bl_c_host *host; /* NULL for kernel C */
    bl_module *module;
    bl_arena *arena;
    LLVMContextRef context;
    LLVMModuleRef source;
    LLVMTargetDataRef data;
    LLVMBuilderRef builder;
    bl_place place; /* the latest that is known */
} bl_importer;

#define bl_c_refuse(im, ...) bl_throw_at(BL_UNSUPPORTED, (im)->place, __VA_ARGS__)

#define BL_EACH_FUNCTION(f, im) \
    for (LLVMValueRef f = LLVMGetFirstFunction((im)->source); f; f = LLVMGetNextFunction(f))

typedef BL_LIST(LLVMValueRef) bl_c_values;

/* A snapshot, so the caller may add and erase instructions as it goes. */
bl_c_values bl_c_instructions(bl_importer *im, LLVMValueRef function);

/* Takes the place of an instruction or a function, if it has one. */
void bl_c_visit(bl_importer *im, LLVMValueRef value);

/* Has LLVM's builder add code before `inst`, with its place. */
void bl_c_build_before(bl_importer *im, LLVMValueRef inst);

const char *bl_c_name(LLVMValueRef value);
bool bl_c_starts_with(const char *text, const char *prefix);

/* The name of the function that `inst` calls, or "". */
const char *bl_c_callee_name(LLVMValueRef inst);

/* Whether it is a getelementptr, as an instruction or as a constant. */
bool bl_c_is_gep(LLVMValueRef value);

/* A map from addresses. Zeroed, it is empty. */
typedef struct bl_c_map {
    struct bl_c_entry *entries;
    uint32_t count, capacity;
} bl_c_map;

void *bl_c_get(const bl_c_map *map, const void *key); /* NULL if absent */
void bl_c_put(bl_arena *arena, bl_c_map *map, const void *key, void *value);
