#include "render/bake/specialise.h"

#include "ir/copy.h"
#include "ir/text.h"
#include "passes/ad/ad.h"
#include "passes/dump.h"
#include "passes/passes.h"
#include "render/bake/sources.h"

#include <string.h>

typedef struct bl_source {
    const char *ir;
    bl_module module;
} bl_source;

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

const bl_func *bl_specialiser_find(bl_specialiser *s, const char *ir, const char *name) {
    const bl_func *func = ir ? bl_module_find(bl_specialiser_source(s, ir), name) : NULL;
    return func && func->body ? func : NULL;
}

const char *bl_after(const char *name, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(name, prefix, length) == 0 && name[length] == '.' ? name + length + 1 : NULL;
}

static bool resolve(bl_copier *c, const bl_inst *inst);

bl_values bl_expand(bl_specialiser *s, bl_builder *b, const bl_func *callee, bl_values args) {
    if (++s->depth > BL_MAX_NESTING)
        bl_throw_at(BL_UNSUPPORTED, b->place, "%s is recursive or called too deeply", callee->name);
    bl_values results = bl_inline(b, callee, args, resolve, s);
    s->depth--;
    return results;
}

/* --- Wavelengths --- */

static bl_values zero_spectrum(bl_builder *b) {
    bl_values values = BL_NO_VALUES;
    for (int k = 0; k < BL_MAX_CHANNELS; k++) BL_APPEND(b->scratch, values, bl_zero(b, BL_F32));
    return values;
}

static bl_values wavelengths_of(const bl_specialiser *s, bl_builder *b) {
    if (s->facts.variant.colour != BL_SPECTRAL) return zero_spectrum(b);
    if (!s->wavelengths.count)
        bl_throw_at(BL_INVALID, b->place, "a colour is needed where there are no wavelengths");
    return s->wavelengths;
}

static void set_wavelengths(bl_specialiser *s, bl_builder *b, bl_values nm) {
    s->wavelengths = BL_NO_VALUES;
    for (uint32_t k = 0; s->facts.variant.colour == BL_SPECTRAL && k < nm.count; k++)
        BL_APPEND(&s->module.arena, s->wavelengths, BL_OP(b, detach, nm.items[k]));
}

/* Begins a function that takes `count` wavelengths first, and gives its other parameters. */
static bl_value *begin_lit(bl_specialiser *s, bl_builder *b, bl_module *module, const char *name,
                           bl_signature signature, uint32_t count) {
    bl_type *types = BL_NEW(&module->arena, bl_type, count + signature.param_count);
    for (uint32_t i = 0; i < count + signature.param_count; i++)
        types[i] = i < count ? BL_F32 : signature.params[i - count];
    signature.params = types;
    signature.param_count += count;
    bl_value *params = bl_begin(b, bl_func_new(module, name, signature));
    set_wavelengths(s, b, bl_values_at(params, count));
    return params + count;
}

/* --- Derivatives of methods --- */

static uint32_t count_floats(const bl_type *types, uint32_t count) {
    uint32_t floats = 0;
    for (uint32_t i = 0; i < count; i++) floats += bl_is_float(types[i]);
    return floats;
}

/* From the signature of its derivative. */
static bl_signature primal_signature(bl_signature derived, bool reverse) {
    if (reverse) {
        derived.param_count -= count_floats(derived.results, derived.result_count);
        return derived;
    }
    uint32_t count = 0;
    while (count + count_floats(derived.results, count) < derived.result_count) count++;
    derived.result_count = count;
    return derived;
}

/* Constant arguments, such as the keys of references, decide what is inlined. */
static bl_values keep_constants(bl_builder *b, const bl_value *params, uint32_t count, bl_values args) {
    bl_values kept = BL_NO_VALUES;
    for (uint32_t i = 0; i < count; i++) {
        bl_value arg = args.items[i];
        BL_APPEND(b->scratch, kept, bl_is_constant(arg) ? bl_constant(b, arg->type, arg->bits) : params[i]);
    }
    return kept;
}

/* A result whose adjoint is a constant zero, such as a channel that does not count, needs no derivative. */
static bl_values detach_unwanted(bl_builder *b, bl_values results, const bl_value *adjoints) {
    bl_values kept = BL_NO_VALUES;
    for (uint32_t i = 0; i < results.count; i++) {
        bl_value result = results.items[i], adjoint = bl_is_float(result->type) ? *adjoints++ : NULL;
        bool unwanted = adjoint && bl_is_constant(adjoint) && adjoint->bits == 0;
        BL_APPEND(b->scratch, kept, unwanted ? BL_OP(b, detach, result) : result);
    }
    return kept;
}

/* Which of the parameters, after the wavelengths, "reverse.f" gives adjoints for: the first so many floats.
 */
static bool *first_floats(bl_builder *b, bl_signature signature, uint32_t skipped, uint32_t count) {
    bool *active = BL_NEW(b->scratch, bool, skipped + signature.param_count);
    for (uint32_t i = 0; i < signature.param_count && count; i++)
        count -= active[skipped + i] = bl_is_float(signature.params[i]);
    return active;
}

/* Of a method, or of a function of kernels/. */
static bl_values call_derivative(bl_specialiser *s, bl_builder *outer, const bl_func *declared, bool reverse,
                                 bl_values args) {
    const char *name = strchr(declared->name, '.') + 1;
    const bl_func *defined = bl_specialiser_find(s, bl_kernel_source(name), name);
    bl_signature signature = defined ? defined->signature : primal_signature(declared->signature, reverse);
    bl_builder b;
    bl_values results, wavelengths = s->wavelengths, all = BL_NO_VALUES;
    bl_value *params = begin_lit(s, &b, &s->module, name, signature, wavelengths.count);
    b.place = outer->place;
    bl_values kept = keep_constants(&b, params, signature.param_count, args);
    if (defined) results = bl_expand(s, &b, defined, kept);
    else if (!bl_call_interface(&results, s, &b, name, signature, kept))
        bl_throw_at(BL_INVALID, b.place, "%s is not a method", name);
    bl_finish(&b, reverse ? detach_unwanted(&b, results, args.items + signature.param_count) : results);
    s->wavelengths = wavelengths;
    bl_optimise(b.func);
    bl_pass_coalesce(b.func);
    bl_pass_dce(b.func);
    uint32_t adjoints = reverse ? declared->signature.result_count - signature.result_count : 0;
    const bl_func *derivative = (reverse ? bl_reverse : bl_forward)(
        &s->module, declared->name, b.func, first_floats(outer, signature, wavelengths.count, adjoints));
    for (uint32_t i = 0; i < wavelengths.count; i++) BL_APPEND(outer->scratch, all, wavelengths.items[i]);
    for (uint32_t i = 0; i < args.count; i++) BL_APPEND(outer->scratch, all, args.items[i]);
    return bl_inline(outer, derivative, all, NULL, NULL);
}

/* --- The other calls --- */

static bl_values unset(bl_builder *b, bl_signature signature) {
    bl_values results = BL_NO_VALUES;
    for (uint32_t i = 0; i < signature.result_count; i++)
        BL_APPEND(b->scratch, results, bl_undefined(b, signature.results[i]));
    return results;
}

/* Their first `size` bytes. The variant comes first. */
static bl_values facts_of(const bl_specialiser *s, bl_builder *b, size_t size) {
    uint32_t words[sizeof(bl_facts) / 4];
    memcpy(words, &s->facts, sizeof words);
    bl_values values = BL_NO_VALUES;
    for (size_t i = 0; i < size / 4; i++) BL_APPEND(b->scratch, values, bl_i32(b, words[i]));
    return values;
}

static bool resolve(bl_copier *c, const bl_inst *inst) {
    if (inst->op != BL_OP_call) return false;
    bl_specialiser *s = c->user;
    bl_builder *b = c->b;
    const bl_func *callee = inst->callee;
    const char *name = callee->name, *kind = bl_after(name, "bl.reference");
    bl_values args = bl_copied_all(c, inst->args, inst->arg_count), results = BL_NO_VALUES;
    if (callee->body) results = bl_expand(s, b, callee, args);
    else if (strcmp(name, "bl.facts") == 0) results = facts_of(s, b, sizeof(bl_facts));
    else if (strcmp(name, "bl.variant") == 0) results = facts_of(s, b, sizeof(bl_variant));
    else if (strcmp(name, "bl.wavelengths") == 0) results = wavelengths_of(s, b);
    else if (strcmp(name, "bl.set_wavelengths") == 0) set_wavelengths(s, b, args);
    else if (strcmp(name, "bl.array") == 0) results = bl_find_array(s, b, args.items[0], args.items[1]);
    else if (kind) results = bl_find_reference(s, b, kind, args.items[0]);
    else if (bl_after(name, "bl.unset")) results = unset(b, callee->signature);
    else if (bl_after(name, "backward") || bl_after(name, "reverse"))
        results = call_derivative(s, b, callee, true, args);
    else if (bl_after(name, "forward")) results = call_derivative(s, b, callee, false, args);
    else if (!bl_call_interface(&results, s, b, name, callee->signature, args)) {
        const bl_func *defined = bl_specialiser_find(s, bl_kernel_source(name), name);
        if (!defined) return false;
        results = bl_expand(s, b, defined, args);
    }
    bl_bind(c, inst->results, results.items, results.count);
    return true;
}

/* In double precision, the buffers in which the driver expects sums of doubles. */
enum { DOUBLE_SUMS = 1 << BL_HANDLE_TILE | 1 << BL_HANDLE_SHADOW | 1 << BL_HANDLE_RECORD_GRADIENTS };

bl_func *bl_specialise_function(bl_specialiser *s, bl_module *module, const char *name,
                                const bl_func *general, bool of_given, bool lit) {
    bl_signature signature = general->signature;
    if (of_given && (!signature.param_count || signature.params[0] != BL_I32))
        bl_throw(BL_INVALID, "%s is not a method of an object", name);
    signature.params += of_given;
    signature.param_count -= of_given;
    bl_builder b;
    bl_value *params = begin_lit(s, &b, module, name, signature, lit ? BL_MAX_CHANNELS : 0);
    bl_values args = BL_NO_VALUES;
    if (of_given) BL_APPEND(b.scratch, args, bl_i32(&b, BL_GIVEN));
    for (uint32_t i = 0; i < signature.param_count; i++) BL_APPEND(b.scratch, args, params[i]);
    bl_finish(&b, bl_expand(s, &b, general, args));
    s->looked_up.count = 0;
    bl_pass_done(b.func, "specialise");
    bl_optimise(b.func);
    return s->facts.variant.wide ? bl_widen(module, b.func, DOUBLE_SUMS) : b.func;
}

bl_func *bl_specialise(bl_specialiser *s, const char *kernel) {
    const bl_func *general = bl_specialiser_find(s, bl_kernel_source(kernel), kernel);
    if (!general) bl_throw(BL_INTERNAL, "there is no kernel %s", kernel);
    return bl_specialise_function(s, &s->module, kernel, general, false, false);
}
