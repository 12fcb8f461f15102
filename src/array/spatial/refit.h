/* What builds and refits share, on the host and on the card. */
#pragma once

#include "array/spatial/layout.h"
#include "base/status.h"

/* --- refit.c, all in the host's memory --- */

bl_status bl_spatial_check(const bl_spatial_items *items);
bl_status bl_forest_check(const bl_forest *forest, const bl_spatial_items *items);

/* Fills in all that depends on positions, for items that have been checked. */
void bl_forest_fill(bl_forest *forest, const bl_spatial_items *items);
void bl_forest_conclude(bl_forest *forest, bl_forest_tally tally);

/* --- card_tree.c: as the public calls --- */

bl_status bl_card_tree_new(void **structure, size_t *size, const bl_spatial_items *items,
                           const int32_t *groups, bool dipoles);
bl_status bl_card_tree_refit(void *structure, const bl_spatial_items *items);
