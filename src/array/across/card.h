/* The operations of across.h on the card's memory, which must be as bl_cuda_work_bind asks. Each is queued on
 * the stream, and has the same bits in every run; a sum or a product of floats may differ from the host's in
 * its last ones. Sizes are below 2^31.
 *
 * `context` gives the disk cache. Any thread may call these, with or without the graph's lock. */
#pragma once

#include "array/across/across.h"

#include <backlight/core.h>

bl_status bl_card_reduce(void *out, bl_context *context, bl_combiner combiner, bl_element element,
                         const void *in, bl_blocks blocks);
bl_status bl_card_scan(void *out, bl_context *context, bl_combiner combiner, bl_element element,
                       const void *in, bl_blocks blocks, uint32_t flags);

/* `out` is one number on the card. */
bl_status bl_card_count(uint32_t *out, bl_context *context, const uint8_t *mask, size_t size);

/* `out` has room for `room` indices, and any more are dropped. */
bl_status bl_card_compress(uint32_t *out, size_t room, bl_context *context, const uint8_t *mask, size_t size);

bl_status bl_card_sort(void *sorted, uint32_t *order, bl_context *context, bl_element element, const void *in,
                       size_t size, size_t block, bool descending);

/* Frees their code. */
void bl_card_forget(void);
