/* The settings of the integrators whose derivatives have edge terms: Zhang, Roussel and Jakob, "Projective
 * Sampling for Differentiable Rendering of Geometry", SIGGRAPH Asia 2023. Only the driver reads them. */
#pragma once

#include "plugins/plugin.h"

enum bl_guiding { BL_GUIDING_NONE, BL_GUIDING_GRID, BL_GUIDING_OCTREE };
enum bl_project_seed { BL_SEED_BOTH, BL_SEED_BSDF, BL_SEED_EMITTER };

typedef struct bl_guiding_settings {
    int32_t max_depth, rr_depth;
    uint32_t hide_emitters;
    uint32_t guiding, guiding_proj, guiding_rounds, project_seed;
} bl_guiding_settings;

#define BL_TERM_SAMPLES(X, name, of) \
    X(BL_PARSED | BL_HOST, int32_t, name, -1, \
      "Samples a pixel for " of \
      ". 0 leaves it out; any other yields to a render's `spp`; -1 is the sampler's", \
      .low = -1, .high = INFINITY)

#define BL_PROJECTIVE_FIELDS(X) \
    BL_TERM_SAMPLES(X, sppc, "the continuous term") \
    BL_TERM_SAMPLES(X, sppp, "the edges that are seen directly") \
    BL_TERM_SAMPLES(X, sppi, "shadows and indirect edges") \
    X(BL_PARSED | BL_HOST, uint32_t, guiding, BL_GUIDING_OCTREE, \
      "What guides the samples of indirect edges", .choices = BL_NAMES("none", "grid", "octree")) \
    X(BL_PARSED | BL_HOST, uint32_t, guiding_proj, true, "Build the guide by projecting paths onto edges", \
      BL_BOOLEAN) \
    X(BL_PARSED | BL_HOST, uint32_t, guiding_rounds, 1, "More rounds of samples make a better guide", \
      .low = 1, .high = 65536) \
    X(BL_PARSED | BL_HOST, uint32_t, project_seed, BL_SEED_BOTH, "Which rays of a path are projected", \
      .choices = BL_NAMES("both", "bsdf", "emitter"))
