#include "render/bake/specialise.h"

#include "ir/copy.h"
#include "ir/text.h"
#include "passes/ad/ad.h"
#include "passes/dump.h"
#include "passes/passes.h"

#include <string.h>

extern const char bl_kernels_queries_ir[], bl_kernels_samples_ir[];

typedef struct bl_source {
    const char *ir;
    bl_module module;
} bl_source;

/* A call through an interface, after its reference. */
typedef struct method_call {
    bl_kind kind;
    const char *method;
    bl_signature signature; /* with the reference */
    bl_values args;
    bl_place place;
} method_call;

void bl_specialiser_clear(bl_specialiser *s) {
    for (uint32_t i = 0; i < s->sources.count; i++) bl_module_clear(&s->sources.items[i]->module);
    bl_module_clear(&s->module);
}

const bl_module *bl_specialiser_source(bl_specialiser *s, const char *ir) {
    for (uint32_t i = 0; i < s->sources.count; i++)
        if (s->sources.items[i]->ir == ir) return &s->sources.items[i]->module;
    bl_source *source = BL_NEW(&s->module.arena, bl_source, 1);
    source->ir = ir;
    BL_APPEND(&s->module.arena, s->sources, source);
    bl_must(bl_module_parse(&source->module, "embedded IR", ir, strlen(ir)));
    return &source->module;
}

static const bl_func *find_defined(bl_specialiser *s, const char *ir, const char *name) {
    const bl_func *func = bl_module_find(bl_specialiser_source(s, ir), name);
    return func && func->body ? func : NULL;
}

static bool resolve(bl_copier *c, const bl_inst *inst);

static bl_values expand(bl_specialiser *s, bl_builder *b, const bl_func *callee, bl_values args) {
    if (++s->depth > BL_MAX_NESTING)
        bl_throw_at(BL_UNSUPPORTED, b->place, "%s is recursive or called too deeply", callee->name);
    bl_values results = bl_inline(b, callee, args, resolve, s);
    s->depth--;
    return results;
}

/* --- Calls through an interface --- */

static bl_values unset(bl_builder *b, bl_signature signature) {
    bl_values results = BL_NO_VALUES;
    for (uint32_t i = 0; i < signature.result_count; i++)
        BL_APPEND(b->scratch, results, bl_undefined(b, signature.results[i]));
    return results;
}

static bl_values zeros(bl_builder *b, bl_signature signature) {
    bl_values results = BL_NO_VALUES;
    for (uint32_t i = 0; i < signature.result_count; i++)
        BL_APPEND(b->scratch, results, bl_zero(b, signature.results[i]));
    return results;
}

static bl_value shadowed(bl_builder *b, bl_value handle, bool active) {
    bl_value mem = bl_buffer(b, handle, BL_READ_ONLY);
    if (!active) return mem;
    return BL_OP(b, dual, mem, bl_buffer(b, BL_OP(b, iadd, handle, bl_i32(b, 1)), BL_PRIVATE));
}

static bl_value word_of(bl_builder *b, bl_word word, bl_type type, bl_value index, uint32_t k) {
    if (word.source == BL_WORD_CONSTANT) return bl_constant(b, type, word.value);
    if (word.source == BL_WORD_OFFSET) return BL_OP(b, iadd, index, bl_i32(b, word.value));
    bl_value records = shadowed(b, bl_i32(b, BL_HANDLE_RECORDS), word.source == BL_WORD_ACTIVE);
    return bl_load(b, type, records, BL_OP(b, iadd, index, bl_i32(b, k)));
}

static bl_values call_class(bl_specialiser *s, bl_builder *b, const method_call *call, const bl_class *of,
                            bl_value index) {
    const bl_plugin *plugin = of->plugin;
    const bl_func *method = find_defined(s, plugin->ir, call->method);
    if (!method) return zeros(b, call->signature);
    if (method->signature.param_count != plugin->words + call->args.count ||
        method->signature.result_count != call->signature.result_count)
        bl_throw(BL_INVALID, "the %s plugin's %s does not fit its interface", plugin->name, call->method);
    bl_values args = BL_NO_VALUES;
    b->place = call->place;
    for (uint32_t k = 0; k < plugin->words; k++)
        BL_APPEND(b->scratch, args, word_of(b, of->words[k], method->signature.params[k], index, k));
    for (uint32_t i = 0; i < call->args.count; i++) BL_APPEND(b->scratch, args, call->args.items[i]);
    return expand(s, b, method, args);
}

/* The record of a class with one root is at a constant index, so it is read once for all lanes. */
static bl_values call_root(bl_specialiser *s, bl_builder *b, const method_call *call, uint32_t key,
                           bl_value index) {
    const bl_class *of = &s->classes->list.items[s->classes->roots[call->kind].items[key]];
    return call_class(s, b, call, of, of->root_count == 1 ? bl_i32(b, of->index) : index);
}

static bl_values dispatch(bl_specialiser *s, bl_builder *b, const method_call *call, bl_value key,
                          bl_value index) {
    uint32_t count = s->classes->roots[call->kind].count;
    if (bl_is_constant(key) && key->bits == BL_NONE) return zeros(b, call->signature);
    if (bl_is_constant(key) && key->bits & BL_CHILD_KEY)
        return call_class(s, b, call, &s->classes->list.items[key->bits ^ BL_CHILD_KEY], index);
    if (count == 0) return zeros(b, call->signature);
    if (count == 1) return call_root(s, b, call, 0, index);
    bl_region **arms = BL_NEW(b->scratch, bl_region *, count);
    for (uint32_t k = 0; k < count; k++) {
        bl_open(b);
        arms[k] = bl_close(b, call_root(s, b, call, k, index));
    }
    b->place = call->place;
    return bl_values_at(bl_switch(b, key, arms, count), call->signature.result_count);
}

static bool is_child_key(bl_value key, int depth) {
    if (bl_is_constant(key)) return key->bits != BL_NONE && key->bits & BL_CHILD_KEY;
    return depth < BL_MAX_NESTING && bl_is_result_of(key, BL_OP_select) &&
           (is_child_key(key->inst->args[1], depth + 1) || is_child_key(key->inst->args[2], depth + 1));
}

/* A plugin that chooses between its children gets a branch for each. */
static bl_values choose(bl_specialiser *s, bl_builder *b, const method_call *call, bl_value key,
                        bl_value index) {
    if (bl_is_constant(key) || !is_child_key(key, 0)) return dispatch(s, b, call, key, index);
    bl_region *arms[2];
    for (int k = 0; k < 2; k++) {
        bl_open(b);
        arms[k] = bl_close(b, choose(s, b, call, key->inst->args[k + 1], index));
    }
    b->place = call->place;
    return bl_values_at(bl_if(b, key->inst->args[0], arms[0], arms[1]), call->signature.result_count);
}

static const char *after(const char *name, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(name, prefix, length) == 0 && name[length] == '.' ? name + length + 1 : NULL;
}

static bool call_interface(bl_values *results, bl_specialiser *s, bl_builder *b, const char *name,
                           bl_signature signature, bl_values args) {
    for (bl_kind kind = 0; kind < BL_KIND_COUNT; kind++) {
        const char *method = after(name, bl_kind_name(kind));
        if (!method || args.count < 2) continue;
        method = bl_arena_format(b->scratch, "method.%s", method);
        method_call call = {kind, method, signature, bl_values_at(args.items + 2, args.count - 2), b->place};
        *results = choose(s, b, &call, args.items[0], args.items[1]);
        return true;
    }
    return false;
}

/* --- The other calls --- */

static bl_values call_backward(bl_specialiser *s, bl_builder *outer, const bl_func *declared,
                               const char *name, bl_values args) {
    bl_signature signature = declared->signature;
    signature.param_count -= signature.result_count;
    bl_builder b;
    bl_values params =
        bl_values_at(bl_begin(&b, bl_func_new(&s->module, name, signature)), signature.param_count);
    bl_values results;
    b.place = outer->place;
    if (!call_interface(&results, s, &b, name, signature, params))
        bl_throw_at(BL_INVALID, b.place, "%s is not a method", name);
    bl_finish(&b, results);
    bl_optimise(b.func);
    bl_pass_coalesce(b.func);
    bl_pass_dce(b.func);
    return bl_inline(outer, bl_reverse(&s->module, declared->name, b.func, NULL), args, NULL, NULL);
}

static bl_values facts_of(const bl_specialiser *s, bl_builder *b) {
    uint32_t words[sizeof(bl_facts) / 4];
    memcpy(words, &s->facts, sizeof words);
    bl_values values = BL_NO_VALUES;
    for (size_t i = 0; i < BL_COUNT(words); i++) BL_APPEND(b->scratch, values, bl_i32(b, words[i]));
    return values;
}

static bl_values array_of(bl_builder *b, bl_value handle, bl_value active) {
    if (!bl_is_constant(active))
        bl_throw_at(BL_UNSUPPORTED, b->place, "a plugin cannot choose between arrays");
    bl_values pointer = BL_NO_VALUES;
    BL_APPEND(b->scratch, pointer, shadowed(b, handle, active->bits));
    BL_APPEND(b->scratch, pointer, bl_i32(b, 0));
    return pointer;
}

static bool resolve(bl_copier *c, const bl_inst *inst) {
    if (inst->op != BL_OP_call) return false;
    bl_specialiser *s = c->user;
    bl_builder *b = c->b;
    const char *name = inst->callee->name;
    const bl_func *defined = inst->callee->body ? inst->callee : find_defined(s, bl_kernels_queries_ir, name);
    bl_values args = bl_copied_all(c, inst->args, inst->arg_count), results = BL_NO_VALUES;
    if (defined) results = expand(s, b, defined, args);
    else if (strcmp(name, "bl.facts") == 0) results = facts_of(s, b);
    else if (after(name, "bl.unset")) results = unset(b, inst->callee->signature);
    else if (strcmp(name, "bl.array") == 0) results = array_of(b, args.items[0], args.items[1]);
    else if (after(name, "backward"))
        results = call_backward(s, b, inst->callee, after(name, "backward"), args);
    else if (!call_interface(&results, s, b, name, inst->callee->signature, args)) return false;
    bl_bind(c, inst->results, results.items, results.count);
    return true;
}

bl_func *bl_specialise(bl_specialiser *s, const char *kernel) {
    const bl_func *general = find_defined(s, bl_kernels_samples_ir, kernel);
    if (!general) general = find_defined(s, bl_kernels_queries_ir, kernel);
    if (!general) bl_throw(BL_INTERNAL, "there is no kernel %s", kernel);
    bl_builder b;
    bl_value *params = bl_begin(&b, bl_func_new(&s->module, kernel, general->signature));
    bl_finish(&b, expand(s, &b, general, bl_values_at(params, general->signature.param_count)));
    bl_pass_done(b.func, "specialise");
    bl_optimise(b.func);
    return b.func;
}
