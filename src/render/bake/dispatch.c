/* Calls through an interface: a switch over the classes, with each one's method inlined on its record. */
#include "plugins/directory.h"
#include "render/bake/sources.h"
#include "render/bake/specialise.h"

#include <string.h>

/* A call through an interface, after its reference. */
typedef struct method_call {
    bl_kind kind;
    const char *method;
    bl_signature signature; /* with the reference */
    bl_values args;
    bl_place place;
    bool tells_activity;
} method_call;

static bl_values zeros(bl_builder *b, bl_signature signature) {
    bl_values results = BL_NO_VALUES;
    for (uint32_t i = 0; i < signature.result_count; i++)
        BL_APPEND(b->scratch, results, bl_zero(b, signature.results[i]));
    return results;
}

/* --- Records --- */

static bl_value table(bl_builder *b, uint32_t handle) {
    return bl_buffer(b, bl_i32(b, handle), BL_READ_ONLY);
}

static bl_value shadowed(bl_specialiser *s, bl_builder *b, bl_value handle, bool active) {
    bl_value mem = bl_buffer(b, handle, BL_READ_ONLY);
    if (!active) return mem;
    s->active_reads++;
    return BL_OP(b, dual, mem, bl_buffer(b, BL_OP(b, iadd, handle, bl_i32(b, 1)), BL_PRIVATE));
}

bl_values bl_find_array(bl_specialiser *s, bl_builder *b, bl_value handle, bl_value form) {
    if (!bl_is_constant(form)) bl_throw_at(BL_UNSUPPORTED, b->place, "a plugin cannot choose between arrays");
    uint32_t pool = (uint32_t)form->bits >> BL_FORM_POOL_SHIFT;
    bl_values pointer = BL_NO_VALUES;
    BL_APPEND(b->scratch, pointer,
              pool ? table(b, pool) : shadowed(s, b, handle, form->bits & BL_FORM_ACTIVE));
    BL_APPEND(b->scratch, pointer, pool ? handle : bl_i32(b, 0));
    return pointer;
}

static bl_value word_of(bl_specialiser *s, bl_builder *b, bl_word word, bl_type type, bl_value index,
                        uint32_t k) {
    if (word.source == BL_WORD_CONSTANT) return bl_constant(b, type, word.value);
    if (word.source == BL_WORD_OFFSET) return BL_OP(b, iadd, index, bl_i32(b, word.value));
    if (word.source == BL_WORD_POOLED) return bl_load(b, type, table(b, word.pool), bl_i32(b, word.value));
    bl_value records = shadowed(s, b, bl_i32(b, BL_HANDLE_RECORDS), word.source == BL_WORD_ACTIVE);
    bl_value place = BL_OP(b, iadd, index, bl_i32(b, k));
    if (word.source != BL_WORD_INDIRECT) return bl_load(b, type, records, place);
    return bl_load(b, type, table(b, word.pool), bl_load(b, BL_I32, records, place));
}

/* The sum changes nothing until the function is widened. See plugins/remainders.h. */
static bl_value with_remainder(bl_builder *b, bl_value word, bl_value index, uint32_t k) {
    if (word->type != BL_F32 || bl_is_constant(word)) return word;
    bl_value records = table(b, BL_HANDLE_RECORDS);
    bl_inst pairs = {.op = BL_OP_size, .bits = 2 * 4, .args = &records, .arg_count = 1, .result_count = 1};
    bl_value place =
        BL_OP(b, iadd, BL_OP(b, iadd, index, bl_emit(b, &pairs, (bl_type[]){BL_I32})[0]), bl_i32(b, k));
    return BL_OP(b, add, word, bl_load(b, BL_F32, records, place));
}

static bool has_active_value(const bl_class *of) {
    for (uint32_t k = 0; k < of->plugin->words; k++)
        if (of->words[k].source == BL_WORD_ACTIVE || of->words[k].pool) return true;
    return false;
}

static bl_values read_record(bl_specialiser *s, bl_builder *b, const bl_class *of, const bl_type *types,
                             bl_value index) {
    bl_values words = BL_NO_VALUES;
    for (uint32_t k = 0; k < of->plugin->words; k++)
        BL_APPEND(b->scratch, words, word_of(s, b, of->words[k], types[k], index, k));
    bool wide = s->facts.variant.wide;
    for (uint32_t k = 0; wide && k < words.count; k++)
        words.items[k] = with_remainder(b, words.items[k], index, k);
    const bl_func *derive =
        wide || has_active_value(of) ? bl_specialiser_find(s, of->plugin->ir, "method.derive") : NULL;
    return derive ? bl_expand(s, b, derive, words) : words;
}

/* --- One class --- */

_Noreturn static void misfit(const method_call *call, const bl_plugin *plugin) {
    bl_throw(BL_INVALID, "the method \"%s\" of the %s \"%s\" does not fit its interface", call->method,
             bl_kind_name(plugin->kind), plugin->name);
}

/* A bool is an i8 in C's structs, but not in what was traced, whose floats may be doubles. */
static bl_value as_type(bl_builder *b, const method_call *call, const bl_plugin *plugin, bl_value v,
                        bl_type type) {
    if (v->type == type) return v;
    if (bl_is_float(v->type) && bl_is_float(type)) return bl_cast(b, BL_OP_convert, type, v);
    if (v->type == BL_BOOL && bl_is_int(type)) return bl_cast(b, BL_OP_uconvert, type, v);
    if (type == BL_BOOL && bl_is_int(v->type)) return BL_OP(b, ine, v, bl_zero(b, v->type));
    misfit(call, plugin);
}

static bl_values call_method(bl_specialiser *s, bl_builder *b, const method_call *call, const bl_class *of,
                             const bl_func *method, bl_value index) {
    const bl_plugin *plugin = of->plugin;
    bl_signature own = method->signature;
    if (own.param_count != plugin->words + call->args.count ||
        own.result_count != call->signature.result_count)
        misfit(call, plugin);
    bl_values words = read_record(s, b, of, own.params, index), args = BL_NO_VALUES, results = BL_NO_VALUES;
    for (uint32_t k = 0; k < own.param_count; k++)
        BL_APPEND(b->scratch, args,
                  k < words.count
                      ? words.items[k]
                      : as_type(b, call, plugin, call->args.items[k - words.count], own.params[k]));
    bool was_among = s->among_members;
    s->among_members |= plugin->finds_members;
    bl_values given = bl_expand(s, b, method, args);
    s->among_members = was_among;
    for (uint32_t k = 0; k < given.count; k++)
        BL_APPEND(b->scratch, results, as_type(b, call, plugin, given.items[k], call->signature.results[k]));
    return results;
}

static bl_values call_default(bl_specialiser *s, bl_builder *b, const method_call *call, uint32_t class,
                              bl_value index) {
    const char *name = bl_arena_format(b->scratch, "default.%s.%s", bl_kind_name(call->kind), call->method);
    const bl_func *method = bl_specialiser_find(s, bl_default_source(call->kind), name);
    if (!method) return zeros(b, call->signature);
    if (method->signature.param_count != 2 + call->args.count)
        misfit(call, s->classes->list.items[class].plugin);
    bl_values args = BL_NO_VALUES;
    BL_APPEND(b->scratch, args, bl_i32(b, BL_CHILD_KEY | class));
    BL_APPEND(b->scratch, args, index);
    for (uint32_t i = 0; i < call->args.count; i++) BL_APPEND(b->scratch, args, call->args.items[i]);
    return bl_expand(s, b, method, args);
}

static bl_values call_class(bl_specialiser *s, bl_builder *b, const method_call *call, uint32_t class,
                            bl_value index) {
    const bl_class *of = &s->classes->list.items[class];
    const char *name = bl_arena_format(b->scratch, "method.%s", call->method);
    const bl_func *method = bl_specialiser_find(s, of->plugin->ir, name);
    b->place = call->place;
    method_call own = *call;
    own.signature.result_count -= call->tells_activity;
    uint32_t reads = s->active_reads;
    bl_values results =
        method ? call_method(s, b, &own, of, method, index) : call_default(s, b, &own, class, index);
    if (!call->tells_activity) return results;
    bl_values told = zeros(b, call->signature);
    told.items[told.count - 1] = bl_i32(b, s->active_reads != reads);
    return told;
}

/* --- Choosing the class --- */

/* The record of a class with one root is at a constant index, so it is read once for all lanes. */
static bl_values call_root(bl_specialiser *s, bl_builder *b, const method_call *call, uint32_t key,
                           bl_value index) {
    uint32_t class = s->classes->roots[call->kind].items[key];
    const bl_class *of = &s->classes->list.items[class];
    if (s->among_members && of->plugin->finds_members) return zeros(b, call->signature);
    return call_class(s, b, call, class, of->root_count == 1 ? bl_i32(b, of->index) : index);
}

static bl_values call_any_root(bl_specialiser *s, bl_builder *b, const method_call *call, bl_value key,
                               bl_value index) {
    uint32_t count = s->classes->roots[call->kind].count;
    if (s->classes->left_out >> call->kind & 1)
        bl_throw(BL_INVALID, "the call needs the scene's part \"%s\"", bl_kind_name(call->kind));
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

static bool was_looked_up(const bl_specialiser *s, bl_value key) {
    for (uint32_t i = 0; i < s->looked_up.count; i++)
        if (s->looked_up.items[i] == key) return true;
    return false;
}

static bl_values dispatch(bl_specialiser *s, bl_builder *b, const method_call *call, bl_value key,
                          bl_value index) {
    if (bl_is_constant(key) && key->bits == BL_NONE) return zeros(b, call->signature);
    if (bl_is_constant(key) && key->bits & BL_CHILD_KEY)
        return call_class(s, b, call, (uint32_t)key->bits ^ BL_CHILD_KEY, index);
    if (!was_looked_up(s, key)) return call_any_root(s, b, call, key, index);
    bl_value found = BL_OP(b, ine, key, bl_i32(b, BL_NONE));
    bl_open(b);
    bl_region *some = bl_close(b, call_any_root(s, b, call, key, index));
    bl_region *none = bl_yielding(b, zeros(b, call->signature));
    return bl_values_at(bl_if(b, found, some, none), call->signature.result_count);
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

bool bl_call_interface(bl_values *results, bl_specialiser *s, bl_builder *b, const char *name,
                       bl_signature signature, bl_values args) {
    const char *asked = bl_after(name, "active");
    for (bl_kind kind = 0; kind < BL_KIND_COUNT; kind++) {
        const char *method = bl_after(asked ? asked : name, bl_kind_name(kind));
        if (!method || args.count < 2) continue;
        method_call call = {kind,     method, signature, bl_values_at(args.items + 2, args.count - 2),
                            b->place, asked};
        *results = choose(s, b, &call, args.items[0], args.items[1]);
        return true;
    }
    return false;
}

/* --- From ids --- */

static bl_values reference(bl_builder *b, bl_value key, bl_value index) {
    bl_values pair = BL_NO_VALUES;
    BL_APPEND(b->scratch, pair, key);
    BL_APPEND(b->scratch, pair, index);
    return pair;
}

static bl_values find_given(const bl_specialiser *s, bl_builder *b, bl_kind kind) {
    for (uint32_t class = 0; class < s->classes->list.count; class ++) {
        const bl_class *of = &s->classes->list.items[class];
        if (of->given && of->plugin->kind == kind)
            return reference(b, bl_i32(b, BL_CHILD_KEY | class), bl_i32(b, of->index));
    }
    return reference(b, bl_i32(b, BL_NONE), bl_i32(b, 0));
}

static bl_values look_up(bl_specialiser *s, bl_builder *b, bl_kind kind, bl_value id) {
    bl_value rows = table(b, BL_HANDLE_DIRECTORIES + kind),
             row = BL_OP(b, and, id, bl_i32(b, bl_id_row(BL_NONE)));
    bl_inst size = {
        .op = BL_OP_size, .bits = sizeof(bl_directory_row), .args = &rows, .arg_count = 1, .result_count = 1};
    bl_value inside = BL_OP(b, and, BL_OP(b, ult, row, bl_emit(b, &size, (bl_type[]){BL_I32})[0]),
                            BL_OP(b, ine, row, bl_i32(b, 0)));
    bl_value operands[] = {rows, BL_OP(b, imul, row, bl_i32(b, 3)), inside};
    bl_inst load = {.op = BL_OP_load, .bits = 1, .args = operands, .arg_count = 3, .result_count = 3};
    bl_value *words = bl_emit(b, &load, (bl_type[]){BL_I32, BL_I32, BL_I32});
    bl_value found = BL_OP(b, and, inside, BL_OP(b, ieq, words[0], id));
    bl_value key = BL_OP(b, select, found, words[1], bl_i32(b, BL_NONE));
    BL_APPEND(&s->module.arena, s->looked_up, key);
    return reference(b, key, words[2]);
}

bl_values bl_find_reference(bl_specialiser *s, bl_builder *b, const char *kind_name, bl_value id) {
    bl_kind kind = 0;
    while (kind < BL_KIND_COUNT && strcmp(bl_kind_name(kind), kind_name) != 0) kind++;
    if (kind == BL_KIND_COUNT) bl_throw_at(BL_INVALID, b->place, "there is no kind \"%s\"", kind_name);
    return bl_is_constant(id) && id->bits == BL_GIVEN ? find_given(s, b, kind) : look_up(s, b, kind, id);
}
