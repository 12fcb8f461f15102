/* Builds the table in one sweep, without work lists, as in Hübschle-Schneider and Sanders, "Parallel Weighted
 * Random Sampling", ESA 2019: the current heavy item fills light rows until it is light itself. */
#include "plugins/alias.h"

/* Several sums at once, so that none waits for the last addition. */
double bl_sum_of(const float *weights, uint32_t count) {
    enum { WAYS = 8 };
    double sums[WAYS] = {0}, total = 0;
    size_t whole = count - count % WAYS;
    for (size_t i = 0; i < whole; i += WAYS)
        for (size_t k = 0; k < WAYS; k++) sums[k] += weights[i + k];
    for (size_t i = whole; i < count; i++) total += weights[i];
    for (size_t k = 0; k < WAYS; k++) total += sums[k];
    return total;
}

static uint32_t next(const float *weights, uint32_t count, uint32_t from, double mean, bool heavy) {
    while (from < count && (weights[from] >= mean) != heavy) from++;
    return from;
}

static void sweep(bl_alias *rows, const float *weights, uint32_t count, double total) {
    double mean = total / count, scale = count / total;
    uint32_t light = next(weights, count, 0, mean, false), heavy = next(weights, count, 0, mean, true);
    if (heavy == count) return;
    for (double rest = weights[heavy] * scale;;) {
        if (rest >= 1) {
            if (light == count) return;
            double share = weights[light] * scale;
            rows[light] = (bl_alias){(float)share, heavy};
            rest -= 1 - share;
            light = next(weights, count, light + 1, mean, false);
        } else {
            uint32_t following = next(weights, count, heavy + 1, mean, true);
            if (following == count) return;
            rows[heavy] = (bl_alias){(float)rest, following};
            rest += weights[following] * scale - 1;
            heavy = following;
        }
    }
}

bl_status bl_alias_build(bl_alias *rows, const float *weights, uint32_t count) {
    double total = bl_sum_of(weights, count);
    for (uint32_t i = 0; i < count; i++) rows[i] = (bl_alias){1, i};
    if (!isfinite(total)) return bl_fail(BL_INVALID, "the values are too large to be sampled");
    if (total > 0) sweep(rows, weights, count, total);
    return BL_OK;
}
