/* Bringing together the paths of a queue that will take the same branches. */
#pragma once

#include "render/driver/code.h"

/* Column c of entry i is words[c × stride + i]. */
typedef struct bl_columns {
    uint32_t *words;
    uint32_t count, stride;
} bl_columns;

/* Reorders the first `count` entries, at most BL_LARGEST_QUEUE, by the classes of the BSDFs that their rays
 * have met. Misses come last. `met` is the column of their bodies. */
void bl_sort_by_material(bl_columns queue, uint32_t count, const uint32_t *met, bl_span bodies);
