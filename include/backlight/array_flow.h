/* Loops and branches that stay inside one kernel.
 *
 * The caller runs a body once, on symbolic arrays, to trace it. A body may use any array from outside, gather
 * from it and scatter into it; its accesses happen only in the lanes that run it. It cannot evaluate what is
 * symbolic, and its arrays are of no use after it. Traces nest, and belong to a thread. Both modes of
 * differentiation pass through them, for any number of trips.
 *
 *     bl_flow *flow;
 *     bl_flow_begin_loop(&flow, state, initial, 2);
 *     bl_flow_test(flow, condition of state);
 *     bl_flow_end_loop(flow, final, next values of state);
 *     bl_flow_release(flow); */
#ifndef BACKLIGHT_ARRAY_FLOW_H
#define BACKLIGHT_ARRAY_FLOW_H

#include "array.h"

typedef struct bl_flow bl_flow;

/* Frees a trace. One that has not ended is abandoned, with the writes that it made. */
BL_API void bl_flow_release(bl_flow *flow);

/* Whether this thread is tracing. */
BL_API bool bl_flow_tracing(void);

/* --- Loops --- */

/* `state` gets an array for each of `initial`, to stand for its value at the start of a trip. Leave out what
 * the body does not assign, and so whatever it gathers from or scatters into. */
BL_API bl_status bl_flow_begin_loop(bl_flow **out, bl_array **state, bl_array *const *initial, size_t count);

/* Lanes leave the loop here once the condition is false. Call it once, before the body. */
BL_API bl_status bl_flow_test(bl_flow *flow, bl_array *condition);

/* `final` gets the state of each lane when it left. What the body left alone comes back as it went in. */
BL_API bl_status bl_flow_end_loop(bl_flow *flow, bl_array **final, bl_array *const *next);

/* --- Branches --- */

/* With a selector of bools, arm 0 runs where it is true and arm 1 elsewhere. With integers arm k runs where
 * it is k; lanes where it names no arm, or where `mask` is off, give zeros. `mask` may be NULL.
 * The trace of arm 0 begins at once. */
BL_API bl_status bl_flow_begin_branch(bl_flow **out, bl_array *selector, bl_array *mask, size_t arm_count);

/* Ends the arm that is being traced, and begins the next. All give as many results, of the same types. */
BL_API bl_status bl_flow_end_arm(bl_flow *flow, bl_array *const *results, size_t count);

/* After the last arm. `out` gets an array for each result. */
BL_API bl_status bl_flow_end_branch(bl_flow *flow, bl_array **out);

/* --- Loops and branches that the caller runs itself --- */

/* Until it is popped, this thread's gathers and scatters of the mask's size happen only where it is on. */
BL_API bl_status bl_flow_push_mask(bl_array *mask);
BL_API void bl_flow_pop_mask(void);

#endif
