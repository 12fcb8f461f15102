/* A density over the lines that graze shapes, which is constant in each of some cells. The cells are the
 * leaves of a binary tree over each shape's cube of random numbers, and are small where useful lines have
 * been found. Everything here throws. */
#pragma once

#include "base/arena.h"
#include "base/pool.h"
#include "render/shadow_tables.h"

/* A cell's `even` is its share of the density that knows nothing. */
typedef struct bl_cell_notes {
    double even;
    uint32_t grazes;    /* how many of those that made it lie within */
    double mean_square; /* of their values */
} bl_cell_notes;

typedef struct bl_guide {
    bl_arena arena;
    BL_LIST(bl_cell_of_lines) cells;
    BL_LIST(bl_cell_notes) notes;
    double *ends; /* see BL_SHADOW_ENDS */
} bl_guide;

typedef struct bl_guide_root {
    bl_placed of;
    uint32_t piece; /* as its cells' */
    double even;
    float grain[3]; /* into how many parts each number must be cut for lines to be alike */
} bl_guide_root;

typedef struct bl_guide_roots {
    bl_guide_root *items; /* in the order of bl_placed_order */
    uint32_t count;
} bl_guide_roots;

static inline uint64_t bl_placed_order(bl_placed of) { return (uint64_t)of.instance << 32 | of.body; }

static inline double bl_cell_volume(const bl_cell_of_lines *cell) {
    return (double)cell->size[0] * cell->size[1] * cell->size[2];
}

void bl_guide_clear(bl_guide *guide);
void bl_guide_add(bl_guide *guide, bl_cell_of_lines cell, bl_cell_notes notes);

/* guide_tree.c: fills an empty guide with about `leaves` cells, which cover every root. It reorders the
 * grazes. */
void bl_guide_grow(bl_guide *guide, bl_guide_roots roots, bl_graze *grazes, uint32_t count, uint32_t leaves,
                   bl_pool *pool);

/* Sets the chances so that every cell gets as many samples, which are not scaled. */
void bl_guide_level(bl_guide *guide);

/* Sets them from `each` such samples of every cell, or with none from `even` alone. No chance is less than a
 * fixed part of `even`, so a poor guide costs only noise. Gives the root of the least second moment that the
 * cells allow. */
double bl_guide_weigh(bl_guide *guide, const bl_graze *samples, uint32_t each, bl_pool *pool);

/* Makes a sample's scale `factor` over its density. */
void bl_guide_scale(bl_guide *guide, double factor);
