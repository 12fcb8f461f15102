/* One thread's share of a reduction or a scan. */
#pragma once

#include "array/across/across.h"

enum { BL_TILE_COLUMNS = 256 };

/* `rows` of `columns` elements, cut into blocks of `block` rows. In every array, rows are `stride` apart. */
typedef struct bl_tile {
    const void *in;
    void *out;
    size_t rows, block, columns, stride;
    /* NULL, or a row of the wide type, for a tile that is only a piece of one block. A reduction leaves its
     * result here and not in `out`; a scan starts from it. */
    void *partial;
    bl_combiner combiner;
    bl_element element;
    uint32_t flags;
    bool scan;
} bl_tile;

/* The type in which elements are combined. */
static inline bl_element bl_wide_element(bl_element element) {
    return bl_is_float(element.type) ? (bl_element){.type = BL_F64} : element;
}

void bl_tile_run(const bl_tile *tile);
