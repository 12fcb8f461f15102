/* One pass over the text; docs/ir.md has the grammar. Types and uniformity are left to the verifier. */
#include "ir/parse_token.h"
#include "ir/print.h"
#include "ir/text.h"

typedef enum name_kind { OPERATION, FUNCTION, VALUE } name_kind;

/* An entry of the hash table of names. */
typedef struct symbol {
    bl_word name;
    name_kind kind;
    uint32_t hash;
    const bl_op_info *op;
    bl_value value; /* the latest of this name; it is in scope while its region is open */
    bl_func *func;
    bool placed; /* the function was in the module already, or its `func` line has been read */
} symbol;

typedef struct definition {
    bl_word name;
    bool varying;
} definition;

typedef struct defined_func {
    bl_func *func;
    uint32_t old_width;
} defined_func;

typedef struct parser {
    bl_scanner scanner;
    bl_module *module;
    bl_builder builder;
    bl_arena arena;
    symbol **symbols;
    uint32_t symbol_count, symbol_capacity;
    const char *file; /* of the latest place, as the next one probably has the same */
    uint32_t file_length;
    BL_LIST(symbol *) added;       /* the new functions */
    BL_LIST(defined_func) defined; /* what a failure has to undo */
    /* Stacks: each instruction keeps its parts above those of the instructions around it. */
    BL_LIST(definition) definitions;
    BL_LIST(bl_type) types; /* one for each definition */
    BL_LIST(bl_region *) regions;
    bl_values values;
} parser;

/* --- Names --- */

static void grow_symbols(parser *p) {
    uint32_t capacity = BL_MAX(4 * p->symbol_capacity, 512);
    symbol **symbols = BL_NEW(&p->arena, symbol *, capacity);
    for (uint32_t i = 0; i < p->symbol_capacity; i++) {
        if (!p->symbols[i]) continue;
        uint32_t slot = p->symbols[i]->hash;
        while (symbols[slot & (capacity - 1)]) slot++;
        symbols[slot & (capacity - 1)] = p->symbols[i];
    }
    p->symbols = symbols;
    p->symbol_capacity = capacity;
}

/* Adds a blank entry if there is none. */
static symbol *look_up(parser *p, name_kind kind, bl_word name) {
    if (2 * p->symbol_count >= p->symbol_capacity) grow_symbols(p);
    uint32_t hash = kind;
    for (uint32_t i = 0; i < name.length; i++) hash = (hash + (uint8_t)name.start[i]) * 0x9e3779b1;
    hash ^= hash >> 15;
    for (uint32_t slot = hash;; slot++) {
        symbol **entry = &p->symbols[slot & (p->symbol_capacity - 1)], *s = *entry;
        if (s && s->hash == hash && s->kind == kind && s->name.length == name.length &&
            memcmp(s->name.start, name.start, name.length) == 0)
            return s;
        if (s) continue;
        s = BL_NEW(&p->arena, symbol, 1);
        *s = (symbol){.name = name, .kind = kind, .hash = hash};
        p->symbol_count++;
        return *entry = s;
    }
}

static bl_word word_of(const char *text) { return (bl_word){text, strlen(text)}; }
static bool in_scope(const symbol *s) { return s->value && s->value->region->open; }

/* Gives the values the names of the definitions from `base` up, and drops those. */
static void define(parser *p, uint32_t base, const bl_value *values) {
    for (uint32_t i = base; i < p->definitions.count; i++) {
        definition d = p->definitions.items[i];
        symbol *s = look_up(p, VALUE, d.name);
        if (in_scope(s)) bl_scan_fail(&p->scanner, "%%%.*s is defined twice", BL_WORD_ARGUMENTS(d.name));
        s->value = values[i - base];
        s->value->varying = d.varying;
    }
    p->definitions.count = p->types.count = base;
}

static bool same_types(const bl_type *a, uint32_t a_count, const bl_type *b, uint32_t b_count) {
    return a_count == b_count && (!a_count || memcmp(a, b, a_count * sizeof *a) == 0);
}

static bl_func *declare(parser *p, symbol *s, bl_signature wanted) {
    if (!s->func)
        s->func =
            bl_func_new(p->module, bl_arena_format(&p->arena, "%.*s", BL_WORD_ARGUMENTS(s->name)), wanted);
    bl_signature known = s->func->signature;
    if (!same_types(known.params, known.param_count, wanted.params, wanted.param_count) ||
        !same_types(known.results, known.result_count, wanted.results, wanted.result_count))
        bl_scan_fail(&p->scanner, "@%s has another signature elsewhere", s->func->name);
    return s->func;
}

/* --- Parts of a line --- */

static symbol *parse_func_name(parser *p) {
    bl_scanner *s = &p->scanner;
    bl_scan_need(s, '@');
    return look_up(p, FUNCTION, bl_scan_peek(s) == '"' ? bl_scan_string(s) : bl_scan_name(s, "a name"));
}

static void parse_definition(parser *p) {
    bl_scanner *s = &p->scanner;
    bl_scan_need(s, '%');
    bl_word name = bl_scan_name(s, "a name");
    bl_scan_need(s, ':');
    BL_APPEND(&p->arena, p->definitions, (definition){name, bl_scan_keyword(s, "varying")});
    BL_APPEND(&p->arena, p->types, bl_scan_type(s));
}

static void parse_value(parser *p) {
    bl_scanner *s = &p->scanner;
    bl_value value;
    if (bl_scan_char(s, '%')) {
        const symbol *named = look_up(p, VALUE, bl_scan_name(s, "a name"));
        if (!in_scope(named)) bl_scan_fail(s, "%%%.*s is not defined here", BL_WORD_ARGUMENTS(named->name));
        value = named->value;
    } else value = bl_scan_constant(s, &p->builder);
    BL_APPEND(&p->arena, p->values, value);
}

/* No constant starts with the a of `at`. */
static void parse_values(parser *p) {
    char c = bl_scan_peek(&p->scanner);
    if (c == '\n' || c == '}' || c == ')' || c == 'a') return;
    do parse_value(p);
    while (bl_scan_char(&p->scanner, ','));
}

static bool parse_setting(bl_scanner *s, const char *name, uint64_t *number, uint64_t limit) {
    if (!bl_scan_keyword(s, name)) return false;
    bl_scan_need(s, '=');
    *number = bl_scan_number(s, limit);
    return true;
}

static void parse_attributes(bl_scanner *s, bl_inst *form) {
    for (uint32_t bit = 0; bit < BL_COUNT(bl_flag_names) && bl_scan_peek(s) != '%'; bit++)
        if (bl_scan_keyword(s, bl_flag_names[bit])) form->flags |= 1U << bit;
    if (bl_op_is(form->op, BL_IS_ACCESS) && !parse_setting(s, "stride", &form->bits, UINT64_MAX))
        form->bits = 1;
    if (bl_counts_bytes(form->op) && !parse_setting(s, "bytes", &form->bits, UINT64_MAX))
        bl_scan_expected(s, "'bytes='");
    if (!bl_uses_tape(form->op)) return;
    uint64_t tape = 0, tag = 0;
    parse_setting(s, "tape", &tape, BL_TAPE_COUNT - 1);
    parse_setting(s, "tag", &tag, UINT64_MAX / BL_TAPE_COUNT);
    form->bits = tag * BL_TAPE_COUNT + tape;
}

static bl_place parse_place(parser *p) {
    bl_scanner *s = &p->scanner;
    bl_place place = {0};
    if (!bl_scan_keyword(s, "at")) return place;
    if (bl_scan_peek(s) == '"') {
        bl_word file = bl_scan_string(s);
        if (!p->file || file.length != p->file_length || memcmp(file.start, p->file, file.length) != 0)
            p->file = bl_module_intern(p->module, file.start, file.length);
        p->file_length = file.length;
        place.file = p->file;
    }
    bl_scan_need(s, ':');
    place.line = bl_scan_number(s, UINT32_MAX);
    return place;
}

static bl_op parse_op(parser *p) {
    const symbol *named = look_up(p, OPERATION, bl_scan_name(&p->scanner, "an operation"));
    if (named->op) return (bl_op)(named->op - bl_ops);
    bl_nearest nearest = {.typed = bl_arena_format(&p->arena, "%.*s", BL_WORD_ARGUMENTS(named->name))};
    for (int op = 0; op < BL_OP_COUNT; op++) bl_nearest_offer(&nearest, bl_ops[op].name);
    bl_scan_fail(&p->scanner, "unknown operation '%s'; the nearest is '%s'", nearest.typed, nearest.best);
}

/* --- Instructions --- */

static bl_values values_from(const parser *p, uint32_t base) {
    return bl_values_at(p->values.items + base, p->values.count - base);
}

/* mem[index], values... if mask */
static void parse_access(parser *p) {
    bl_scanner *s = &p->scanner;
    uint32_t base = p->values.count;
    parse_value(p);
    bl_scan_need(s, '[');
    parse_value(p);
    bl_scan_need(s, ']');
    BL_APPEND(&p->arena, p->values, bl_bool(&p->builder, true));
    while (bl_scan_char(s, ',')) parse_value(p);
    if (!bl_scan_keyword(s, "if")) return;
    parse_value(p);
    p->values.items[base + BL_ARG_MASK] = p->values.items[--p->values.count];
}

/* A call declares its callee, so a function may come after its callers, or in another text. */
static bl_func *parse_call(parser *p, uint32_t first_result) {
    uint32_t base = p->values.count;
    symbol *callee = parse_func_name(p);
    bl_scan_need(&p->scanner, '(');
    parse_values(p);
    bl_scan_need(&p->scanner, ')');
    bl_values args = values_from(p, base);
    return declare(p, callee,
                   (bl_signature){bl_types_of(&p->builder, args), p->types.items + first_result, args.count,
                                  p->types.count - first_result});
}

static void parse_loop_head(parser *p) {
    bl_scanner *s = &p->scanner;
    bl_scan_need(s, '(');
    if (bl_scan_char(s, ')')) return;
    do {
        parse_definition(p);
        bl_scan_need(s, '=');
        parse_value(p);
        if (p->values.items[p->values.count - 1]->type != p->types.items[p->types.count - 1])
            bl_scan_fail(s, "a loop's parameter starts with a value of another type");
    } while (bl_scan_char(s, ','));
    bl_scan_need(s, ')');
}

static void parse_inst(parser *p);

/* Leaves the yields on the stack. */
static void parse_block(parser *p, const char *ending, uint32_t yield_count) {
    bl_scanner *s = &p->scanner;
    uint32_t base = p->values.count;
    bl_scan_need(s, '{');
    while (bl_scan_lines(s) && bl_scan_peek(s) != '}') {
        if (bl_scan_keyword(s, ending)) {
            parse_values(p);
            break;
        }
        parse_inst(p);
    }
    uint32_t count = p->values.count - base;
    if (s->next < s->end && count != yield_count)
        bl_scan_fail(s, "this region must %s %u values, not %u", ending, yield_count, count);
    bl_scan_lines(s);
    bl_scan_need(s, '}');
}

static void close_region(parser *p, uint32_t base) {
    BL_APPEND(&p->arena, p->regions, bl_close(&p->builder, values_from(p, base)));
    p->values.count = base;
}

static void parse_region(parser *p, uint32_t yield_count) {
    uint32_t base = p->values.count;
    parse_block(p, "yield", yield_count);
    close_region(p, base);
}

static void parse_arm(parser *p, uint32_t yield_count) {
    bl_open(&p->builder);
    parse_region(p, yield_count);
}

static void parse_regions(parser *p, const bl_inst *form, uint32_t first_arg) {
    bl_scanner *s = &p->scanner;
    bl_builder *b = &p->builder;
    if (b->region->depth + 1 >= BL_MAX_NESTING)
        bl_scan_fail(s, "regions nest more than %d deep", BL_MAX_NESTING);
    if (form->op == BL_OP_loop) {
        bl_values initial = values_from(p, first_arg);
        if (initial.count != form->result_count) bl_scan_fail(s, "a loop has a result for each parameter");
        define(p, p->definitions.count - initial.count, bl_open_loop(b, initial)->params);
        parse_region(p, form->result_count + 1);
        return;
    }
    if (form->op == BL_OP_if) parse_arm(p, form->result_count);
    for (uint32_t k = 0; form->op == BL_OP_switch && bl_scan_keyword(s, "case"); k++) {
        if (bl_scan_number(s, UINT32_MAX) != k) bl_scan_fail(s, "case %u must come next", k);
        parse_arm(p, form->result_count);
    }
    if (bl_scan_keyword(s, "else")) parse_arm(p, form->result_count);
    else if (form->result_count) bl_scan_expected(s, "'else'");
    else BL_APPEND(&p->arena, p->regions, bl_yielding(b, BL_NO_VALUES));
}

static void need_line_end(const bl_scanner *s) {
    if (bl_scan_peek(s) != '\n' && bl_scan_peek(s) != '}') bl_scan_expected(s, "the end of the line");
}

static void parse_inst(parser *p) {
    bl_scanner *s = &p->scanner;
    uint32_t first_result = p->types.count, first_arg = p->values.count, first_region = p->regions.count;
    if (bl_scan_peek(s) == '%') {
        do parse_definition(p);
        while (bl_scan_char(s, ','));
        bl_scan_need(s, '=');
    }
    bl_inst form = {.op = parse_op(p), .result_count = p->types.count - first_result};
    parse_attributes(s, &form);
    if (bl_op_is(form.op, BL_IS_ACCESS)) parse_access(p);
    else if (form.op == BL_OP_call) form.callee = parse_call(p, first_result);
    else if (form.op == BL_OP_loop) parse_loop_head(p);
    else parse_values(p);
    form.arg_count = p->values.count - first_arg;
    bl_place place = parse_place(p);
    if (bl_op_is(form.op, BL_IS_CONTROL)) parse_regions(p, &form, first_arg);
    need_line_end(s);
    form.args = p->values.items + first_arg;
    form.regions = p->regions.items + first_region;
    form.region_count = p->regions.count - first_region;
    p->builder.place = place;
    define(p, first_result, bl_emit(&p->builder, &form, p->types.items + first_result));
    p->values.count = first_arg;
    p->regions.count = first_region;
}

/* --- Functions --- */

/* Leaves the types on the stack, and the parameters' definitions if they have names. */
static bl_signature parse_signature(parser *p) {
    bl_scanner *s = &p->scanner;
    bl_scan_need(s, '(');
    bool named = bl_scan_peek(s) == '%';
    if (bl_scan_peek(s) != ')') do {
            if (named) parse_definition(p);
            else BL_APPEND(&p->arena, p->types, bl_scan_type(s));
        } while (bl_scan_char(s, ','));
    bl_scan_need(s, ')');
    uint32_t count = p->types.count;
    if (bl_scan_char(s, '-')) {
        bl_scan_need(s, '>');
        do BL_APPEND(&p->arena, p->types, bl_scan_type(s));
        while (bl_scan_char(s, ','));
    }
    return (bl_signature){p->types.items, p->types.items + count, count, p->types.count - count};
}

static void parse_body(parser *p, bl_func *f, uint32_t width) {
    if (f->body) bl_scan_fail(&p->scanner, "@%s is defined twice", f->name);
    if (p->definitions.count != f->signature.param_count) bl_scan_fail(&p->scanner, "parameters need names");
    BL_APPEND(&p->arena, p->defined, (defined_func){f, f->width});
    define(p, 0, bl_begin(&p->builder, f));
    p->builder.verbatim = true;
    p->builder.width = width;
    parse_block(p, "return", f->signature.result_count);
    bl_finish(&p->builder, p->values);
}

static void parse_func(parser *p) {
    bl_scanner *s = &p->scanner;
    if (!bl_scan_keyword(s, "func")) bl_scan_expected(s, "'func'");
    symbol *named = parse_func_name(p);
    bl_func *f = declare(p, named, parse_signature(p));
    uint32_t width = bl_scan_keyword(s, "width") ? bl_scan_number(s, BL_MAX_WIDTH) : 1;
    if (!named->placed) {
        BL_APPEND(&p->arena, p->added, named);
        named->placed = true;
        f->width = width;
    }
    if (bl_scan_peek(s) == '{') parse_body(p, f, width);
    need_line_end(s);
    p->definitions.count = p->types.count = p->values.count = 0;
}

/* New functions take the order of their `func` lines, and those that are only called come last. */
static void order_funcs(parser *p, uint32_t first_new) {
    bl_func **funcs = p->module->funcs.items;
    for (uint32_t i = first_new; i < p->module->funcs.count; i++) {
        symbol *named = look_up(p, FUNCTION, word_of(funcs[i]->name));
        if (!named->placed) BL_APPEND(&p->arena, p->added, named);
    }
    for (uint32_t i = 0; i < p->added.count; i++) funcs[first_new + i] = p->added.items[i]->func;
}

static void parse_module(void *argument) {
    parser *p = argument;
    /* No stack is ever NULL, so its top has an address. */
    p->types.items = BL_NEW(&p->arena, bl_type, 1);
    p->values.items = BL_NEW(&p->arena, bl_value, 1);
    p->regions.items = BL_NEW(&p->arena, bl_region *, 1);
    for (int op = 0; op < BL_OP_COUNT; op++)
        look_up(p, OPERATION, word_of(bl_ops[op].name))->op = &bl_ops[op];
    uint32_t old_count = p->module->funcs.count;
    for (uint32_t i = old_count; i-- > 0;) {
        symbol *named = look_up(p, FUNCTION, word_of(p->module->funcs.items[i]->name));
        named->func = p->module->funcs.items[i];
        named->placed = true;
    }
    while (bl_scan_lines(&p->scanner)) parse_func(p);
    order_funcs(p, old_count);
}

static void forget_body(defined_func undone) {
    bl_func *f = undone.func;
    bl_arena_clear(&f->arena);
    bl_arena_clear(&f->draft);
    bl_arena_clear(&f->scratch);
    f->body = NULL;
    f->id_count = 0;
    f->width = undone.old_width;
}

bl_status bl_module_parse(bl_module *module, const char *name, const char *text, size_t size) {
    if (size > INT32_MAX) return bl_fail(BL_UNSUPPORTED, "%s: IR text is limited to 2 GiB", name);
    if (size == 0) return BL_OK;
    parser p = {.scanner = {text, text + size, {name, 1}, &p.arena}, .module = module};
    uint32_t old_count = module->funcs.count;
    bl_status status = bl_protect(parse_module, &p);
    if (status != BL_OK) {
        for (uint32_t i = 0; i < p.defined.count; i++) forget_body(p.defined.items[i]);
        module->funcs.count = old_count;
    }
    bl_arena_clear(&p.arena);
    return status;
}
