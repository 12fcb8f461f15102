/* Lines, registers and operands. */
#include "backend/cuda/ptx/ptx.h"
#include "ir/eval.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LINE_SIZE = 256 };

static void put_line(px_emitter *e, px_name destination, const char *format, va_list arguments) {
    char line[LINE_SIZE];
    size_t size = (size_t)vsnprintf(line, sizeof line, format, arguments);
    if (size >= sizeof line) bl_throw(BL_INTERNAL, "a line of PTX is too long: %s", line);
    bl_text *text = &e->out->parts[e->part];
    size_t mnemonic = strcspn(line, " ");
    bl_text_append(text, "  ", 2);
    bl_text_append(text, line, mnemonic);
    if (destination) {
        bl_text_append(text, " ", 1);
        bl_text_append(text, destination, strlen(destination));
        bl_text_append(text, ",", mnemonic < size);
    }
    bl_text_append(text, line + mnemonic, size - mnemonic);
    bl_text_append(text, ";\n", 2);
}

void px_emit(px_emitter *e, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    put_line(e, NULL, format, arguments);
    va_end(arguments);
}

px_name px_make(px_emitter *e, px_class class, const char *format, ...) {
    px_name destination = px_register(e, class);
    va_list arguments;
    va_start(arguments, format);
    put_line(e, destination, format, arguments);
    va_end(arguments);
    return destination;
}

px_name px_register(px_emitter *e, px_class class) {
    return bl_arena_format(e->arena, "%%%c%u", "phrd"[class], e -> register_counts[class]++);
}

px_name px_label(px_emitter *e) { return bl_arena_format(e->arena, "L%u", e->label_count++); }
void px_place(px_emitter *e, px_name label) { bl_text_printf(&e->out->parts[e->part], "%s:\n", label); }

bl_ptx_part px_move_to(px_emitter *e, bl_ptx_part part) {
    bl_ptx_part left = e->part;
    e->part = part;
    return left;
}

px_name px_number(px_emitter *e, uint64_t number) {
    return bl_arena_format(e->arena, number < 1 << 16 ? "%" PRIu64 : "0x%" PRIx64, number);
}

static px_name float_literal(px_emitter *e, bl_type type, uint64_t bits) {
    return bl_arena_format(e->arena, type == BL_F32 ? "0f%08" PRIX64 : "0d%016" PRIX64, bits);
}

px_name px_real(px_emitter *e, bl_type type, double value) {
    return float_literal(e, type, bl_bits_of_double(type, value));
}

px_class px_class_of(bl_type type) {
    return type == BL_BOOL ? PX_PRED : bl_type_bits(type) == 64 ? PX_64 : PX_32;
}

const char *px_untyped(bl_type type) {
    return type == BL_BOOL ? "pred" : bl_type_bits(type) == 64 ? "b64" : "b32";
}

const char *px_typed(bl_type type, bool is_signed) {
    if (bl_is_float(type)) return bl_type_name(type);
    if (type == BL_I64) return is_signed ? "s64" : "u64";
    return is_signed ? "s32" : "u32";
}

px_name px_parameter(px_emitter *e, px_class class, size_t offset) {
    const char *type = class == PX_64 ? "b64" : "b32";
    if (offset < BL_CUDA_PARAMETER_BYTES) return px_make(e, class, "ld.param.%s [launch+%zu]", type, offset);
    if (!e->annex) {
        bl_ptx_part part = px_move_to(e, BL_PTX_PROLOGUE);
        e->annex = px_make(e, PX_64, "ld.param.b64 [launch+%zu]", offsetof(bl_cuda_header, annex));
        px_move_to(e, part);
    }
    return px_make(e, class, "ld.global.nc.%s [%s+%zu]", type, e->annex, offset - BL_CUDA_PARAMETER_BYTES);
}

static px_name argument(px_emitter *e, bl_value v) {
    bl_ptx_part part = px_move_to(e, BL_PTX_PROLOGUE);
    px_name x =
        px_parameter(e, bl_type_bits(v->type) == 64 ? PX_64 : PX_32, bl_cuda_arg_offset(v->index - 1));
    x = px_narrow(e, v->type, x);
    if (v->type == BL_BOOL) x = px_make(e, PX_PRED, "setp.ne.u32 %s, 0", x);
    px_move_to(e, part);
    return x;
}

static px_name truth(px_emitter *e, bool value) {
    if (e->truths[value]) return e->truths[value];
    bl_ptx_part part = px_move_to(e, BL_PTX_PROLOGUE);
    e->truths[value] = px_make(e, PX_PRED, "setp.%s.u32 %s, %s", value ? "eq" : "ne", e->thread, e->thread);
    px_move_to(e, part);
    return e->truths[value];
}

static px_name constant(px_emitter *e, bl_value v) {
    if (v->type == BL_BOOL) return truth(e, v->bits);
    return v->type == BL_F32 || v->type == BL_F64 ? float_literal(e, v->type, v->bits)
                                                  : px_number(e, v->bits);
}

/* Every other value is named where it is defined. */
px_name px_value(px_emitter *e, bl_value v) {
    if (!e->names[v->id]) e->names[v->id] = v->region ? argument(e, v) : constant(e, v);
    return e->names[v->id];
}

px_name px_bits(px_emitter *e, bl_value v) {
    return !v->region && bl_is_float(v->type) ? px_number(e, v->bits) : px_value(e, v);
}

px_name px_define(px_emitter *e, bl_value v) {
    return e->names[v->id] = px_register(e, px_class_of(v->type));
}

void px_zero(px_emitter *e, const bl_value *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        bl_type type = values[i]->type;
        px_name zero = type == BL_BOOL ? truth(e, false) : "0";
        px_emit(e, "mov.%s %s, %s", px_untyped(type), px_value(e, values[i]), zero);
    }
}

px_halves px_split(px_emitter *e, px_name wide) {
    px_halves halves = {px_register(e, PX_32), px_register(e, PX_32)};
    if (*wide != '%') wide = px_make(e, PX_64, "mov.b64 %s", wide);
    px_emit(e, "mov.b64 {%s, %s}, %s", halves.low, halves.high, wide);
    return halves;
}
