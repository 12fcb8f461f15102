/* One layer's run over the film's jobs on all threads, which is what a picture and its derivatives have in
 * common. Sums, tangents, adjoints and gradients lie on the bake's device. */
#pragma once

#include "render/driver/chain.h"
#include "render/driver/layers.h"

#include <backlight/render_share.h>

/* Where and how passes run. */
typedef struct bl_run {
    bl_context *context;
    bool deterministic;       /* gradients of large textures too have the same bits at any thread count */
    bool noted;               /* in the arrays' history */
    bl_progress_fn *progress; /* may be NULL. It is told of this pass as number `part` of `parts` */
    void *user;
    uint32_t part, parts;
    bool aside;            /* the pass follows its part's own, and tells of no further progress */
    bl_render_share share; /* with other processes: bl_pass_run takes only this one's part of the paths */
} bl_run;

static inline bool bl_run_is_shared(const bl_run *run) { return run->share.count > 1; }

/* Makes this process's part of some sums the whole. */
bl_status bl_run_add_shares(const bl_run *run, bl_device device, void *sums, bl_array_type type, size_t size);

typedef struct bl_pass {
    const bl_baked *baked;
    const bl_layer *layer;
    bl_film film;
    bl_pass_mode mode;
    bl_run run;
    const bl_chain *chain;              /* in place of the layer's own kernel; may be NULL */
    bl_span *table;                     /* the bake's, to which its user adds what all workers share */
    bl_kept_code *codes[BL_MOST_STEPS]; /* the layer's own, or each step's */
    bool compiled;
    uint32_t threads, slots;
    bl_worker **workers; /* by thread, once it has had a job */
    float **spare;       /* by thread: a tile for values that only their derivatives are wanted of */
    size_t batch;        /* how many jobs are merged at a time */
    double done;         /* the part of the paths that is in the sums */
    double *precise; /* in double precision, zeros in which bl_pass_sum leaves its sums unrounded; or NULL */
} bl_pass;

static inline bool bl_pass_is_on_card(const bl_pass *pass) { return pass->baked->facts.on_card; }

/* Where its kernels add up what bl_pass_sum gives. */
static inline uint32_t bl_pass_sum_handle(const bl_pass *pass) {
    return pass->layer->spreads && pass->mode == BL_PASS_FORWARD ? BL_HANDLE_SHADOW : BL_HANDLE_TILE;
}

/* Of a number in a tile, or in the gradients of the records. */
static inline size_t bl_pass_sum_size(const bl_pass *pass) {
    return pass->baked->facts.variant.wide ? sizeof(double) : sizeof(float);
}

/* Whether its paths may land anywhere, so that a tile is as large as the film's sums. */
static inline bool bl_pass_roams(const bl_pass *pass) { return pass->layer->spreads || pass->chain; }

/* Set the first six fields. Close it whether or not this fails. */
bl_status bl_pass_open(bl_pass *pass);
void bl_pass_close(bl_pass *pass);

/* For each device's driver: to tell `progress`, which may fail with BL_CANCELLED, and to end a run that began
 * at that time. */
bl_status bl_pass_report(const bl_pass *pass, double done);
void bl_pass_conclude(const bl_pass *pass, bool weighs, size_t paths, double start);

/* On the CPU a batch's results go to storage number `slot`: `bind` points the worker's table there, and
 * `merge` takes them.
 */
typedef struct bl_pass_steps {
    bl_status (*bind)(void *user, bl_worker *worker, uint32_t thread, uint32_t slot);
    void (*merge)(void *user, size_t job, uint32_t slot); /* the batch's first job */
    void *user;
    bool weighs; /* it only adds up the filter's weights, which counts as no progress */
} bl_pass_steps;

/* Merges the batches in order. Fails with BL_CANCELLED if `progress` stops it. */
bl_status bl_pass_run(bl_pass *pass, const bl_pass_steps *steps);

/* Takes elements 0 to count - 1 through its chain, in no order, and merges nothing. */
bl_status bl_pass_run_elements(bl_pass *pass, uint32_t count);

/* --- sums.c --- */

/* Adds what the samples give to `sums`, or in forward mode their tangents. After BL_CANCELLED they are those
 * of fewer samples. A shared run needs zeros there, and gets the whole; but a chain adds only its part. */
bl_status bl_pass_sum(float *sums, bl_pass *pass);

/* Only their weights, one for each pixel. */
bl_status bl_pass_weigh(float *weights, bl_pass *pass);

/* --- derivatives.c. The lists have an entry for each input of the bake. --- */

bl_status bl_pass_forward(float *sums, bl_pass *pass, const float *const *tangents);

/* From the adjoint of the sums. It adds to the gradients. */
bl_status bl_pass_backward(float *const *gradients, bl_pass *pass, const float *adjoint);
