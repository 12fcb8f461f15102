/* The kernels behind card.h: building, keeping and launching them.
 *
 * Each is an ordinary scalar kernel, with no memory or barrier between threads. So an operation is several
 * launches, each on fewer elements, and their order fixes its bits. */
#pragma once

#include "array/across/card.h"
#include "backend/cuda/work.h"
#include "ir/build.h"

typedef struct bl_card_form bl_card_form;

/* Writes the body. `params` are the element and then the numbers, all i32. Buffer k has handle k + 1. */
typedef void bl_card_builder(bl_builder *b, const bl_card_form *form, const bl_value *params);

typedef struct bl_card_kernel {
    const char *name;
    uint32_t number_count;
    bl_card_builder *build;
} bl_card_kernel;

/* All that decides a kernel's code. What it does not use is zero. */
struct bl_card_form {
    const bl_card_kernel *kernel;
    bl_type in, wide, out;
    bl_combiner combiner;
    bool is_signed;
};

enum { BL_CARD_BUFFERS = 5, BL_CARD_NUMBERS = 10 };

typedef struct bl_card_launch {
    bl_card_form form;
    size_t size;
    bl_span buffers[BL_CARD_BUFFERS];
    uint64_t numbers[BL_CARD_NUMBERS];
} bl_card_launch;

bl_status bl_card_run(bl_context *context, const bl_card_launch *launch);

static inline bl_span bl_card_span(const void *data, bl_type type, size_t count) {
    return (bl_span){(void *)data, count * bl_type_size(type)};
}

/* Scratch memory, which may be freed as soon as its last launch is queued. Freeing takes an empty span. */
bl_status bl_card_scratch(bl_span *out, bl_type type, size_t count);
void bl_card_free(bl_span scratch);

static inline size_t bl_divide_up(size_t a, size_t b) { return a / b + (a % b != 0); }

/* --- For builders --- */

bl_value bl_card_load(bl_builder *b, bl_type type, uint32_t buffer, bl_value index, bl_value mask);
void bl_card_store(bl_builder *b, uint32_t buffer, bl_value index, bl_value mask, bl_value value);

/* A loop whose first parameter counts from `first` by `step`, and whose others start as `state`. Its body
 * runs once even if `first` is not below `end`, so its accesses need the mask `on`. */
typedef struct bl_card_loop {
    bl_values initial;
    bl_value end, step;
    bl_value index, on, *state;
} bl_card_loop;

bl_card_loop bl_card_open_loop(bl_builder *b, bl_value first, bl_value end, bl_value step, bl_values state);
bl_value *bl_card_close_loop(bl_builder *b, const bl_card_loop *loop,
                             bl_values next); /* gives the last state */

static inline bl_value bl_lesser(bl_builder *b, bl_value x, bl_value y) {
    return BL_OP(b, select, BL_OP(b, ult, x, y), x, y);
}

/* x * y + z */
static inline bl_value bl_times_plus(bl_builder *b, bl_value x, bl_value y, bl_value z) {
    return BL_OP(b, iadd, BL_OP(b, imul, x, y), z);
}

static inline bl_value bl_is_set(bl_builder *b, bl_value x) { return BL_OP(b, ine, x, bl_zero(b, x->type)); }
