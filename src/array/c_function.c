/* A function of kernel C as an operation on arrays. Its routine takes a mask after the function's arguments,
 * and a pointer as memory alone, since each points at the start of an array. */
#include "array/apply.h"
#include "array/function.h"
#include "array/graph/routine.h"
#include "array/trace.h"
#include "base/memory.h"
#include "ir/copy.h"
#include "passes/passes.h"

#include <string.h>

/* --- The routine --- */

static bool resolve(bl_copier *c, const bl_inst *inst) {
    if (inst->op == BL_OP_buffer)
        bl_throw_at(BL_UNSUPPORTED, inst->place,
                    "a function of arrays can use only the pointers that it is given");
    if (inst->op != BL_OP_call) return false;
    const char *name = inst->callee->name;
    bool detaches = strcmp(name, "bl_detach_float") == 0 || strcmp(name, "bl_detach_double") == 0;
    if (!detaches || inst->arg_count != 1 || inst->result_count != 1)
        bl_throw_at(BL_UNSUPPORTED, inst->place, "%s has no body in this file", name);
    bl_bind(c, inst->results, (bl_value[]){BL_OP(c->b, detach, bl_copied(c, inst->args[0]))}, 1);
    return true;
}

static bl_signature signature_for(bl_arena *arena, const bl_func *func) {
    bl_signature own = func->signature;
    bl_type *params = BL_NEW(arena, bl_type, own.param_count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < own.param_count; i += own.params[i] == BL_MEM ? 2 : 1)
        params[count++] = own.params[i];
    params[count++] = BL_BOOL;
    for (uint32_t k = 0; k < own.result_count; k++)
        if (own.results[k] == BL_MEM) bl_throw(BL_UNSUPPORTED, "%s returns a pointer", func->name);
    return (bl_signature){params, own.results, count, own.result_count};
}

/* Kernels and their faults outlast the file. */
static void keep_places(const bl_region *region) {
    for (bl_inst *inst = region->first; inst; inst = inst->next) {
        if (inst->place.file) inst->place.file = bl_graph_intern(inst->place.file);
        for (uint32_t i = 0; i < inst->region_count; i++) keep_places(inst->regions[i]);
    }
}

static bl_func *build(bl_module *module, void *user) {
    const bl_func *func = user;
    bl_signature outer = signature_for(&module->arena, func);
    bl_builder b;
    bl_value *params = bl_begin(&b, bl_func_new(module, func->name, outer));
    bl_values args = BL_NO_VALUES, zeros = BL_NO_VALUES;
    for (uint32_t i = 0; i + 1 < outer.param_count; i++) {
        BL_APPEND(b.scratch, args, params[i]);
        if (outer.params[i] == BL_MEM) BL_APPEND(b.scratch, args, bl_i32(&b, 0));
    }
    for (uint32_t k = 0; k < outer.result_count; k++)
        BL_APPEND(b.scratch, zeros, bl_zero(&b, outer.results[k]));
    bl_open(&b);
    bl_region *run = bl_close(&b, bl_inline(&b, func, args, NULL, NULL));
    bl_finish(
        &b, bl_values_at(bl_if(&b, params[outer.param_count - 1], run, bl_yielding(&b, zeros)), zeros.count));
    bl_pass_inline(b.func);
    bl_optimise(b.func);
    bl_rewrite(b.func, resolve, NULL);
    keep_places(b.func->body);
    return b.func;
}

bl_status bl_routine_of_c(bl_routine **out, const bl_func *func) {
    return bl_routine_new(out, build, (void *)func);
}

/* --- Calling --- */

/* Whether some access reads the memory as that type, and whether any reads it at all. */
static void find_type(bool *fits, bool *used, const bl_region *region, bl_value mem, bl_type type) {
    BL_EACH_INST (inst, region) {
        for (uint32_t i = 0; i < inst->region_count; i++) find_type(fits, used, inst->regions[i], mem, type);
        if (!bl_op_is(inst->op, BL_IS_ACCESS) || inst->args[BL_ARG_MEM] != mem) continue;
        *used = true;
        *fits |= bl_access_type(inst) == (type == BL_BOOL ? BL_I8 : type);
    }
}

static bl_taped take_memory(bl_maker *m, const bl_routine *routine, bl_array **args, size_t count,
                            uint32_t i) {
    const bl_func *func = routine->func;
    bool fits = false, used = false;
    find_type(&fits, &used, func->body, func->body->params[i], bl_stored_as(args[i]->type));
    if (used && !fits)
        BL_MAKER_FAIL(m, BL_INVALID, "argument %u of %s does not point to %s", i + 1, func->name,
                      bl_array_type_name(args[i]->type));
    for (uint32_t other = 0; bl_routine_writes(routine, i) && other < count; other++)
        if (other != i && args[other] == args[i] && func->signature.params[other] == BL_MEM)
            BL_MAKER_FAIL(m, BL_INVALID, "%s writes to argument %u, which is also argument %u", func->name,
                          i + 1, other + 1);
    return bl_take(m, args[i]);
}

static void take_operands(bl_maker *m, bl_taped *operands, const bl_routine *routine, bl_array **args,
                          size_t count) {
    const bl_type *types = routine->func->signature.params;
    size_t lanes = 1;
    for (uint32_t i = 0; i < count; i++) {
        operands[i] =
            types[i] == BL_MEM ? take_memory(m, routine, args, count, i) : bl_take_as(m, args[i], types[i]);
        if (types[i] != BL_MEM) lanes = bl_wider(lanes, args[i]->term);
    }
    bl_term *on = bl_running_lanes(lanes);
    operands[count] = bl_untaped(on ? on : bl_make_bits(m, BL_BOOL, 1));
}

bl_status bl_routine_call_c(bl_array **out, bl_routine *routine, bl_array **args, size_t count) {
    bl_signature s = routine->func->signature;
    for (uint32_t k = 0; k < s.result_count; k++) out[k] = NULL;
    if (count + 1 != s.param_count)
        return bl_fail(BL_INVALID, "%s takes %u numbers and pointers, not %zu", routine->func->name,
                       s.param_count - 1, count);
    bl_maker m;
    bl_maker_begin(&m);
    bl_taped *operands = bl_maker_alloc(&m, (size_t)s.param_count + s.result_count, sizeof(bl_taped));
    if (!operands) return bl_maker_finish(&m);
    take_operands(&m, operands, routine, args, count);
    bl_apply_routine(&m, operands + s.param_count, routine, operands);
    for (uint32_t k = 0; m.status == BL_OK && k < s.result_count; k++)
        out[k] = bl_wrap(&m, bl_array_type_for(s.results[k]), operands[s.param_count + k]);
    for (uint32_t i = 0; m.status == BL_OK && i < count; i++) {
        bl_array *written = bl_routine_writes(routine, i) ? bl_wrap(&m, args[i]->type, operands[i]) : NULL;
        if (!written) continue;
        bl_array_release(args[i]);
        args[i] = written;
    }
    bl_free(operands);
    return bl_finish_all(&m, out, s.result_count);
}
