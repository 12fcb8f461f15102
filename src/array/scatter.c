/* Writing arrays by index. Where lanes meet, the derivative goes to the one whose value is left. */
#include "array/record.h"
#include "array/trace.h"

/* Edge 0 is the target and the others are the values. Only a minimum or a maximum saves the last two. */
enum { INDEX, MASK, VALUE, RESULT, SAVED_COUNT };

static bl_scatter scatter_like(const bl_node *node, bl_term *const *values, bl_term *mask) {
    bl_write_kind kind = node->detail == BL_WRITE_ADD ? BL_WRITE_ADD : BL_WRITE_STORE;
    return (bl_scatter){kind, values, node->edge_count - 1, node->saved[INDEX], .mask = mask};
}

/* The lanes that may have left their value. */
static bl_term *contenders(bl_maker *m, const bl_node *node) {
    bl_term *mask = node->saved[MASK];
    if (!node->saved[RESULT]) return mask;
    bl_term *left = bl_make_gather(m, node->saved[RESULT], node->saved[INDEX], mask);
    return bl_make_both(m, mask, BL_MAKE(m, eq, left, node->saved[VALUE]));
}

static bl_term *winners(bl_maker *m, const bl_node *node, bl_term *mask, size_t lanes) {
    if (lanes == 1) return mask;
    bl_term *index = node->saved[INDEX], *lane = bl_make_counter(m, lanes);
    bl_term *owners = bl_make_scatter(m, bl_make_zeros(m, BL_I32, node->size / (node->edge_count - 1)),
                                      &(bl_scatter){BL_WRITE_STORE, &lane, 1, index, .mask = mask});
    return bl_make_both(m, mask, BL_MAKE(m, ieq, bl_make_gather(m, owners, index, mask), lane));
}

static bl_term *forward(const bl_turn *turn) {
    bl_maker *m = turn->m;
    const bl_node *node = turn->node;
    bl_term *tangents[1 + BL_MAX_PACKET] = {0};
    for (uint32_t k = 0; k < node->edge_count; k++)
        tangents[k] = bl_tangent(turn, k) ? bl_tangent(turn, k) : bl_make_bits(m, node->type, 0);
    bl_scatter scatter = scatter_like(node, tangents + 1, contenders(m, node));
    return bl_make_scatter(m, bl_make_wide(m, tangents[0], node->size), &scatter);
}

static void give_to_values(const bl_turn *turn, bl_term *gradient, bl_term *mask) {
    bl_maker *m = turn->m;
    const bl_node *node = turn->node;
    uint32_t count = node->edge_count - 1;
    size_t lanes = bl_term_size(node->saved[INDEX]);
    bl_term *parts[BL_MAX_PACKET];
    if (node->detail != BL_WRITE_ADD) mask = winners(m, node, mask, lanes);
    if (!BL_MAKER_TRY(m, bl_term_gather(parts, count, gradient, node->saved[INDEX], mask))) return;
    for (uint32_t k = 0; k < count; k++)
        bl_accumulate(m, bl_operand(turn, k + 1), bl_keep(m, parts[k]), lanes);
}

static void backward(const bl_turn *turn, bl_term *gradient) {
    bl_maker *m = turn->m;
    const bl_node *node = turn->node;
    bl_term *mask = contenders(m, node), *zeros[BL_MAX_PACKET];
    gradient = bl_make_wide(m, gradient, node->size);
    bool wanted = false;
    for (uint32_t k = 1; k < node->edge_count; k++) {
        wanted |= bl_operand(turn, k) != NULL;
        zeros[k - 1] = bl_make_bits(m, node->type, 0);
    }
    if (wanted) give_to_values(turn, gradient, mask);
    if (!bl_operand(turn, 0)) return;
    bl_scatter erase = scatter_like(node, zeros, mask);
    if (node->detail != BL_WRITE_ADD) gradient = bl_make_scatter(m, gradient, &erase);
    bl_accumulate(m, bl_operand(turn, 0), gradient, node->size);
}

static bl_node *record(bl_maker *m, bl_term *result, const bl_taped *operands, const bl_scatter *scatter) {
    static const bl_rule rule = {.forward = forward, .backward = backward};
    uint32_t count = scatter->count + 1;
    bool chooses = scatter->kind == BL_WRITE_MIN || scatter->kind == BL_WRITE_MAX;
    const char *cause = NULL;
    if (bl_flow_tracing()) cause = "a scatter from inside its own loop or branch";
    else if (scatter->kind == BL_WRITE_MUL) cause = "a scattered product";
    else if (chooses && scatter->count > 1) cause = "a scattered minimum or maximum of packets";
    if (cause) return bl_record_refusal(m, result, operands, count, bl_trace_serial(), cause).node;

    bl_node *node =
        bl_node_make(m, &(bl_node_form){&rule, result, 0, scatter->kind, count, SAVED_COUNT, 0, 0});
    if (!node) return NULL;
    size_t lanes = bl_wider(bl_term_size(scatter->index), scatter->mask);
    for (uint32_t k = 0; k < scatter->count; k++) lanes = bl_wider(lanes, scatter->values[k]);
    for (uint32_t k = 0; k < count; k++) bl_node_link(node, k, operands[k].node);
    node->saved[INDEX] = bl_term_retain(bl_make_wide(m, scatter->index, lanes));
    node->saved[MASK] = bl_term_retain(scatter->mask);
    node->saved[VALUE] = bl_term_retain(chooses ? scatter->values[0] : NULL);
    node->saved[RESULT] = bl_term_retain(chooses ? result : NULL);
    return node;
}

/* Adds the values to `scatter`, runs it, and finishes the maker. */
static bl_status finish(bl_maker *m, bl_array **target, bl_array **previous, bl_scatter scatter,
                        bl_array *const *values) {
    bl_array_type type = (*target)->type;
    bl_taped operands[1 + BL_MAX_PACKET] = {bl_take(m, *target)};
    bl_term *terms[BL_MAX_PACKET], *found = NULL;
    for (uint32_t k = 0; k < scatter.count; k++) {
        bl_expect_type(m, values[k], type, "a scattered value");
        operands[k + 1] = bl_trace_lift(m, bl_take(m, values[k]));
        terms[k] = operands[k + 1].term;
    }
    scatter.values = terms;
    bool attached = bl_any_attached(operands, scatter.count + 1);
    if (attached && previous)
        BL_MAKER_FAIL(m, BL_UNSUPPORTED,
                      "cannot differentiate an atomic step that gives what was there before");

    bl_term *written = bl_term_retain(operands[0].term);
    (void)BL_MAKER_TRY(m, bl_term_scatter(&written, previous ? &found : NULL, &scatter));
    written = bl_keep(m, written);
    if (previous) *previous = bl_wrap(m, type, bl_untaped(bl_keep(m, found)));
    if (written == operands[0].term && !bl_trace_wrote(written)) /* no lane is on */
        return bl_finish_all(m, previous, previous != NULL);
    bl_node *node = attached && written ? record(m, written, operands, &scatter) : NULL;
    bl_array *result = bl_wrap(m, type, (bl_taped){written, node});
    bl_trace_note_write(m, result, operands[0]);
    if (m->status == BL_OK) {
        bl_array *old = *target;
        *target = result;
        result = old;
    }
    bl_array_release(result);
    return bl_finish_all(m, previous, previous != NULL);
}

static bl_status scatter(bl_array **target, bl_array **previous, bl_scatter form, bl_array *const *values,
                         const bl_array *index, const bl_array *mask) {
    bl_maker m;
    bl_maker_begin(&m);
    form.index = bl_take_index(&m, index);
    form.mask = bl_take_mask(&m, mask);
    size_t lanes = bl_wider(bl_wider(bl_array_size(index), form.mask), form.expected);
    for (uint32_t k = 0; k < form.count; k++) lanes = bl_wider(lanes, values[k]->term);
    form.mask = bl_make_both(&m, form.mask, bl_running_lanes(lanes));
    return finish(&m, target, previous, form, values);
}

static bl_status kind_of(bl_write_kind *out, bl_reduce_op op, bl_array_type type) {
    bool is_unsigned = bl_holds_integers(type) && !bl_holds_signed(type), logical = op >= BL_REDUCE_AND;
    switch (op) {
    case BL_REDUCE_NONE: *out = BL_WRITE_STORE; return BL_OK;
    case BL_REDUCE_ADD: *out = BL_WRITE_ADD; break;
    case BL_REDUCE_MUL: *out = BL_WRITE_MUL; break;
    case BL_REDUCE_MIN: *out = is_unsigned ? BL_WRITE_UMIN : BL_WRITE_MIN; break;
    case BL_REDUCE_MAX: *out = is_unsigned ? BL_WRITE_UMAX : BL_WRITE_MAX; break;
    case BL_REDUCE_AND: *out = BL_WRITE_AND; break;
    case BL_REDUCE_OR: *out = BL_WRITE_OR; break;
    default: return bl_fail(BL_INVALID, "there is no reduction %d", (int)op);
    }
    if (logical ? !bl_holds_floats(type) : type != BL_ARRAY_BOOL) return BL_OK;
    return bl_fail(BL_INVALID, "%s reduction cannot scatter into %s", logical ? "a logical" : "an arithmetic",
                   bl_array_type_name(type));
}

bl_status bl_array_scatter_packet(bl_array **target, bl_reduce_op op, bl_array *const *values, size_t count,
                                  bl_array *index, bl_array *mask) {
    if (count == 0 || count > BL_MAX_PACKET)
        return bl_fail(BL_INVALID, "a packet has 1 to %d elements, not %zu", BL_MAX_PACKET, count);
    bl_scatter form = {.count = (uint32_t)count};
    BL_TRY(kind_of(&form.kind, op, (*target)->type));
    return scatter(target, NULL, form, values, index, mask);
}

bl_status bl_array_scatter(bl_array **target, bl_reduce_op op, bl_array *value, bl_array *index,
                           bl_array *mask) {
    return bl_array_scatter_packet(target, op, &value, 1, index, mask);
}

bl_status bl_array_fetch_add(bl_array **out, bl_array **target, bl_array *value, bl_array *index,
                             bl_array *mask) {
    bl_scatter form = {.count = 1};
    *out = NULL;
    BL_TRY(kind_of(&form.kind, BL_REDUCE_ADD, (*target)->type));
    return scatter(target, out, form, &value, index, mask);
}

bl_status bl_array_exchange(bl_array **out, bl_array **target, bl_array *value, bl_array *index,
                            bl_array *mask) {
    return scatter(target, out, (bl_scatter){.kind = BL_WRITE_STORE, .count = 1}, &value, index, mask);
}

bl_status bl_array_compare_exchange(bl_array **out, bl_array **target, bl_array *expected, bl_array *value,
                                    bl_array *index, bl_array *mask) {
    *out = NULL;
    if (expected->type != (*target)->type)
        return bl_fail(BL_INVALID, "the expected value must be of type %s, not %s",
                       bl_array_type_name((*target)->type), bl_array_type_name(expected->type));
    bl_scatter form = {.kind = BL_WRITE_SWAP_IF, .count = 1, .expected = expected->term};
    return scatter(target, out, form, &value, index, mask);
}

bl_status bl_array_write(bl_array **array, size_t index, bl_array_number value) {
    size_t size = bl_array_size(*array);
    if (index >= size)
        return bl_fail(BL_OUT_OF_RANGE, "index %zu is out of range for an array of size %zu", index, size);
    bl_array *element;
    BL_TRY(bl_array_literal(&element, (*array)->type, value, 1));
    bl_maker m;
    bl_maker_begin(&m);
    bl_scatter form = {.kind = BL_WRITE_STORE, .count = 1, .index = bl_make_bits(&m, BL_I32, index)};
    bl_status status = finish(&m, array, NULL, form, &element);
    bl_array_release(element);
    return status;
}
