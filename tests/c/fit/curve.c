#include "fit/curve.h"
#include "support/harness.h"

#include <math.h>

TEST(a_long_curve_keeps_the_mean_of_each_run_of_steps) {
    static bl_curve curve;
    const uint32_t steps = 4 * BL_CURVE_CAPACITY + 3;
    for (uint32_t step = 0; step < steps; step++) {
        bl_curve_add(&curve, (float)step);
        CHECK(bl_curve_count(curve.steps) <= BL_CURVE_CAPACITY);
    }
    CHECK(bl_curve_stride(BL_CURVE_CAPACITY) == 1 && bl_curve_stride(steps) == 8);
    CHECK(bl_curve_count(steps) == steps / 8 + 1);
    for (uint32_t i = 0; i < steps / 8; i++) CHECK(fabs(curve.losses[i] - (8 * i + 3.5)) < 0.01);
    CHECK(curve.losses[steps / 8] == (float)(steps - 2));
    CHECK(bl_curve_count(0) == 0 && bl_curve_count(UINT32_MAX) == BL_CURVE_CAPACITY);
}
