/* A tree as a card walks it, after Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs
 * Through Compressed Wide BVHs", HPG 2017: one buffer of 32-bit words, with every group that it has instances
 * of. The root is a node at 0. A node's children lie one after another, in the order of their slots, and
 * each is one record. Bit a of a slot's number says that its child lies towards the upper end of axis a. */
#pragma once

#include "bvh/flat.h"

/* STACK: the most nodes that a ray can have children waiting in. */
enum { BL_WIDE_SLOTS = 8, BL_WIDE_STACK = 96 };

/* What a slot holds, to be shifted left by its number. An instance has the bits, and the size, of both. */
enum { BL_WIDE_NODE = 1, BL_WIDE_PRIMITIVE = 1 << 8, BL_WIDE_INSTANCE = BL_WIDE_NODE | BL_WIDE_PRIMITIVE };

/* A plane lies at origin + byte × step. */
typedef struct bl_wide_node {
    float origin[3];
    uint32_t steps; /* a byte for each axis: the exponent of a power of two, as a float has it */
    uint32_t first; /* the offset of its children */
    uint32_t kinds;
    uint32_t number, unused;
    uint32_t planes[3][2][2]; /* [axis][lower, upper], a byte for each slot */
} bl_wide_node;

/* In these, `given` is the place of its box among the numbers that the host gives a refit. */
typedef struct bl_wide_primitive {
    float corners[3][3]; /* of a triangle; NaN if it cannot be hit */
    uint32_t shape, primitive;
    uint32_t given; /* BL_FLAT_NOTHING for a triangle */
} bl_wide_primitive;

typedef struct bl_wide_instance {
    bl_flat_instance placement; /* whose transform is given after the box */
    uint32_t given, unused[15];
} bl_wide_instance;

enum {
    BL_WIDE_NODE_WORDS = sizeof(bl_wide_node) / 4,
    BL_WIDE_PRIMITIVE_WORDS = sizeof(bl_wide_primitive) / 4,
};

_Static_assert(sizeof(bl_wide_instance) == sizeof(bl_wide_node) + sizeof(bl_wide_primitive), "see its kind");

static inline uint32_t bl_wide_kind(uint32_t kinds, uint32_t slot) {
    return kinds >> slot & BL_WIDE_INSTANCE;
}

/* From a node's first child to that of the slot, in words. */
static inline uint32_t bl_wide_offset(uint32_t kinds, uint32_t slot) {
    uint32_t before = (1U << slot) - 1;
    return (uint32_t)__builtin_popcount(kinds & before) * BL_WIDE_NODE_WORDS +
           (uint32_t)__builtin_popcount(kinds >> 8 & before) * BL_WIDE_PRIMITIVE_WORDS;
}

static inline float bl_wide_step(uint32_t steps, int axis) {
    return __builtin_bit_cast(float, (steps >> 8 * axis & 255) << 23);
}
