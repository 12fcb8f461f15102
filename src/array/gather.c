/* Reading arrays by index. The transpose is a scattered sum. */
#include "array/record.h"
#include "array/trace.h"

enum { INDEX, MASK, SAVED_COUNT };

/* Every gather is a hub, with a slot for each element of its packet. */
static bl_term *forward(const bl_turn *turn) {
    bl_maker *m = turn->m;
    const bl_node *hub = turn->node;
    bl_term *source = bl_make_wide(m, bl_tangent(turn, 0), bl_operand(turn, 0)->size),
            *tangents[BL_MAX_PACKET];
    if (!BL_MAKER_TRY(m,
                      bl_term_gather(tangents, hub->slot_count, source, hub->saved[INDEX], hub->saved[MASK])))
        return NULL;
    for (uint32_t k = 0; k < hub->slot_count; k++)
        bl_assign(&bl_node_slots(hub)[k].gradient, bl_keep(m, tangents[k]));
    return NULL;
}

static void backward(const bl_turn *turn, bl_term *unused) {
    (void)unused;
    bl_maker *m = turn->m;
    const bl_node *hub = turn->node;
    bl_node *source = bl_operand(turn, 0);
    if (!source) return;
    bl_term *gradients[BL_MAX_PACKET] = {0};
    for (uint32_t k = 0; k < hub->slot_count; k++) {
        bl_term *gradient = bl_node_slots(hub)[k].gradient;
        gradients[k] = gradient ? gradient : bl_make_bits(m, hub->type, 0);
    }
    if (source->size == 1 && hub->slot_count == 1) {
        bl_accumulate(m, source, bl_make_masked(m, hub->saved[MASK], gradients[0]), hub->size);
        return;
    }
    bl_term **shadow = bl_shadow(m, source);
    bl_scatter add = {BL_WRITE_ADD, gradients, hub->slot_count, hub->saved[INDEX], .mask = hub->saved[MASK]};
    if (shadow) bl_maker_check(m, bl_term_scatter(shadow, NULL, &add));
}

/* Adjoints that are summed in memory of f16 lose too many digits. */
static bool needs_widening(bl_taped source) {
    return source.node && source.node->type == BL_F16 && bl_flow_tracing() &&
           !bl_term_is_traced(source.term) && !bl_trace_wrote(source.term);
}

static void gather(bl_maker *m, bl_array **out, uint32_t count, const bl_array *array, bl_term *index,
                   bl_term *mask) {
    static const bl_rule rule = {.forward = forward, .backward = backward};
    bl_taped source = bl_take(m, array);
    bool widens = needs_widening(source);
    source = bl_trace_lift(m, widens ? bl_record_convert(m, BL_F32, source) : source);
    bl_term *terms[BL_MAX_PACKET];
    if (!BL_MAKER_TRY(m, bl_term_gather(terms, count, source.term, index, mask))) return;
    for (uint32_t k = 0; k < count; k++) terms[k] = bl_keep(m, terms[k]);

    bl_node *hub = NULL;
    if (source.node)
        hub =
            bl_node_make(m, &(bl_node_form){&rule, terms[0], bl_trace_serial(), 0, 1, SAVED_COUNT, count, 0});
    if (hub) {
        bl_node_link(hub, 0, source.node);
        hub->saved[INDEX] = bl_term_retain(index);
        hub->saved[MASK] = bl_term_retain(mask);
    }
    for (uint32_t k = 0; k < count; k++) {
        bl_taped found = {terms[k], hub ? bl_node_result(m, hub, k, terms[k]) : NULL};
        out[k] = bl_wrap(m, array->type, widens ? bl_record_convert(m, BL_F16, found) : found);
    }
}

bl_status bl_array_gather_packet(bl_array **out, size_t count, bl_array *source, bl_array *index,
                                 bl_array *mask) {
    for (size_t k = 0; k < count; k++) out[k] = NULL;
    if (count == 0 || count > BL_MAX_PACKET)
        return bl_fail(BL_INVALID, "a packet has 1 to %d elements, not %zu", BL_MAX_PACKET, count);
    bl_maker m;
    bl_maker_begin(&m);
    bl_term *on = bl_take_mask(&m, mask);
    on = bl_make_both(&m, on, bl_running_lanes(bl_wider(bl_array_size(index), on)));
    gather(&m, out, (uint32_t)count, source, bl_take_index(&m, index), on);
    return bl_finish_all(&m, out, count);
}

bl_status bl_array_gather(bl_array **out, bl_array *source, bl_array *index, bl_array *mask) {
    return bl_array_gather_packet(out, 1, source, index, mask);
}

bl_status bl_array_resize(bl_array **out, bl_array *array, size_t size) {
    size_t own = bl_array_size(array);
    *out = NULL;
    if (own == size) return bl_grad_share(out, array);
    if (own != 1 && own < size)
        return bl_fail(BL_INVALID, "an array of size %zu cannot grow to size %zu", own, size);
    bl_maker m;
    bl_maker_begin(&m);
    if (own != 1) {
        gather(&m, out, 1, array, bl_make_counter(&m, size), NULL);
        return bl_finish_all(&m, out, 1);
    }
    bl_taped x = bl_take(&m, array);
    uint64_t trace = bl_trace_place(&m, &x, 1);
    return bl_finish_with(&m, out, array->type,
                          bl_record_copy(&m, x.node, bl_make_wide(&m, x.term, size), trace));
}
