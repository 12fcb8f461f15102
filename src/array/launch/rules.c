/* Derivatives that a kernel's text calls, and those that it supplies. */
#include "array/launch/kernel.h"
#include "ir/text.h"
#include "passes/ad/ad.h"
#include "passes/passes.h"

#include <inttypes.h>
#include <string.h>

static const char REVERSE[] = "reverse.";

typedef BL_LIST(bl_type) types;

static types with(bl_arena *arena, types list, const bl_type *more, uint32_t count, bool only_floats) {
    for (uint32_t i = 0; i < count; i++)
        if (!only_floats || bl_is_float(more[i])) BL_APPEND(arena, list, more[i]);
    return list;
}

static void check_signature(const bl_func *func, bl_signature wanted, bl_place place) {
    if (!bl_is_same_signature(func->signature, wanted))
        bl_throw_at(BL_INVALID, place, "%s has the wrong types for a derivative", func->name);
}

static bl_func *derive(bl_module *module, const bl_inst *call, const bl_func *source, uint32_t depth) {
    bl_signature signature = source->signature;
    bool *active = BL_NEW(&module->arena, bool, signature.param_count);
    for (uint32_t i = 0; i < signature.param_count; i++) active[i] = bl_is_float(signature.params[i]);
    const bl_func *primal = bl_link_function(module, source->name, source, depth);
    bl_func *derivative = bl_reverse(module, call->callee->name, primal, active);
    check_signature(call->callee, derivative->signature, call->place);
    bl_pass_inline(derivative);
    return derivative;
}

/* A routine is known by its text, in which a rule shows only through its function's name. */
static const char *name_with_hash(bl_module *module, const bl_func *func, const bl_func *back) {
    bl_text text = {0};
    uint64_t hash[2];
    bl_func_print(&text, func);
    bl_func_print(&text, back);
    bl_status status = text.status;
    bl_hash(hash, text.data, text.size);
    bl_text_clear(&text);
    bl_must(status);
    return bl_arena_format(&module->arena, "%s.%016" PRIx64 "%016" PRIx64, func->name, hash[0], hash[1]);
}

static bl_func *with_rule(bl_module *module, const bl_inst *call, const bl_func *back, uint32_t depth) {
    bl_arena *arena = &module->arena;
    bl_signature s = call->callee->signature;
    types params = with(arena, (types){0}, s.params, s.param_count, false);
    params =
        with(arena, with(arena, params, s.results, s.result_count, false), s.results, s.result_count, true);
    types results = with(arena, (types){0}, s.params, s.param_count, true);
    check_signature(back, (bl_signature){params.items, results.items, params.count, results.count},
                    call->place);

    bl_given_rule *rule = BL_NEW(arena, bl_given_rule, 1);
    rule->back = bl_link_function(module, back->name, back, depth);
    bl_func *func =
        bl_link_function(module, name_with_hash(module, call->callee, rule->back), call->callee, depth);
    func->rule = rule;
    return func;
}

static const bl_func *defined(const bl_inst *call, const char *name) {
    const bl_func *found = bl_module_find(call->callee->module, name);
    return found && found->body ? found : NULL;
}

bool bl_link_derivative(bl_copier *c, const bl_inst *call, bl_values args, uint32_t depth) {
    bl_module *module = c->b->func->module;
    const char *name = call->callee->name;
    const bl_func *source =
        strncmp(name, REVERSE, strlen(REVERSE)) ? NULL : defined(call, name + strlen(REVERSE));
    const bl_func *back =
        call->callee->body ? defined(call, bl_arena_format(c->b->scratch, "%s.back", name)) : NULL;
    if (!source && !back) return false;
    const bl_value *results =
        source ? bl_inline(c->b, derive(module, call, source, depth), args, NULL, NULL).items
               : bl_call(c->b, with_rule(module, call, back, depth), args);
    bl_bind(c, call->results, results, call->result_count);
    return true;
}

const bl_func *bl_without_rules(bl_module *module, const bl_func *func) {
    if (func->module->funcs.count == 1) return func;
    bl_builder b;
    bl_value *params = bl_begin(&b, bl_func_new(module, "kernel.plain", func->signature));
    bl_finish(&b, bl_inline(&b, func, bl_values_at(params, func->signature.param_count), NULL, NULL));
    bl_pass_inline(b.func);
    return b.func;
}
