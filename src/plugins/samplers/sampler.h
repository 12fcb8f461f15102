/* What samplers are made of. */
#pragma once

#include "plugins/plugin.h"

/* They come first. */
#define BL_SAMPLER_FIELDS(X) \
    X(BL_PARSED | BL_HOST, uint32_t, sample_count, 4, "For each pixel", .low = 1, .high = INFINITY) \
    X(BL_HOST, uint32_t, seed, 0, "Another seed gives other noise")

#define BL_JITTER_FIELD(X) \
    X(BL_SWITCH, uint32_t, jitter, true, "Move each sample within its cell", BL_BOOLEAN)

#define BL_SAMPLER_ALSO "`seed` (0), which is added to a render's"

/* A seed may have all 32 bits, which is more than a table's integers do. */
static inline void bl_sampler_configure(bl_object *object, bl_reading *r) {
    struct {
        BL_SAMPLER_FIELDS(BL_RECORD_MEMBER)
    } *m = object->record;
    if (object->plugin->round_samples) m->sample_count = object->plugin->round_samples(m->sample_count);
    m->seed = (uint32_t)bl_ask_integer(r, "seed", 0, 0, UINT32_MAX);
}

static inline float bl_fraction(uint32_t bits) { return (float)(int32_t)(bits >> 8) * 0x1p-24f; }

/* Independent of all other samples and dimensions. */
static inline float bl_noise(bl_random at) {
    return bl_fraction(bl_hash(bl_random_after(at, 1).counter, at.stream));
}

static inline bl_vec2 bl_noise2(bl_random at) {
    return (bl_vec2){bl_noise(at), bl_noise(bl_random_after(at, 1))};
}

/* The same for all of a pixel's samples. One dimension has any number of them, by `purpose`. */
static inline uint32_t bl_key(bl_random at, uint32_t purpose) {
    return bl_hash(at.dimension * 8 + purpose + at.stream, ~at.stream);
}

/* Vectors have no integer division, and this is exact. */
static inline uint32_t bl_quotient(uint32_t a, uint32_t b) { return (uint32_t)((a + 0.5) * (1.0 / b)); }
static inline uint32_t bl_remainder(uint32_t a, uint32_t b) { return a - bl_quotient(a, b) * b; }
static inline uint32_t bl_root(uint32_t square) { return (uint32_t)sqrt(square); }

/* A permutation of 0 to count - 1, by cycle walking (Black and Rogaway 2002): a bijection of the next power
 * of two is repeated until it lands in range. The last turn makes every place equally likely. */
static inline uint32_t bl_shuffle(uint32_t i, uint32_t count, uint32_t key) {
    uint32_t bits = 32 - (uint32_t)__builtin_clz((count - 1) | 1), mask = UINT32_MAX >> (32 - bits);
    uint32_t half = (bits + 1) / 2, other = bl_hash(key, 1);
    i = bl_remainder(i, count);
    do {
        i = (i * 0x7feb352dU + key) & mask;
        i = ((i ^ i >> half) * (other | 1) + (key >> 16)) & mask;
        i = ((i ^ i >> half) * 0x846ca68bU + (other >> 16)) & mask;
        i ^= i >> half;
    } while (i >= count);
    uint32_t turn = (uint32_t)(bl_hash(key, 2) * 0x1p-32 * count);
    return i >= turn ? i - turn : i + (count - turn);
}

/* Rounding must not bring it to 1. */
static inline float bl_within_cell(uint32_t cell, uint32_t cells, float offset) {
    return bl_min(((float)cell + offset) / (float)cells, 0x1.fffffep-1f);
}

static inline bl_vec2 bl_jitter(bool jitter, bl_random at) { return jitter ? bl_noise2(at) : (bl_vec2)0.5f; }

/* One sample in each of as many cells. */
static inline float bl_stratified_1d(bool jitter, bl_random at) {
    return bl_within_cell(bl_shuffle(at.number, at.count, bl_key(at, 0)), at.count, bl_jitter(jitter, at).x);
}

/* The least number whose square is no less than `count`. Its square has 32 bits. */
static inline uint32_t bl_root_above(uint32_t count) {
    return bl_root((count < 1U << 31 ? count : 1U << 31) - 1) + 1;
}
