/* Reductions and scans, as lazy terms that across/ fills, and their derivatives. */
#include "array/across/card.h"
#include "array/record.h"
#include "array/trace.h"

#include <math.h>

typedef struct job {
    bl_combiner combiner;
    bl_element element;
    bl_blocks blocks;
    uint32_t flags; /* of a scan */
    bool finds_nans;
} job;

enum { OPERAND, RESULT, SAVED_COUNT }; /* a sum saves neither */
enum { LONG_SUM = 4096 };

static size_t size_of(bl_blocks blocks) { return blocks.outer * blocks.length * blocks.inner; }

static size_t reduced_size(bl_blocks blocks) { return blocks.outer * bl_block_count(blocks) * blocks.inner; }

static bool is_nan_at(bl_type type, const void *data, size_t i) {
    if (type == BL_F16) return (((const uint16_t *)data)[i] & 0x7fff) > 0x7c00;
    return type == BL_F32 ? isnan(((const float *)data)[i]) : isnan(((const double *)data)[i]);
}

/* Gives `count` if there is none. */
static size_t first_nan(bl_type type, const void *data, size_t count) {
    size_t i = 0;
    while (i < count && !is_nan_at(type, data, i)) i++;
    return i;
}

static bl_status check_for_new_nan(const job *j, const void *out, size_t count, const void *in) {
    if (!j->finds_nans) return BL_OK;
    size_t found = first_nan(j->element.type, out, count), size = size_of(j->blocks);
    if (found == count || first_nan(j->element.type, in, size) < size) return BL_OK;
    return bl_fail(BL_INVALID, "a NaN was made here, in element %zu", found);
}

static bl_status run_reduce(bl_span out, const bl_span *operands, const void *settings, bl_pool *pool) {
    const job *j = settings;
    BL_TRY(bl_across_reduce(out.data, pool, j->combiner, j->element, operands[0].data, j->blocks));
    return check_for_new_nan(j, out.data, reduced_size(j->blocks), operands[0].data);
}

static bl_status run_scan(bl_span out, const bl_span *operands, const void *settings, bl_pool *pool) {
    const job *j = settings;
    BL_TRY(bl_across_scan(out.data, pool, j->combiner, j->element, operands[0].data, j->blocks, j->flags));
    return check_for_new_nan(j, out.data, size_of(j->blocks), operands[0].data);
}

static bl_status reduce_on_card(bl_span out, const bl_span *operands, const void *settings,
                                bl_context *context) {
    const job *j = settings;
    return bl_card_reduce(out.data, context, j->combiner, j->element, operands[0].data, j->blocks);
}

static bl_status scan_on_card(bl_span out, const bl_span *operands, const void *settings,
                              bl_context *context) {
    const job *j = settings;
    return bl_card_scan(out.data, context, j->combiner, j->element, operands[0].data, j->blocks, j->flags);
}

static bool is_whole(bl_blocks blocks) {
    return blocks.outer == 1 && blocks.inner == 1 && blocks.block >= blocks.length;
}

static bl_term *make_host(bl_maker *m, const job *j, bool scans, bl_term *x) {
    bl_blocks blocks = j->blocks;
    size_t size = scans ? size_of(blocks) : reduced_size(blocks);
    if (size == 0) return bl_make_zeros(m, j->element.type, 0);
    x = bl_make_wide(m, x, size_of(blocks));
    bl_host_job host = {scans ? "scan" : "reduce", scans ? run_scan : run_reduce, &x, 1, j, sizeof(*j), NULL};
    if (!j->finds_nans) host.run_on_card = scans ? scan_on_card : reduce_on_card;
    bl_term *made;
    return BL_MAKER_TRY(m, bl_term_host(&made, j->element.type, size, &host)) ? bl_keep(m, made) : NULL;
}

static bl_term *make_reduce(bl_maker *m, job j, bl_combiner combiner, bl_term *x) {
    j.combiner = combiner;
    /* A sum in a kernel pays by fusing with its operand. Over plain memory the host's is faster. */
    bool in_memory =
        x && bl_term_state_of(x) == BL_TERM_EVALUATED &&
        (bl_term_size(x) >= LONG_SUM || (bl_term_device(x) == BL_DEVICE_CUDA && j.blocks.length > 1));
    /* Only the host looks for NaNs, and it cannot read what is being traced. */
    bool watched = j.finds_nans && x && !bl_term_is_traced(x);
    if (combiner != BL_COMBINE_ADD || !is_whole(j.blocks) || j.blocks.length == 0 || in_memory || watched)
        return make_host(m, &j, false, x);
    return bl_make_sum(m, bl_make_wide(m, x, j.blocks.length));
}

static bl_term *make_scan(bl_maker *m, job j, uint32_t flags, bl_term *x) {
    j.flags = flags;
    return make_host(m, &j, true, x);
}

/* Gives each element what `y` has for its block. */
static bl_term *spread(bl_maker *m, bl_blocks blocks, bl_term *y) {
    if (!y || bl_term_size(y) == 1) return y;
    bl_term *i = bl_make_counter(m, size_of(blocks)), *inner = bl_make_bits(m, BL_I32, blocks.inner);
    bl_term *block = bl_make_bits(m, BL_I32, blocks.block), *length = bl_make_bits(m, BL_I32, blocks.length);
    bl_term *row = blocks.inner == 1 ? i : BL_MAKE(m, udiv, i, inner), *index;
    if (blocks.outer == 1 || blocks.length % blocks.block == 0) {
        index = BL_MAKE(m, udiv, row, block);
    } else {
        bl_term *first =
            BL_MAKE(m, imul, BL_MAKE(m, udiv, row, length), bl_make_bits(m, BL_I32, bl_block_count(blocks)));
        index = BL_MAKE(m, iadd, first, BL_MAKE(m, udiv, BL_MAKE(m, urem, row, length), block));
    }
    if (blocks.inner > 1)
        index = BL_MAKE(m, iadd, BL_MAKE(m, imul, index, inner), BL_MAKE(m, urem, i, inner));
    return bl_make_gather(m, y, index, NULL);
}

/* Scales a derivative at each element by the slope of its block's result. */
static bl_term *weigh(bl_maker *m, const bl_node *node, bl_term *derivative) {
    const job *j = bl_node_data(node);
    bl_term *x = node->saved[OPERAND];
    if (j->combiner == BL_COMBINE_ADD) return derivative;
    if (j->combiner != BL_COMBINE_MUL)
        return bl_make_masked(m, BL_MAKE(m, eq, x, spread(m, j->blocks, node->saved[RESULT])), derivative);
    /* The product of the others, found without dividing by an element that may be zero. */
    bl_term *before = make_scan(m, *j, BL_SCAN_EXCLUSIVE, x);
    bl_term *after = make_scan(m, *j, BL_SCAN_EXCLUSIVE | BL_SCAN_REVERSE, x);
    return bl_make_scaled(m, derivative, BL_MAKE(m, mulz, before, after));
}

static bl_term *reduce_forward(const bl_turn *turn) {
    const job *j = bl_node_data(turn->node);
    return make_reduce(turn->m, *j, BL_COMBINE_ADD, weigh(turn->m, turn->node, bl_tangent(turn, 0)));
}

static void reduce_backward(const bl_turn *turn, bl_term *gradient) {
    const job *j = bl_node_data(turn->node);
    if (!bl_operand(turn, 0)) return;
    bl_accumulate(turn->m, bl_operand(turn, 0),
                  weigh(turn->m, turn->node, spread(turn->m, j->blocks, gradient)), 1);
}

static bl_term *scan_forward(const bl_turn *turn) {
    const job *j = bl_node_data(turn->node);
    return make_scan(turn->m, *j, j->flags, bl_tangent(turn, 0));
}

static void scan_backward(const bl_turn *turn, bl_term *gradient) {
    const job *j = bl_node_data(turn->node);
    bl_accumulate(turn->m, bl_operand(turn, 0), make_scan(turn->m, *j, j->flags ^ BL_SCAN_REVERSE, gradient),
                  1);
}

static bl_taped record(bl_maker *m, const bl_rule *rule, const job *j, bl_taped x, bl_term *result) {
    if (!x.node) return bl_untaped(result);
    bl_node *node =
        bl_node_make(m, &(bl_node_form){rule, result, x.node->trace, 0, 1, SAVED_COUNT, 0, sizeof(job)});
    if (!node) return bl_untaped(NULL);
    bl_node_link(node, 0, x.node);
    *(job *)bl_node_data(node) = *j;
    if (j->combiner != BL_COMBINE_ADD) {
        node->saved[OPERAND] = bl_term_retain(x.term);
        node->saved[RESULT] = bl_term_retain(result);
    }
    return (bl_taped){result, node};
}

static bl_status describe(job *j, bl_reduce_op op, const bl_array *array, const bl_array_blocks *blocks) {
    if (op < BL_REDUCE_ADD || op > BL_REDUCE_OR)
        return bl_fail(BL_INVALID, "there is no reduction %d", (int)op);
    size_t size = bl_array_size(array), covered;
    *j = (job){.combiner = (bl_combiner)(BL_COMBINE_ADD + (op - BL_REDUCE_ADD)),
               .element = {bl_stored_as(array->type), bl_holds_signed(array->type)},
               .blocks = bl_flat_blocks(size, BL_MAX(size, 1))};
    j->finds_nans = bl_is_float(j->element.type) && bl_graph_flag_is_set(BL_GRAPH_FIND_NANS);
    BL_TRY(bl_combiner_check(j->combiner, j->element));
    if (!blocks) return BL_OK;
    if (blocks->block == 0) return bl_fail(BL_INVALID, "a block must have at least one element");
    if (__builtin_mul_overflow(blocks->outer, blocks->length, &covered) ||
        __builtin_mul_overflow(covered, blocks->inner, &covered) || covered != size)
        return bl_fail(BL_INVALID, "an array of size %zu is not %zu by %zu by %zu", size, blocks->outer,
                       blocks->length, blocks->inner);
    size_t block = BL_MIN(blocks->block, BL_MAX(blocks->length, 1));
    j->blocks = (bl_blocks){blocks->outer, blocks->length, blocks->inner, block};
    return BL_OK;
}

bl_status bl_array_reduce(bl_array **out, bl_reduce_op op, bl_array *array, const bl_array_blocks *blocks) {
    static const bl_rule rule = {.forward = reduce_forward, .backward = reduce_backward};
    job j;
    *out = NULL;
    BL_TRY(describe(&j, op, array, blocks));
    if (j.blocks.block == 1 && j.blocks.length > 0) return bl_array_apply(out, BL_ARRAY_COPY, &array);
    bl_maker m;
    bl_maker_begin(&m);
    bl_taped x = bl_take(&m, array);
    bl_term *result = !blocks && j.blocks.length == 0
                          ? bl_make_bits(&m, j.element.type, bl_combiner_identity(j.combiner, j.element))
                          : make_reduce(&m, j, j.combiner, x.term);
    return bl_finish_with(&m, out, array->type, record(&m, &rule, &j, x, result));
}

bl_status bl_array_scan(bl_array **out, bl_reduce_op op, bl_array *array, const bl_array_blocks *blocks,
                        uint32_t flags) {
    static const bl_rule rule = {.forward = scan_forward, .backward = scan_backward};
    job j;
    *out = NULL;
    BL_TRY(describe(&j, op, array, blocks));
    j.flags = (flags & BL_ARRAY_EXCLUSIVE ? BL_SCAN_EXCLUSIVE : 0) |
              (flags & BL_ARRAY_REVERSE ? BL_SCAN_REVERSE : 0);
    bl_maker m;
    bl_maker_begin(&m);
    bl_taped x = bl_take(&m, array);
    bl_term *result = make_scan(&m, j, j.flags, x.term);
    return bl_finish_with(&m, out, array->type,
                          op == BL_REDUCE_ADD ? record(&m, &rule, &j, x, result)
                                              : bl_record_refusal(&m, result, &x, 1, 0,
                                                                  "a running product, minimum or maximum"));
}
