/* Kollig and Keller, "Efficient Multidimensional Sampling", Eurographics 2002: the first two dimensions of
 * Sobol's sequence, with random digits flipped, and in a new order for each pair of dimensions. */
#include "plugins/samplers/sampler.h"

BL_RECORD(ldsampler, BL_SAMPLER_FIELDS);

/* The product with Pascal's triangle modulo 2, which is five butterflies. */
static uint32_t pascal(uint32_t digits) {
    digits ^= digits << 1 & 0xaaaaaaaaU;
    digits ^= digits << 2 & 0xccccccccU;
    digits ^= digits << 4 & 0xf0f0f0f0U;
    digits ^= digits << 8 & 0xff00ff00U;
    return digits ^ digits << 16;
}

static bl_vec2 next_2d(const ldsampler *m, bl_random at) {
    (void)m;
    uint32_t digits = __builtin_bitreverse32(bl_shuffle(at.number, at.count, bl_key(at, 0)));
    return (bl_vec2){bl_fraction(digits ^ bl_key(at, 1)), bl_fraction(pascal(digits) ^ bl_key(at, 2))};
}

static float next_1d(const ldsampler *m, bl_random at) { return next_2d(m, at).x; }

static uint32_t round_samples(uint32_t count) {
    uint32_t rounded = 4;
    while (rounded < count && rounded < 1U << 30) rounded *= 4;
    return rounded;
}

BL_SAMPLER_METHODS(ldsampler, next_1d, next_2d)
BL_PLUGIN(sampler, ldsampler, .doc = "Points of low discrepancy. The count rises to a power of four",
          .also = BL_SAMPLER_ALSO, .configure = bl_sampler_configure, .round_samples = round_samples);
