#include "render/driver/guide.h"

/* A float has too few digits for narrower cells. */
#define NARROWEST 0x1p-19f

/* How far from even, as χ² with three degrees of freedom, lines must lie along an axis to be trusted. */
#define SIGNIFICANT 14.0

/* The parts of the density: by the samples' values, by the lines that made the cells, the same for every
 * cell, which covers the gaps between those, and what it would be without any of them. */
#define BY_VALUE 0.65
#define BY_GRAZES 0.15
#define BY_CELL 0.08
#define BY_EVEN 0.12

enum { SAMPLES_AT_ONCE = 1 << 14 };

void bl_guide_clear(bl_guide *guide) {
    bl_arena_clear(&guide->arena);
    *guide = (bl_guide){0};
}

void bl_guide_add(bl_guide *guide, bl_cell_of_lines cell, bl_cell_notes notes) {
    BL_APPEND(&guide->arena, guide->cells, cell);
    BL_APPEND(&guide->arena, guide->notes, notes);
}

static double volume_of(const bl_cell_of_lines *cell) {
    return (double)cell->size[0] * cell->size[1] * cell->size[2];
}

/* --- The tree --- */

typedef struct grower {
    bl_guide *guide;
    const bl_guide_root *root;
    uint32_t most; /* grazes in a leaf */
} grower;

static double unevenness(const bl_cell_of_lines *cell, int axis, const bl_graze *grazes, uint32_t count) {
    enum { ENOUGH = 256 };
    uint32_t quarters[4] = {0}, step = 1 + count / ENOUGH, taken = 0;
    float scale = 4 / cell->size[axis];
    for (uint32_t i = 0; i < count; i += step, taken++)
        quarters[(int)bl_clamp((grazes[i].u[axis] - cell->lower[axis]) * scale, 0, 3)]++;
    double sum = 0;
    for (int k = 0; k < 4; k++) sum += (quarters[k] - taken / 4.0) * (quarters[k] - taken / 4.0);
    return sum * 4 / taken;
}

/* That along which the lines clearly bunch, or else the longest; -1 if the cell is too small to split. */
static int choose_axis(const grower *g, const bl_cell_of_lines *cell, const bl_graze *grazes,
                       uint32_t count) {
    int bunched = -1, longest = -1;
    double most_uneven = SIGNIFICANT, length = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (cell->size[axis] <= NARROWEST) continue;
        double uneven = unevenness(cell, axis, grazes, count), own = cell->size[axis] * g->root->grain[axis];
        if (uneven > most_uneven) most_uneven = uneven, bunched = axis;
        if (own > length) length = own, longest = axis;
    }
    return bunched >= 0 ? bunched : longest;
}

static void swap(bl_graze *a, bl_graze *b) {
    bl_graze kept = *a;
    *a = *b, *b = kept;
}

static uint32_t put_first_below(bl_graze *grazes, uint32_t count, int axis, float middle) {
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++)
        if (grazes[i].u[axis] < middle) swap(&grazes[i], &grazes[below++]);
    return below;
}

static void add_leaf(const grower *g, bl_cell_of_lines cell, const bl_graze *grazes, uint32_t count) {
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) sum += (double)grazes[i].value * grazes[i].value;
    bl_guide_add(g->guide, cell,
                 (bl_cell_notes){g->root->even * volume_of(&cell), count, count ? sum / count : 0});
}

/* NARROWEST bounds the depth. */
static void split(const grower *g, bl_cell_of_lines cell, bl_graze *grazes, uint32_t count) {
    int axis = count > g->most ? choose_axis(g, &cell, grazes, count) : -1;
    if (axis < 0) {
        add_leaf(g, cell, grazes, count);
        return;
    }
    cell.size[axis] /= 2;
    uint32_t below = put_first_below(grazes, count, axis, cell.lower[axis] + cell.size[axis]);
    split(g, cell, grazes, below);
    cell.lower[axis] += cell.size[axis];
    split(g, cell, grazes + below, count - below);
}

/* Halves the roots until one is left, and the grazes with them. */
static void share_out(grower *g, bl_guide_roots roots, bl_graze *grazes, uint32_t count) {
    if (roots.count == 1) {
        g->root = roots.items;
        split(g, (bl_cell_of_lines){.of = g->root->of, .piece = g->root->piece, .size = {1, 1, 1}}, grazes,
              count);
        return;
    }
    uint32_t half = roots.count / 2, below = 0;
    for (uint32_t i = 0; i < count; i++)
        if (bl_placed_order(grazes[i].of) < bl_placed_order(roots.items[half].of))
            swap(&grazes[i], &grazes[below++]);
    share_out(g, (bl_guide_roots){roots.items, half}, grazes, below);
    share_out(g, (bl_guide_roots){roots.items + half, roots.count - half}, grazes + below, count - below);
}

void bl_guide_grow(bl_guide *guide, bl_guide_roots roots, bl_graze *grazes, uint32_t count, uint32_t leaves) {
    grower g = {guide, NULL, BL_MAX(2, 2 * count / BL_MAX(leaves, 1))};
    if (roots.count) share_out(&g, roots, grazes, count);
}

/* --- The chances --- */

static double *need_ends(bl_guide *guide) {
    if (!guide->ends) guide->ends = BL_NEW(&guide->arena, double, guide->cells.count);
    return guide->ends;
}

/* From a weight for each cell. */
static void accumulate(double *ends, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) ends[i] += ends[i - 1];
    for (uint32_t i = 0; i < count; i++) ends[i] /= ends[count - 1];
}

void bl_guide_level(bl_guide *guide) {
    double *ends = need_ends(guide);
    for (uint32_t i = 0; i < guide->cells.count; i++) ends[i] = 1, guide->cells.items[i].scale = 1;
    accumulate(ends, guide->cells.count);
}

/* The chance that gives the least variance is in proportion to this. The lines that made the cell count as
 * half a sample, as they were not drawn evenly. */
static double worth_of(const bl_guide *guide, uint32_t cell, const bl_graze *samples, uint32_t each) {
    double sum = 0.5 * guide->notes.items[cell].mean_square;
    for (uint32_t k = 0; k < each; k++) sum += (double)samples[k].value * samples[k].value;
    return each ? sqrt(sum / each) * volume_of(&guide->cells.items[cell]) : 0;
}

static double part_of(double weight, double total) { return total > 0 ? weight / total : 0; }

typedef struct weighing {
    bl_guide *guide;
    const bl_graze *samples;
    uint32_t each;
} weighing;

static void weigh_cells(void *user, size_t first, size_t end) {
    const weighing *w = user;
    for (size_t i = first; i < end; i++)
        w->guide->ends[i] = worth_of(w->guide, (uint32_t)i, w->samples + i * w->each, w->each);
}

double bl_guide_weigh(bl_guide *guide, const bl_graze *samples, uint32_t each, bl_pool *pool) {
    uint32_t count = guide->cells.count;
    const bl_cell_notes *notes = guide->notes.items;
    double *ends = need_ends(guide), worth = 0, grazes = 0, even = 0;
    bl_pool_split(pool, count, 1 + SAMPLES_AT_ONCE / (each + 1), weigh_cells,
                  &(weighing){guide, samples, each});
    for (uint32_t i = 0; i < count; i++) worth += ends[i], grazes += notes[i].grazes, even += notes[i].even;
    for (uint32_t i = 0; i < count; i++)
        ends[i] = BY_VALUE * part_of(ends[i], worth) + BY_GRAZES * part_of(notes[i].grazes, grazes) +
                  (grazes > 0 ? BY_CELL / count : 0) + BY_EVEN * part_of(notes[i].even, even);
    accumulate(ends, count);
    return worth;
}

void bl_guide_scale(bl_guide *guide, double factor) {
    for (uint32_t i = 0; i < guide->cells.count; i++) {
        double chance = guide->ends[i] - (i ? guide->ends[i - 1] : 0);
        guide->cells.items[i].scale = (float)(factor * part_of(volume_of(&guide->cells.items[i]), chance));
    }
}
