/* Loops, branches and per-lane memory that stay inside one kernel.
 *
 * The caller runs a body once, on symbolic arrays, to trace it. A body may use any array from outside, gather
 * from it and scatter into it; its accesses happen only in the lanes that run it. It cannot evaluate what is
 * symbolic, and its arrays are of no use after it. Traces nest, and belong to a thread. Both modes of
 * differentiation pass through them, for any number of trips.
 *
 *     bl_flow *flow;
 *     bl_flow_begin_loop(&flow, state, initial, 2);
 *     bl_flow_test(flow, condition of state);
 *     bl_flow_end_loop(flow, final, next values of state, NULL);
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

/* `state` gets an array for each of `initial`, to stand for its value at the start of a trip.
 * `constant`, if not NULL, marks the entries that the body does not assign, though it may scatter into them.
 * Those are passed through as they are. */
BL_API bl_status bl_flow_begin_loop(bl_flow **out, bl_array **state, bl_array *const *initial,
                                    const bool *constant, size_t count);

/* Lanes leave the loop here once the condition is false. Call it once, before the body. */
BL_API bl_status bl_flow_test(bl_flow *flow, bl_array *condition);

/* `final` gets the state of each lane when it left. An entry that the body left alone comes back as its
 * initial array. An entry may be gathered from, scattered into or differentiated to inside the body only if
 * the body does not also assign it; that is BL_UNSUPPORTED. */
BL_API bl_status bl_flow_end_loop(bl_flow *flow, bl_array **final, bl_array *const *next);

/* --- Branches --- */

/* With a selector of bools, arm 0 runs where it is true and arm 1 elsewhere. With integers arm k runs where
 * it is k; lanes where it names no arm, or where `mask` is off, give zeros. `mask` may be NULL. */
BL_API bl_status bl_flow_begin_branch(bl_flow **out, bl_array *selector, bl_array *mask, size_t arm_count);

/* Trace each arm in turn between these two. */
BL_API bl_status bl_flow_begin_arm(bl_flow *flow);
BL_API bl_status bl_flow_end_arm(bl_flow *flow);

/* `results` holds `count` arrays for arm 0, then as many of the same types for arm 1, and so on. A result
 * that is the same outer array in both arms of a bool comes back as that array. */
BL_API bl_status bl_flow_end_branch(bl_flow *flow, bl_array **out, bl_array *const *results, size_t count);

/* --- Loops and branches that the caller runs itself --- */

/* Until it is popped, this thread's gathers and scatters of the mask's size happen only where it is on. */
BL_API bl_status bl_flow_push_mask(bl_array *mask);
BL_API void bl_flow_pop_mask(void);

/* --- Local memory: `length` elements for each lane, held as an array that only these calls can read. It
 * may be a loop's state or a branch's result. --- */

/* Every element starts as `fill`. */
BL_API bl_status bl_local_new(bl_array **out, bl_array *fill, size_t length);
BL_API bl_status bl_local_read(bl_array **out, bl_array *local, bl_array *index, bl_array *mask);
BL_API bl_status bl_local_write(bl_array **local, bl_array *value, bl_array *index, bl_array *mask);

#endif
