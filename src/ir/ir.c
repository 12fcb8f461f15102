#include "ir/ir.h"

#include <string.h>

const bl_op_info bl_ops[BL_OP_COUNT] = {
#define ROW(name, args, traits) {#name, args, traits},
#include "ops.def"
};

const char *bl_type_name(bl_type type) {
    static const char *const names[] = {"bool", "i8", "i16", "i32", "i64", "f16", "f32", "f64", "mem", "ptr"};
    return names[type];
}

uint32_t bl_type_bits(bl_type type) {
    static const uint8_t bits[] = {1, 8, 16, 32, 64, 16, 32, 64, 32, 64};
    return bits[type];
}

void bl_module_clear(bl_module *module) {
    for (uint32_t i = 0; i < module->funcs.count; i++) {
        bl_func *f = module->funcs.items[i];
        bl_arena_clear(&f->arena);
        bl_arena_clear(&f->draft);
        bl_arena_clear(&f->scratch);
    }
    bl_arena_clear(&module->arena);
    *module = (bl_module){0};
}

bl_func *bl_module_find(const bl_module *module, const char *name) {
    for (uint32_t i = 0; i < module->funcs.count; i++)
        if (strcmp(module->funcs.items[i]->name, name) == 0) return module->funcs.items[i];
    return NULL;
}

const char *bl_module_intern(bl_module *module, const char *text, size_t length) {
    for (uint32_t i = module->strings.count; i-- > 0;) {
        const char *known = module->strings.items[i];
        if (strncmp(known, text, length) == 0 && known[length] == '\0') return known;
    }
    const char *copy = bl_arena_format(&module->arena, "%.*s", (int)length, text);
    BL_APPEND(&module->arena, module->strings, copy);
    return copy;
}

static const bl_type *copy_types(bl_arena *arena, const bl_type *types, uint32_t count) {
    bl_type *copy = BL_NEW(arena, bl_type, count);
    for (uint32_t i = 0; i < count; i++) copy[i] = types[i];
    return copy;
}

bl_func *bl_func_new(bl_module *module, const char *name, bl_signature signature) {
    bl_arena *arena = &module->arena;
    signature.params = copy_types(arena, signature.params, signature.param_count);
    signature.results = copy_types(arena, signature.results, signature.result_count);
    bl_func *f = BL_NEW(arena, bl_func, 1);
    *f = (bl_func){
        .name = bl_arena_format(arena, "%s", name), .module = module, .signature = signature, .width = 1};
    BL_APPEND(arena, module->funcs, f);
    return f;
}

bl_type bl_access_type(const bl_inst *access) {
    return access->op == BL_OP_load ? access->results[0]->type : access->args[BL_ARG_VALUES]->type;
}

uint32_t bl_access_count(const bl_inst *access) {
    if (access->op == BL_OP_compare_swap) return 1;
    return access->op == BL_OP_load ? access->result_count : access->arg_count - BL_ARG_VALUES;
}

uint32_t bl_mem_flags(bl_value mem) {
    while (bl_is_result_of(mem, BL_OP_dual)) mem = mem->inst->args[0];
    if (bl_is_result_of(mem, BL_OP_local)) return BL_PRIVATE;
    if (mem->kind == BL_PARAMETER) return (uint32_t)mem->bits;
    return bl_is_result_of(mem, BL_OP_buffer) || bl_is_result_of(mem, BL_OP_raw) ? mem->inst->flags : 0;
}

bool bl_is_repeatable(const bl_inst *inst) {
    if (inst->op == BL_OP_load) return bl_mem_flags(inst->args[BL_ARG_MEM]) & BL_READ_ONLY;
    return bl_op_is(inst->op, BL_IS_PURE);
}

size_t bl_region_size(const bl_region *region) {
    size_t size = 0;
    BL_EACH_INST (inst, region) {
        size++;
        for (uint32_t i = 0; i < inst->region_count; i++) size += bl_region_size(inst->regions[i]);
    }
    return size;
}

bool bl_region_holds(const bl_region *outer, const bl_region *inner) {
    while (inner && inner != outer) inner = inner->parent;
    return inner != NULL;
}
