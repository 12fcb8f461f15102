/* Differentiation of scalar functions; docs/differentiation.md has the rules. Each mode adds a function to
 * `module` and leaves `func` alone. They throw on failure, and then the module has no new function. What
 * cannot be differentiated is BL_UNSUPPORTED, with its place and cause.
 *
 * `active` has an entry for each parameter, of which floats and mems may be active; NULL means none.
 * Memory from `dual` is active too, and the result no longer has that `dual`. A shadow has its primal's
 * layout. Forward mode keeps tangents in it. Reverse mode expects there the adjoints of what the memory
 * holds after the call, and leaves those of what it held before.
 *
 * The tapes are laid out so that a whole vector can share one cursor:
 *  - Each trip of a loop ends with at most one push, at the top level of its body. The reverse loop makes
 *    lanes_max(trips) trips, counting i down; each starts with the pop, and works under `if (i < trips)`.
 *    So on its trip i the same lanes are on as were on trip i of the loop, in the loops inside it too.
 *  - Each level of nesting takes the next tape that `func` leaves free, and each push has its own tag.
 *  - Where several regions of a branch use tapes, the reverse branch has them in the opposite order.
 *
 * For that the vectoriser must run a loop until no lane is on; run the regions of a branch in order, and
 * one that holds a push, a pop or a loop only if a lane is on; push and pop once for the whole vector; and
 * take lanes_max over the lanes that are on. No pass may swap regions that use a tape. */
#pragma once

#include "ir/ir.h"

/* Parameters: those of `func`, then a tangent or a shadow for each active one.
 * Results: those of `func`, then a tangent for each float result. */
bl_func *bl_forward(bl_module *module, const char *name, const bl_func *func, const bool *active);

/* Parameters: those of `func`, then a shadow for each active mem, then an adjoint for each float result.
 * Results: those of `func`, then the adjoint of each active float parameter. */
bl_func *bl_reverse(bl_module *module, const char *name, const bl_func *func, const bool *active);

/* Either mode, for a function of raw memory that runs on one lane. Only the caller can tell where raw
 * pointers lead, so it vouches that whatever matters goes through floats and `dual`, and that functions with
 * neither body nor rule are inactive. Each order of derivative takes one tape.
 *
 * With several `directions` each tangent and adjoint comes that many times in a row, and a shadow is the list
 * dual(first, dual(second, ... last)).
 *
 * With `split`, reverse mode gives a `func` like the function, which fills the tape, and a `back` from the
 * results' adjoints to the parameters'.
 *
 * A callee's bl_given_rule has either of these:
 *  - `slopes`, each from the parameters and the results to a partial derivative of the first result.
 *  - `forward`, which is called instead and has the signature that bl_forward would give it with every float
 *    active; or `back`, from the parameters, the results and the float results' adjoints to the float
 *    parameters' adjoints. These run whatever is active, once for all directions. */
typedef struct bl_ad_request {
    bool reverse, split;
    uint32_t directions;
} bl_ad_request;

typedef struct bl_derivative {
    bl_func *func, *back;
} bl_derivative;

bl_derivative bl_differentiate_raw(bl_module *module, const char *name, const bl_func *func,
                                   const bool *active, bl_ad_request request);
