/* A running warp, and what handlers are written with. */
#pragma once

#include "forms.h"

/* Lanes that wait at one instruction. */
typedef struct group {
    const instruction *at;
    uint32_t lanes;
} group;

struct warp {
    char *file;
    uint32_t *local; /* word n of lane l is at n × LANES + l */
    const uint8_t *params;
    const kernel *kernel;
    const context *context;
    uint32_t alive;
    uint32_t parked;  /* lanes that let the others run first */
    uint32_t blocked; /* lanes that wait for others at a .sync */
    int32_t budget;   /* backward branches and atomics until another warp's turn */
    uint64_t random;
    CUresult error;
    const instruction *nearest; /* the lowest group that is not parked */
    uint32_t group_count;
    group groups[LANES]; /* the highest address first */
};

static inline uint32_t draw(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return *state >> 32;
}

/* Makes lanes wait at an instruction. */
void leave_at(warp *w, const instruction *at, uint32_t lanes);

/* Runs the warp until its budget is spent, it ends or it fails. */
void resume(warp *w);

__attribute__((format(printf, 5, 6), cold)) void fault(warp *w, const instruction *i, uint32_t lane,
                                                       CUresult error, const char *format, ...);

#define HANDLER(name) \
    static void name(const instruction *i, __attribute__((unused)) char *file, uint32_t active, warp *w)
#define GO(to, lanes) __attribute__((musttail)) return (to)->run(to, file, lanes, w)
#define NEXT GO(i + 1, active)

#define PREDICATE(k) (*(uint32_t *)(file + i->operand[k]))
#define GUARDED (active & (*(uint32_t *)(file + i->guard) ^ i->invert))
#define SET_PREDICATE(k, lanes, value) (PREDICATE(k) ^= (PREDICATE(k) ^ (value)) & (lanes))

#define EACH_LANE(lane, lanes) \
    for (uint32_t lane##_left = (lanes), lane; lane##_left && (lane = __builtin_ctz(lane##_left), true); \
         lane##_left &= lane##_left - 1)
