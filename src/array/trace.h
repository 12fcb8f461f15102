/* What the tape must know of the loops and branches that this thread is tracing.
 *
 * A trace is differentiated in two ways. From outside, its routine goes through the compiler's transform, so
 * the IR must tell what is attached: an attached outer value becomes a parameter of its own, and `detach` is
 * written down. From inside, the nodes made in the trace are traversed as any others are, and what reaches an
 * outer node is deposited in memory until the outermost trace ends. */
#pragma once

#include "array/handle.h"
#include "array/traverse.h"

#include <backlight/array_flow.h>

#define BL_HEAP_LIST(type) \
    struct { \
        type *items; \
        size_t count, capacity; \
    }

/* A placeholder that stands for an attached value. */
typedef struct bl_import {
    bl_node *node;
    bl_term *outer, *inner;
    bool is_state; /* so it equals `outer` only on the first trip */
} bl_import;

/* An array that a scatter left, and the node of the memory before the first such scatter. */
typedef struct bl_written {
    bl_array *array;
    bl_node *origin;
} bl_written;

/* For an outer node: what going backward has sent to it, or what its gradient was before it was set. */
typedef struct bl_deposit {
    bl_node *node;
    bl_term *term;
    bool carries_on;
} bl_deposit;

typedef struct bl_lanes bl_lanes;

typedef struct bl_trace {
    struct bl_trace *outer;
    uint64_t serial;
    bool differentiable; /* from outside */
    bool has_custom;
    bl_lanes *outer_lanes;
    BL_HEAP_LIST(bl_import) imports;
    BL_HEAP_LIST(bl_deposit) overwritten;
    BL_HEAP_LIST(bl_written) writes; /* this and the next only in the outermost */
    BL_HEAP_LIST(bl_deposit) deposits;
} bl_trace;

void bl_trace_push(bl_trace *trace);
void bl_trace_pop(void);
void bl_trace_clear(bl_trace *trace);
bl_trace *bl_trace_innermost(void);
uint64_t bl_trace_serial(void); /* 0 outside all traces */

typedef struct bl_stepped_out {
    bl_trace *ours;
    void *graphs;
} bl_stepped_out;

/* In between, no trace is open. */
bl_stepped_out bl_trace_step_out(void);
void bl_trace_step_in(bl_stepped_out traces);

/* Ends a branch without running it. `take` sees its routine, and each argument with its node. */
typedef void bl_unrun_fn(bl_maker *m, void *user, const bl_traced *traced, const bl_taped *args);
bl_status bl_flow_end_unrun(bl_flow *flow, bl_unrun_fn *take, void *user);

typedef enum bl_home { BL_HOME_OUTSIDE, BL_HOME_ENCLOSING, BL_HOME_INNERMOST, BL_HOME_ENDED } bl_home;

bl_home bl_home_of(const bl_node *node);

/* Whether a trace is open, and the node is not its own. */
bool bl_is_foreign(const bl_node *node);

/* --- For differentiation from outside --- */

bl_term *bl_trace_detach(bl_maker *m, bl_term *term);

/* Readies a value for use in the innermost trace. */
bl_taped bl_trace_lift(bl_maker *m, bl_taped value);

/* Gives the trace that an operation on these belongs to, or 0, and then lifts them. */
uint64_t bl_trace_place(bl_maker *m, bl_taped *operands, size_t count);

void bl_trace_note_import(bl_maker *m, bl_taped outer, bl_term *inner, bool is_state);
void bl_trace_note_write(bl_maker *m, bl_array *result, bl_taped target);
bool bl_trace_wrote(const bl_term *term);

/* --- For differentiation from inside. The nodes are foreign. --- */

bl_term **bl_trace_deposit(bl_maker *m, bl_node *node);
bool bl_trace_has_deposit(const bl_node *node);

/* Call it before setting the node's gradient. If a backward traversal then starts there, bl_trace_plant puts
 * back the old gradient, and deposits the new one from each lane that is running. */
void bl_trace_note_overwrite(bl_maker *m, bl_node *node);
void bl_trace_plant(bl_maker *m, bl_node *node, bool is_seed);

/* Once the outermost trace has run: adds its deposits to their gradients, and goes on backward. */
bl_status bl_trace_settle(const bl_trace *trace);

/* --- Masks that the caller pushed --- */

/* The mask for work of that size, or NULL. */
bl_term *bl_running_lanes(size_t size);
bl_lanes *bl_lanes_swap(bl_lanes *lanes);
