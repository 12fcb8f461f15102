/* Branches, and instructions across a warp. The lanes at the lowest address run, so those that have parted
 * meet again. A card promises no such thing, so now and then some lanes are parked and the rest run on. */
#include "driver/memory.h"
#include "warp.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* One in this many turns of a warp, and readings of the active mask, parks some lanes. */
enum { PARKING_ODDS = 128 };

#define NOWHERE ((const instruction *)UINTPTR_MAX) // NOLINT(performance-no-int-to-ptr)
#define WORDS(k) ((uint32_t *)(file + i->operand[k]))

void fault(warp *w, const instruction *i, uint32_t lane, CUresult error, const char *format, ...) {
    char what[256];
    const char *name;
    va_list args;
    va_start(args, format);
    vsnprintf(what, sizeof what, format, args);
    va_end(args);
    cuGetErrorName(error, &name);
    const fixed_registers *fixed = (fixed_registers *)w->file;
    complain("%s in %s, line %u, block %u, thread %u: %s", name, w->kernel->name,
             w->kernel->lines[i - w->kernel->code], fixed->ctaid[0], fixed->tid[lane], what);
    w->error = error;
}

static void find_nearest(warp *w) {
    uint32_t n = w->group_count;
    while (n > 0 && !(w->groups[n - 1].lanes & ~w->parked)) n--;
    w->nearest = n ? w->groups[n - 1].at : NOWHERE;
}

void leave_at(warp *w, const instruction *at, uint32_t lanes) {
    uint32_t n = w->group_count;
    while (n > 0 && w->groups[n - 1].at < at) n--;
    if (n > 0 && w->groups[n - 1].at == at) {
        w->groups[n - 1].lanes |= lanes;
    } else {
        for (uint32_t k = w->group_count++; k > n; k--) w->groups[k] = w->groups[k - 1];
        w->groups[n] = (group){at, lanes};
    }
    if (lanes & ~w->parked && at < w->nearest) w->nearest = at;
}

/* Takes the lanes that wait at an instruction, parked or not. */
static uint32_t collect(warp *w, const instruction *at) {
    uint32_t n = w->group_count;
    while (n > 0 && w->groups[n - 1].at != at) n--;
    if (!n) return 0;
    uint32_t lanes = w->groups[n - 1].lanes;
    for (w->group_count--; n <= w->group_count; n++) w->groups[n - 1] = w->groups[n];
    w->parked &= ~lanes;
    find_nearest(w);
    return lanes;
}

static void park(warp *w, const instruction *at, uint32_t lanes) {
    w->parked |= lanes;
    if (lanes) leave_at(w, at, lanes);
}

/* Goes on with the nearest group; `i` and `active` mean nothing. */
HANDLER(run_nearest) {
    if (w->nearest == NOWHERE) return;
    i = w->nearest;
    active = collect(w, i);
    GO(i, active);
}

#define RUN_NEAREST __attribute__((musttail)) return run_nearest(i, file, active, w)

void resume(warp *w) {
    /* Lanes in a loop may be waiting for those that have left it. */
    w->parked =
        w->group_count > 1 && draw(&w->random) % PARKING_ODDS == 0 ? w->groups[w->group_count - 1].lanes : 0;
    find_nearest(w);
    run_nearest(NULL, w->file, 0, w);
}

HANDLER(join) {
    if (i == w->nearest) active |= collect(w, i);
    NEXT;
}

const form label_form = {"", "", join};

HANDLER(bra) {
    uint32_t taken = GUARDED;
    if (!taken && i + 1 < w->nearest) NEXT;
    const instruction *target = i + i->offset;
    bool is_spent = taken && i->offset <= 0 && --w->budget < 0;
    if (taken == active && target < w->nearest && !is_spent) GO(target, active);
    if (taken) leave_at(w, target, taken);
    if (taken != active) leave_at(w, i + 1, active & ~taken);
    if (is_spent) return;
    RUN_NEAREST;
}

HANDLER(ret) {
    uint32_t ended = GUARDED;
    w->alive &= ~ended;
    if (ended) w->blocked = 0;
    if (ended != active) leave_at(w, i + 1, active & ~ended);
    RUN_NEAREST;
}

/* The stand-in has no caches, and does each access at once. */
HANDLER(fence_acq_rel_gpu) { NEXT; }

HANDLER(activemask_b32) {
    uint32_t first = active & -active;
    uint32_t behind = draw(&w->random) % PARKING_ODDS == 0 ? active & ~first & draw(&w->random) : 0;
    park(w, i, behind);
    active &= ~behind;
    uint32_t on = GUARDED;
    EACH_LANE(l, on) WORDS(0)[l] = on;
    NEXT;
}

/* The lanes that wait for others which their mask names, and which are neither `on` nor have exited. */
static uint32_t find_early(warp *w, const instruction *i, const uint32_t *masks, uint32_t on) {
    uint32_t early = 0, checked = 0;
    EACH_LANE(l, on) {
        if (!(masks[l] >> l & 1)) {
            fault(w, i, l, CUDA_ERROR_ILLEGAL_INSTRUCTION, "the thread is not in its mask %#x", masks[l]);
            return 0;
        }
        if (masks[l] & w->alive & ~on) early |= 1u << l;
        if ((early | checked) >> l & 1) continue;
        EACH_LANE(other, masks[l] & on) {
            if (masks[other] == masks[l]) continue;
            fault(w, i, l, CUDA_ERROR_ILLEGAL_INSTRUCTION, "lane %u of mask %#x has another", other,
                  masks[l]);
            return 0;
        }
        checked |= masks[l];
    }
    return early;
}

/* Gives the lanes that may go on at a .sync instruction, having parked the others. */
static uint32_t meet(const instruction *i, const char *file, uint32_t active, warp *w,
                     const uint32_t *masks) {
    active |= collect(w, i);
    uint32_t early = find_early(w, i, masks, GUARDED);
    w->blocked = (w->blocked & ~active) | early;
    if (early && w->blocked == w->alive) {
        uint32_t l = __builtin_ctz(early);
        fault(w, i, l, CUDA_ERROR_ILLEGAL_INSTRUCTION, "lanes of mask %#x never arrive", masks[l]);
    }
    park(w, i, early);
    return active & ~early;
}

/* `on` are the lanes that take part, and operand k has their masks. */
#define SYNCHRONISED(name, k, ...) \
    HANDLER(name) { \
        const uint32_t *masks = WORDS(k); \
        active = meet(i, file, active, w, masks); \
        if (w->error) return; \
        if (!active) RUN_NEAREST; \
        __attribute__((unused)) uint32_t on = GUARDED; \
        { \
            __VA_ARGS__; \
        } \
        NEXT; \
    }

static void vote_any(const instruction *i, char *file, uint32_t on, const uint32_t *masks) {
    uint32_t any = 0;
    EACH_LANE(l, on) any |= (uint32_t)((PREDICATE(1) & masks[l] & on) != 0) << l;
    SET_PREDICATE(0, on, any);
}

/* d, a, lane, clamp | segment << 8, mask. A lane that takes no part has junk to give. */
static void shuffle(const instruction *i, char *file, uint32_t on, const uint32_t *masks) {
    uint32_t values[LANES];
    memcpy(values, WORDS(1), sizeof values);
    EACH_LANE(l, on) {
        uint32_t segment = WORDS(3)[l] >> 8 & 31, last = (l & segment) | (WORDS(3)[l] & 31 & ~segment);
        uint32_t from = (l & segment) | (WORDS(2)[l] & 31 & ~segment);
        if (from > last) from = l;
        WORDS(0)[l] = (masks[l] & on) >> from & 1 ? values[from] : (uint32_t)JUNK;
    }
}

#define MATCH(T) \
    const T *values = (T *)WORDS(1); \
    for (uint32_t left = on, same = 0; left; left &= ~same) { \
        uint32_t first = __builtin_ctz(left); \
        same = 0; \
        for (uint32_t l = 0; l < LANES; l++) same |= (uint32_t)(values[l] == values[first]) << l; \
        same &= masks[first] & left; \
        EACH_LANE(l, same) WORDS(0)[l] = same; \
    }

SYNCHRONISED(bar_warp_sync, 0, (void)0)
SYNCHRONISED(vote_sync_ballot_b32, 2, EACH_LANE(l, on) WORDS(0)[l] = PREDICATE(1) & masks[l] & on)
SYNCHRONISED(vote_sync_any_pred, 2, vote_any(i, file, on, masks))
SYNCHRONISED(shfl_sync_idx_b32, 4, shuffle(i, file, on, masks))
SYNCHRONISED(match_any_sync_b32, 2, MATCH(uint32_t))
SYNCHRONISED(match_any_sync_b64, 2, MATCH(uint64_t))

#define FORM(name, operands) {#name, operands, name}
const form control_forms[] = {
    FORM(bra, "label"),
    FORM(ret, ""),
    FORM(fence_acq_rel_gpu, ""),
    FORM(activemask_b32, "=b32"),
    FORM(bar_warp_sync, "u32"),
    FORM(vote_sync_ballot_b32, "=b32 pred u32"),
    FORM(vote_sync_any_pred, "=pred pred u32"),
    FORM(shfl_sync_idx_b32, "=b32 b32 b32 b32 u32"),
    FORM(match_any_sync_b32, "=u32 b32 u32"),
    FORM(match_any_sync_b64, "=u32 b64 u32"),
    {0},
};
