/* What the steps of reading a module share: tokens.c, read.c for declarations, statement.c, and layout.c. */
#pragma once

#include "forms.h"

#include <setjmp.h>

#define NONE UINT32_MAX

typedef struct token {
    const char *at;
    uint32_t length, line;
} token;

/* `kind` is b, u, s, f, or p for a predicate. */
typedef struct type {
    char kind;
    uint8_t size;
} type;

typedef enum role { REGISTERS, PARAMETER, LOCAL } role;

/* `%r<40>` is one symbol for 40 registers. */
typedef struct symbol {
    token name;
    role role;
    type type;
    bool numbered;
    uint32_t first, count; /* numbers of registers, or bytes */
} symbol;

typedef struct label {
    token name;
    uint32_t statement;
    bool used;
} label;

/* An instruction whose registers have no places yet. Its guard comes after its operands. */
typedef struct statement {
    instruction instruction;
    uint32_t registers[MAX_OPERANDS + 1]; /* NONE where the instruction has the offset already */
    uint32_t written;                     /* a bit for each operand */
    uint32_t label, line;                 /* the label that it is or branches to, or NONE */
    bool is_label, ends_block, falls_through;
} statement;

enum { GUARD = MAX_OPERANDS };

#define LIST(T) \
    struct { \
        T *at; \
        uint32_t count, room; \
    }
#define APPEND(list, ...) \
    ((list).at = grow((list).at, (list).count, &(list).room, sizeof *(list).at), \
     (list).at[(list).count] = __VA_ARGS__, (list).count++)

void *grow(void *items, uint32_t count, uint32_t *room, size_t size);

/* Finds items of a list by a hash of 64 bits. */
typedef struct lookup {
    struct entry {
        uint64_t key;
        uint32_t item; /* plus one */
    } *entries;
    uint32_t count, room;
} lookup;

/* The item with that key, which is `fresh` if it is new. */
uint32_t look_up(lookup *table, uint64_t key, uint32_t fresh);

/* What is known of the kernel that is being read. */
typedef struct body {
    LIST(symbol) symbols;
    LIST(uint8_t) sizes; /* of each register: 0 for a predicate */
    LIST(label) labels;
    LIST(statement) statements;
    LIST(constant) constants;
    lookup label_numbers, constant_numbers[2];
} body;

typedef struct reader {
    token next;
    module *module;
    kernel *kernel;
    body body;
    jmp_buf failure;
} reader;

__attribute__((format(printf, 2, 3))) _Noreturn void reject(reader *r, const char *format, ...);
token take(reader *r);
bool is(token t, const char *text);
bool take_if(reader *r, const char *text);
void expect(reader *r, const char *text);
bool parse_integer(uint64_t *out, token t);
uint32_t take_number(reader *r, uint32_t most);
bool parse_type(type *out, const char *name, size_t length);

/* A label or an instruction. */
void read_statement(reader *r);

/* Gives each register a place in the file, shared with others that are never live at the same time, and
 * returns the places. Statements from `rare` on are out of line. */
uint32_t *place_registers(kernel *k, const body *b, uint32_t rare);

/* Makes the kernel's code from the statements. */
void lay_out(reader *r);
