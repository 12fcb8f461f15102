/* Reads a module's directives and declarations. */
#include "reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LOCAL_BYTES = 512 << 10 };

static type take_type(reader *r) {
    type t;
    if (*r->next.at != '.' || !parse_type(&t, r->next.at + 1, r->next.length - 1))
        reject(r, "`%.*s` is no type", (int)r->next.length, r->next.at);
    take(r);
    return t;
}

/* [a-zA-Z][a-zA-Z0-9_$]* | [_$%][a-zA-Z0-9_$]+ */
static token take_name(reader *r) {
    token t = r->next;
    bool starts_well = isalpha((uint8_t)*t.at) || (t.length > 1 && strchr("_$%", *t.at));
    if (!starts_well || memchr(t.at, '.', t.length)) reject(r, "`%.*s` is no name", (int)t.length, t.at);
    return take(r);
}

static void declare(reader *r, symbol s) {
    for (uint32_t k = 0; k < r->body.symbols.count; k++) {
        token other = r->body.symbols.at[k].name;
        if (other.length == s.name.length && !memcmp(other.at, s.name.at, other.length))
            reject(r, "`%.*s` is declared twice", (int)other.length, other.at);
    }
    APPEND(r->body.symbols, s);
}

/* .reg type name[<count>], ...; */
static void read_registers(reader *r) {
    type t = take_type(r);
    do {
        symbol s = {take_name(r), REGISTERS, t, .first = r->body.sizes.count, .count = 1};
        if ((s.numbered = take_if(r, "<"))) {
            s.count = take_number(r, 1 << 24);
            expect(r, ">");
        }
        for (uint32_t k = 0; k < s.count; k++) APPEND(r->body.sizes, t.size);
        declare(r, s);
    } while (take_if(r, ","));
    expect(r, ";");
}

/* [.align n] type name[[count]], which is put at the *end of its space. */
static symbol read_variable(reader *r, role as, uint32_t *end, uint32_t limit) {
    uint32_t align = take_if(r, ".align") ? take_number(r, 256) : 1;
    symbol s = {.role = as, .type = take_type(r)};
    s.name = take_name(r);
    s.count = s.type.size;
    if (take_if(r, "[")) {
        s.count *= take_number(r, limit);
        expect(r, "]");
    }
    if (!s.count || !align || align & (align - 1)) reject(r, "a variable has a bad size or alignment");
    if (align < s.type.size) align = s.type.size;
    s.first = (*end + align - 1) / align * align;
    /* A local is aligned no better than it asks. */
    if (as == LOCAL && s.first % (2 * align) == 0) s.first += align;
    *end = s.first + s.count;
    if (*end > limit) reject(r, "the variables of a space take more than %u bytes", limit);
    declare(r, s);
    return s;
}

static void read_signature(reader *r) {
    kernel *k = r->kernel;
    expect(r, "(");
    while (!take_if(r, ")")) {
        if (k->param_count) expect(r, ",");
        if (k->param_count == MAX_PARAMS) reject(r, "the stand-in takes at most %d parameters", MAX_PARAMS);
        expect(r, ".param");
        symbol s = read_variable(r, PARAMETER, &k->param_size, MAX_PARAM_BYTES);
        k->params[k->param_count++] = (parameter){s.first, s.count};
    }
    if (take_if(r, ".maxntid")) {
        k->max_threads = take_number(r, 1024);
        for (int axis = 1; axis < 3 && take_if(r, ","); axis++) k->max_threads *= take_number(r, 1024);
    }
    if (take_if(r, ".minnctapersm") || take_if(r, ".maxnreg")) take_number(r, 255);
}

static void forget_body(body *b) {
    void *parts[] = {b->symbols.at,
                     b->sizes.at,
                     b->labels.at,
                     b->statements.at,
                     b->constants.at,
                     b->label_numbers.entries,
                     b->constant_numbers[0].entries,
                     b->constant_numbers[1].entries};
    for (size_t k = 0; k < sizeof parts / sizeof *parts; k++) free(parts[k]);
    *b = (body){0};
}

static void read_entry(reader *r) {
    take_if(r, ".visible");
    expect(r, ".entry");
    token name = take_name(r);
    for (const kernel *other = r->module->kernels; other; other = other->next)
        if (is(name, other->name)) reject(r, "%s is defined twice", other->name);
    kernel *k = zeroed(1, sizeof *k);
    *k = (kernel){.file_size = sizeof(fixed_registers), .max_threads = 1024, .next = r->module->kernels};
    k->name = memcpy(zeroed(name.length + 1, 1), name.at, name.length);
    r->kernel = r->module->kernels = k;
    read_signature(r);
    expect(r, "{");
    while (!take_if(r, "}")) {
        if (take_if(r, ".reg")) {
            read_registers(r);
        } else if (take_if(r, ".local")) {
            read_variable(r, LOCAL, &k->local_size, MAX_LOCAL_BYTES);
            expect(r, ";");
        } else {
            read_statement(r);
        }
    }
    lay_out(r);
    forget_body(&r->body);
}

static void read_header(reader *r) {
    module *m = r->module;
    expect(r, ".version");
    token t = take(r);
    if (t.length != 3 || !isdigit((uint8_t)t.at[0]) || t.at[1] != '.' || !isdigit((uint8_t)t.at[2]))
        reject(r, "a bad .version");
    m->version = 10 * (t.at[0] - '0') + t.at[2] - '0';
    expect(r, ".target");
    /* Every form that the stand-in knows exists there, so it need not know what older ones lack. */
    expect(r, "sm_75");
    m->target = 75;
    if (m->version < 63) reject(r, "sm_75 needs .version 6.3");
    expect(r, ".address_size");
    expect(r, "64");
}

bool read_module(module *out, const char *text) {
    *out = (module){0};
    reader *r = zeroed(1, sizeof *r);
    r->next = (token){.at = text, .line = 1};
    r->module = out;
    if (!setjmp(r->failure)) {
        take(r);
        read_header(r);
        while (r->next.length) read_entry(r);
    }
    forget_body(&r->body);
    free(r);
    return !out->error[0];
}

void free_module(module *m) {
    for (kernel *k = m->kernels, *next; k; k = next) {
        next = k->next;
        free(k->name);
        free(k->code);
        free(k->lines);
        free(k->constants);
        free(k);
    }
    m->kernels = NULL;
}
