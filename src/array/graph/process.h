/* What the graph keeps for the whole process: its two locks, its hooks and its context.
 *
 * The graph's lock guards every term and buffer, and is held only briefly. The turn is the right to
 * evaluate: it guards the kernels, and is kept through a pause. Replacing the context takes both, and
 * retaining it only the lock. */
#pragma once

#include "array/graph/graph.h"

void bl_graph_unlock_at_exit(const int *unused);

/* Holds the graph's lock until the block ends. */
#define BL_LOCKED \
    __attribute__((cleanup(bl_graph_unlock_at_exit), unused)) const int locked = (bl_graph_lock(), 0)

/* Called with the graph's lock. Waiting for the turn is a pause. */
bl_status bl_turn_take(void);
void bl_turn_give(void);
bl_status bl_turn_context(bl_context **out); /* borrowed */

/* Lets go of the graph's lock, and tells the hook. Until the end, no term may be touched. */
typedef struct bl_pause {
    uint32_t depth;
    void *token;
} bl_pause;

bl_pause bl_pause_begin(void);
void bl_pause_end(bl_pause pause);

bool bl_can_be_interrupted(void);
bool bl_is_interrupted(void); /* during a pause */
struct timespec bl_next_poll(void);

/* Frees what only speeds things up, or remembers the past. Needs the turn. */
void bl_context_forget(void);
void bl_process_clear(void);
