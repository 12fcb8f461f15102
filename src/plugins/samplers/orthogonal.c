/* Jarosz et al., "Orthogonal Array Sampling for Monte Carlo Rendering", EGSR 2019, with Bose's arrays.
 *
 * With p² samples, p prime, a sample is a line a + b·x modulo p. Dimension x takes its stratum from the
 * line's height there, and the last of p + 1 dimensions from its slope. Two of those fix a line, so every
 * pair of dimensions has one sample in each cell. Further dimensions come in groups of p + 1, each in a new
 * order. */
#include "plugins/samplers/sampler.h"

#define FIELDS(X) \
    BL_SAMPLER_FIELDS(X) \
    BL_JITTER_FIELD(X) \
    X(BL_PARSED | BL_HOST, uint32_t, strength, 2, \
      "How many dimensions are stratified together. Only 2 is supported")
BL_RECORD(orthogonal, FIELDS);

static uint32_t stratum(uint32_t line, uint32_t x, uint32_t p) {
    uint32_t slope = bl_quotient(line, p);
    return x == p ? slope : bl_remainder(line - slope * p + slope * x, p);
}

static float next_1d(const orthogonal *m, bl_random at) {
    uint32_t p = bl_root(at.count), x = bl_remainder(at.dimension, p + 1);
    bl_random group = at;
    group.dimension -= x;
    uint32_t line = bl_shuffle(at.number, at.count, bl_key(group, 0));
    uint32_t coarse = bl_shuffle(stratum(line, x, p), p, bl_key(at, 1));
    /* Any other dimension tells apart the samples of one stratum. */
    uint32_t fine = bl_shuffle(stratum(line, x == p ? 0 : x + 1, p), p, bl_key(at, 2));
    return bl_within_cell(coarse * p + fine, at.count, bl_jitter(m->jitter, at).x);
}

static bl_vec2 next_2d(const orthogonal *m, bl_random at) {
    return (bl_vec2){next_1d(m, at), next_1d(m, bl_random_after(at, 1))};
}

static bool is_prime(uint32_t n) {
    for (uint32_t k = 2; k * k <= n; k++)
        if (n % k == 0) return false;
    return n > 1;
}

static uint32_t round_samples(uint32_t count) {
    uint32_t p = bl_root_above(count);
    while (!is_prime(p)) p++;
    return p * p;
}

static void configure(bl_object *object, bl_reading *r) {
    bl_sampler_configure(object, r);
    if (((const orthogonal *)object->record)->strength != 2)
        bl_throw_at(BL_UNSUPPORTED, bl_place_of(r, "strength"), "only a \"strength\" of 2 is supported");
}

BL_SAMPLER_METHODS(orthogonal, next_1d, next_2d)
BL_PLUGIN(sampler, orthogonal, .doc = "Even in every pair of dimensions. The count rises to a prime's square",
          .also = BL_SAMPLER_ALSO, .configure = configure, .round_samples = round_samples);
