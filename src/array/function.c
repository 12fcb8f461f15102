/* IR functions as operations on arrays. The buffers that one reads become parameters of its routine. */
#include "array/function.h"

#include "array/apply.h"
#include "array/graph/routine.h"
#include "array/trace.h"
#include "base/memory.h"
#include "ir/copy.h"
#include "passes/passes.h"

#include <string.h>

enum { KEPT = 256 };

/* The routine takes the arguments, a mask, and then the tables. */
struct bl_function {
    atomic_uint references;
    uint64_t hash[2];
    bl_routine *routine;
    uint32_t arg_count;
    BL_LIST(uint32_t) handles; /* in the routine's arena */
};

static bl_function *kept[KEPT];

void bl_function_release(bl_function *function) {
    if (!function || atomic_fetch_sub(&function->references, 1) > 1) return;
    bl_routine_release(function->routine);
    bl_free(function);
}

void bl_functions_forget(void) {
    bl_graph_lock();
    for (size_t i = 0; i < KEPT; i++) {
        bl_function_release(kept[i]);
        kept[i] = NULL;
    }
    bl_graph_unlock();
}

static uint32_t place_of(const bl_function *function, uint64_t handle) {
    uint32_t i = 0;
    while (i < function->handles.count && function->handles.items[i] != handle) i++;
    return i;
}

bool bl_function_reads(const bl_function *function, uint32_t handle) {
    return place_of(function, handle) < function->handles.count;
}

uint32_t bl_function_result_count(const bl_function *function) {
    return function->routine->func->signature.result_count;
}

/* --- Making one --- */

typedef struct making {
    bl_function *function;
    bl_function_builder *build;
    void *user;
    bl_module source;
    bl_value *tables;
} making;

static void find_handles(bl_function *function, bl_arena *arena, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        for (uint32_t i = 0; i < inst->region_count; i++) find_handles(function, arena, inst->regions[i]);
        if (inst->op == BL_OP_call)
            bl_throw_at(BL_UNSUPPORTED, inst->place, "%s cannot be called from arrays", inst->callee->name);
        if (inst->op != BL_OP_buffer) continue;
        if (!bl_is_constant(inst->args[0]))
            bl_throw_at(BL_UNSUPPORTED, inst->place, "a function of arrays cannot choose between buffers");
        uint32_t handle = (uint32_t)inst->args[0]->bits;
        if (!bl_function_reads(function, handle)) BL_APPEND(arena, function->handles, handle);
    }
}

/* Faults are blamed on the line that made the call. */
static bool use_tables(bl_copier *c, const bl_inst *inst) {
    const making *m = c->user;
    c->b->place = (bl_place){0};
    if (inst->op != BL_OP_buffer) return false;
    bl_bind(c, inst->results, &m->tables[place_of(m->function, inst->args[0]->bits)], 1);
    return true;
}

static bl_type outside(bl_type type) { return type == BL_I8 ? BL_BOOL : type; }

static bl_signature signature_for(bl_arena *arena, bl_signature inner, uint32_t table_count) {
    uint32_t count = inner.param_count + 1 + table_count;
    bl_type *params = BL_NEW(arena, bl_type, count), *results = BL_NEW(arena, bl_type, inner.result_count);
    for (uint32_t i = 0; i < count; i++)
        params[i] = i < inner.param_count    ? outside(inner.params[i])
                    : i == inner.param_count ? BL_BOOL
                                             : BL_MEM;
    for (uint32_t i = 0; i < inner.result_count; i++) results[i] = outside(inner.results[i]);
    return (bl_signature){params, results, count, inner.result_count};
}

static bl_func *wrap(bl_module *module, void *user) {
    making *m = user;
    const bl_func *source = m->build(&m->source, m->user);
    bl_signature inner = source->signature;
    find_handles(m->function, &module->arena, source->body);
    bl_builder b;
    bl_signature outer = signature_for(&module->arena, inner, m->function->handles.count);
    bl_value *params = bl_begin(&b, bl_func_new(module, source->name, outer));
    m->function->arg_count = inner.param_count;
    m->tables = params + inner.param_count + 1;
    bl_values args = BL_NO_VALUES, results = BL_NO_VALUES, zeros = BL_NO_VALUES;
    for (uint32_t i = 0; i < inner.param_count; i++)
        BL_APPEND(b.scratch, args, bl_cast(&b, BL_OP_uconvert, inner.params[i], params[i]));
    bl_open(&b);
    bl_values given = bl_inline(&b, source, args, use_tables, m);
    b.place = (bl_place){0};
    for (uint32_t i = 0; i < given.count; i++) {
        bl_value v = given.items[i];
        BL_APPEND(b.scratch, results, v->type == BL_I8 ? BL_OP(&b, ine, v, bl_zero(&b, BL_I8)) : v);
        BL_APPEND(b.scratch, zeros, bl_zero(&b, outer.results[i]));
    }
    bl_region *run = bl_close(&b, results);
    bl_finish(&b,
              bl_values_at(bl_if(&b, params[inner.param_count], run, bl_yielding(&b, zeros)), given.count));
    bl_optimise(b.func);
    bl_forget_places(b.func->body);
    return b.func;
}

static bl_status make(bl_function **out, const uint64_t hash[2], bl_function_builder *build, void *user) {
    making m = {.function = BL_ALLOC(bl_function, 1), .build = build, .user = user};
    if (!m.function) return BL_NO_MEMORY;
    atomic_init(&m.function->references, 1);
    memcpy(m.function->hash, hash, sizeof m.function->hash);
    bl_status status = bl_routine_new(&m.function->routine, wrap, &m);
    bl_module_clear(&m.source);
    if (status == BL_OK) *out = m.function;
    else bl_function_release(m.function);
    return status;
}

bl_status bl_function_find(bl_function **out, bl_span key, bl_function_builder *build, void *user) {
    uint64_t hash[2];
    bl_hash(hash, key.data, key.size);
    *out = NULL;
    bl_graph_lock();
    bl_function **place = &kept[hash[0] % KEPT], *fresh = NULL;
    bool known = *place && memcmp((*place)->hash, hash, sizeof hash) == 0;
    bl_status status = known ? BL_OK : make(&fresh, hash, build, user);
    if (fresh) {
        bl_function_release(*place);
        *place = fresh;
    }
    if (status == BL_OK) atomic_fetch_add(&(*out = *place)->references, 1);
    bl_graph_unlock();
    return status;
}

/* --- Calling --- */

static void take_operands(bl_maker *m, bl_taped *operands, const bl_function *function,
                          const bl_function_inputs *in) {
    const bl_type *types = function->routine->func->signature.params;
    size_t lanes = in->mask ? bl_array_size(in->mask) : 1;
    for (size_t i = 0; i < in->arg_count; i++) {
        *operands++ = bl_take_as(m, in->args[i], types[i]);
        lanes = bl_wider(lanes, in->args[i]->term);
    }
    bl_term *on = bl_make_both(m, bl_take_mask(m, in->mask), bl_running_lanes(lanes));
    *operands++ = bl_untaped(on ? on : bl_make_bits(m, BL_BOOL, 1));
    for (uint32_t i = 0; i < function->handles.count; i++) {
        uint32_t handle = function->handles.items[i];
        const bl_array *table = handle < in->table_count ? in->tables[handle] : NULL;
        *operands++ = table ? bl_take(m, table) : bl_untaped(bl_make_zeros(m, BL_I32, 0));
    }
}

static bl_array_type unsigned_type(bl_type type) {
    bl_array_type found = bl_array_type_for(type);
    return bl_holds_signed(found) ? found + 1 : found;
}

bl_status bl_function_call(bl_array **out, const bl_function *function, const bl_function_inputs *inputs) {
    const bl_func *func = function->routine->func;
    size_t results = func->signature.result_count, slots = results + func->signature.param_count;
    for (size_t k = 0; k < results; k++) out[k] = NULL;
    if (inputs->arg_count != function->arg_count)
        return bl_fail(BL_INVALID, "%s takes %u numbers, not %zu", func->name, function->arg_count,
                       inputs->arg_count);
    bl_maker m;
    bl_maker_begin(&m);
    bl_taped *operands = bl_maker_alloc(&m, slots, sizeof(bl_taped));
    if (!operands) return bl_maker_finish(&m);
    bl_taped *values = operands + func->signature.param_count;
    take_operands(&m, operands, function, inputs);
    bl_apply_routine(&m, values, function->routine, operands);
    for (size_t k = 0; m.status == BL_OK && k < results; k++)
        out[k] = bl_wrap(&m, unsigned_type(func->signature.results[k]), values[k]);
    bl_free(operands);
    return bl_finish_all(&m, out, results);
}
