#include "plugins/alias.h"

#include "base/memory.h"
#include "support/harness.h"

#include <backlight/array_runtime.h>

enum { FLAT, ROUGH, SUN_FIRST, SUN_LAST, SPARSE, RAMP, WIDE, PATTERN_COUNT };

static float weight_in(int pattern, uint32_t i, uint32_t count, uint64_t *random) {
    float u = (float)(test_random(random) % 1000 + 1) / 1000;
    switch (pattern) {
    case FLAT: return 0.3f;
    case ROUGH: return u;
    case SUN_FIRST: return i == 0 ? 1e5f : u;
    case SUN_LAST: return i == count - 1 ? 1e-30f : 0;
    case SPARSE: return i % 9001 == 0 ? u : 0;
    case RAMP: return (float)(i + 1);
    default: return expf(60 * u);
    }
}

static void check_chances(const float *weights, uint32_t count) {
    bl_alias *rows = BL_ALLOC(bl_alias, count);
    double *chances = BL_ALLOC(double, count), total = bl_sum_of(weights, count);
    CHECK_OK(bl_alias_build(rows, weights, count, total));
    for (uint32_t i = 0; i < count; i++) {
        CHECK(rows[i].share >= 0 && rows[i].share <= 1 && rows[i].other < count);
        chances[i] += rows[i].share, chances[rows[i].other] += 1 - (double)rows[i].share;
    }
    for (uint32_t i = 0; i < count; i++) {
        double wanted = weights[i] / total * count;
        CHECK(wanted > 0 ? fabs(chances[i] - wanted) < 1e-5 * (1 + wanted) : chances[i] == 0);
    }
    bl_free(rows), bl_free(chances);
}

TEST(an_alias_table_gives_each_item_its_chance) {
    static const uint32_t counts[] = {1, 2, 77, 4096, 4097, 50000};
    uint64_t random = 1;
    CHECK_OK(bl_array_set_threads(4));
    for (size_t k = 0; k < BL_COUNT(counts); k++)
        for (int pattern = 0; pattern < PATTERN_COUNT; pattern++) {
            float *weights = BL_ALLOC(float, counts[k]);
            for (uint32_t i = 0; i < counts[k]; i++) weights[i] = weight_in(pattern, i, counts[k], &random);
            check_chances(weights, counts[k]);
            bl_free(weights);
        }
}

TEST(an_alias_table_of_zeros_is_even_and_one_of_infinities_is_refused) {
    bl_alias rows[3];
    CHECK_OK(bl_alias_build(rows, (float[3]){0}, 3, 0));
    for (uint32_t i = 0; i < 3; i++) CHECK(rows[i].share == 1 && rows[i].other == i);
    CHECK_FAILS(bl_alias_build(rows, (float[3]){INFINITY}, 3, INFINITY), BL_INVALID, "too large");
}
