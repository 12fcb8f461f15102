/* The state of a sampler on arrays. */
#pragma once

#include "plugins/interfaces/sampler.h"

/* A lane is sample `number` of the `count` in its sequence, which stands for a pixel. */
typedef struct bl_sequence_place {
    uint32_t seed, sequence, count, number, dimension;
} bl_sequence_place;

static inline bl_random bl_random_at(bl_sampler sampler, bl_sequence_place place) {
    bl_random first = bl_random_begin(sampler, bl_spread_seed(place.seed, 0), (bl_uint2){place.sequence, 0},
                                      place.count, place.number);
    return bl_random_after(first, place.dimension);
}
