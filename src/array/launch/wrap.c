/* The function that a launch's threads run: it finds its coordinates and its buffers, and does the routine.
 */
#include "array/launch/kernel.h"
#include "ir/copy.h"

#include <string.h>

enum { ELEMENT = 0, EXTENTS = 1, NUMBERS = BL_COORDINATES };

static bool discard(bl_copier *c, const bl_inst *inst) {
    const bl_wrapping *w = c->user;
    if (inst->op != BL_OP_store && inst->op != BL_OP_accumulate) return false;
    bl_value mem = inst->args[BL_ARG_MEM];
    return mem->kind == BL_PARAMETER && mem->region == w->routine->func->body &&
           w->forms[mem->index].discarded;
}

static bl_signature signature_for(bl_arena *arena, bl_signature inner) {
    bl_type *types = BL_NEW(arena, bl_type, NUMBERS + inner.param_count);
    uint32_t count = 0;
    while (count < NUMBERS) types[count++] = BL_I32;
    for (uint32_t i = BL_COORDINATES; i < inner.param_count; i++)
        if (inner.params[i] != BL_MEM) types[count++] = inner.params[i];
    return (bl_signature){types, NULL, count, 0};
}

static void find_coordinates(bl_value *out, bl_builder *b, const bl_value *params) {
    bl_value rest = params[ELEMENT];
    for (uint32_t axis = 0; axis + 1 < BL_COORDINATES; axis++) {
        out[axis] = BL_OP(b, urem, rest, params[EXTENTS + axis]);
        rest = BL_OP(b, udiv, rest, params[EXTENTS + axis]);
    }
    out[BL_COORDINATES - 1] = rest;
}

static bl_value memory(bl_builder *b, uint32_t handle, bl_memory_form form) {
    return form.faults ? bl_zero(b, BL_MEM) : bl_buffer(b, bl_i32(b, handle), form.flags);
}

bl_func *bl_wrap_routine(bl_module *module, const bl_wrapping *wrapping) {
    const bl_func *inner = wrapping->routine->func;
    uint32_t count = inner->signature.param_count, handle = 1;
    bl_builder b;
    bl_value *params =
        bl_begin(&b, bl_func_new(module, "kernel", signature_for(&module->arena, inner->signature)));
    bl_value *args = BL_NEW(b.scratch, bl_value, count), *number = params + NUMBERS;
    if (wrapping->by_rows) memcpy(args, params, BL_COORDINATES * sizeof(bl_value));
    else find_coordinates(args, &b, params);
    for (uint32_t i = BL_COORDINATES; i < count; i++)
        args[i] = inner->signature.params[i] == BL_MEM ? memory(&b, handle++, wrapping->forms[i]) : *number++;
    bl_finish(&b, bl_inline(&b, inner, bl_values_at(args, count), discard, (void *)wrapping));
    return b.func;
}
