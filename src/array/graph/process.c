#include "array/graph/process.h"

#include "array/function.h"
#include "array/graph/kernel.h"
#include "array/graph/split.h"
#include "array/graph/storage.h"
#include "context/context.h"

#include <string.h>
#include <time.h>

enum { POLL_NANOSECONDS = 20 * 1000 * 1000, SECOND = 1000 * 1000 * 1000 };

static pthread_mutex_t graph_lock = PTHREAD_MUTEX_INITIALIZER, turn_lock = PTHREAD_MUTEX_INITIALIZER;
static bl_graph_hooks hooks;
static bl_context *context;
static uint32_t wanted_threads;
static atomic_bool flags[BL_GRAPH_FLAG_COUNT];
static BL_VECTOR(char *) interned;

static _Thread_local struct {
    uint32_t depth;
    bool has_turn;
    bl_place place;
} mine;

/* --- Locks --- */

/* The holder may be waiting for the interpreter's lock, so this never waits for one with the other held. */
void bl_graph_lock(void) {
    if (mine.depth++) return;
    while (pthread_mutex_trylock(&graph_lock)) {
        void *token = hooks.pause ? hooks.pause() : NULL;
        pthread_mutex_lock(&graph_lock);
        if (!hooks.pause) return;
        pthread_mutex_unlock(&graph_lock);
        hooks.resume(token);
    }
}

void bl_graph_unlock(void) {
    if (--mine.depth) return;
    bl_storage *foreign = bl_storage_take_foreign();
    pthread_mutex_unlock(&graph_lock);
    if (foreign) bl_storage_give_back(foreign);
}

void bl_graph_unlock_at_exit(const int *unused) {
    (void)unused;
    bl_graph_unlock();
}

bl_pause bl_pause_begin(void) {
    uint32_t depth = mine.depth;
    mine.depth = 0;
    pthread_mutex_unlock(&graph_lock);
    return (bl_pause){depth, hooks.pause ? hooks.pause() : NULL};
}

void bl_pause_end(bl_pause pause) {
    if (hooks.resume) hooks.resume(pause.token);
    bl_graph_lock();
    mine.depth = pause.depth;
}

bool bl_can_be_interrupted(void) { return hooks.interrupted; }
bool bl_is_interrupted(void) { return hooks.interrupted && hooks.interrupted(); }

struct timespec bl_next_poll(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_nsec += POLL_NANOSECONDS;
    time.tv_sec += time.tv_nsec / SECOND;
    time.tv_nsec %= SECOND;
    return time;
}

static bl_status wait_for_turn(void) {
    for (;;) {
        struct timespec until = bl_next_poll();
        if (pthread_mutex_timedlock(&turn_lock, &until) == 0) return BL_OK;
        if (bl_is_interrupted()) return bl_fail(BL_CANCELLED, "the evaluation was interrupted");
    }
}

bl_status bl_turn_take(void) {
    if (mine.has_turn) return bl_fail(BL_INVALID, "cannot evaluate arrays in the middle of an evaluation");
    if (pthread_mutex_trylock(&turn_lock)) {
        bl_pause pause = bl_pause_begin();
        bl_status status = wait_for_turn();
        bl_pause_end(pause);
        BL_TRY(status);
    }
    mine.has_turn = true;
    return BL_OK;
}

void bl_turn_give(void) {
    mine.has_turn = false;
    pthread_mutex_unlock(&turn_lock);
}

/* The child has none of the workers. If a thread was evaluating, what its turn guards may be half changed,
 * and is left behind. */
static void after_fork_in_child(void) {
    if (!mine.has_turn) {
        if (pthread_mutex_trylock(&turn_lock)) bl_kernels_abandon();
        else bl_context_release(context);
        context = NULL;
        pthread_mutex_init(&turn_lock, NULL);
    }
    bl_graph_unlock();
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(bl_graph_lock, bl_graph_unlock, after_fork_in_child);
}

/* --- The context --- */

bl_status bl_turn_context(bl_context **out) {
    if (!context) BL_TRY(bl_context_new(&context, &(bl_context_options){.threads = bl_graph_threads()}));
    *out = context;
    return BL_OK;
}

void bl_context_forget(void) {
    bl_context_release(context);
    context = NULL;
}

bl_status bl_graph_set_threads(uint32_t threads) {
    BL_LOCKED;
    BL_TRY(bl_turn_take());
    bl_context *fresh = NULL;
    bl_status status = bl_context_new(&fresh, &(bl_context_options){.threads = threads});
    if (status == BL_OK) {
        bl_context_forget();
        context = fresh;
        wanted_threads = bl_pool_threads(fresh->pool);
    }
    bl_turn_give();
    return status;
}

uint32_t bl_graph_threads(void) {
    BL_LOCKED;
    if (!wanted_threads) wanted_threads = bl_usable_cores();
    return wanted_threads;
}

static bl_context *borrow_context(void) {
    BL_LOCKED;
    return context ? bl_context_retain(context) : NULL;
}

void bl_graph_split(size_t count, size_t grain, bl_range_fn *work, void *user) {
    bl_context *held = count > grain ? borrow_context() : NULL;
    bl_pool_split(held ? held->pool : NULL, count, grain, work, user);
    bl_context_release(held);
}

void bl_graph_sum(bl_sum *out, size_t count, size_t least, bl_term_fn *term, void *user) {
    bl_context *held = count > least ? borrow_context() : NULL;
    bl_pool_sum(out, held ? held->pool : NULL, count, least, term, user);
    bl_context_release(held);
}

bool bl_array_interrupted(void) { return bl_is_interrupted(); }

bl_status bl_array_with_context(bl_status (*work)(void *user, bl_context *context), void *user) {
    BL_LOCKED;
    BL_TRY(bl_turn_take());
    bl_context *current = NULL;
    bl_status status = bl_turn_context(&current);
    if (status == BL_OK) {
        bl_pause pause = bl_pause_begin();
        status = work(user, current);
        bl_pause_end(pause);
    }
    bl_turn_give();
    return status;
}

/* --- Settings and places --- */

void bl_graph_set_hooks(const bl_graph_hooks *wanted) { hooks = wanted ? *wanted : (bl_graph_hooks){0}; }
void bl_graph_set_flag(bl_graph_flag flag, bool on) { flags[flag] = on; }
bool bl_graph_flag_is_set(bl_graph_flag flag) { return flags[flag]; }

const char *bl_graph_intern(const char *text) {
    BL_LOCKED;
    for (size_t i = interned.count; i-- > 0;)
        if (strcmp(interned.items[i], text) == 0) return interned.items[i];
    char *copy = bl_strdup(text);
    if (copy && BL_PUSH(interned, copy) == BL_OK) return copy;
    bl_free(copy);
    return NULL;
}

bl_place bl_graph_set_place(bl_place place) {
    bl_place before = mine.place;
    mine.place = place;
    return before;
}

bl_place bl_graph_place(void) { return mine.place.file || !hooks.place ? mine.place : hooks.place(); }

void bl_process_clear(void) {
    for (size_t i = 0; i < interned.count; i++) bl_free(interned.items[i]);
    BL_VECTOR_FREE(interned);
}
