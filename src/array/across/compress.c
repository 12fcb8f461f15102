/* Counting and listing the true entries of a mask. */
#include "array/across/across.h"
#include "base/memory.h"

#include <stdatomic.h>

enum { PIECE = 1 << 16 };

typedef struct job {
    const uint8_t *mask;
    size_t size;
    atomic_size_t total;
    size_t *ends; /* NULL, or for each piece its count, and later where its indices end */
    uint32_t *out;
} job;

static size_t piece_count(size_t size) { return (size + PIECE - 1) / PIECE; }

static bl_status count_piece(void *user, size_t piece, uint32_t worker) {
    (void)worker;
    job *j = user;
    uint32_t count = 0;
    for (size_t i = piece * PIECE, end = BL_MIN(i + PIECE, j->size); i < end; i++) count += j->mask[i] != 0;
    if (j->ends) j->ends[piece] = count;
    else j->total += count;
    return BL_OK;
}

/* Writes every index and keeps only the true ones, which spares a branch that cannot be predicted. */
static bl_status list_piece(void *user, size_t piece, uint32_t worker) {
    (void)worker;
    const job *j = user;
    const uint8_t *mask = j->mask;
    uint32_t *out = j->out;
    size_t at = piece ? j->ends[piece - 1] : 0, end = j->ends[piece], size = j->size;
    for (size_t i = piece * PIECE; at < end && i < size; i++) {
        out[at] = (uint32_t)i;
        at += mask[i] != 0;
    }
    return BL_OK;
}

size_t bl_across_count(bl_pool *pool, const uint8_t *mask, size_t size) {
    job j = {.mask = mask, .size = size};
    (void)bl_pool_run(pool, piece_count(size), count_piece, &j); /* no piece fails */
    return j.total;
}

bl_status bl_across_compress(uint32_t *out, bl_pool *pool, const uint8_t *mask, size_t size) {
    size_t pieces = piece_count(size);
    job j = {.mask = mask, .size = size, .ends = BL_ALLOC(size_t, pieces), .out = out};
    if (!j.ends) return BL_NO_MEMORY;
    bl_status status = bl_pool_run(pool, pieces, count_piece, &j);
    for (size_t i = 1; i < pieces; i++) j.ends[i] += j.ends[i - 1];
    if (status == BL_OK) status = bl_pool_run(pool, pieces, list_piece, &j);
    bl_free(j.ends);
    return status;
}
