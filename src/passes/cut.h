/* Cutting a kernel into the stages of a wavefront.
 *
 * The kernel takes only its element. It is cut at each call to a function without a body, which must stand
 * at the top level of one loop that is at the kernel's top level, or of a kernel without such a loop.
 * The values that are live across a cut become the columns of a queue: 32-bit words, column c of entry i
 * at [c × stride + i]. A driver answers each call, for the whole queue at once, between two stages:
 *
 *     start       on new elements: appends them to the next queue, ready for the first call
 *     resume k    on the queue, once call k is answered: readies call k + 1, in place
 *     resume last likewise, but appends the entries that go round again to the next queue, whose length the
 *                 driver has zeroed, and the rest to the finished queue
 *     finish      on the finished queue: runs what follows the loop
 *
 * Where elements run in order, the next queue can be the queue itself, which is then packed in place. */
#pragma once

#include "ir/ir.h"

/* The handles of private buffers. `counts` holds the lengths of the next queue and of the finished. */
typedef struct bl_queues {
    uint32_t queue, next, finished, counts;
    uint32_t stride;
    bool in_blocks; /* a queue has any length: each `stride` entries, a power of two, lie as a queue of their
                       own */
} bl_queues;

typedef struct bl_cut {
    const bl_inst *call;      /* in the kernel */
    uint32_t request, answer; /* the first columns of its arguments and of its results */
    bl_func *resume;
} bl_cut;

typedef struct bl_wavefront {
    bl_func *start, *finish;
    BL_LIST(bl_cut) cuts;
    uint32_t columns, finished_columns;
} bl_wavefront;

/* Adds the stages, which are scalar kernels, to `module`. Throws BL_UNSUPPORTED for any other shape. */
bl_wavefront bl_cut_kernel(bl_module *module, const bl_func *kernel, bl_queues queues);
