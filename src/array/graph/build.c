/* The IR of a kernel. It must depend on nothing but the kernel's key and baked values. */
#include "array/graph/emit.h"
#include "array/graph/kernel.h"

typedef struct builder {
    const bl_kernel *kernel;
    bool bake;
    bl_builder b;
    bl_value *params, *values;
} builder;

static bl_value mem_of(builder *w, uint32_t handle) {
    const bl_binding *binding = &w->kernel->bindings.items[handle];
    bool shared = w->kernel->device == BL_DEVICE_CUDA || (w->kernel->atomic && bl_is_summed(binding));
    uint32_t flags = binding->role == BL_INPUT ? BL_READ_ONLY : shared ? 0 : BL_PRIVATE;
    return bl_buffer(&w->b, bl_i32(&w->b, handle), flags);
}

static bl_value value_of(builder *w, const bl_term *t) {
    const bl_entry *entry = &w->kernel->entries.items[t->slot];
    if (!entry->leaf) return w->values[t->slot];
    if (t->kind == BL_COUNTER_TERM) return w->params[0];
    if (entry->param && !(entry->baked && w->bake)) return w->params[entry->param];
    if (t->kind == BL_LITERAL_TERM) return bl_constant(&w->b, t->type, t->bits);
    return bl_emit_load(&w->b, t->type, mem_of(w, entry->handle),
                        t->size == 1 ? bl_i32(&w->b, 0) : w->params[0]);
}

static bl_value operand_of(builder *w, const bl_term *t, uint32_t index) {
    uint32_t use = bl_operand_use(t, index);
    if (!use) return value_of(w, t->operands[index]);
    uint32_t slot = use & BL_CHANGES ? t->slot + 1 + bl_memory_result(t, index) : t->operands[index]->slot;
    return mem_of(w, w->kernel->entries.items[slot].handle);
}

static void compute(builder *w, const bl_term *t) {
    bl_value *args = BL_NEW(w->b.scratch, bl_value, t->operand_count);
    for (uint32_t i = 0; i < t->operand_count; i++) args[i] = operand_of(w, t, i);
    bl_emit_term(&w->values[t->slot + bl_is_node(t)], &w->b, t, args, w->kernel->find_nans);
}

static void store(builder *w, const bl_term *t, uint32_t handle) {
    bl_builder *b = &w->b;
    bl_value mem = mem_of(w, handle), value = value_of(w, t), element = w->params[0], zero = bl_i32(b, 0);
    bool sums = t->kind == BL_SUM_TERM;
    if (sums && w->kernel->device == BL_DEVICE_CPU) bl_write(b, BL_OP_accumulate, mem, zero, value);
    else if (sums || t->size == w->kernel->size) bl_emit_store(b, mem, element, bl_bool(b, true), value);
    else bl_emit_store(b, mem, zero, BL_OP(b, ieq, element, zero), value);
}

bl_func *bl_kernel_build(bl_module *module, const bl_kernel *kernel, bool bake) {
    uint32_t param_count = (uint32_t)kernel->args.count - 1;
    const bl_entry *entries = kernel->entries.items;
    bl_type *types = BL_NEW(&module->arena, bl_type, param_count);
    types[0] = BL_I32;
    for (size_t i = 0; i < kernel->entries.count; i++)
        if (entries[i].param) types[entries[i].param] = entries[i].term->type;
    builder w = {.kernel = kernel, .bake = bake};
    w.params = bl_begin(&w.b, bl_func_new(module, "arrays", (bl_signature){types, NULL, param_count, 0}));
    w.values = BL_NEW(w.b.scratch, bl_value, kernel->entries.count + 1);
    for (uint32_t slot = 0; slot < kernel->entries.count; slot++) {
        const bl_term *t = entries[slot].term;
        if (!t) continue;
        w.b.place = (bl_place){BL_ENTRY_FILE, slot};
        if (!entries[slot].leaf && t->kind != BL_RESULT_TERM && t->kind != BL_WRITTEN_TERM) compute(&w, t);
        bl_role role = kernel->bindings.items[entries[slot].handle].role;
        if (role == BL_OUTPUT || role == BL_TOTAL) store(&w, t, entries[slot].handle);
    }
    bl_finish(&w.b, BL_NO_VALUES);
    return w.b.func;
}
