/* Writing formulas over terms. A maker holds the lock and all that it makes until it finishes, remembers its
 * first failure, and gives NULL from then on. */
#pragma once

#include "array/graph/graph.h"

typedef struct bl_node bl_node;

typedef struct bl_made {
    bl_term *term;
    bl_node *node;
} bl_made;

enum { BL_MAKER_ROOM = 16 };

typedef struct bl_maker {
    bl_status status;
    size_t count, capacity;
    bl_made first[BL_MAKER_ROOM], *more;
} bl_maker;

void bl_maker_begin(bl_maker *m);
bl_status bl_maker_finish(bl_maker *m);

/* Notes a status, and says whether all is still well. */
bool bl_maker_check(bl_maker *m, bl_status status);
#define BL_MAKER_TRY(m, call) ((m)->status == BL_OK && bl_maker_check(m, call))
#define BL_MAKER_FAIL(m, code, ...) ((void)BL_MAKER_TRY(m, bl_fail(code, __VA_ARGS__)))

/* These take over a reference. */
bl_term *bl_keep(bl_maker *m, bl_term *term);
bl_node *bl_keep_node(bl_maker *m, bl_node *node);

/* Zeroed memory for the caller to free, or NULL after a failure. */
void *bl_maker_alloc(bl_maker *m, size_t count, size_t size);

bl_term *bl_make_bits(bl_maker *m, bl_type type, uint64_t bits);
bl_term *bl_make_number(bl_maker *m, bl_type type, double value);
bl_term *bl_make_zeros(bl_maker *m, bl_type type, size_t size);
bl_term *bl_make_counter(bl_maker *m, size_t size);
bl_term *bl_make_op(bl_maker *m, bl_op op, bl_term *const args[3]);
#define BL_MAKE(m, name, ...) bl_make_op(m, BL_OP_##name, (bl_term *[3]){__VA_ARGS__})
bl_term *bl_make_not(bl_maker *m, bl_term *mask);
bl_term *bl_make_cast(bl_maker *m, bl_op op, bl_type type, bl_term *term);
bl_term *bl_make_on(bl_maker *m, bl_term *term, bl_device device); /* moves it only if that is the card */
bl_term *bl_make_sum(bl_maker *m, bl_term *term);
bl_term *bl_make_gather(bl_maker *m, bl_term *source, bl_term *index, bl_term *mask);
bl_term *bl_make_scatter(bl_maker *m, bl_term *target, const bl_scatter *scatter);

/* Repeats a term of size 1, and leaves any other alone. */
bl_term *bl_make_wide(bl_maker *m, bl_term *term, size_t size);

/* In these a NULL mask is on, and a NULL value is zero. */
bl_term *bl_make_both(bl_maker *m, bl_term *mask, bl_term *other);
bl_term *bl_make_masked(bl_maker *m, bl_term *mask, bl_term *value);
bl_term *bl_make_plus(bl_maker *m, bl_term *x, bl_term *y);

/* derivative × factor, where zero beats infinity and NaN. */
bl_term *bl_make_scaled(bl_maker *m, bl_term *derivative, bl_term *factor);

static inline bool bl_is_symbolic(const bl_term *term) { return bl_term_state_of(term) == BL_TERM_SYMBOLIC; }

/* The size that operands of these sizes broadcast to, if they agree. */
static inline size_t bl_wider(size_t size, const bl_term *term) {
    return size == 1 && term ? bl_term_size(term) : size;
}

/* Stores a new reference to `term`, and releases what was there. */
static inline void bl_assign(bl_term **place, bl_term *term) {
    bl_term *old = *place;
    *place = bl_term_retain(term);
    bl_term_release(old);
}
