/* Worker threads. The calling thread works too, as worker 0. */
#pragma once

#include "base/status.h"

typedef struct bl_pool bl_pool;

uint32_t bl_usable_cores(void);

/* `threads` counts the caller; 0 means one for each core this process may use. */
bl_status bl_pool_new(bl_pool **out, uint32_t threads);
void bl_pool_free(bl_pool *pool);
uint32_t bl_pool_threads(const bl_pool *pool);

/* Within one run, no two threads have the same `worker`, which is below bl_pool_threads. */
typedef bl_status bl_task_fn(void *user, size_t item, uint32_t worker);

/* Runs `task` on items 0 to count - 1, handed out in order. After a failure no further item starts, and
 * the lowest failed item's status and message come back. If the pool is busy, or NULL, the caller does
 * all the work, so runs may nest and may come from several threads. */
bl_status bl_pool_run(bl_pool *pool, size_t count, bl_task_fn *task, void *user);

/* Runs `work` on the ranges of `grain` elements, or fewer in the last, that make up 0 to `count`. */
typedef void bl_range_fn(void *user, size_t first, size_t end);
void bl_pool_split(bl_pool *pool, size_t count, size_t grain, bl_range_fn *work, void *user);

/* A sum whose bits do not depend on the threads. It keeps what lies before each of its ranges, so that a
 * bl_pool_split with its `grain` can go on to make running sums. */
enum { BL_MOST_RANGES = 256 };
typedef struct bl_sum {
    size_t grain;
    double total, before[BL_MOST_RANGES];
} bl_sum;

/* `term` gives the sum of a range, which has `least` elements or more unless it is the last. */
typedef double bl_term_fn(void *user, size_t first, size_t end);
void bl_pool_sum(bl_sum *out, bl_pool *pool, size_t count, size_t least, bl_term_fn *term, void *user);

static inline double bl_sum_before(const bl_sum *sum, size_t first) {
    return sum->before[first / sum->grain];
}

/* Work whose results are combined in item order, and so have the same bits at any thread count.
 * `work` leaves its result in the caller's storage number `slot`, and `merge` takes it from there.
 * Merges never overlap. After a failure the merged items are a prefix of all items. */
typedef struct bl_ordered_job {
    size_t count;
    uint32_t slots; /* at least 1; fewer than twice the threads makes them wait for each other */
    bl_status (*work)(void *user, size_t item, uint32_t worker, uint32_t slot);
    void (*merge)(void *user, size_t item, uint32_t slot);
    void *user;
} bl_ordered_job;

bl_status bl_pool_run_ordered(bl_pool *pool, const bl_ordered_job *job);
