/* What the files that work on bitmaps share. */
#pragma once

#include <backlight/bitmap.h>

#include "base/arena.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "components are copied as they are");

size_t bl_component_size(bl_component component);

static inline size_t bl_bitmap_pixel_size(const bl_bitmap *b) {
    return b->channels * bl_component_size(b->component);
}

static inline void *bl_bitmap_row(const bl_bitmap *b, size_t y) {
    return (char *)b->data + y * b->width * bl_bitmap_pixel_size(b);
}

bl_status bl_bitmap_check(const bl_bitmap *b);

/* Where a bitmap from bl_bitmap_new keeps its names and notes. */
bl_arena *bl_bitmap_arena(bl_bitmap *b);

/* The length of "diffuse." in "diffuse.R". */
size_t bl_layer_length(const char *name);

/* The channel with that letter, in either case, in the same layer as the name `sibling`; or -1. */
int bl_bitmap_find(const bl_bitmap *b, const char *sibling, char letter);

/* Components number `first`, `first + step` ... of the data. */
typedef struct bl_strand {
    size_t first, step, count;
} bl_strand;

/* With `srgb` these undo and apply its curve. */
void bl_bitmap_load(double *out, const bl_bitmap *b, bl_strand strand, bool srgb);
void bl_bitmap_store(const bl_bitmap *b, bl_strand strand, const double *values, bool srgb);
