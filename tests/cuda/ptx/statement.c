/* Reads labels and instructions, and checks operands against their form by PTX's rules of typing. */
#include "reader.h"

#include <stdlib.h>
#include <string.h>

/* A register's number is in `*number`. */
static const symbol *find_symbol(const reader *r, token t, role wanted, uint32_t *number) {
    for (uint32_t k = 0; k < r->body.symbols.count; k++) {
        const symbol *s = &r->body.symbols.at[k];
        uint32_t at = s->name.length, index = 0;
        if (s->role != wanted || t.length < at || memcmp(t.at, s->name.at, at)) continue;
        if (s->numbered && (at == t.length || t.length - at > 8)) continue;
        for (; s->numbered && at < t.length && t.at[at] >= '0' && t.at[at] <= '9'; at++)
            index = 10 * index + t.at[at] - '0';
        *number = s->first + index;
        if (at == t.length && index < s->count) return s;
    }
    return NULL;
}

/* Bits go with any type of their size, and signed with unsigned. */
static bool agree(type a, type b) {
    return a.size == b.size && (a.kind == 'b' || b.kind == 'b' || (a.kind == 'f') == (b.kind == 'f'));
}

static bool read_register(reader *r, uint32_t *number, type wanted) {
    const symbol *s = find_symbol(r, take(r), REGISTERS, number);
    return s && agree(s->type, wanted);
}

static uint32_t place_constant(reader *r, uint64_t bits, uint32_t size) {
    body *b = &r->body;
    uint32_t number = look_up(&b->constant_numbers[size == 8], bits, b->constants.count);
    if (number == b->constants.count) {
        APPEND(b->constants, (constant){bits, size == 8 ? 8 : 4, r->kernel->file_size});
        r->kernel->file_size += LANES * b->constants.at[number].size;
    }
    return b->constants.at[number].at;
}

/* 0f and 8 hexadecimal digits, or 0d and 16 */
static bool parse_float(uint64_t *out, token t, uint32_t size) {
    if (size < 4 || t.length != 2 + 2 * size || t.at[0] != '0' || (t.at[1] | 32) != (size == 4 ? 'f' : 'd'))
        return false;
    char *end;
    *out = strtoull(t.at + 2, &end, 16);
    return end == t.at + t.length;
}

static bool read_immediate(reader *r, uint32_t *place, type wanted) {
    bool negative = take_if(r, "-");
    token t = take(r);
    uint64_t bits, most = wanted.size == 8 ? UINT64_MAX : (1ull << 8 * wanted.size) - 1;
    if (!negative && parse_float(&bits, t, wanted.size)) {
        if (wanted.kind != 'f' && wanted.kind != 'b') return false;
    } else if (!parse_integer(&bits, t) || wanted.kind == 'f' || bits > (negative ? most / 2 + 1 : most)) {
        return false;
    }
    *place = place_constant(r, (negative ? -bits : bits) & most, wanted.size);
    return true;
}

static bool read_value(reader *r, statement *s, uint32_t k, token wanted) {
    bool written = *wanted.at == '=';
    type t;
    if (!parse_type(&t, wanted.at + written, wanted.length - written)) abort();
    s->written |= (uint32_t)written << k;
    bool immediate = *r->next.at == '-' || (*r->next.at >= '0' && *r->next.at <= '9');
    if (!immediate) return read_register(r, &s->registers[k], t);
    return !written && t.kind != 'p' && read_immediate(r, &s->instruction.operand[k], t);
}

/* [+[-]number]] */
static bool read_displacement(reader *r, statement *s) {
    if (take_if(r, "+")) {
        int32_t sign = take_if(r, "-") ? -1 : 1;
        s->instruction.offset = sign * (int32_t)take_number(r, INT32_MAX);
    }
    return take_if(r, "]");
}

static bool read_address(reader *r, statement *s, uint32_t k, bool is_local) {
    if (!take_if(r, "[")) return false;
    uint32_t offset;
    if (is_local && find_symbol(r, r->next, LOCAL, &offset)) {
        take(r);
        s->instruction.operand[k] = place_constant(r, LOCAL_BASE + offset, 8);
    } else if (!read_register(r, &s->registers[k], (type){'u', 8})) {
        return false;
    }
    return read_displacement(r, s);
}

/* It follows the register that it is loaded into. */
static bool read_parameter(reader *r, statement *s) {
    uint32_t offset, size = r->body.sizes.at[s->registers[0]];
    const symbol *p = take_if(r, "[") ? find_symbol(r, take(r), PARAMETER, &offset) : NULL;
    if (!p || !read_displacement(r, s)) return false;
    if (s->instruction.offset < 0 || s->instruction.offset + size > p->count) return false;
    s->instruction.offset += (int32_t)offset;
    return size && s->instruction.offset % size == 0;
}

static bool read_special(reader *r, uint32_t *place) {
#define X(name, text) \
    if (take_if(r, text)) return *place = offsetof(fixed_registers, name), true;
    SPECIALS(X)
#undef X
    return false;
}

static bool read_local_name(reader *r, uint32_t *place) {
    uint32_t offset;
    if (!find_symbol(r, take(r), LOCAL, &offset)) return false;
    *place = place_constant(r, LOCAL_BASE + offset, 8);
    return true;
}

static uint32_t label_number(reader *r, token name) {
    uint64_t hash = 0;
    for (uint32_t k = 0; k < name.length; k++) hash = (hash ^ (uint8_t)name.at[k]) * 0x9e3779b97f4a7c15u;
    uint32_t number = look_up(&r->body.label_numbers, hash, r->body.labels.count);
    if (number == r->body.labels.count) APPEND(r->body.labels, (label){name, NONE, false});
    return number;
}

static bool read_operand(reader *r, statement *s, uint32_t k, token wanted) {
    if (is(wanted, "global") || is(wanted, "local")) return read_address(r, s, k, *wanted.at == 'l');
    if (is(wanted, "param")) return read_parameter(r, s);
    if (is(wanted, "special")) return read_special(r, &s->instruction.operand[k]);
    if (is(wanted, "variable")) return read_local_name(r, &s->instruction.operand[k]);
    if (is(wanted, "byte"))
        return s->instruction.operand[k] = place_constant(r, take_number(r, 255), 4), true;
    if (!is(wanted, "label")) return read_value(r, s, k, wanted);
    s->label = label_number(r, take(r));
    r->body.labels.at[s->label].used = true;
    return true;
}

static bool read_operands(reader *r, statement *s, const form *f) {
    uint32_t k = 0;
    bool needs_comma = false;
    for (const char *at = f->operands; *at; at += *at == ' ') {
        token wanted = {.at = at};
        while (*at && *at != ' ') at++, wanted.length++;
        if (*wanted.at != '}' && needs_comma && !take_if(r, ",")) return false;
        needs_comma = *wanted.at != '{';
        bool is_brace = *wanted.at == '{' || *wanted.at == '}';
        if (is_brace ? *take(r).at != *wanted.at : !read_operand(r, s, k++, wanted)) return false;
    }
    return take_if(r, ";");
}

static void read_instruction(reader *r, statement s, token mnemonic) {
    token operands = r->next;
    s.ends_block = is(mnemonic, "bra") || is(mnemonic, "ret");
    s.falls_through = !s.ends_block || s.registers[GUARD] != NONE;
    const form *f = find_form(mnemonic.at, mnemonic.length, NULL);
    if (!f) reject(r, "the stand-in knows no instruction `%.*s`", (int)mnemonic.length, mnemonic.at);
    for (; f; f = find_form(mnemonic.at, mnemonic.length, f)) {
        statement tried = s;
        tried.instruction.run = f->run;
        if (read_operands(r, &tried, f)) {
            APPEND(r->body.statements, tried);
            return;
        }
        r->next = operands;
    }
    reject(r, "the operands do not suit the instruction: %.*s", (int)strcspn(mnemonic.at, "\n"), mnemonic.at);
}

static void define_label(reader *r, statement s, token name) {
    s.label = label_number(r, name);
    s.is_label = s.falls_through = true;
    s.instruction.run = label_form.run;
    label *l = &r->body.labels.at[s.label];
    if (l->statement != NONE) reject(r, "`%.*s` is defined twice", (int)name.length, name.at);
    l->statement = APPEND(r->body.statements, s);
}

void read_statement(reader *r) {
    statement s = {
        .instruction.guard = offsetof(fixed_registers, always), .label = NONE, .line = r->next.line};
    memset(s.registers, 0xff, sizeof s.registers);
    if (take_if(r, "@")) {
        s.instruction.invert = take_if(r, "!") ? UINT32_MAX : 0;
        if (!read_register(r, &s.registers[GUARD], (type){'p', 0})) reject(r, "a guard is no predicate");
    }
    token first = take(r);
    if (s.registers[GUARD] == NONE && take_if(r, ":")) define_label(r, s, first);
    else read_instruction(r, s, first);
}
