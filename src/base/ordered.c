/* Ordered jobs: a ring of slots, emptied in item order by whichever thread fills the oldest. */
#include "base/memory.h"
#include "base/pool.h"

#include <pthread.h>

typedef struct ring {
    const bl_ordered_job *job;
    pthread_mutex_t lock;
    pthread_cond_t freed;
    size_t merged;
    bool merging, failed;
    bool *full;
} ring;

static bool wait_for_slot(ring *r, size_t item) {
    pthread_mutex_lock(&r->lock);
    while (!r->failed && item >= r->merged + r->job->slots) pthread_cond_wait(&r->freed, &r->lock);
    bool granted = !r->failed;
    pthread_mutex_unlock(&r->lock);
    return granted;
}

/* Called with the lock held, which it drops while merging. */
static void merge_ready(ring *r) {
    if (r->merging) return;
    r->merging = true;
    for (uint32_t slot; r->full[slot = (uint32_t)(r->merged % r->job->slots)];) {
        pthread_mutex_unlock(&r->lock);
        r->job->merge(r->job->user, r->merged, slot);
        pthread_mutex_lock(&r->lock);
        r->full[slot] = false;
        r->merged++;
        pthread_cond_broadcast(&r->freed);
    }
    r->merging = false;
}

static bl_status run_item(void *user, size_t item, uint32_t worker) {
    ring *r = user;
    if (!wait_for_slot(r, item)) return BL_OK; /* the item that failed reports */
    uint32_t slot = (uint32_t)(item % r->job->slots);
    bl_status status = r->job->work(r->job->user, item, worker, slot);
    pthread_mutex_lock(&r->lock);
    if (status == BL_OK) {
        r->full[slot] = true;
        merge_ready(r);
    } else {
        r->failed = true;
        pthread_cond_broadcast(&r->freed);
    }
    pthread_mutex_unlock(&r->lock);
    return status;
}

bl_status bl_pool_run_ordered(bl_pool *pool, const bl_ordered_job *job) {
    ring r = {.job = job, .lock = PTHREAD_MUTEX_INITIALIZER, .freed = PTHREAD_COND_INITIALIZER};
    r.full = BL_ALLOC(bool, job->slots);
    if (!r.full) return BL_NO_MEMORY;
    bl_status status = bl_pool_run(pool, job->count, run_item, &r);
    bl_free(r.full);
    return status;
}
