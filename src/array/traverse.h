/* Sending gradients along the tape. */
#pragma once

#include "array/tape.h"

#include <backlight/array_grad.h>

typedef struct bl_seed {
    bl_node *node;
    bl_grad_mode direction; /* in which its edges are looked for */
} bl_seed;

/* Zeroed, it is empty. It owns its nodes, and may list one twice. */
typedef struct bl_seeds {
    bl_seed *items;
    size_t count, capacity;
} bl_seeds;

bl_status bl_seeds_add(bl_seeds *seeds, bl_node *node, bl_grad_mode direction);
void bl_seeds_drop_gradients(const bl_seeds *seeds);
void bl_seeds_clear(bl_seeds *seeds);

/* Takes up a backward traversal with those flags, from the nodes where it was held back. */
bl_status bl_carry_on(const bl_seeds *seeds, uint32_t flags);

/* Whether a rule is running on this thread. */
bool bl_traversing(void);
