/* The structures of spatial.h, as the host writes them and kernel C reads them. */
#pragma once

#include "bvh/flat.h"

#include <backlight/spatial.h>

/* --- Trees --- */

/* The flat trees follow the roots. In their leaves, an item's number is `shape + primitive`. */
typedef struct bl_forest {
    bl_spatial_kind kind;
    uint32_t item_count;
    float mean_edge;
    uint32_t has_dipoles;
    uint32_t schedule; /* on the card, its offset in words; else 0 */
    uint32_t root_count;
    struct bl_forest_root {
        int32_t group;
        uint32_t offset; /* of its tree, in words from the forest's start */
    } roots[];           /* the tree of all items, and then each group's, by rising number */
} bl_forest;

enum { BL_MOST_LEVELS = BL_FLAT_STACK + 1 };

/* The forks of all the trees follow this, by depth, so that the card can fit those of one level at once. */
typedef struct bl_schedule {
    uint32_t level_count;
    uint32_t starts[BL_MOST_LEVELS + 1]; /* among the forks; and the last level's end */
} bl_schedule;

typedef struct bl_scheduled_fork {
    uint32_t tree, link;
} bl_scheduled_fork;

/* What fitting the tree of all items finds. */
typedef struct bl_forest_tally {
    double edges;  /* the sum of their lengths */
    uint32_t lost; /* items that no query can find */
} bl_forest_tally;

/* A fork's notes. A branch is one side of a fork: the fork's link plus 0 or 1. */
enum {
    BL_NOTE_AFTER,   /* the branch that comes, depth first, after all that is below the fork; or nothing */
    BL_NOTE_DIPOLES, /* the offset of its two branches' dipoles, counted as links are */
};

/* How a branch's triangles look from afar (Barill et al., "Fast Winding Numbers for Soups and Clouds"). */
typedef struct bl_dipole {
    float centre[3]; /* of their area */
    float radius;    /* of a sphere round that which holds them */
    float moment[3]; /* the sum of their areas times their normals */
    float area;
} bl_dipole;

/* --- Hash grids --- */

/* The words are: at which word each cell's points start, and the last one's end; the points' numbers, sorted
 * by cell, unsigned group and number; and their groups in that order, if they have any. */
typedef struct bl_grid {
    double density; /* cubes per unit of length, rounded to the points' precision */
    uint32_t cells[3];
    uint32_t count;
    uint32_t has_groups;
    uint32_t words[];
} bl_grid;

/* The coordinate of a cube, from one that is already whole. NaN gives the lowest. */
static inline int32_t bl_grid_cube(double whole) {
    const double most = 1 << 29;
    return (int32_t)(whole > most ? most : whole > -most ? whole : -most);
}

/* Cube -2²⁰ is cell 0, as in Warp: that decides the order of the points. */
static inline uint32_t bl_grid_wrap(int32_t cube, uint32_t cells) {
    int32_t rest = (cube + (1 << 20)) % (int32_t)cells;
    return rest < 0 ? rest + cells : (uint32_t)rest;
}
