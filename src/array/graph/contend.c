/* A store on the card, whose lanes run in no order, leaves what the highest of those that meet has. For that
 * the lanes first claim their places by an atomic maximum, and then only the owners store. */
#include "array/graph/contend.h"

#include "array/maker.h"

/* Whether it is a counter, times a number that does not make it wrap round, plus or minus any others. */
static bool is_ramp(const bl_term *t) {
    while (t->kind == BL_OP_TERM && (t->op == BL_OP_iadd || t->op == BL_OP_isub)) {
        if (t->operands[0]->size != 1 && t->operands[1]->size != 1) return false;
        t = t->operands[t->operands[0]->size == 1];
    }
    if (t->kind != BL_OP_TERM || t->op != BL_OP_imul) return t->kind == BL_COUNTER_TERM;
    bool first = t->operands[0]->kind == BL_LITERAL_TERM;
    const bl_term *step = t->operands[!first], *counter = t->operands[first];
    return counter->kind == BL_COUNTER_TERM && step->kind == BL_LITERAL_TERM && step->bits &&
           step->bits * t->size <= UINT32_MAX;
}

static bool all_store_the_same(const bl_scatter *s) {
    for (uint32_t k = 0; k < s->count; k++)
        if (s->values[k]->size != 1 && s->values[k]->kind != BL_LITERAL_TERM) return false;
    return true;
}

/* A lane whose index is out of range stays on, so that the store itself reports it. */
static bl_term *winners(bl_maker *m, const bl_scatter *s, size_t places, size_t lanes) {
    bl_term *lane = bl_make_on(m, bl_make_counter(m, lanes), BL_DEVICE_CUDA);
    bl_term *inside = BL_MAKE(m, ult, s->index, bl_make_bits(m, BL_I32, places));
    bl_term *claims = bl_make_both(m, s->mask, inside);
    bl_term *owners = bl_make_scatter(m, bl_make_zeros(m, BL_I32, places),
                                      &(bl_scatter){BL_WRITE_UMAX, &lane, 1, s->index, .mask = claims});
    bl_term *owns = BL_MAKE(m, ieq, bl_make_gather(m, owners, s->index, claims), lane);
    return bl_make_both(m, s->mask, BL_MAKE(m, or, owns, bl_make_not(m, inside)));
}

bl_status bl_contend(bl_term **mask, bool *distinct, const bl_scatter *s, const bl_term *target,
                     size_t lanes) {
    *mask = NULL;
    *distinct = s->distinct || all_store_the_same(s) || (s->index->size == lanes && is_ramp(s->index));
    if (*distinct || lanes <= BL_FEW_LANES) return BL_OK;
    bl_maker m;
    bl_maker_begin(&m);
    *mask = bl_term_retain(winners(&m, s, target->size / s->count, lanes));
    *distinct = true;
    return bl_maker_finish(&m);
}
