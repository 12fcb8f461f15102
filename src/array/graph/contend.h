#pragma once

#include "array/graph/term.h"

/* For a store on the card, outside any trace: says whether its lanes may go in any order, under *mask if that
 * is not NULL and else under its own. If they may not, they are few. */
bl_status bl_contend(bl_term **mask, bool *distinct, const bl_scatter *scatter, const bl_term *target,
                     size_t lanes);
