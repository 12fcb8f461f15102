/* What a build takes from a refit. */
#pragma once

#include "array/spatial/layout.h"
#include "base/status.h"

bl_status bl_spatial_check(const bl_spatial_items *items);

/* Fills in all that depends on positions, for items that have been checked. */
void bl_forest_fill(bl_forest *forest, const bl_spatial_items *items);
