/* A call of a routine on the tape. Its derivatives are calls of the routine's own, from the compiler. */
#pragma once

#include "array/handle.h"

/* A hub with a slot for each result, and then one for what each parameter's memory holds afterwards.
 * `args` has memory as it was before. `varied`, which may be NULL if the routine writes nothing, is from
 * bl_find_varied. */
bl_node *bl_record_call(bl_maker *m, bl_routine *routine, const bl_taped *args, size_t size, uint64_t trace,
                        const bool *varied);

/* `varied` has the layout of those slots. It comes with the attached parameters marked, and leaves with all
 * that depends on them. `rereads` gets whether memory that is written is read too. */
bl_status bl_find_varied(bool *varied, bool *rereads, const bl_routine *routine);
