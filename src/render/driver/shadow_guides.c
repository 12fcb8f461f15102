/* Learns where the lines that matter lie. What that costs follows the samples that are asked for, up to a
 * limit that bounds the memory. */
#include "render/driver/shadow_edges.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TRIALS = 1 << 19, FEWEST_TRIALS = 1 << 10, TRIALS_OF_CELL = 12 };

/* Shapes that stand still matter only for their shadows on those that move. */
#define SHARE_OF_STILL 0.125

static bool is_guided(const bl_shadow_work *w) { return w->x->projective.guiding != BL_GUIDING_NONE; }

/* How many lines each step of the learning tries. */
static uint32_t trials_of(const bl_shadow_work *w) {
    return (uint32_t)BL_MAX(FEWEST_TRIALS, BL_MIN(w->samples / 4, MOST_TRIALS));
}

/* Tries as many lines in each cell, sets the chances from those, and gives them. */
static bl_graze *try_cells(bl_shadow_work *w, uint32_t *count) {
    uint32_t each = BL_MAX(1, trials_of(w) / w->guide.cells.count);
    *count = each * w->guide.cells.count;
    bl_graze *trials = BL_NEW(&w->guide.arena, bl_graze, *count);
    bl_guide_level(&w->guide);
    bl_shadow_probe(trials, w, *count);
    w->worth = bl_guide_weigh(&w->guide, trials, each, w->x->run.context->pool);
    return trials;
}

/* --- Free and aimed lines --- */

static int by_place(const void *a, const void *b) {
    uint64_t left = bl_placed_order(((const bl_guide_root *)a)->of),
             right = bl_placed_order(((const bl_guide_root *)b)->of);
    return (left > right) - (left < right);
}

/* A weight of 0 must not lose a shape's shadows. */
static double weight_of(const bl_edged *row) { return BL_MAX(row->weight, 1e-3); }

/* Free lines are alike only along one edge of a mesh. Aimed ones hardly depend on the light's point. */
static bl_guide_root root_of(const bl_shadow_work *w, const bl_edged *row, double even) {
    float pieces = (float)row->piece_count;
    bl_guide_root root = {row->placed, row->piece_count, even, {pieces, 2, 2}};
    if (w->plan.family == BL_LINES_AIMED) root.grain[0] = 64 * pieces;
    else if (row->kinds & BL_EDGE_INTERIOR) root.grain[0] = 2 * sqrtf(pieces);
    return root;
}

static bl_guide_roots list_roots(bl_shadow_work *w) {
    const bl_edged *rows = w->x->baked->edged.items;
    uint32_t count = w->x->baked->edged.count;
    bl_guide_roots roots = {BL_NEW(&w->arena, bl_guide_root, count), 0};
    double totals[2] = {0};
    for (uint32_t i = 0; i < count; i++) totals[rows[i].moves] += weight_of(&rows[i]);
    for (uint32_t i = 0; i < count; i++) {
        double share = rows[i].moves ? 1 - SHARE_OF_STILL : SHARE_OF_STILL;
        if (rows[i].kinds && rows[i].piece_count)
            roots.items[roots.count++] =
                root_of(w, &rows[i], share * weight_of(&rows[i]) / totals[rows[i].moves]);
    }
    qsort(roots.items, roots.count, sizeof *roots.items, by_place);
    return roots;
}

/* The lines that have turned out to matter. */
typedef struct finds {
    bl_graze *items;
    uint32_t count, capacity;
} finds;

typedef struct sifting {
    finds *found;
    const bl_graze *trials;
    bl_sum useful;
} sifting;

static double count_useful(void *user, size_t first, size_t end) {
    const sifting *s = user;
    uint32_t count = 0;
    for (size_t i = first; i < end; i++) count += s->trials[i].value > 0;
    return count;
}

static void copy_useful(void *user, size_t first, size_t end) {
    const sifting *s = user;
    size_t at = s->found->count + (size_t)bl_sum_before(&s->useful, first);
    for (size_t i = first; i < end && at < s->found->capacity; i++)
        if (s->trials[i].value > 0) s->found->items[at++] = s->trials[i];
}

static void keep_useful(finds *found, const bl_shadow_work *w, const bl_graze *trials, uint32_t count) {
    enum { LEAST_RANGE = 4096 };
    bl_pool *pool = w->x->run.context->pool;
    sifting s = {.found = found, .trials = trials};
    bl_pool_sum(&s.useful, pool, count, LEAST_RANGE, count_useful, &s);
    bl_pool_split(pool, count, s.useful.grain, copy_useful, &s);
    found->count = BL_MIN(found->count + (uint32_t)s.useful.total, found->capacity);
}

/* Each seed becomes a cell without size, so that the usual kernels can tell its worth. */
static void project_seeds(finds *found, bl_shadow_work *w) {
    uint32_t count = trials_of(w);
    bl_guide_clear(&w->guide);
    bl_graze *seeds = BL_NEW(&w->guide.arena, bl_graze, count);
    bl_chain chain = bl_shadow_launch(w, count, (bl_span){seeds, count * sizeof *seeds});
    chain.steps[0].kernel = "shadow_seed";
    bl_must(bl_extra_fill(w->x, &chain, count));
    for (const bl_graze *s = seeds; s < seeds + count; s++)
        if (s->value > 0)
            bl_guide_add(&w->guide, (bl_cell_of_lines){.of = s->of, .lower = {s->u[0], s->u[1], s->u[2]}},
                         (bl_cell_notes){0});
    if (!w->guide.cells.count) return;
    bl_guide_level(&w->guide);
    memset(seeds, 0, w->guide.cells.count * sizeof *seeds);
    bl_shadow_probe(seeds, w, w->guide.cells.count);
    keep_useful(found, w, seeds, w->guide.cells.count);
}

static void regrow(bl_shadow_work *w, bl_guide_roots roots, const finds *found) {
    bl_guide_clear(&w->guide);
    bl_guide_grow(&w->guide, roots, found->items, found->count, trials_of(w) / TRIALS_OF_CELL,
                  w->x->run.context->pool);
}

static void explore(finds *found, bl_shadow_work *w, bl_guide_roots roots) {
    uint32_t count;
    regrow(w, roots, found);
    const bl_graze *trials = try_cells(w, &count);
    keep_useful(found, w, trials, count);
}

/* A round finds lines by projection, and then more in the cells that those make, which fills their gaps. */
void bl_shadow_guide_lines(bl_shadow_work *w) {
    const bl_guiding_settings *settings = &w->x->projective;
    bl_guide_roots roots = list_roots(w);
    if (!roots.count) return;
    finds found = {0};
    if (!is_guided(w)) {
        regrow(w, roots, &found);
        bl_guide_weigh(&w->guide, NULL, 0, NULL);
        return;
    }
    found.capacity = (uint32_t)BL_MIN(UINT64_C(2) * trials_of(w) * settings->guiding_rounds, MOST_TRIALS);
    found.items = BL_NEW(&w->arena, bl_graze, found.capacity);
    for (uint32_t round = 0; round < settings->guiding_rounds && found.count < found.capacity; round++) {
        if (settings->guiding_proj && w->plan.family == BL_LINES_FREE) project_seeds(&found, w);
        explore(&found, w, roots);
    }
    if (!found.count) return;
    uint32_t count;
    regrow(w, roots, &found);
    try_cells(w, &count);
}

/* --- A lamp's lines --- */

/* Gives the weights of all the shapes' pieces in turn. */
static const float *weigh_pieces(bl_shadow_work *w, double *total) {
    const bl_baked *baked = w->x->baked;
    double *ends = BL_NEW(&w->arena, double, baked->edged.count), pieces = 0;
    for (uint32_t i = 0; i < baked->edged.count; i++) {
        bl_guide_add(&w->guide, (bl_cell_of_lines){.of = baked->edged.items[i].placed}, (bl_cell_notes){0});
        ends[i] = pieces += baked->edged.items[i].piece_count;
    }
    if (pieces > INT32_MAX / 4)
        bl_throw(BL_UNSUPPORTED, "the scene has too many edges for a light's shadows");
    uint32_t count = (uint32_t)pieces;
    float *weights = BL_NEW(&w->arena, float, count);
    w->guide.ends = ends;
    bl_chain chain = bl_shadow_launch(w, count, (bl_span){weights, count * sizeof *weights});
    chain.steps[0].kernel = "shadow_weigh_pieces";
    bl_must(bl_extra_fill(w->x, &chain, count));
    bl_guide_clear(&w->guide);
    for (uint32_t i = 0; i < count; i++) *total += weights[i] > 0 ? weights[i] : 0;
    return weights;
}

/* A long piece is cut up, so that the guide can tell its parts apart. */
static void add_piece(bl_shadow_work *w, const bl_edged *row, uint32_t piece, double share) {
    double cells = is_guided(w) ? (double)trials_of(w) / TRIALS_OF_CELL : 0;
    double even = share * weight_of(row) * (row->moves || w->plan.lamp_moves ? 1 : SHARE_OF_STILL);
    uint32_t parts = 1;
    while (2 * parts < share * cells) parts *= 2;
    float size = 1 / (float)parts;
    for (uint32_t k = 0; k < parts; k++)
        bl_guide_add(&w->guide, (bl_cell_of_lines){row->placed, piece, {(float)k * size}, {size, 1, 1}, 0},
                     (bl_cell_notes){.even = even / parts});
}

void bl_shadow_guide_lamp(bl_shadow_work *w) {
    const bl_baked *baked = w->x->baked;
    double total = 0;
    const float *weight = weigh_pieces(w, &total);
    for (const bl_edged *row = baked->edged.items; row < baked->edged.items + baked->edged.count; row++)
        for (uint32_t piece = 0; piece < row->piece_count; piece++, weight++)
            if (*weight > 0) add_piece(w, row, piece, *weight / total);
    uint32_t count;
    if (is_guided(w) && w->guide.cells.count) try_cells(w, &count);
    else bl_guide_weigh(&w->guide, NULL, 0, NULL);
}
