/* Builds the table in one sweep, without work lists, as in Hübschle-Schneider and Sanders, "Parallel Weighted
 * Random Sampling", ESA 2019: a heavy item fills light rows until it is light itself.
 *
 * Which item fills a row follows from how much the rows before it lack, so threads can start anywhere.
 * Weights are counted in whole units, which makes them agree exactly on where one ends and the next begins.
 */
#include "plugins/alias.h"

#include "array/graph/split.h"

enum { ROWS_AT_ONCE = 4096 };

/* Several sums at once, so that none waits for the last addition. */
double bl_sum_of(const float *weights, size_t count) {
    enum { WAYS = 8 };
    double sums[WAYS] = {0}, total = 0;
    size_t whole = count - count % WAYS;
    for (size_t i = 0; i < whole; i += WAYS)
        for (size_t k = 0; k < WAYS; k++) sums[k] += weights[i + k];
    for (size_t i = whole; i < count; i++) total += weights[i];
    for (size_t k = 0; k < WAYS; k++) total += sums[k];
    return total;
}

typedef struct table {
    bl_alias *rows;
    const float *weights;
    size_t count;
    double scale; /* units for a weight of 1 */
    int64_t row;  /* units in a row */
    bl_sum lack, excess;
} table;

/* Rounding up leaves enough to fill every row. */
static int64_t excess_of(const table *t, size_t i) {
    return (int64_t)(t->weights[i] * t->scale) + (t->weights[i] > 0) - t->row;
}

static double start_rows(void *user, size_t first, size_t end) {
    const table *t = user;
    int64_t lack = 0;
    for (size_t i = first; i < end; i++) {
        t->rows[i] = (bl_alias){1, (uint32_t)i};
        lack += BL_MAX(-excess_of(t, i), 0);
    }
    return (double)lack;
}

static double add_excesses(void *user, size_t first, size_t end) {
    int64_t excess = 0;
    for (size_t i = first; i < end; i++) excess += BL_MAX(excess_of(user, i), 0);
    return (double)excess;
}

/* A heavy item, or the count if there is no more, and the excess of it and all before it. */
typedef struct donor {
    size_t item;
    int64_t upto;
} donor;

static donor next_donor(const table *t, size_t from, int64_t before) {
    while (from < t->count && excess_of(t, from) <= 0) from++;
    return (donor){from, from < t->count ? before + excess_of(t, from) : INT64_MAX};
}

static donor donor_after(const table *t, int64_t given) {
    size_t first = 0, grain = t->excess.grain;
    while (first + grain < t->count && bl_sum_before(&t->excess, first + grain) < (double)given)
        first += grain;
    donor d = next_donor(t, first, (int64_t)bl_sum_before(&t->excess, first));
    while (d.upto < given) d = next_donor(t, d.item + 1, d.upto);
    return d;
}

/* Fills the light rows of the range, and those of the donors that it uses up. */
static void sweep(void *user, size_t first, size_t end) {
    const table *t = user;
    int64_t given = (int64_t)bl_sum_before(&t->lack, first);
    if ((double)given == (end < t->count ? bl_sum_before(&t->lack, end) : t->lack.total)) return;
    double per_unit = 1 / (double)t->row;
    donor d = donor_after(t, given);
    for (size_t i = first; i < end && d.item < t->count; i++) {
        int64_t excess = excess_of(t, i);
        if (excess >= 0) continue;
        t->rows[i] = (bl_alias){(float)((double)(t->row + excess) * per_unit), (uint32_t)d.item};
        for (given -= excess; d.upto < given;) {
            donor next = next_donor(t, d.item + 1, d.upto);
            double share = (double)(t->row + d.upto - given) * per_unit;
            if (next.item < t->count) t->rows[d.item] = (bl_alias){(float)share, (uint32_t)next.item};
            d = next;
        }
    }
}

bl_status bl_alias_build(bl_alias *rows, const float *weights, uint32_t count, double total) {
    /* So many units in all that doubles still add them exactly. */
    table t = {rows, weights, count, .row = (INT64_C(1) << 50) / BL_MAX(count, 1)};
    if (!isfinite(total)) return bl_fail(BL_INVALID, "the values are too large to be sampled");
    if (total > 0) t.scale = (double)t.row * count / total;
    bl_graph_sum(&t.lack, count, ROWS_AT_ONCE, start_rows, &t);
    bl_graph_sum(&t.excess, count, ROWS_AT_ONCE, add_excesses, &t);
    bl_graph_split(count, t.lack.grain, sweep, &t);
    return BL_OK;
}
