/* Operations across the elements of raw memory. Each gives the same bits at any thread count.
 *
 * `pool` may be NULL. Outputs must not overlap inputs. A bool is a byte that holds 0 or 1. */
#pragma once

#include "base/pool.h"
#include "ir/ir.h"

typedef struct bl_element {
    bl_type type;
    bool is_signed; /* matters only for integers */
} bl_element;

/* Integers wrap, and floats combine as doubles. MIN and MAX pass over NaN. AND and OR take bools and
 * integers; the others take integers and floats. */
typedef enum bl_combiner {
    BL_COMBINE_ADD,
    BL_COMBINE_MUL,
    BL_COMBINE_MIN,
    BL_COMBINE_MAX,
    BL_COMBINE_AND,
    BL_COMBINE_OR,
} bl_combiner;

/* Memory seen as a row-major [outer][length][inner], whose middle axis is cut into blocks of `block`
 * elements. The last block may be shorter. A flat array has outer = inner = 1, and to treat it whole, block =
 * length. */
typedef struct bl_blocks {
    size_t outer, length, inner, block;
} bl_blocks;

static inline bl_blocks bl_flat_blocks(size_t length, size_t block) {
    return (bl_blocks){.outer = 1, .length = length, .inner = 1, .block = block};
}

/* How many blocks lie along the axis. `block` must not be 0. */
static inline size_t bl_block_count(bl_blocks blocks) {
    return blocks.length / blocks.block + (blocks.length % blocks.block != 0);
}

/* Fails with BL_INVALID unless the combiner takes that type. */
bl_status bl_combiner_check(bl_combiner combiner, bl_element element);

/* The bits, zero-extended, of what no elements combine to. */
uint64_t bl_combiner_identity(bl_combiner combiner, bl_element element);

/* The functions below fail with BL_INVALID (a block of 0, or as bl_combiner_check) or BL_NO_MEMORY. */

/* Combines each block. `out` is [outer][bl_block_count][inner], so empty if `length` is 0. */
bl_status bl_across_reduce(void *out, bl_pool *pool, bl_combiner combiner, bl_element element, const void *in,
                           bl_blocks blocks);

enum bl_scan_flags {
    BL_SCAN_EXCLUSIVE = 1 << 0, /* an element is left out of its own result */
    BL_SCAN_REVERSE = 1 << 1,   /* from the end of each block */
};

/* Gives each element the combination of its block up to there. `out` is shaped as `in`. */
bl_status bl_across_scan(void *out, bl_pool *pool, bl_combiner combiner, bl_element element, const void *in,
                         bl_blocks blocks, uint32_t flags);

/* How many of the bools are true. */
size_t bl_across_count(bl_pool *pool, const uint8_t *mask, size_t size);

/* The indices of the true ones, rising. `out` has room for bl_across_count of them; size <= 2^32. */
bl_status bl_across_compress(uint32_t *out, bl_pool *pool, const uint8_t *mask, size_t size);

/* Sorts each block of a flat array, stably in either direction; size <= 2^32. -0 equals +0, and NaN is
 * greater than any number. `sorted` gets the elements, and `order` their indices in the whole of `in`; either
 * may be NULL. */
bl_status bl_across_sort(void *sorted, uint32_t *order, bl_pool *pool, bl_element element, const void *in,
                         size_t size, size_t block, bool descending);
