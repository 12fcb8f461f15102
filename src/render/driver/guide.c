#include "render/driver/guide.h"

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
    return each ? sqrt(sum / each) * bl_cell_volume(&guide->cells.items[cell]) : 0;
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
        guide->cells.items[i].scale =
            (float)(factor * part_of(bl_cell_volume(&guide->cells.items[i]), chance));
    }
}
