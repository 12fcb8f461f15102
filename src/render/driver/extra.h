/* Passes that run only in a derivative, beside a layer's own. Their kernels include kernels/extra.h. */
#pragma once

#include "plugins/integrators/projective.h"
#include "render/driver/pass.h"
#include "render/driver/pixels.h"

/* One layer's derivative, under way. Sums and adjoints have the layer's channels, and are those of the
 * integral of the filter times a value over the film, in pixels. They lie on the bake's device, and a
 * chain's tables on the host. */
typedef struct bl_extra {
    const bl_baked *baked;
    const bl_layer *layer;
    bl_film film;
    bl_run run;
    bl_pass_mode mode;
    bl_guiding_settings projective;
    const float *const *tangents; /* forward: one for each input */
    float *sums;
    float *const *gradients; /* backward */
    float *adjoint;
} bl_extra;

/* Its paths are those of a film of `grid` pixels with `samples` each, so bl_random_of_path serves. */
typedef struct bl_extra_pass {
    bl_chain chain;
    bl_uint2 grid;
    uint32_t samples;
    uint32_t salt; /* tells its random numbers from those of other passes */
} bl_extra_pass;

static inline uint64_t bl_salted(uint64_t seed, uint32_t salt) {
    return seed ^ (salt + UINT64_C(1)) * UINT64_C(0x9e3779b97f4a7c15);
}

/* Runs a step of pixel_steps.h on two sets of the layer's sums, with all their channels. */
bl_status bl_extra_combine(float *to, const float *from, const bl_extra *x, bl_pixel_step step);

/* Adds to the sums or the gradients, merging in order as a layer's own pass does. */
bl_status bl_extra_run(const bl_extra *x, const bl_extra_pass *pass);

/* Takes elements 0 to count - 1, which is below 2^31, through a chain that only writes its own tables, on all
 * threads. */
bl_status bl_extra_fill(const bl_extra *x, const bl_chain *chain, uint32_t count);
