/* A path under way, and when it ends. */
#pragma once

#include "plugins/integrators/vertex.h"

/* While gradients are wanted a path's throughput counts no bounce as darker than this. */
#define BL_WEIGHT_FLOOR 0x1p-26f
#define BL_TWICE_BLACK 0x1p-45f /* a throughput that no single change can bring back */
#define BL_LEAST_SURVIVAL 0.25f /* a dark path may carry a large gradient */

#define BL_PATH_FIELDS(X, depth) \
    X(BL_PARSED, int32_t, max_depth, depth, \
      "The most segments in a path: 1 shows only lights; -1 is no limit", .low = -1, .high = INFINITY) \
    X(BL_PARSED, int32_t, rr_depth, 5, "The depth from which Russian roulette may end a path", .low = 1, \
      .high = INFINITY) \
    BL_HIDE_EMITTERS(X)

typedef struct bl_path {
    bl_ray ray;
    bl_random random;
    bl_spectrum throughput;
    float eta;      /* the product of the refractions so far, which scale radiance but lose none */
    float pdf;      /* of the ray's direction, or 0 if no light sample could have found it */
    float survival; /* the chance that roulette left it at the last bounce */
    uint32_t depth;
} bl_path;

static inline bl_path bl_path_begin(bl_ray ray, bl_random random) {
    return (bl_path){.ray = ray, .random = random, .throughput = 1, .eta = 1};
}

static inline bool bl_may_scatter(const bl_path *path, int32_t max_depth) {
    return path->depth + 1 < (uint32_t)max_depth;
}

static inline float bl_floored(float w) { return fabsf(w) < BL_WEIGHT_FLOOR ? BL_WEIGHT_FLOOR : w; }

static inline bl_spectrum bl_weight_of(const bl_bsdf_sample *s) {
    bl_spectrum w = s->weight;
    return bl_differentiating() ? BL_PER_CHANNEL(bl_floored, w) : w;
}

/* Takes in a bounce, all but its ray, and says whether the path lives. */
static inline bool bl_survives(bl_path *path, const bl_bsdf_sample *next, int32_t rr_depth, float roulette) {
    bool gradient = bl_differentiating();
    path->throughput *= bl_weight_of(next);
    path->eta *= next->eta;
    path->pdf = next->delta ? 0 : next->pdf;
    path->depth++;
    float largest = bl_spectrum_largest(bl_spectrum_abs(path->throughput));
    float survival = bl_clamp(largest * bl_square(path->eta), gradient ? BL_LEAST_SURVIVAL : 0, 0.95f);
    path->survival = (int32_t)path->depth >= rr_depth ? survival : 1;
    path->throughput *= 1 / path->survival;
    return (next->pdf > 0) & (roulette < path->survival) & (largest > (gradient ? BL_TWICE_BLACK : 0));
}
