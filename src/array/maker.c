#include "array/maker.h"

#include "array/tape.h"
#include "base/memory.h"
#include "ir/eval.h"

#include <math.h>

void bl_maker_begin(bl_maker *m) {
    m->status = BL_OK;
    m->count = m->capacity = 0;
    m->more = NULL;
    bl_tape_lock();
}

static void let_go(bl_made made) {
    if (made.term) bl_term_release(made.term);
    if (made.node) bl_node_release(made.node);
}

bl_status bl_maker_finish(bl_maker *m) {
    for (size_t i = m->count; i-- > 0;) let_go(i < BL_MAKER_ROOM ? m->first[i] : m->more[i - BL_MAKER_ROOM]);
    if (m->more) bl_free(m->more);
    bl_tape_unlock();
    return m->status;
}

bool bl_maker_check(bl_maker *m, bl_status status) {
    if (m->status == BL_OK) m->status = status;
    return m->status == BL_OK;
}

static bool keep(bl_maker *m, bl_made made) {
    if (m->status == BL_OK && m->count < BL_MAKER_ROOM) {
        m->first[m->count++] = made;
    } else if (BL_MAKER_TRY(m, BL_RESERVE(m->more, m->capacity, m->count - BL_MAKER_ROOM + 1))) {
        m->more[m->count++ - BL_MAKER_ROOM] = made;
    } else {
        let_go(made);
    }
    return m->status == BL_OK;
}

bl_term *bl_keep(bl_maker *m, bl_term *term) { return keep(m, (bl_made){.term = term}) ? term : NULL; }
bl_node *bl_keep_node(bl_maker *m, bl_node *node) { return keep(m, (bl_made){.node = node}) ? node : NULL; }

void *bl_maker_alloc(bl_maker *m, size_t count, size_t size) {
    void *memory = m->status == BL_OK ? bl_alloc(BL_MAX(count, 1), size) : NULL;
    if (!memory) bl_maker_check(m, BL_NO_MEMORY);
    return memory;
}

/* The body of a function that makes one term, `made`. */
#define RETURN_MADE(call) \
    bl_term *made; \
    return BL_MAKER_TRY(m, call) ? bl_keep(m, made) : NULL

bl_term *bl_make_bits(bl_maker *m, bl_type type, uint64_t bits) {
    RETURN_MADE(bl_term_literal(&made, type, 1, bits & bl_all_ones(type)));
}

bl_term *bl_make_number(bl_maker *m, bl_type type, double value) {
    return bl_make_bits(m, type, bl_bits_of_double(type, value));
}

bl_term *bl_make_zeros(bl_maker *m, bl_type type, size_t size) {
    RETURN_MADE(bl_term_literal(&made, type, size, 0));
}

bl_term *bl_make_counter(bl_maker *m, size_t size) { RETURN_MADE(bl_term_counter(&made, size)); }

bl_term *bl_make_op(bl_maker *m, bl_op op, bl_term *const args[3]) {
    RETURN_MADE(bl_term_apply(&made, op, args));
}

bl_term *bl_make_not(bl_maker *m, bl_term *mask) {
    return BL_MAKE(m, xor, mask, bl_make_bits(m, BL_BOOL, 1));
}

bl_term *bl_make_cast(bl_maker *m, bl_op op, bl_type type, bl_term *term) {
    if (m->status == BL_OK && bl_term_type(term) == type) return term;
    RETURN_MADE(bl_term_cast(&made, op, type, term));
}

bl_term *bl_make_on(bl_maker *m, bl_term *term, bl_device device) {
    if (!term || device == BL_DEVICE_CPU) return term;
    RETURN_MADE(bl_term_move(&made, term, device));
}

bl_term *bl_make_sum(bl_maker *m, bl_term *term) { RETURN_MADE(bl_term_sum(&made, term)); }

bl_term *bl_make_gather(bl_maker *m, bl_term *source, bl_term *index, bl_term *mask) {
    RETURN_MADE(bl_term_gather(&made, 1, source, index, mask));
}

bl_term *bl_make_scatter(bl_maker *m, bl_term *target, const bl_scatter *scatter) {
    if (m->status != BL_OK) return NULL;
    bl_term *written = bl_term_retain(target);
    bl_maker_check(m, bl_term_scatter(&written, NULL, scatter));
    return bl_keep(m, written);
}

bl_term *bl_make_wide(bl_maker *m, bl_term *term, size_t size) {
    if (!term || size == 1 || bl_term_size(term) != 1) return term;
    RETURN_MADE(bl_term_broadcast(&made, term, size));
}

bl_term *bl_make_both(bl_maker *m, bl_term *mask, bl_term *other) {
    if (!mask || !other) return mask ? mask : other;
    return BL_MAKE(m, and, mask, other);
}

bl_term *bl_make_masked(bl_maker *m, bl_term *mask, bl_term *value) {
    if (!mask || !value) return value;
    return BL_MAKE(m, select, mask, value, bl_make_bits(m, bl_term_type(value), 0));
}

bl_term *bl_make_plus(bl_maker *m, bl_term *x, bl_term *y) {
    if (!x || !y) return x ? x : y;
    return BL_MAKE(m, add, x, y);
}

static bool is_finite_literal(const bl_term *term) {
    uint64_t bits;
    return bl_term_is_literal(term, &bits) && isfinite(bl_double_of_bits(bl_term_type(term), bits));
}

bl_term *bl_make_scaled(bl_maker *m, bl_term *derivative, bl_term *factor) {
    if (!derivative || !factor) return NULL;
    /* A literal zero folds, and no other finite number lets zero meet infinity. */
    if (is_finite_literal(derivative) || is_finite_literal(factor))
        return BL_MAKE(m, mul, derivative, factor);
    return BL_MAKE(m, mulz, derivative, factor);
}
