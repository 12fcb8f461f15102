/* A trace under way. Everything here needs the graph's lock. */
#pragma once

#include "array/graph/term.h"

/* A loop's condition, its body, or an arm: where its effects and its yields end in the trace's lists. */
typedef struct bl_section {
    size_t effects_end, yields_end;
} bl_section;

typedef struct bl_trace {
    struct bl_trace *parent, *root;
    uint64_t id;
    uint32_t depth;
    bl_place place;
    bl_term *selector; /* NULL for a loop */
    bl_term *mask;
    bl_terms state, effects, yields;
    bl_terms open; /* of the root: the memory written anywhere inside it */
    BL_VECTOR(bl_section) sections;
} bl_trace;

/* This thread's innermost, or NULL. */
bl_trace *bl_trace_current(void);

/* Refuses a term that cannot be in memory before this thread's traces have run. `what` would need that. */
bl_status bl_need_whole(const bl_term *term, const char *what);

/* The same for the memory of a node, which may also be a placeholder or open. */
bl_status bl_need_memory(const bl_term *term, const char *what);

/* The open term that writes to `target` go to, in a trace. It is borrowed. */
bl_status bl_trace_open(bl_term **out, bl_term *target);

/* Gives a new node its place: in the current trace, or if it has an effect, in the next evaluation. */
bl_status bl_node_place(bl_term *node);

/* bl_routine_call, where on the card the lanes may be allowed to write in no order. */
bl_status bl_call_routine(bl_term **out, bl_routine *routine, bl_term **args, size_t size, bool any_order);

/* Builds the routine. */
bl_status bl_trace_close(bl_traced *out, const bl_trace *trace);
