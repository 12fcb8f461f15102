/* A tree as kernel C walks it: one buffer of 32-bit words, with every group that it has instances of.
 * Each record is one short row, because a kernel's lanes all load different ones. The root is a fork at 0.
 * A link is the offset of a record in words, a multiple of 4, plus the record's kind. */
#pragma once

#include <stdint.h>

enum bl_flat_kind { BL_FLAT_FORK, BL_FLAT_TRIANGLE, BL_FLAT_BOX, BL_FLAT_INSTANCE };
enum { BL_FLAT_KIND_MASK = 3 };

#define BL_FLAT_NOTHING UINT32_MAX

/* The most links that a ray can have waiting. */
enum { BL_FLAT_STACK = 192 };

/* An empty box runs from +∞ to -∞. */
typedef struct bl_flat_box {
    float lower[3], upper[3];
} bl_flat_box;

typedef struct bl_flat_fork {
    bl_flat_box boxes[2];
    uint32_t links[2];
    uint32_t notes[2]; /* for whoever keeps the tree */
} bl_flat_fork;

/* In these, `shape` is the id that the tree was given. */
typedef struct bl_flat_triangle {
    float corners[3][3]; /* NaN if it cannot be hit */
    uint32_t shape, primitive;
    uint32_t next; /* the link to the next of its leaf, or nothing */
} bl_flat_triangle;

typedef struct bl_flat_other {
    uint32_t shape, primitive, unused[2];
} bl_flat_other;

typedef struct bl_flat_instance {
    float to_group[3][4];
    uint32_t shape, root, unused[2];
} bl_flat_instance;
