/* Dumps come before verification, so this prints broken IR too, with ? for what is missing. */
#include "ir/print.h"

#include "base/memory.h"
#include "ir/eval.h"
#include "ir/text.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct printer {
    bl_text *out;
    const bl_func *func;
    uint32_t *numbers; /* by id: one more than the value's number, or 0 before its definition */
    uint32_t next_number;
    const bl_inst *sought;
    size_t sought_at;
} printer;

static void put(printer *p, const char *text) { bl_text_append(p->out, text, strlen(text)); }

static void put_number(printer *p, const char *prefix, uint64_t number) {
    char digits[20], *first = digits + sizeof digits;
    do *--first = (char)('0' + number % 10);
    while (number /= 10);
    put(p, prefix);
    bl_text_append(p->out, first, digits + sizeof digits - first);
}

static void put_quoted(printer *p, const char *text) {
    put(p, "\"");
    while (*text) {
        size_t plain = strcspn(text, "\"\\\n");
        bl_text_append(p->out, text, plain);
        text += plain;
        if (*text) bl_text_printf(p->out, "\\%c", *text == '\n' ? 'n' : *text), text++;
    }
    put(p, "\"");
}

static void put_func_name(printer *p, const char *name) {
    bool plain = *name;
    for (const char *c = name; *c; c++) plain &= bl_is_name_char(*c);
    put(p, "@");
    plain ? put(p, name) : put_quoted(p, name);
}

/* The fewest digits that read back to the same bits, whatever the host program's locale. */
static void put_decimal(printer *p, bl_type type, uint64_t bits) {
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!c_locale) {
        p->out->status = bl_fail_no_memory();
        return;
    }
    locale_t before = uselocale(c_locale);
    char text[32];
    for (int digits = type == BL_F64 ? 15 : 6; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, bl_double_of_bits(type, bits));
        if (bl_bits_of_double(type, strtod(text, NULL)) == bits) break;
    }
    uselocale(before);
    freelocale(c_locale);
    put(p, text);
    if (!strpbrk(text, ".ei")) put(p, ".0");
}

static void put_constant(printer *p, bl_value v) {
    bool implied = v->type == BL_I32 || v->type == BL_F32 || v->type == BL_BOOL;
    if (v->kind == BL_UNDEFINED) put(p, "undefined"), implied = false;
    else if (v->type == BL_BOOL) put(p, v->bits ? "true" : "false");
    else if (!bl_is_float(v->type)) {
        int64_t number = bl_signed_of_bits(v->type, v->bits);
        put_number(p, number < 0 ? "-" : "", number < 0 ? -(uint64_t)number : v->bits);
    } else if (!isnan(bl_double_of_bits(v->type, v->bits))) put_decimal(p, v->type, v->bits);
    else if (v->bits == bl_bits_of_double(v->type, NAN)) put(p, "nan");
    else bl_text_printf(p->out, "0x%" PRIx64, v->bits), implied = false;
    if (!implied) put(p, ":"), put(p, bl_type_name(v->type));
}

static void put_value(printer *p, bl_value v) {
    if (v && (v->kind == BL_CONSTANT || v->kind == BL_UNDEFINED)) put_constant(p, v);
    else if (v && v->id < p->func->id_count && p->numbers[v->id]) put_number(p, "%", p->numbers[v->id] - 1);
    else put(p, "%?");
}

static void put_values(printer *p, const char *before, const bl_value *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        put(p, i ? ", " : before);
        put_value(p, values[i]);
    }
}

static void put_definition(printer *p, bl_value v, uint32_t position) {
    if (position) put(p, ", ");
    if (v->id < p->func->id_count) p->numbers[v->id] = ++p->next_number;
    put_value(p, v);
    put(p, v->varying ? ": varying " : ": ");
    put(p, bl_type_name(v->type));
}

static void put_types(printer *p, const char *before, const bl_type *types, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        put(p, i ? ", " : before);
        put(p, bl_type_name(types[i]));
    }
}

static void put_attributes(printer *p, const bl_inst *inst) {
    for (uint32_t bit = 0; bit < BL_COUNT(bl_flag_names); bit++)
        if (inst->flags >> bit & 1) put(p, " "), put(p, bl_flag_names[bit]);
    if (bl_counts_bytes(inst->op)) put_number(p, " bytes=", inst->bits);
    if (bl_op_is(inst->op, BL_IS_ACCESS) && inst->bits != 1) put_number(p, " stride=", inst->bits);
    if (bl_uses_tape(inst->op)) {
        put_number(p, " tape=", inst->bits % BL_TAPE_COUNT);
        put_number(p, " tag=", inst->bits / BL_TAPE_COUNT);
    }
}

static void put_access(printer *p, const bl_inst *inst) {
    bl_value mask = inst->args[BL_ARG_MASK];
    put_values(p, " ", &inst->args[BL_ARG_MEM], 1);
    put_values(p, "[", &inst->args[BL_ARG_INDEX], 1);
    put(p, "]");
    put_values(p, ", ", inst->args + BL_ARG_VALUES, inst->arg_count - BL_ARG_VALUES);
    if (!(mask && bl_is_constant(mask) && mask->type == BL_BOOL && mask->bits))
        put_values(p, " if ", &mask, 1);
}

static void put_loop_head(printer *p, const bl_inst *inst) {
    const bl_region *body = inst->regions[0];
    put(p, " (");
    for (uint32_t i = 0; i < body->param_count; i++) {
        put_definition(p, body->params[i], i);
        put(p, " = ");
        put_value(p, i < inst->arg_count ? inst->args[i] : NULL);
    }
    put(p, ")");
}

static void put_operands(printer *p, const bl_inst *inst) {
    if (bl_op_is(inst->op, BL_IS_ACCESS) && inst->arg_count >= BL_ARG_VALUES) put_access(p, inst);
    else if (inst->op == BL_OP_loop && inst->region_count) put_loop_head(p, inst);
    else if (inst->callee) {
        put(p, " ");
        put_func_name(p, inst->callee->name);
        put(p, "(");
        put_values(p, "", inst->args, inst->arg_count);
        put(p, ")");
    } else put_values(p, " ", inst->args, inst->arg_count);
}

static void put_indent(printer *p, uint32_t depth) {
    while (depth--) put(p, "  ");
}

static void put_region(printer *p, const bl_region *region, uint32_t depth);

static void put_inst(printer *p, const bl_inst *inst, uint32_t depth) {
    put_indent(p, depth);
    if (inst == p->sought) p->sought_at = p->out->size;
    for (uint32_t i = 0; i < inst->result_count; i++) put_definition(p, inst->results[i], i);
    if (inst->result_count) put(p, " = ");
    put(p, bl_ops[inst->op].name);
    put_attributes(p, inst);
    put_operands(p, inst);
    if (inst->place.file || inst->place.line) {
        put(p, " at ");
        if (inst->place.file) put_quoted(p, inst->place.file);
        put_number(p, ":", inst->place.line);
    }
    for (uint32_t i = 0; i < inst->region_count; i++) {
        const bl_region *region = inst->regions[i];
        bool last = i + 1 == inst->region_count;
        if (inst->op == BL_OP_if && i == 1 && !region->first && !region->yield_count) continue;
        if (inst->op == BL_OP_switch && !last) put_number(p, " case ", i);
        else if (inst->op == BL_OP_switch || i > 0) put(p, " else");
        put_region(p, region, depth);
    }
    put(p, "\n");
}

static void put_region(printer *p, const bl_region *region, uint32_t depth) {
    put(p, " {\n");
    BL_EACH_INST (inst, region) put_inst(p, inst, depth + 1);
    if (region->yield_count) {
        put_indent(p, depth + 1);
        put_values(p, depth ? "yield " : "return ", region->yields, region->yield_count);
        put(p, "\n");
    }
    put_indent(p, depth);
    put(p, "}");
}

static void put_func(printer *p) {
    const bl_func *f = p->func;
    p->numbers = BL_ALLOC(uint32_t, f->id_count + 1);
    if (!p->numbers) {
        p->out->status = BL_NO_MEMORY;
        return;
    }
    put(p, "func ");
    put_func_name(p, f->name);
    put(p, "(");
    if (!f->body) put_types(p, "", f->signature.params, f->signature.param_count);
    for (uint32_t i = 0; f->body && i < f->body->param_count; i++) put_definition(p, f->body->params[i], i);
    put(p, ")");
    put_types(p, " -> ", f->signature.results, f->signature.result_count);
    if (f->width != 1) put_number(p, " width ", f->width);
    if (f->body) put_region(p, f->body, 0);
    put(p, "\n");
    bl_free(p->numbers);
}

void bl_func_print(bl_text *out, const bl_func *func) { put_func(&(printer){.out = out, .func = func}); }

void bl_module_print(bl_text *out, const bl_module *module) {
    for (uint32_t i = 0; i < module->funcs.count; i++) {
        if (i) bl_text_append(out, "\n", 1);
        bl_func_print(out, module->funcs.items[i]);
    }
}

void bl_inst_print(bl_text *out, const bl_func *func, const bl_inst *inst) {
    bl_text whole = {0};
    printer p = {.out = &whole, .func = func, .sought = inst};
    put_func(&p);
    if (whole.status != BL_OK) out->status = whole.status;
    else bl_text_append(out, whole.data + p.sought_at, strcspn(whole.data + p.sought_at, "\n"));
    bl_text_clear(&whole);
}
