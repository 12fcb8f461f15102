/* One pass over the film's jobs on all threads, which is what a picture and a gradient have in common. */
#pragma once

#include "render/driver/film.h"
#include "render/driver/wavefront.h"

typedef struct bl_pass {
    bl_context *context;
    bl_baked baked;
    bl_film film;
    bl_kept_code *code;
    bl_render_options options;
    uint32_t threads, slots;
    bl_worker **workers; /* by thread, once it has had a job */
} bl_pass;

/* With gradients, the code differentiates. `options` may be NULL. Close it whether or not this fails. */
bl_status bl_pass_open(bl_pass *pass, const bl_scene *scene, const bl_render_options *options,
                       const bl_gradient *gradients, size_t gradient_count);
void bl_pass_close(bl_pass *pass);

/* What to do with a job, whose results go to storage number `slot`, and how to take them from there. */
typedef struct bl_pass_steps {
    bl_status (*work)(void *user, bl_worker *worker, uint32_t paths, uint32_t thread, uint32_t slot);
    void (*merge)(void *user, size_t job, uint32_t slot);
    void *user;
    bool quiet; /* it is too quick to report its progress */
} bl_pass_steps;

/* Merges the jobs in order. Fails with BL_CANCELLED if the caller's `progress` stops it. */
bl_status bl_pass_run(bl_pass *pass, const bl_pass_steps *steps);

/* Sums what the samples add to their tiles: all of a path's channels, or with `weights_only` that one.
 * The sums are the caller's to free, also after a failure. */
bl_status bl_pass_sum(float **sums, bl_pass *pass, bool weights_only);
