/* Most adjoints add to places near their thread's own. Parts of the launch that cannot reach the same place
 * then run at once on the memory itself, with no atomics and no copies, and the others in later phases. */
#include "array/launch/launcher.h"

enum {
    FEWEST_PARTS = 8,
    LEAST_BYTES = 1 << 16, /* a copy of less is cheap */
    MOST_COVERAGE = 3,     /* how many parts may reach a place, on average */
};

static bl_interval **reach_of_parts(bl_launcher *l, uint32_t parts) {
    const bl_kernel *k = &l->kernel;
    bl_interval **reach = BL_NEW(&l->arena, bl_interval *, parts);
    for (uint32_t part = 0; part < parts; part++) {
        size_t first = bl_part_start(k, part, parts) * k->chunk;
        size_t end = BL_MIN(bl_part_start(k, part + 1, parts) * k->chunk, k->size);
        reach[part] = bl_find_reach(l, (uint32_t)first, (uint32_t)end - 1);
    }
    return reach;
}

static uint32_t part_count(const bl_kernel *k) { return (uint32_t)BL_MIN(bl_chunk_count(k), BL_MOST_PARTS); }

static bool is_candidate(const bl_launcher *l, uint32_t i) {
    uint32_t uses = bl_uses_in_launch(l, i);
    if (!(uses & BL_ADDS) || uses & BL_FETCHES || l->spans[i].size < LEAST_BYTES) return false;
    for (uint32_t j = 0; j < l->count; j++)
        if (j != i && bl_uses_in_launch(l, j) && bl_spans_overlap(l->spans[i], l->spans[j])) return false;
    return !l->shared[i];
}

static bool is_spread(bl_interval *const *reach, uint32_t parts, uint32_t i) {
    int64_t low = INT64_MAX, high = 0, total = 0;
    for (uint32_t part = 0; part < parts; part++) {
        bl_interval own = reach[part][i];
        if (own.low > own.high) continue;
        low = BL_MIN(low, own.low), high = BL_MAX(high, own.high);
        total += own.high - own.low;
    }
    return total && total <= (high - low) * BL_MIN(MOST_COVERAGE, parts / 4);
}

void bl_find_apart(bl_launcher *l) {
    uint32_t parts = part_count(&l->kernel);
    for (uint32_t i = 0; i < l->count && parts >= FEWEST_PARTS; i++) {
        if (!is_candidate(l, i)) continue;
        if (!l->reach) l->reach = reach_of_parts(l, parts);
        l->apart[i] = is_spread(l->reach, parts, i);
    }
}

static bool conflict(const bl_launcher *l, const bl_interval *a, const bl_interval *b) {
    for (uint32_t i = 0; i < l->count; i++)
        if (l->apart[i] && BL_MAX(a[i].low, b[i].low) <= BL_MIN(a[i].high, b[i].high)) return true;
    return false;
}

void bl_assign_phases(bl_launcher *l) {
    bl_kernel *k = &l->kernel;
    bool any = false;
    for (uint32_t i = 0; i < l->count; i++) any |= l->apart[i];
    if (!any || !k->parallel) return;
    if (!k->by_parts) k->parts = part_count(k);
    if (k->parts != part_count(k)) l->reach = reach_of_parts(l, k->parts);
    for (uint32_t part = 0; part < k->parts; part++) {
        uint64_t taken = 0;
        for (uint32_t other = 0; other < part; other++)
            if (conflict(l, l->reach[part], l->reach[other])) taken |= UINT64_C(1) << k->phases[other];
        k->phases[part] = (uint8_t)__builtin_ctzll(~taken);
    }
}
