/* Grows a binary tree by the binned surface area heuristic (Wald, "On fast Construction of SAH-based
 * Bounding Volume Hierarchies", 2007), and finds the cheapest way to merge it into nodes of eight
 * (Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs",
 * 2017). A split depends only on its own items, so threads cannot change the tree. */
#include "bvh/build.h"

#include "base/memory.h"

enum { MOST_BINS = 32, TASK_ITEMS = 4096 };

typedef struct bin {
    bounds box;
    uint32_t count;
} bin;

/* Maps the centres of items to bins, on each axis. */
typedef struct grid {
    float4 origin, scale;
    int bins;
} grid;

typedef struct cut {
    int axis, bin; /* `bin` is the first of the upper half; 0 if there is no cut */
    float cost;
} cut;

static float4 twice_centre(bounds box) { return box.lower + box.upper; }

static float half_area(bounds box) {
    float4 size = box.upper - box.lower, faces = size * size.yzxw;
    return faces.x + faces.y + faces.z;
}

static grid survey(bl_bvh_branch *branch, const bl_bvh_item *items) {
    bounds all = no_bounds(), centres = no_bounds();
    for (uint32_t i = 0; i < branch->count; i++) {
        all = join(all, items[i]);
        centres = join(centres, (bounds){twice_centre(items[i]), twice_centre(items[i])});
    }
    branch->area = half_area(all);
    int bins = (int)BL_MIN(MOST_BINS, 8 + branch->count / 8);
    float4 size = centres.upper - centres.lower;
    return (grid){centres.lower, size > 1e-30F ? 0.999F * (float)bins / size : (float4)0, bins};
}

static int4 bins_of(const grid *g, bounds box) {
    return __builtin_convertvector((twice_centre(box) - g->origin) * g->scale, int4);
}

static bin merge(bin a, bin b) { return (bin){join(a.box, b.box), a.count + b.count}; }

/* A leaf is tested whole, so a part of one costs as much as a full one. */
static float cost_of(bin b) {
    uint32_t leaves = (b.count + BL_BVH_WIDTH - 1) / BL_BVH_WIDTH;
    return half_area(b.box) * (float)leaves;
}

static void improve_cut(cut *best, int axis, const bin *bins, int count) {
    float above[MOST_BINS];
    bin sum = {no_bounds(), 0};
    for (int i = count - 1; i > 0; i--) above[i] = cost_of(sum = merge(sum, bins[i]));
    sum = (bin){no_bounds(), 0};
    for (int i = 1; i < count; i++) {
        /* An empty half costs ∞ × 0, which is NaN and never the best. */
        float cost = cost_of(sum = merge(sum, bins[i - 1])) + above[i];
        if (cost < best->cost) *best = (cut){axis, i, cost};
    }
}

static cut find_cut(const grid *g, const bl_bvh_item *items, uint32_t count) {
    bin bins[3][MOST_BINS];
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < g->bins; i++) bins[axis][i] = (bin){no_bounds(), 0};
    for (uint32_t i = 0; i < count; i++) {
        bin one = {items[i], 1};
        int4 at = bins_of(g, one.box);
        for (int axis = 0; axis < 3; axis++) bins[axis][at[axis]] = merge(bins[axis][at[axis]], one);
    }
    cut best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++) improve_cut(&best, axis, bins[axis], g->bins);
    return best;
}

/* Returns the size of the lower half. Always swapping is faster than a branch that cannot be predicted. */
static uint32_t partition(const grid *g, cut c, bl_bvh_item *items, uint32_t count) {
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) {
        bl_bvh_item item = items[i];
        uint32_t below = BITS(bins_of(g, item) < c.bin);
        items[i] = items[lower];
        items[lower] = item;
        lower += below >> c.axis & 1;
    }
    return lower;
}

static bool is_leaf(const bl_bvh_draft *draft, const bl_bvh_branch *branch) {
    if (branch->count > BL_BVH_WIDTH) return false;
    bool triangles = true;
    for (uint32_t i = 0; i < branch->count; i++)
        triangles &=
            kind_of_shape(&draft->shapes[item_shape(draft->items[branch->first + i])]) == BL_BVH_TRIANGLES;
    return triangles || branch->count == 1;
}

static bl_status halve(const bl_bvh_draft *draft, bl_bvh_branch *branch, int depth, uint32_t worker) {
    bl_bvh_item *items = draft->items + branch->first;
    grid g = survey(branch, items);
    cut c = depth < BL_BVH_SAH_DEPTH ? find_cut(&g, items, branch->count) : (cut){0};
    uint32_t lower = c.bin ? partition(&g, c, items, branch->count) : branch->count / 2;
    branch->axis = (uint8_t)c.axis;
    branch->halves = BL_ARENA_ARRAY(&draft->workers[worker].branches, bl_bvh_branch, 2);
    if (!branch->halves) return BL_NO_MEMORY;
    branch->halves[0] = (bl_bvh_branch){.first = branch->first, .count = lower};
    branch->halves[1] = (bl_bvh_branch){.first = branch->first + lower, .count = branch->count - lower};
    return BL_OK;
}

/* Fills in `cost` and `share` from those of the halves. Leaves cost the same however they are grouped,
 * so theirs stay 0. */
static void price(bl_bvh_branch *branch) {
    const float *lower = branch->halves[0].cost, *upper = branch->halves[1].cost;
    float opened[BL_BVH_WIDTH];
    for (int i = 1; i < BL_BVH_WIDTH; i++) {
        int best = 0;
        for (int k = 1; k < i; k++)
            if (lower[k] + upper[i - 1 - k] < lower[best] + upper[i - 1 - best]) best = k;
        opened[i] = lower[best] + upper[i - 1 - best];
        branch->share[i] = (uint8_t)(best + 1);
    }
    float whole = branch->cost[0] = branch->area + opened[BL_BVH_WIDTH - 1];
    for (int i = 1; i < BL_BVH_WIDTH - 1; i++) {
        branch->cost[i] = BL_MIN(whole, opened[i]);
        if (whole < opened[i]) branch->share[i] = 0;
    }
}

/* This and price_large recurse no deeper than BL_BVH_MOST_DEPTH. */
static bl_status grow(const bl_bvh_draft *draft, bl_bvh_branch *branch, int depth, uint32_t worker) {
    if (is_leaf(draft, branch)) return BL_OK;
    BL_TRY(halve(draft, branch, depth, worker));
    for (int i = 0; i < 2; i++) BL_TRY(grow(draft, &branch->halves[i], depth + 1, worker));
    price(branch);
    return BL_OK;
}

static bool is_large(const bl_bvh_branch *branch) { return branch->count > TASK_ITEMS; }

static void price_large(bl_bvh_branch *branch) {
    if (!is_large(branch)) return;
    for (int i = 0; i < 2; i++) price_large(&branch->halves[i]);
    price(branch);
}

/* The branches of one depth, each a task: a large one is halved, and a small one is finished. */
typedef struct level {
    const bl_bvh_draft *draft;
    bl_bvh_branch **branches;
    int depth;
} level;

static bl_status advance(void *user, size_t item, uint32_t worker) {
    const level *l = user;
    bl_bvh_branch *branch = l->branches[item];
    return (is_large(branch) ? halve : grow)(l->draft, branch, l->depth, worker);
}

bl_status bl_bvh_split(bl_bvh_draft *draft, bl_pool *pool) {
    size_t room = 2 * (draft->root.count / TASK_ITEMS) + 1;
    bl_bvh_branch **lists = BL_ALLOC(bl_bvh_branch *, 2 * room);
    if (!lists) return BL_NO_MEMORY;
    lists[0] = &draft->root;
    level l = {draft, lists, 0};
    bl_status status = BL_OK;
    for (size_t count = 1; count && (status = bl_pool_run(pool, count, advance, &l)) == BL_OK;) {
        bl_bvh_branch **next = lists + room * (++l.depth % 2), **end = next;
        for (size_t i = 0; i < count; i++)
            for (int k = 0; k < 2 && is_large(l.branches[i]); k++) *end++ = &l.branches[i]->halves[k];
        l.branches = next;
        count = (size_t)(end - next);
    }
    bl_free((void *)lists);
    if (status == BL_OK) price_large(&draft->root);
    return status;
}
