/* Grows a guide's cells. One thread makes the first splits, which leave branches for all to grow. */
#include "render/driver/guide.h"

/* A float has too few digits for narrower cells. */
#define NARROWEST 0x1p-19f

/* How far from even, as χ² with three degrees of freedom, lines must lie along an axis to be trusted. */
#define SIGNIFICANT 14.0

enum { BRANCHES = 64, FEWEST_ON_BRANCH = 128 };

/* A cell, and the grazes within it. */
typedef struct node {
    const bl_guide_root *root;
    bl_cell_of_lines cell;
    bl_graze *grazes;
    uint32_t count;
} node;

typedef struct branch {
    node base;
    uint32_t thread, first, end; /* its leaves, among those that the thread has grown */
} branch;

typedef struct grower {
    bl_guide *guide;
    bl_pool *pool;
    uint32_t most_in_leaf, most_on_branch; /* grazes */
    BL_LIST(branch) branches;
    bl_guide *grown; /* by thread */
} grower;

static double unevenness(const node *n, int axis) {
    enum { ENOUGH = 256 };
    uint32_t quarters[4] = {0}, step = 1 + n->count / ENOUGH, taken = 0;
    float scale = 4 / n->cell.size[axis];
    for (uint32_t i = 0; i < n->count; i += step, taken++)
        quarters[(int)bl_clamp((n->grazes[i].u[axis] - n->cell.lower[axis]) * scale, 0, 3)]++;
    double sum = 0;
    for (int k = 0; k < 4; k++) sum += (quarters[k] - taken / 4.0) * (quarters[k] - taken / 4.0);
    return sum * 4 / taken;
}

/* That along which the lines clearly bunch, or else the longest; -1 if the cell is too small to split. */
static int choose_axis(const node *n) {
    int bunched = -1, longest = -1;
    double most_uneven = SIGNIFICANT, length = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (n->cell.size[axis] <= NARROWEST) continue;
        double uneven = unevenness(n, axis), own = n->cell.size[axis] * n->root->grain[axis];
        if (uneven > most_uneven) most_uneven = uneven, bunched = axis;
        if (own > length) length = own, longest = axis;
    }
    return bunched >= 0 ? bunched : longest;
}

static void swap(bl_graze *a, bl_graze *b) {
    bl_graze kept = *a;
    *a = *b, *b = kept;
}

/* It swaps each time, which costs less than a branch that cannot be foreseen. */
static uint32_t put_first_below(bl_graze *grazes, uint32_t count, int axis, float middle) {
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_below = grazes[i].u[axis] < middle;
        swap(&grazes[i], &grazes[below]);
        below += is_below;
    }
    return below;
}

/* Unless it has at most that many grazes, or is too small. So NARROWEST bounds the depth of a recursion. */
static bool halve(node halves[2], const node *n, uint32_t most) {
    int axis = n->count > most ? choose_axis(n) : -1;
    if (axis < 0) return false;
    node *low = &halves[0], *high = &halves[1];
    *low = *n;
    low->cell.size[axis] /= 2;
    *high = *low;
    high->cell.lower[axis] += low->cell.size[axis];
    low->count = put_first_below(n->grazes, n->count, axis, high->cell.lower[axis]);
    high->grazes += low->count, high->count -= low->count;
    return true;
}

static void add_leaves(bl_guide *to, const node *n, uint32_t most) {
    node halves[2];
    if (halve(halves, n, most)) {
        for (int k = 0; k < 2; k++) add_leaves(to, &halves[k], most);
        return;
    }
    double sum = 0;
    for (uint32_t i = 0; i < n->count; i++) sum += (double)n->grazes[i].value * n->grazes[i].value;
    bl_guide_add(
        to, n->cell,
        (bl_cell_notes){n->root->even * bl_cell_volume(&n->cell), n->count, n->count ? sum / n->count : 0});
}

static void add_branches(grower *g, const node *n) {
    node halves[2];
    if (!halve(halves, n, g->most_on_branch)) BL_APPEND(&g->guide->arena, g->branches, (branch){.base = *n});
    else
        for (int k = 0; k < 2; k++) add_branches(g, &halves[k]);
}

/* Halves the roots until one is left, and the grazes with them. */
static void share_out(grower *g, bl_guide_roots roots, bl_graze *grazes, uint32_t count) {
    if (roots.count == 1) {
        bl_cell_of_lines whole = {.of = roots.items->of, .piece = roots.items->piece, .size = {1, 1, 1}};
        add_branches(g, &(node){roots.items, whole, grazes, count});
        return;
    }
    uint32_t half = roots.count / 2, below = 0;
    for (uint32_t i = 0; i < count; i++)
        if (bl_placed_order(grazes[i].of) < bl_placed_order(roots.items[half].of))
            swap(&grazes[i], &grazes[below++]);
    share_out(g, (bl_guide_roots){roots.items, half}, grazes, below);
    share_out(g, (bl_guide_roots){roots.items + half, roots.count - half}, grazes + below, count - below);
}

typedef struct growth {
    bl_guide *to;
    const node *base;
    uint32_t most;
} growth;

static void grow(void *argument) {
    const growth *g = argument;
    add_leaves(g->to, g->base, g->most);
}

static bl_status grow_branch(void *user, size_t item, uint32_t thread) {
    const grower *g = user;
    branch *b = &g->branches.items[item];
    bl_guide own = g->grown[thread]; /* the threads' entries share cache lines */
    b->thread = thread, b->first = own.cells.count;
    bl_status status = bl_protect(grow, &(growth){&own, &b->base, g->most_in_leaf});
    b->end = own.cells.count;
    g->grown[thread] = own;
    return status;
}

static void grow_branches(void *argument) {
    const grower *g = argument;
    bl_must(bl_pool_run(g->pool, g->branches.count, grow_branch, argument));
    for (const branch *b = g->branches.items; b < g->branches.items + g->branches.count; b++)
        for (uint32_t i = b->first; i < b->end; i++)
            bl_guide_add(g->guide, g->grown[b->thread].cells.items[i], g->grown[b->thread].notes.items[i]);
}

void bl_guide_grow(bl_guide *guide, bl_guide_roots roots, bl_graze *grazes, uint32_t count, uint32_t leaves,
                   bl_pool *pool) {
    if (!roots.count) return;
    grower g = {guide, pool, .most_in_leaf = BL_MAX(2, 2 * count / BL_MAX(leaves, 1))};
    g.most_on_branch = BL_MAX(g.most_in_leaf, BL_MAX(count / BRANCHES, FEWEST_ON_BRANCH));
    g.grown = BL_NEW(&guide->arena, bl_guide, bl_pool_threads(pool));
    share_out(&g, roots, grazes, count);
    bl_status status = bl_protect(grow_branches, &g);
    for (uint32_t i = 0; i < bl_pool_threads(pool); i++) bl_guide_clear(&g.grown[i]);
    bl_must(status);
}
