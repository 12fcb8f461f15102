/* Lanes that store to one place, seen going backward. The compiler's reverse mode assumes there are none, and
 * would give each of them the place's adjoint. So one run of the routine notes which lane's store stays, and
 * the routine that is differentiated makes only those. */
#pragma once

#include "array/maker.h"

typedef struct bl_contest {
    bl_routine *routine; /* for the caller to release */
    uint32_t extra_count;
} bl_contest;

/* `shadowed` marks the written memory that adjoints pass through. `args` has the routine's arguments and room
 * for as many again and one; it gets the extra arguments of the result, which the maker holds. Where no lanes
 * can meet, that is the routine itself. Refuses memory that lanes use in two ways. */
bl_contest bl_settle_contest(bl_maker *m, bl_routine *routine, const bool *shadowed, bl_term **args,
                             size_t lanes);
