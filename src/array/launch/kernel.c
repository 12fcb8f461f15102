/* From a kernel's text to a routine, with the built-in functions that it calls inlined. */
#include "array/launch/kernel.h"

#include "array/graph/term.h"
#include "array/library/library.h"
#include "ir/copy.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "passes/divergence.h"
#include "passes/passes.h"

#include <string.h>

/* --- Built-in functions --- */

#define KERNEL(stem, ir) extern const char ir[];
#include "builtins.def"
#undef KERNEL

static struct source {
    const char *prefix, *ir;
    bl_module module;
} sources[] = {
    {.prefix = "library.", .ir = bl_library_ir},
#define KERNEL(stem, text) {.prefix = "builtin." #stem ".", .ir = text},
#include "builtins.def"
};

void bl_builtins_forget(void) {
    BL_LOCKED;
    bl_helpers_forget();
    for (size_t i = 0; i < BL_COUNT(sources); i++) {
        bl_module_clear(&sources[i].module);
        sources[i].module = (bl_module){0};
    }
}

static bool has_types(const bl_type *a, uint32_t a_count, const bl_type *b, uint32_t b_count) {
    return a_count == b_count && (!a_count || memcmp(a, b, a_count * sizeof *a) == 0);
}

bool bl_is_same_signature(bl_signature a, bl_signature b) {
    return has_types(a.params, a.param_count, b.params, b.param_count) &&
           has_types(a.results, a.result_count, b.results, b.result_count);
}

const bl_func *bl_builtin_named(const char *name) {
    for (struct source *s = sources; s < sources + BL_COUNT(sources); s++) {
        if (strncmp(name, s->prefix, strlen(s->prefix)) != 0) continue;
        if (!s->module.funcs.count) bl_must(bl_module_parse(&s->module, s->prefix, s->ir, strlen(s->ir)));
        const bl_func *found = bl_module_find(&s->module, name);
        return found && found->body ? found : NULL;
    }
    return NULL;
}

static const bl_func *find_builtin(const bl_inst *call) {
    const char *name = call->callee->name;
    const bl_func *found = bl_builtin_named(name);
    if (!found) bl_throw_at(BL_INVALID, call->place, "%s is not defined", name);
    if (!bl_is_same_signature(found->signature, call->callee->signature))
        bl_throw_at(BL_INVALID, call->place, "%s is called with other types than it has", name);
    return found;
}

typedef struct linking {
    uint32_t depth;
    bl_place blame; /* within a built-in function, the line that called it */
} linking;

/* In kernel C it gives a pointer, which also has an offset. */
static void bind_resource(bl_copier *c, const bl_inst *inst, bl_value number) {
    bl_builder *b = c->b;
    bl_value inside = BL_OP(b, ult, number, bl_i32(b, INT32_MAX));
    bl_value handle =
        BL_OP(b, select, inside, BL_OP(b, iadd, number, bl_i32(b, BL_FIRST_RESOURCE)), bl_i32(b, 0));
    bl_bind(c, inst->results, (bl_value[]){bl_buffer(b, handle, 0), bl_i32(b, 0)},
            BL_MIN(inst->result_count, 2));
}

static bool link(bl_copier *c, const bl_inst *inst);

bl_func *bl_link_function(bl_module *module, const char *name, const bl_func *source, uint32_t depth) {
    bl_builder b;
    bl_value *params = bl_begin(&b, bl_func_new(module, name, source->signature));
    bl_values args = bl_values_at(params, source->signature.param_count);
    bl_finish(&b, bl_inline(&b, source, args, link, &(linking){.depth = depth}));
    bl_optimise(b.func);
    bl_intern_places(module, b.func->body);
    return b.func;
}

static bool link(bl_copier *c, const bl_inst *inst) {
    const linking *outer = c->user;
    if (outer->blame.file) c->b->place = outer->blame;
    if (inst->op != BL_OP_call) return false;
    bl_values args = bl_copied_all(c, inst->args, inst->arg_count);
    if (strcmp(inst->callee->name, "bl.resource") == 0 && args.count == 1) {
        bind_resource(c, inst, args.items[0]);
        return true;
    }
    if (outer->depth == BL_MAX_NESTING)
        bl_throw_at(BL_UNSUPPORTED, inst->place, "%s is recursive or called too deeply", inst->callee->name);
    if (bl_link_derivative(c, inst, args, outer->depth + 1)) return true;
    const bl_func *callee = inst->callee->body ? inst->callee : find_builtin(inst);
    linking inner = {outer->depth + 1, callee == inst->callee ? outer->blame : c->b->place};
    bl_values results = bl_inline(c->b, callee, args, link, &inner);
    bl_bind(c, inst->results, results.items, results.count);
    return true;
}

/* --- Kernels --- */

typedef struct making {
    bl_ir_kernel *kernel;
    bl_module source;
} making;

static const bl_func *find_entry(const bl_module *source) {
    for (uint32_t i = 0; i < source->funcs.count; i++)
        if (source->funcs.items[i]->body) bl_must(bl_func_verify(source->funcs.items[i], "the front end"));
    const bl_func *entry = bl_module_find(source, "kernel");
    static const bl_type coordinates[BL_COORDINATES] = {BL_I32, BL_I32, BL_I32, BL_I32};
    if (!entry || !entry->body || entry->width != 1 || entry->signature.result_count ||
        !has_types(coordinates, BL_COORDINATES, entry->signature.params,
                   BL_MIN(entry->signature.param_count, BL_COORDINATES)))
        bl_throw(BL_INVALID, "the text must define @kernel, with four coordinates and no result");
    return entry;
}

static bl_func *build(bl_module *module, void *user) {
    const making *m = user;
    return bl_link_function(module, "kernel", find_entry(&m->source), 0);
}

static void find_meetings(bl_ir_kernel *kernel, const bool *varies, const bl_region *region) {
    BL_EACH_INST (inst, region) {
        for (uint32_t i = 0; i < inst->region_count; i++) find_meetings(kernel, varies, inst->regions[i]);
        if (inst->op != BL_OP_store || inst->args[BL_ARG_MEM]->kind != BL_PARAMETER) continue;
        if (varies[inst->args[BL_ARG_INDEX]->id]) continue;
        kernel->meets = true;
        kernel->rereads |= kernel->routine->uses[inst->args[BL_ARG_MEM]->index] & (BL_LOADS | BL_FETCHES);
    }
}

static void survey(void *user) {
    making *m = user;
    const bl_func *func = bl_without_rules(&m->source, m->kernel->routine->func);
    find_meetings(m->kernel, bl_find_divergence(&m->source.arena, func).varies, func->body);
}

bl_status bl_ir_kernel_new(bl_ir_kernel **out, const char *text, size_t size, bool serial) {
    BL_LOCKED;
    making m = {.kernel = *out = BL_ALLOC(bl_ir_kernel, 1)};
    if (!m.kernel) return BL_NO_MEMORY;
    m.kernel->serial = serial;
    bl_status status = bl_module_parse(&m.source, "kernel", text, size);
    if (status == BL_OK) status = bl_routine_new(&m.kernel->routine, build, &m);
    if (status == BL_OK) status = bl_protect(survey, &m);
    bl_module_clear(&m.source);
    if (status == BL_OK) return BL_OK;
    bl_ir_kernel_release(m.kernel);
    *out = NULL;
    return status;
}

void bl_ir_kernel_release(bl_ir_kernel *kernel) {
    if (kernel) bl_routine_release(kernel->routine);
    bl_free(kernel);
}

uint32_t bl_ir_kernel_uses(const bl_ir_kernel *kernel, size_t argument) {
    const bl_routine *r = kernel->routine;
    if (argument >= r->func->signature.param_count - BL_COORDINATES) return 0;
    uint32_t uses = r->uses[BL_COORDINATES + argument];
    return (uses & (BL_LOADS | BL_FETCHES) ? BL_KERNEL_READS : 0) |
           (uses & BL_CHANGES ? BL_KERNEL_WRITES : 0);
}

bool bl_ir_kernel_has_resources(const bl_ir_kernel *kernel) { return kernel->routine->other_uses; }
bool bl_ir_kernel_threads_meet(const bl_ir_kernel *kernel) { return kernel->meets; }
