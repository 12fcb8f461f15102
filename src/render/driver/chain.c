#include "render/driver/chain.h"

#include <string.h>

/* Enough paths to keep the queues full, and few enough for their records to stay in the cache. */
enum { PATHS_AT_ONCE = 4096 };

bl_status bl_chain_equip(bl_worker *w, const bl_chain *chain, bl_context *context) {
    size_t bytes = 0;
    for (int k = 0; k < BL_LIST_COUNT; k++) bytes += chain->list_bytes[k] * PATHS_AT_ONCE;
    w->lists = bl_context_borrow(context, bytes);
    if (!w->lists.data) return BL_NO_MEMORY;
    char *next = w->lists.data;
    for (int k = 0; k < BL_LIST_COUNT; k++) {
        w->table[BL_HANDLE_LIST_0 + k] = (bl_span){next, chain->list_bytes[k] * PATHS_AT_ONCE};
        next += chain->list_bytes[k] * PATHS_AT_ONCE;
    }
    w->table[BL_HANDLE_LIST_LENGTHS] = (bl_span){w->list_lengths, sizeof w->list_lengths};
    return BL_OK;
}

static bl_status run_steps(bl_worker *w, const bl_chain *chain, bl_kept_code *const *codes, uint32_t first,
                           uint32_t end) {
    memset(w->list_lengths, 0, sizeof w->list_lengths);
    for (int k = 0; k < BL_MOST_STEPS && chain->steps[k].kernel; k++) {
        uint32_t over = chain->steps[k].over;
        w->step = (uint32_t)k;
        BL_TRY(bl_worker_use(w, codes[k]->program));
        BL_TRY(over == BL_OVER_PATHS ? bl_worker_run_paths(w, first, end)
                                     : bl_worker_run_paths(w, 0, w->list_lengths[over - BL_OVER_LIST(0)]));
    }
    return BL_OK;
}

bl_status bl_chain_run(bl_worker *worker, const bl_chain *chain, bl_kept_code *const *codes, uint32_t first,
                       uint32_t end) {
    for (uint32_t count; first < end; first += count) {
        count = BL_MIN(end - first, PATHS_AT_ONCE);
        BL_TRY(run_steps(worker, chain, codes, first, first + count));
    }
    return BL_OK;
}
