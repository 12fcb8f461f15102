/* The part of the tape that one traversal covers. It is private to that traversal and holds its nodes, so
 * it survives whatever callbacks and other threads do meanwhile. */
#pragma once

#include "array/traverse.h"

typedef struct bl_sweep_entry {
    bl_node *node;
    uint64_t found_with; /* the id of the gradient that it had, or 0 */
    size_t first_source; /* where its edges start in `sources` */
    bool has_edges;      /* some are queued */
    bool is_seed;        /* its edges were asked for, going backward */
    bool searched[3];    /* by direction */
    bool nested;         /* a traversal that is calling back on this thread will deal with it */
    bool gave, received; /* for the traversal to fill in, as are the next two */
    bool used;           /* going forward, it leads to a node that is no view */
    bool repeats;        /* a view, of a value that a later traversal would send again */
} bl_sweep_entry;

typedef struct bl_sweep_step {
    uint64_t id;
    uint32_t entry;
} bl_sweep_step;

typedef struct bl_sweep {
    bl_grad_mode mode;
    const void *thread;
    uint64_t serial;
    bl_sweep_entry *entries;
    uint32_t *sources;    /* for each edge of each entry, its operand's entry, or BL_NOT_QUEUED */
    bl_sweep_step *steps; /* all entries, the oldest node first */
    size_t count, capacity, source_count, source_capacity;
} bl_sweep;

/* Set `mode` and `thread` in a zeroed sweep first. Clear it even after a failure. */
bl_status bl_sweep_make(bl_sweep *sweep, const bl_seeds *seeds);
void bl_sweep_clear(bl_sweep *sweep);

/* Whether going backward stops at this entry for now. */
bool bl_sweep_holds_back(const bl_sweep_entry *entry);
