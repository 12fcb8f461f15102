/* One launch while it is laid out. */
#pragma once

#include "array/launch/kernel.h"

/* Both ends are inside. It is empty if `low` is the greater. */
typedef struct bl_interval {
    int64_t low, high;
} bl_interval;

/* The lists have an entry for each of the routine's parameters. */
typedef struct bl_launcher {
    const bl_ir_kernel *source;
    const bl_kernel_launch *launch;
    bl_routine *routine;
    uint32_t count;
    bl_arena arena;
    bl_span *spans;
    bl_memory_form *forms;
    bool *shared;        /* it overlaps another, and one of the two is written */
    bool *apart;         /* threads that run at the same time add to different parts of it */
    bl_interval **reach; /* such a list for each part of the launch, or NULL */
    bl_interval *bounds; /* for each of the routine's values: room that reach.c works in */
    void **copies;       /* on the card, which the launch frees; or NULL */
    bl_kernel kernel;
} bl_launcher;

static inline bool bl_spans_overlap(bl_span a, bl_span b) {
    uintptr_t x = (uintptr_t)a.data, y = (uintptr_t)b.data;
    return a.size && b.size && x < y + b.size && y < x + a.size;
}

static inline uint32_t bl_uses_in_launch(const bl_launcher *l, uint32_t i) {
    return l->forms[i].discarded ? 0 : l->routine->uses[i];
}

/* --- reach.c --- */

/* For each parameter, bounds on the bytes of it that the threads from `first` to `last` can touch. Throws. */
bl_interval *bl_find_reach(bl_launcher *l, uint32_t first, uint32_t last);

/* --- phases.c. Both throw. --- */

/* Sets `apart`. The kernel must have been divided into chunks. */
void bl_find_apart(bl_launcher *l);
/* Puts parts that could touch the same place of such memory in different phases. */
void bl_assign_phases(bl_launcher *l);
