/* A foreign object's methods, traced into a plugin like any other. Its record has an array for each that they
 * use from outside, even one of a single number, and its IR is made of their routines. */
#include "array/function.h"
#include "ir/copy.h"
#include "ir/text.h"
#include "render/bake/baker.h"

#include <backlight/array_call.h>
#include <backlight/array_cuda.h>
#include <backlight/array_grad.h>
#include <string.h>

enum { MOST_METHODS = 16, MOST_DEPTH = 32 };

typedef struct method {
    char name[48];
    bl_recording recording;
    size_t wavelengths_at, wavelength_count; /* among its arguments, which the kernel does not pass */
} method;

struct bl_tracer {
    bl_baker *baker;
    const bl_object *object;
    method methods[MOST_METHODS];
    uint32_t count;
    bool open;
    BL_LIST(bl_array *) captures;
    BL_LIST(bool) as_single; /* for each of those */
    bl_module module;
    bl_text text;
    bl_object *made;
};

static const char *name_of(const bl_object *object) {
    return object->name ? object->name : object->plugin->name;
}

/* --- What the object calls --- */

static bl_status need_open(const bl_tracer *t) {
    return t->open ? BL_OK : bl_fail(BL_INVALID, "no method is being traced");
}

bl_status bl_tracer_begin(bl_tracer *t, const char *name) {
    if (t->open || t->count == MOST_METHODS || strlen(name) >= sizeof t->methods[0].name)
        return bl_fail(BL_INVALID, "the trace of the method \"%s\" cannot begin here", name);
    method *m = &t->methods[t->count++];
    memcpy(m->name, name, strlen(name) + 1);
    BL_TRY(bl_recording_begin(&m->recording));
    t->open = true;
    return BL_OK;
}

bl_status bl_tracer_argument(bl_array **out, bl_tracer *t, bl_array_type type) {
    *out = NULL;
    BL_TRY(need_open(t));
    return bl_recording_argument(out, &t->methods[t->count - 1].recording, type);
}

bl_status bl_tracer_wavelength(bl_array **out, bl_tracer *t) {
    *out = NULL;
    BL_TRY(need_open(t));
    method *m = &t->methods[t->count - 1];
    if (!m->wavelength_count) m->wavelengths_at = m->recording.argument_count;
    if (m->wavelength_count == BL_MAX_CHANNELS ||
        m->wavelengths_at + m->wavelength_count != m->recording.argument_count)
        return bl_fail(BL_INVALID, "a method takes its wavelengths once, and together");
    BL_TRY(bl_tracer_argument(out, t, BL_ARRAY_F32));
    m->wavelength_count++;
    return BL_OK;
}

bl_status bl_tracer_end(bl_tracer *t, bl_array *const *results, size_t count) {
    BL_TRY(need_open(t));
    method *m = &t->methods[t->count - 1];
    bl_status status = bl_recording_end(&m->recording, results, count);
    if (status != BL_OK)
        return bl_fail(status, "the %s \"%s\" cannot be compiled for its method \"%s\": %s",
                       bl_kind_name(t->object->plugin->kind), name_of(t->object), m->name, bl_last_error());
    t->open = false;
    return BL_OK;
}

/* --- Its methods --- */

static bl_signature signature_of(const method *m) { return bl_routine_func(m->recording.routine)->signature; }

/* The capture that is read from the record for that parameter, or NULL. */
static bl_array *stored_input(const method *m, uint32_t param) {
    bl_array *capture = m->recording.inputs[param].capture;
    bool is_literal =
        capture && signature_of(m).params[param] != BL_MEM && bl_array_is_constant(capture, NULL);
    return is_literal ? NULL : capture;
}

/* Records have gradients only for 32-bit floats, so one attached number of another width is kept as that. */
static bool is_kept_single(const method *m, uint32_t param) {
    bl_type type = signature_of(m).params[param];
    return (type == BL_F16 || type == BL_F64) && bl_grad_enabled(stored_input(m, param));
}

static uint32_t field_for(bl_tracer *t, const method *m, uint32_t param) {
    bl_array *capture = stored_input(m, param);
    bool single = is_kept_single(m, param);
    for (uint32_t f = 0; f < t->captures.count; f++) {
        const bl_array *known = t->captures.items[f];
        if (t->as_single.items[f] != single) continue;
        if (bl_array_id(known) == bl_array_id(capture) && bl_grad_id(known) == bl_grad_id(capture)) return f;
    }
    BL_APPEND(t->baker->arena, t->captures, capture);
    BL_APPEND(t->baker->arena, t->as_single, single);
    return t->captures.count - 1;
}

static bl_value index_at(bl_builder *b, bl_value offset, bl_type type) {
    return BL_OP(b, unscale, offset, bl_i32(b, (uint32_t)__builtin_ctz(bl_type_size(type))));
}

/* A routine's memory starts at its first element, but a record's array at an offset. */
static bool add_offset(bl_copier *c, const bl_inst *inst) {
    const bl_value *offsets = c->user;
    if (!bl_op_is(inst->op, BL_IS_ACCESS) || inst->args[BL_ARG_MEM]->kind != BL_PARAMETER) return false;
    bl_values args = bl_copied_all(c, inst->args, inst->arg_count);
    bl_value start = index_at(c->b, offsets[inst->args[BL_ARG_MEM]->index], bl_access_type(inst));
    args.items[BL_ARG_INDEX] = BL_OP(c->b, iadd, args.items[BL_ARG_INDEX], start);
    bl_bind(c, inst->results, bl_emit_like(c->b, inst, args), inst->result_count);
    return true;
}

static bl_value read_capture(bl_builder *b, bl_type type, bool single, const bl_value pointer[2]) {
    if (type == BL_MEM) return pointer[0];
    bl_type stored = single ? BL_F32 : type == BL_BOOL ? BL_I8 : type;
    bl_value value = bl_load(b, stored, pointer[0], index_at(b, pointer[1], stored));
    if (single) return bl_cast(b, BL_OP_convert, type, value);
    return type == BL_BOOL ? BL_OP(b, ine, value, bl_zero(b, stored)) : value;
}

static bl_func *declare_method(bl_tracer *t, const method *m) {
    uint32_t words = 2 * t->captures.count;
    bl_signature signature = signature_of(m);
    signature.param_count = words + (uint32_t)(m->recording.argument_count - m->wavelength_count);
    bl_type *types = BL_NEW(&t->module.arena, bl_type, signature.param_count);
    for (uint32_t i = 0; i < signature.param_count; i++) {
        size_t skipped = i >= words + m->wavelengths_at ? m->wavelength_count : 0;
        types[i] = i < words ? BL_I32 : bl_array_ir_type(m->recording.arguments[i - words + skipped]);
    }
    signature.params = types;
    return bl_func_new(&t->module, bl_arena_format(&t->module.arena, "method.%s", m->name), signature);
}

static bl_value argument_of(bl_builder *b, const method *m, size_t k, const bl_value *passed,
                            bl_func *find_wavelengths) {
    if (k < m->wavelengths_at) return passed[k];
    if (k >= m->wavelengths_at + m->wavelength_count) return passed[k - m->wavelength_count];
    return bl_call(b, find_wavelengths, BL_NO_VALUES)[k - m->wavelengths_at];
}

static void write_method(bl_tracer *t, const method *m, bl_func *find_array, bl_func *find_wavelengths) {
    bl_signature inner = signature_of(m);
    bl_builder b;
    bl_value *params = bl_begin(&b, declare_method(t, m));
    bl_value *args = BL_NEW(b.scratch, bl_value, inner.param_count),
             *offsets = BL_NEW(b.scratch, bl_value, inner.param_count);
    for (uint32_t i = 0; i < inner.param_count; i++) {
        bl_recorded_input input = m->recording.inputs[i];
        uint64_t bits = 0;
        if (stored_input(m, i)) {
            bl_value *pointer =
                bl_call(&b, find_array, bl_values_at(params + 2 * (size_t)field_for(t, m, i), 2));
            args[i] = read_capture(&b, inner.params[i], is_kept_single(m, i), pointer);
            offsets[i] = pointer[1];
        } else if (input.capture && bl_array_is_constant(input.capture, &bits)) {
            args[i] = bl_constant(&b, inner.params[i], bits);
        } else {
            args[i] =
                argument_of(&b, m, input.argument, params + 2 * (size_t)t->captures.count, find_wavelengths);
        }
    }
    const bl_func *routine = bl_routine_func(m->recording.routine);
    bl_finish(&b, bl_inline(&b, routine, bl_values_at(args, inner.param_count), add_offset, offsets));
    bl_func_print(&t->text, b.func);
}

static const char *write_methods(bl_tracer *t) {
    bl_signature pointer = {(bl_type[]){BL_I32, BL_I32}, (bl_type[]){BL_MEM, BL_I32}, 2, 2};
    bl_func *find_array = bl_func_new(&t->module, "bl.array", pointer);
    bl_signature spectrum = {.results = (bl_type[]){BL_F32, BL_F32, BL_F32, BL_F32},
                             .result_count = BL_MAX_CHANNELS};
    bl_func *find_wavelengths = bl_func_new(&t->module, "bl.wavelengths", spectrum);
    for (uint32_t k = 0; k < t->count; k++) write_method(t, &t->methods[k], find_array, find_wavelengths);
    bl_must(t->text.status);
    return bl_arena_format(t->baker->arena, "%s", t->text.size ? t->text.data : "");
}

/* --- The object --- */

static void fill_slot(bl_tracer *t, bl_field *field, bl_slot *slot, uint32_t f) {
    bl_array *capture = t->captures.items[f], *keeper;
    bool is_float = bl_array_type_of(capture) == BL_ARRAY_F32;
    *field = (bl_field){.name = "array",
                        .type = BL_FIELD_ARRAY,
                        .offset = 2 * f,
                        .words = 2,
                        .refusal = is_float ? NULL : "only its arrays of 32-bit floats have one"};
    const void *data;
    bl_device device = bl_array_device(capture);
    bl_must(bl_array_export_on(&keeper, &data, capture, device));
    slot->data = device == BL_DEVICE_CPU ? (void *)data : NULL;
    slot->array = bl_baker_adopt(t->baker, keeper);
    slot->count = bl_array_size(capture);
    slot->key = bl_arena_format(t->baker->arena, "a parameter of the %s \"%s\"",
                                bl_kind_name(t->object->plugin->kind), name_of(t->object));
    slot->source = bl_grad_enabled(capture) ? bl_baker_hold(t->baker, capture) : NULL;
}

static bl_array *to_single(bl_tracer *t, bl_array *capture) {
    bl_array *single;
    bl_must(bl_array_cast(&single, capture, BL_ARRAY_F32));
    return bl_baker_adopt(t->baker, single);
}

static void make(void *argument) {
    bl_tracer *t = argument;
    bl_arena *arena = t->baker->arena;
    for (const method *m = t->methods; m < t->methods + t->count; m++)
        for (uint32_t i = 0; i < signature_of(m).param_count; i++)
            if (stored_input(m, i)) field_for(t, m, i);
    uint32_t count = t->captures.count;
    bl_field *fields = BL_NEW(arena, bl_field, count);
    bl_plugin *plugin = BL_NEW(arena, bl_plugin, 1);
    *plugin = (bl_plugin){.kind = t->object->plugin->kind,
                          .name = bl_arena_format(arena, "%s", t->object->plugin->name),
                          .fields = fields,
                          .field_count = count,
                          .words = 2 * count,
                          .ir = write_methods(t)};
    t->made = BL_NEW(arena, bl_object, 1);
    t->made->plugin = plugin;
    t->made->record = BL_NEW(arena, uint32_t, plugin->words);
    t->made->slots = BL_NEW(arena, bl_slot, count);
    for (uint32_t f = 0; f < count; f++)
        if (t->as_single.items[f]) t->captures.items[f] = to_single(t, t->captures.items[f]);
    if (count) bl_must(bl_array_eval(t->captures.items, count));
    for (uint32_t f = 0; f < count; f++) fill_slot(t, &fields[f], &t->made->slots[f], f);
}

static bl_status trace(void *user) {
    static _Thread_local uint32_t depth;
    bl_tracer *t = user;
    const bl_plugin *plugin = t->object->plugin;
    const bl_foreign *foreign = t->object->foreign;
    if (!foreign->trace || depth == MOST_DEPTH)
        return bl_fail(BL_UNSUPPORTED, "the %s \"%s\" cannot be part of a kernel%s",
                       bl_kind_name(plugin->kind), plugin->name,
                       foreign->trace ? ": its methods lead back to themselves" : "");
    bool detached = !t->baker->recipe->attached;
    if (detached) BL_TRY(bl_grad_enter(BL_GRAD_SUSPEND, NULL, 0));
    depth++;
    bl_status status = foreign->trace(foreign->user, t);
    depth--;
    if (detached) bl_grad_leave(false);
    if (status == BL_OK && t->open) status = bl_fail(BL_INVALID, "a method's trace was left open");
    if (status == BL_OK) status = bl_protect(make, t);
    while (t->count) bl_recording_clear(&t->methods[--t->count].recording);
    return status;
}

/* The calls that its methods make find shapes only among those that are published. */
static void publish_shapes(bl_baker *k) {
    const bl_scene *scene = k->recipe->scene;
    for (uint32_t i = 0; scene && !k->has_foreign && i < scene->shapes.count; i++)
        bl_object_publish(scene->shapes.items[i].shape);
    k->has_foreign = true;
}

const bl_object *bl_stand_in(bl_baker *k, const bl_object *object) {
    publish_shapes(k);
    bl_tracer t = {.baker = k, .object = object};
    bl_status status = bl_array_outside_traces(trace, &t);
    bl_module_clear(&t.module);
    bl_text_clear(&t.text);
    bl_must(status);
    return t.made;
}
