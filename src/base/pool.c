#include "base/pool.h"

#include "base/memory.h"
#include "base/profile.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_THREADS = 4096 };

/* In seconds. Waking a thread takes tens of microseconds, and an optimiser's step has dozens of runs. */
#define SPIN_TIME 1e-3

#ifdef PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
#define SPINNING_MUTEX PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
#else
#define SPINNING_MUTEX PTHREAD_MUTEX_INITIALIZER
#endif

typedef struct run {
    bl_task_fn *task;
    void *user;
    size_t count;
    atomic_size_t next;
    size_t failed_item;
    bl_status status;
    char message[BL_MESSAGE_SIZE];
} run;

struct bl_pool {
    pthread_mutex_t lock;
    pthread_cond_t started, finished;
    run *current;           /* open for workers to join, or NULL */
    atomic_uint generation; /* counts runs, so that a worker joins each only once */
    atomic_uint joined;     /* workers inside the current run */
    uint32_t named;         /* workers that have taken their number */
    uint32_t threads;
    bool closing;
    bool spins; /* each thread has a core, and wastes no quota that another needs */
    atomic_bool busy;
    pid_t owner; /* a forked child inherits the pool but none of its threads */
    pthread_t workers[];
};

static void take_items(bl_pool *pool, run *r, uint32_t worker) {
    for (size_t item; (item = r->next++) < r->count;) {
        bl_status status = r->task(r->user, item, worker);
        if (status == BL_OK) continue;
        r->next = r->count;
        pthread_mutex_lock(&pool->lock);
        if (r->status == BL_OK || item < r->failed_item) {
            r->status = status;
            r->failed_item = item;
            snprintf(r->message, sizeof r->message, "%s", bl_last_error());
        }
        pthread_mutex_unlock(&pool->lock);
    }
}

/* Watches a counter for a moment, before the caller sleeps on it. Other work for the core goes first. */
static void spin_while(const bl_pool *pool, const atomic_uint *counter, bool equals, unsigned value) {
    if (!pool->spins) return;
    for (double end = bl_clock() + SPIN_TIME; (*counter == value) == equals && bl_clock() < end;) {
#ifdef __x86_64__
        for (int k = 0; k < 32; k++) __builtin_ia32_pause();
#endif
        sched_yield();
    }
}

/* Called with the lock held, which it drops while it works. */
static void join(bl_pool *pool, run *r, uint32_t worker) {
    pool->joined++;
    pthread_mutex_unlock(&pool->lock);
    take_items(pool, r, worker);
    pthread_mutex_lock(&pool->lock);
    if (--pool->joined == 0) pthread_cond_signal(&pool->finished);
}

static void *serve(void *argument) {
    bl_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    uint32_t worker = ++pool->named;
    for (unsigned seen = 0; !pool->closing;) {
        if (seen == pool->generation) {
            pthread_cond_wait(&pool->started, &pool->lock);
            continue;
        }
        seen = pool->generation;
        if (pool->current) join(pool, pool->current, worker);
        pthread_mutex_unlock(&pool->lock);
        spin_while(pool, &pool->generation, true, seen);
        pthread_mutex_lock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

uint32_t bl_usable_cores(void) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0) return (uint32_t)CPU_COUNT(&cores);
    return (uint32_t)BL_MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

/* A container's limit: "max", or the microseconds that it may run, and then in how many. */
static long quota_in_cores(void) {
    char line[64] = "", *rest;
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!file) return LONG_MAX;
    if (!fgets(line, sizeof line, file)) line[0] = 0;
    (void)fclose(file);
    long quota = strtol(line, &rest, 10), period = strtol(rest, NULL, 10);
    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : LONG_MAX;
}

/* Workers block every signal, so that the host program's handlers run on its own threads. */
static int start_workers(bl_pool *pool, uint32_t threads) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = 0;
    while (pool->threads < threads && !error) {
        error = pthread_create(&pool->workers[pool->threads], NULL, serve, pool);
        pool->threads += !error;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

bl_status bl_pool_new(bl_pool **out, uint32_t threads) {
    *out = NULL;
    if (threads > MOST_THREADS)
        return bl_fail(BL_INVALID, "%u threads: the most is %d", threads, MOST_THREADS);
    if (threads == 0) threads = bl_usable_cores();
    bl_pool *pool = bl_alloc(1, sizeof *pool + threads * sizeof(pthread_t));
    if (!pool) return BL_NO_MEMORY;
    pool->lock = (pthread_mutex_t)SPINNING_MUTEX;
    pthread_cond_init(&pool->started, NULL);
    pthread_cond_init(&pool->finished, NULL);
    pool->threads = 1;
    pool->spins = threads <= bl_usable_cores() && threads <= quota_in_cores();
    pool->owner = getpid();
    int error = start_workers(pool, threads);
    if (error) {
        bl_pool_free(pool);
        return bl_fail(BL_NO_MEMORY, "cannot start %u threads: %s", threads, strerror(error));
    }
    *out = pool;
    return BL_OK;
}

void bl_pool_free(bl_pool *pool) {
    if (pool && pool->owner == getpid()) {
        pthread_mutex_lock(&pool->lock);
        pool->closing = true;
        pthread_cond_broadcast(&pool->started);
        pthread_mutex_unlock(&pool->lock);
        for (uint32_t i = 1; i < pool->threads; i++) pthread_join(pool->workers[i], NULL);
    }
    bl_free(pool);
}

uint32_t bl_pool_threads(const bl_pool *pool) { return pool ? pool->threads : 1; }

bl_status bl_pool_run(bl_pool *pool, size_t count, bl_task_fn *task, void *user) {
    if (count < 2 || bl_pool_threads(pool) == 1 || pool->owner != getpid() ||
        atomic_exchange(&pool->busy, true)) {
        for (size_t item = 0; item < count; item++) BL_TRY(task(user, item, 0));
        return BL_OK;
    }
    run r = {.task = task, .user = user, .count = count};
    pthread_mutex_lock(&pool->lock);
    pool->current = &r;
    pool->generation++;
    pthread_cond_broadcast(&pool->started);
    pthread_mutex_unlock(&pool->lock);

    take_items(pool, &r, 0);
    spin_while(pool, &pool->joined, false, 0);

    pthread_mutex_lock(&pool->lock);
    pool->current = NULL;
    while (pool->joined) pthread_cond_wait(&pool->finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    pool->busy = false;
    return r.status == BL_OK ? BL_OK : bl_fail(r.status, "%s", r.message);
}

typedef struct ranges {
    size_t count, grain;
    bl_range_fn *work;
    void *user;
} ranges;

static bl_status run_range(void *user, size_t item, uint32_t worker) {
    (void)worker;
    const ranges *r = user;
    r->work(r->user, item * r->grain, BL_MIN((item + 1) * r->grain, r->count));
    return BL_OK;
}

void bl_pool_split(bl_pool *pool, size_t count, size_t grain, bl_range_fn *work, void *user) {
    (void)bl_pool_run(pool, (count + grain - 1) / grain, run_range, &(ranges){count, grain, work, user});
}

typedef struct terms {
    bl_sum *sum;
    bl_term_fn *term;
    void *user;
} terms;

static void note_term(void *user, size_t first, size_t end) {
    const terms *t = user;
    t->sum->before[first / t->sum->grain] = t->term(t->user, first, end);
}

void bl_pool_sum(bl_sum *out, bl_pool *pool, size_t count, size_t least, bl_term_fn *term, void *user) {
    out->grain = BL_MAX(least, count / BL_MOST_RANGES + 1);
    out->total = 0;
    bl_pool_split(pool, count, out->grain, note_term, &(terms){out, term, user});
    for (size_t k = 0; k * out->grain < count; k++) {
        double own = out->before[k];
        out->before[k] = out->total;
        out->total += own;
    }
}
