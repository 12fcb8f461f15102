/* Every random number is independent of the others. */
#include "plugins/samplers/sampler.h"

BL_RECORD(independent, BL_SAMPLER_FIELDS);

static float next_1d(const independent *m, bl_random at) {
    (void)m;
    return bl_noise(at);
}

static bl_vec2 next_2d(const independent *m, bl_random at) {
    (void)m;
    return bl_noise2(at);
}

BL_SAMPLER_METHODS(independent, next_1d, next_2d)
BL_PLUGIN(sampler, independent, .doc = "Plain random numbers", .also = BL_SAMPLER_ALSO,
          .configure = bl_sampler_configure);
