#include "array/record.h"

#include "array/trace.h"

#include <math.h>

#define FLOAT_ROW(name, ...) \
    case BL_OP_##name: return KTH(__VA_ARGS__, K(0), K(0), );
#define KTH(first, second, third, ...) (k == 0 ? (first) : k == 1 ? (second) : (third))
#define RCP(x) F(div, K(1), x)
#define SQUARE(x) F(mul, x, x)
#define SIGN(x) F(copysign, K(1), x)

enum { RESULT = 3, SAVED_COUNT }; /* a node saves a, b, c and r */

/* Reads a formula as the set of saved values that it uses. It is empty only for K(0). */
static uint32_t needs(bl_op op, uint32_t k) {
    const uint32_t a = 1 << 0, b = 1 << 1, r = 1 << RESULT, constant = 1 << SAVED_COUNT;
    switch (op) {
    case BL_OP_select: return k == 0 ? 0 : a;
#define K(x) ((x) != 0 ? constant : 0)
#define EITHER(x, y, ...) ((x) | (y))
#define F(name, ...) EITHER(__VA_ARGS__, 0, )
#define FLOAT(name, args, value, llvm, ...) FLOAT_ROW(name, __VA_ARGS__)
#define MATH(name, args, ...) FLOAT_ROW(name, __VA_ARGS__)
#include "ir/ops.def"
#undef K
#undef F
    default: return 0;
    }
}

static bl_term *partial(bl_maker *m, const bl_node *node, uint32_t k) {
    bl_term *a = node->saved[0], *b = node->saved[1], *r = node->saved[RESULT];
    switch ((bl_op)node->detail) {
#define K(x) bl_make_number(m, node->type, x)
#define F(name, ...) BL_MAKE(m, name, __VA_ARGS__)
#define FLOAT(name, args, value, llvm, ...) FLOAT_ROW(name, __VA_ARGS__)
#define MATH(name, args, ...) FLOAT_ROW(name, __VA_ARGS__)
#include "ir/ops.def"
    default: return NULL;
    }
}

/* An elementwise operation is its own transpose. */
static bl_term *pass(bl_maker *m, const bl_node *node, uint32_t k, bl_term *derivative) {
    if (!derivative) return NULL;
    if (node->detail != BL_OP_select) return bl_make_scaled(m, derivative, partial(m, node, k));
    bl_term *zero = bl_make_bits(m, node->type, 0);
    return BL_MAKE(m, select, node->saved[0], k == 1 ? derivative : zero, k == 1 ? zero : derivative);
}

static bl_term *forward(const bl_turn *turn) {
    bl_term *total = NULL;
    for (uint32_t k = 0; k < turn->node->edge_count; k++)
        total = bl_make_plus(turn->m, total, pass(turn->m, turn->node, k, bl_tangent(turn, k)));
    return total;
}

static void backward(const bl_turn *turn, bl_term *gradient) {
    for (uint32_t k = 0; k < turn->node->edge_count; k++) {
        bl_node *from = bl_operand(turn, k);
        if (from) bl_accumulate(turn->m, from, pass(turn->m, turn->node, k, gradient), turn->node->size);
    }
}

bl_taped bl_record(bl_maker *m, bl_op op, bl_taped operands[3]) {
    static const bl_rule rule = {.forward = forward, .backward = backward};
    uint32_t count = (uint32_t)bl_ops[op].arg_count, needed = 0;
    for (uint32_t k = 0; k < count; k++) {
        uint32_t own = operands[k].node ? needs(op, k) : 0;
        if (!own) operands[k].node = NULL;
        needed |= own;
    }
    uint64_t trace = needed ? bl_trace_place(m, operands, count) : 0;
    bl_term *values[SAVED_COUNT] = {operands[0].term, operands[1].term, operands[2].term};
    values[RESULT] = bl_make_op(m, op, values);
    if (!needed || !values[RESULT]) return bl_untaped(values[RESULT]);

    bl_node *node =
        bl_node_make(m, &(bl_node_form){&rule, values[RESULT], trace, op, count, SAVED_COUNT, 0, 0});
    for (uint32_t k = 0; k < count; k++) bl_node_link(node, k, operands[k].node);
    for (uint32_t i = 0; node && i < SAVED_COUNT; i++)
        if (needed >> i & 1) node->saved[i] = bl_term_retain(values[i]);
    return (bl_taped){values[RESULT], node};
}

static bl_term *copy_forward(const bl_turn *turn) {
    return bl_make_cast(turn->m, BL_OP_convert, turn->node->type, bl_tangent(turn, 0));
}

static void copy_backward(const bl_turn *turn, bl_term *gradient) {
    bl_node *from = bl_operand(turn, 0);
    if (from)
        bl_accumulate(turn->m, from, bl_make_cast(turn->m, BL_OP_convert, from->type, gradient),
                      turn->node->size);
}

bl_taped bl_record_copy(bl_maker *m, bl_node *from, bl_term *value, uint64_t trace) {
    static const bl_rule rule = {.forward = copy_forward, .backward = copy_backward};
    if (!from) return bl_untaped(value);
    bl_node *node = bl_node_make(m, &(bl_node_form){&rule, value, trace, .edge_count = 1});
    bl_node_link(node, 0, from);
    return (bl_taped){value, node};
}

bl_taped bl_record_convert(bl_maker *m, bl_type type, bl_taped x) {
    uint64_t trace = bl_trace_place(m, &x, 1);
    return bl_record_copy(m, x.node, bl_make_cast(m, BL_OP_convert, type, x.term), trace);
}

bl_taped bl_record_refusal(bl_maker *m, bl_term *value, const bl_taped *operands, uint32_t count,
                           uint64_t trace, const char *cause) {
    if (!bl_any_attached(operands, count)) return bl_untaped(value);
    bl_node *node =
        bl_node_refusing(m, (bl_node_form){.value = value, .trace = trace, .edge_count = count}, cause);
    for (uint32_t k = 0; k < count; k++) bl_node_link(node, k, operands[k].node);
    return (bl_taped){value, node};
}
