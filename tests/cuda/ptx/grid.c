/* Starts a launch's warps in a shuffled order, and lets a few at a time take turns of random length. */
#include "grid.h"

#include "driver/memory.h"
#include "warp.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

/* More resident warps would not stay in cache. */
enum { RESIDENT = 2, LONGEST_TURN = 64, TURNS_AT_ONCE = 64 };

struct grid {
    uint32_t threads, warps_in_block;
    uint64_t count, started; /* warps */
    uint64_t last, stride;   /* which has no factor in common with their count */
    uint64_t random;
    uint32_t resident;
    warp warps[RESIDENT];
};

static uint64_t common_factor(uint64_t a, uint64_t b) { return b ? common_factor(b, a % b) : a; }

/* Registers and local memory start as junk, and later hold what the last warp left. */
static void make_file(warp *w, uint32_t blocks, uint32_t threads) {
    const kernel *k = w->kernel;
    size_t size = k->file_size + (size_t)(k->local_size + 3) / 4 * 4 * LANES;
    if (!(w->file = aligned_alloc(128, size))) abort();
    memset(w->file, (uint8_t)JUNK, size);
    w->local = (uint32_t *)(w->file + k->file_size);
    for (const constant *c = k->constants; c < k->constants + k->constant_count; c++) {
        for (int l = 0; c->size == 4 && l < LANES; l++) ((uint32_t *)(w->file + c->at))[l] = c->bits;
        for (int l = 0; c->size == 8 && l < LANES; l++) ((uint64_t *)(w->file + c->at))[l] = c->bits;
    }
    fixed_registers *fixed = (fixed_registers *)w->file;
    fixed->always = UINT32_MAX;
    for (uint32_t l = 0; l < LANES; l++) {
        fixed->ntid[l] = threads, fixed->nctaid[l] = blocks, fixed->laneid[l] = l;
        fixed->lanemask_lt[l] = (1u << l) - 1, fixed->lanemask_gt[l] = ~1u << l;
    }
}

grid *new_grid(const kernel *k, const context *cx, uint32_t blocks, uint32_t threads, const uint8_t *params) {
    static uint64_t launches;
    grid *g = zeroed(1, sizeof *g);
    g->threads = threads;
    g->warps_in_block = (threads + LANES - 1) / LANES;
    g->count = (uint64_t)blocks * g->warps_in_block;
    g->random = (driver_settings()->seed + (++launches << 32)) * 0x9e3779b97f4a7c15u;
    g->last = draw(&g->random) % g->count;
    g->stride = draw(&g->random) % g->count;
    while (common_factor(g->stride, g->count) != 1) g->stride++;
    g->resident = g->count < RESIDENT ? g->count : RESIDENT;
    for (uint32_t n = 0; n < g->resident; n++) {
        g->warps[n] = (warp){.params = params, .kernel = k, .context = cx, .random = draw(&g->random)};
        make_file(&g->warps[n], blocks, threads);
    }
    return g;
}

void free_grid(grid *g) {
    for (uint32_t n = 0; g && n < g->resident; n++) free(g->warps[n].file);
    free(g);
}

static void start_warp(grid *g, warp *w) {
    g->started++;
    g->last = (g->last + g->stride) % g->count;
    uint32_t block = g->last / g->warps_in_block, first = g->last % g->warps_in_block * LANES;
    fixed_registers *fixed = (fixed_registers *)w->file;
    for (uint32_t l = 0; l < LANES; l++) fixed->tid[l] = first + l, fixed->ctaid[l] = block;
    w->alive = g->threads - first >= LANES ? UINT32_MAX : (1u << (g->threads - first)) - 1;
    w->blocked = 0;
    leave_at(w, w->kernel->code + w->kernel->start, w->alive);
}

static CUresult take_turns(grid *g) {
    for (int turn = 0; turn < TURNS_AT_ONCE; turn++) {
        bool is_done = true;
        for (warp *w = g->warps; w < g->warps + g->resident; w++) {
            if (!w->alive && g->started < g->count) start_warp(g, w);
            if (!w->alive) continue;
            /* What is left of a budget carries over, so that short warps are interrupted too. */
            if (w->budget <= 0) w->budget = 1 + (int32_t)(draw(&g->random) % LONGEST_TURN);
            resume(w);
            if (w->error) return w->error;
            is_done = false;
        }
        if (is_done) return CUDA_SUCCESS;
    }
    return CUDA_ERROR_NOT_READY;
}

/* The thread that waits may flush subnormals, which a card would know nothing of. */
CUresult run_grid(grid *g) {
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    CUresult result = take_turns(g);
    fesetenv(&callers);
    return result;
}
