#include "cfront/importer.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

bl_c_values bl_c_instructions(bl_importer *im, LLVMValueRef function) {
    bl_c_values all = {0};
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
        for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i))
            BL_APPEND(im->arena, all, i);
    return all;
}

void bl_c_visit(bl_importer *im, LLVMValueRef value) {
    unsigned length = 0, line = LLVMGetDebugLocLine(value);
    if (line == 0) return;
    const char *file = LLVMGetDebugLocFilename(value, &length);
    im->place = (bl_place){bl_module_intern(im->module, length ? file : "", length), line};
}

void bl_c_build_before(bl_importer *im, LLVMValueRef inst) {
    bl_c_visit(im, inst);
    LLVMPositionBuilderBefore(im->builder, inst);
    LLVMSetCurrentDebugLocation2(im->builder, LLVMInstructionGetDebugLoc(inst));
}

const char *bl_c_name(LLVMValueRef value) {
    size_t length = 0;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

bool bl_c_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *bl_c_callee_name(LLVMValueRef inst) {
    LLVMValueRef callee = LLVMIsACallInst(inst) ? LLVMIsAFunction(LLVMGetCalledValue(inst)) : NULL;
    return callee ? bl_c_name(callee) : "";
}

bool bl_c_is_gep(LLVMValueRef value) {
    return LLVMIsAGetElementPtrInst(value) ||
           (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
}

typedef struct bl_c_entry {
    const void *key;
    void *value;
} bl_c_entry;

static bl_c_entry *find(const bl_c_map *map, const void *key) {
    for (uint64_t i = (uintptr_t)key * 0x9e3779b97f4a7c15 >> 32;; i++) {
        bl_c_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || entry->key == key) return entry;
    }
}

void *bl_c_get(const bl_c_map *map, const void *key) { return map->count ? find(map, key)->value : NULL; }

void bl_c_put(bl_arena *arena, bl_c_map *map, const void *key, void *value) {
    if (2 * (map->count + 1) > map->capacity) {
        bl_c_map old = *map;
        map->capacity = BL_MAX(4 * old.capacity, 16);
        map->entries = BL_NEW(arena, bl_c_entry, map->capacity);
        for (uint32_t i = 0; i < old.capacity; i++)
            if (old.entries[i].key) *find(map, old.entries[i].key) = old.entries[i];
    }
    bl_c_entry *entry = find(map, key);
    map->count += !entry->key;
    *entry = (bl_c_entry){key, value};
}
