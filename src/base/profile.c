#include "base/profile.h"

#include "base/arena.h"
#include "base/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct recording {
    bl_profile shown; /* first, so that it can be released by that */
    bl_arena arena;
    BL_LIST(bl_profile_row) rows;
    BL_LIST(bl_profile_compile) compiles;
    bl_text text;
    double start;
    bl_status status;
} recording;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of what `current` points to, and of changing it */
static recording *_Atomic current;

/* --- Timers --- */

static _Thread_local double claimed;

bool bl_profile_is_on(void) { return atomic_load_explicit(&current, memory_order_relaxed); }

double bl_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

bl_timer bl_timer_start(void) { return bl_profile_is_on() ? (bl_timer){bl_clock(), claimed} : (bl_timer){0}; }

double bl_timer_stop(bl_timer timer) {
    if (timer.start == 0) return 0;
    double own = bl_clock() - timer.start - (claimed - timer.claimed);
    claimed += own;
    return own;
}

/* --- Adding --- */

static void add_row(void *argument) {
    const bl_profile_row *new = argument;
    recording *r = current;
    for (uint32_t i = 0; i < r->rows.count; i++) {
        bl_profile_row *row = &r->rows.items[i];
        if (strcmp(row->stage, new->stage) != 0 || strcmp(row->kernel, new->kernel) != 0) continue;
        row->runs++, row->elements += new->elements, row->seconds += new->seconds;
        return;
    }
    BL_APPEND(&r->arena, r->rows,
              (bl_profile_row){bl_arena_format(&r->arena, "%s", new->kernel),
                               bl_arena_format(&r->arena, "%s", new->stage), 1, new->elements, new->seconds});
}

static void add_compile(void *argument) {
    const bl_profile_compile *new = argument;
    recording *r = current;
    BL_APPEND(&r->arena, r->compiles,
              (bl_profile_compile){bl_arena_format(&r->arena, "%s", new->kernel),
                                   bl_arena_format(&r->arena, "%s", new->reason), new->seconds});
}

static void record(void (*add)(void *), void *entry) {
    if (!bl_profile_is_on()) return;
    pthread_mutex_lock(&lock);
    recording *r = current;
    if (r && r->status == BL_OK) r->status = bl_protect(add, entry);
    pthread_mutex_unlock(&lock);
}

void bl_profile_add(const char *kernel, const char *stage, uint64_t elements, double seconds) {
    record(add_row, &(bl_profile_row){kernel, stage, 1, elements, seconds});
}

void bl_profile_add_compile(const char *kernel, const char *reason, double seconds) {
    record(add_compile, &(bl_profile_compile){kernel, reason, seconds});
    bl_profile_add("compiler", "compile", 0, seconds);
}

void bl_profile_note(bl_timer timer, const char *kernel, const char *stage, uint64_t elements) {
    if (timer.start != 0) bl_profile_add(kernel, stage, elements, bl_timer_stop(timer));
}

/* --- Starting and stopping --- */

bl_status bl_profile_start(void) {
    recording *r = BL_ALLOC(recording, 1), *none = NULL;
    if (!r) return BL_NO_MEMORY;
    r->start = bl_clock();
    if (atomic_compare_exchange_strong(&current, &none, r)) return BL_OK;
    bl_free(r);
    return bl_fail(BL_INVALID, "a profile is already being taken");
}

static int longest_first(const void *a, const void *b) {
    double x = ((const bl_profile_row *)a)->seconds, y = ((const bl_profile_row *)b)->seconds;
    return (x < y) - (x > y);
}

static bl_status finish(recording *r) {
    if (r->status != BL_OK) return bl_fail_no_memory();
    if (r->rows.count) qsort(r->rows.items, r->rows.count, sizeof *r->rows.items, longest_first);
    r->shown = (bl_profile){bl_clock() - r->start, r->rows.items,     r->rows.count,
                            r->compiles.items,     r->compiles.count, NULL};
    bl_profile_print(&r->text, &r->shown);
    r->shown.text = r->text.data;
    return r->text.status;
}

bl_status bl_profile_stop(bl_profile **out) {
    *out = NULL;
    pthread_mutex_lock(&lock);
    recording *r = atomic_exchange(&current, NULL);
    pthread_mutex_unlock(&lock);
    if (!r) return bl_fail(BL_INVALID, "no profile is being taken");
    bl_status status = finish(r);
    if (status == BL_OK) *out = &r->shown;
    else bl_profile_release(&r->shown);
    return status;
}

void bl_profile_release(bl_profile *profile) {
    recording *r = (recording *)profile;
    if (!r) return;
    bl_arena_clear(&r->arena);
    bl_text_clear(&r->text);
    bl_free(r);
}
