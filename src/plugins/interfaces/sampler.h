/* Samplers. They keep no state: a number is a function of the seed, the pixel, the sample and the dimension,
 * so a path can be walked again, and a number that goes unused costs nothing. */
#pragma once

#include "plugins/interfaces/common.h"

/* Where a sample stands in its sequence. */
typedef struct bl_random {
    bl_sampler sampler;
    bl_uint2 pixel;
    uint32_t count, number; /* of a pixel's samples, and of this one */
    uint32_t stream;        /* a hash of the seed and the pixel */
    uint32_t dimension;
    uint32_t counter; /* a hash of those and the sample, which moves on with the dimension */
} bl_random;

/* In [0, 1). The second takes up two dimensions. */
float bl_sampler_1d(bl_sampler sampler, bl_random at) BL_NAMED("sampler.next_1d");
bl_vec2 bl_sampler_2d(bl_sampler sampler, bl_random at) BL_NAMED("sampler.next_2d");

/* float next_1d(const record *m, bl_random at)
 * bl_vec2 next_2d(const record *m, bl_random at) */
#define BL_SAMPLER_METHODS(record, next_1d_, next_2d_) \
    BL_METHOD(float, next_1d, record m, bl_random at) { return next_1d_(&m, at); } \
    BL_METHOD(bl_vec2, next_2d, record m, bl_random at) { return next_2d_(&m, at); }

/* Wellons's "lowbias32" mixer, with a key put in half way. */
static inline uint32_t bl_hash(uint32_t x, uint32_t key) {
    x = (x ^ x >> 16) * 0x7feb352dU;
    x = (x ^ x >> 15 ^ key) * 0x846ca68bU;
    return x ^ x >> 16;
}

/* The hashed halves of a seed. */
static inline bl_uint2 bl_spread_seed(uint32_t low, uint32_t high) {
    uint32_t first = bl_hash(low + 1, high);
    return (bl_uint2){first, bl_hash(high + 2, first)};
}

static inline bl_random bl_random_begin(bl_sampler sampler, bl_uint2 seed, bl_uint2 pixel, uint32_t count,
                                        uint32_t number) {
    uint32_t row = bl_hash(pixel.y + seed.x, seed.y), stream = bl_hash(pixel.x + row, seed.x);
    return (bl_random){sampler, pixel, count, number, stream, 0, bl_hash(number + stream, row)};
}

static inline bl_random bl_random_after(bl_random at, uint32_t dimensions) {
    at.dimension += dimensions;
    at.counter += dimensions * 0x9e3779b9U;
    return at;
}

static inline float bl_next(bl_random *random) {
    bl_random at = *random;
    *random = bl_random_after(at, 1);
    return bl_sampler_1d(at.sampler, at);
}

static inline bl_vec2 bl_next2(bl_random *random) {
    bl_random at = *random;
    *random = bl_random_after(at, 2);
    return bl_sampler_2d(at.sampler, at);
}

static inline bl_vec3 bl_next3(bl_random *random) {
    float x = bl_next(random);
    bl_vec2 yz = bl_next2(random);
    return (bl_vec3){x, yz.x, yz.y};
}
