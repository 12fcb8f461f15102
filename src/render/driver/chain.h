/* Kernels that run one after another on a thread, each cut into a wavefront of its own. One appends records
 * to a list, and a later one runs over that list. So work with several loops stays a wavefront, and what has
 * ended takes no lane. */
#pragma once

#include "render/driver/wavefront.h"

/* What a step runs over: BL_OVER_PATHS, or the records of a list. */
enum { BL_OVER_PATHS };
#define BL_OVER_LIST(k) (1 + (k))

typedef struct bl_chain_step {
    const char *kernel; /* NULL after the last */
    uint32_t over;
    bool differentiates; /* its name gets "_forward" or "_backward". To the others no parameter is active */
} bl_chain_step;

typedef struct bl_chain {
    bl_chain_step steps[BL_MOST_STEPS];
    size_t list_bytes[BL_LIST_COUNT];     /* the most that one path adds to each list */
    bl_span tables[BL_EXTRA_TABLE_COUNT]; /* shared by all threads, from BL_HANDLE_EXTRA_0 on */
} bl_chain;

/* Borrows the worker's lists from the context, to which the caller gives them back. */
bl_status bl_chain_equip(bl_worker *worker, const bl_chain *chain, bl_context *context);

/* Takes those paths through every step. `codes` has each step's. */
bl_status bl_chain_run(bl_worker *worker, const bl_chain *chain, bl_kept_code *const *codes, uint32_t first,
                       uint32_t end);
