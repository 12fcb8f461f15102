/* Building a function's body. The builder folds constants, simplifies, and reuses an equal value that is
 * in scope; none of that changes a result by a bit. It trusts its caller about types: the verifier checks.
 *
 *     bl_builder b;
 *     bl_value *x = bl_begin(&b, f);
 *     bl_finish(&b, BL_VALUES(BL_OP(&b, sqrt, BL_OP(&b, mul, x[0], x[0])))); */
#pragma once

#include "ir/ir.h"

typedef struct bl_builder {
    bl_func *func;
    bl_region *region; /* instructions go at its end */
    bl_place place;    /* and get this place */
    bl_arena *scratch; /* for the caller too, until bl_finish */
    uint32_t width;    /* of the new body; it starts as the function's */
    bool verbatim;     /* emit exactly what is asked for */
    uint32_t id_count;
    struct bl_known *known; /* a hash table of the constants and the repeatable instructions */
    uint32_t known_count, known_capacity;
} bl_builder;

#define BL_VALUES(...) \
    ((bl_values){.items = (bl_value[]){__VA_ARGS__}, \
                 .count = sizeof((bl_value[]){__VA_ARGS__}) / sizeof(bl_value)})
#define BL_NO_VALUES ((bl_values){0})

static inline bl_values bl_values_at(bl_value *items, uint32_t count) {
    return (bl_values){.items = items, .count = count};
}

/* Starts a new body and gives its parameters. The old body stays readable until bl_finish replaces it. */
bl_value *bl_begin(bl_builder *b, bl_func *func);
void bl_finish(bl_builder *b, bl_values results);

/* --- Constants --- */

bl_value bl_constant(bl_builder *b, bl_type type, uint64_t bits); /* keeps the bits that fit */
bl_value bl_float(bl_builder *b, bl_type type, double value);
bl_value bl_undefined(bl_builder *b, bl_type type);
static inline bl_value bl_i32(bl_builder *b, uint32_t value) { return bl_constant(b, BL_I32, value); }
static inline bl_value bl_bool(bl_builder *b, bool value) { return bl_constant(b, BL_BOOL, value); }
static inline bl_value bl_zero(bl_builder *b, bl_type type) { return bl_constant(b, type, 0); }

/* --- Instructions --- */

/* Any instruction. `form` gives op, flags, bits, callee, args, closed regions and result_count, and `types`
 * the results' types. Gives the results, which last as long as the body. Their uniformity follows from
 * the operands, but for a pop's the caller sets it. */
bl_value *bl_emit(bl_builder *b, const bl_inst *form, const bl_type *types);

/* An operation whose one result's type follows from its operands. */
bl_value bl_apply(bl_builder *b, bl_op op, const bl_value args[3]);
#define BL_OP(b, name, ...) bl_apply(b, BL_OP_##name, (bl_value[3]){__VA_ARGS__})

/* `op` is convert, uconvert or bitcast. */
bl_value bl_cast(bl_builder *b, bl_op op, bl_type type, bl_value value);
bl_value bl_not(bl_builder *b, bl_value value);

bl_value bl_buffer(bl_builder *b, bl_value handle, uint32_t flags);
bl_value bl_raw(bl_builder *b, bl_value pointer, uint32_t flags);
bl_value bl_local(bl_builder *b, uint64_t bytes, uint32_t flags);

/* Accesses of one value, with the mask on. `op` is store or accumulate. */
bl_value bl_load(bl_builder *b, bl_type type, bl_value mem, bl_value index);
void bl_write(bl_builder *b, bl_op op, bl_value mem, bl_value index, bl_value value);

bl_value *bl_call(bl_builder *b, bl_func *callee, bl_values args);

/* --- Control. Build the regions, each between bl_open and bl_close, and then the instruction. --- */

bl_region *bl_open(bl_builder *b);
/* Opens a loop's body, with a parameter like each of `initial`. Make one varying before using it. */
bl_region *bl_open_loop(bl_builder *b, bl_values initial);
bl_region *bl_close(bl_builder *b, bl_values yields);

/* A region that only yields. */
static inline bl_region *bl_yielding(bl_builder *b, bl_values yields) {
    bl_open(b);
    return bl_close(b, yields);
}

bl_value *bl_if(bl_builder *b, bl_value condition, bl_region *then, bl_region *otherwise);
bl_value *bl_switch(bl_builder *b, bl_value selector, bl_region **regions, uint32_t count);
bl_value *bl_loop(bl_builder *b, bl_values initial, bl_region *body);

/* The types of some values, in the scratch arena. */
bl_type *bl_types_of(bl_builder *b, bl_values values);
