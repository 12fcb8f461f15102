/* This thread's suspensions and isolations. */
#pragma once

#include "array/traverse.h"

/* Which nodes count as attached: a chain of suspensions and resumptions, which never changes. NULL: all. */
typedef struct bl_view bl_view;

bool bl_anything_suspended(void);
bool bl_everything_suspended(void);

/* For NULL, whether a value would be suspended if it turned out to be attached. */
bool bl_is_suspended(const bl_node *node);

bl_view *bl_view_capture(void);
void bl_view_release(bl_view *view);
bl_view *bl_view_swap(bl_view *view); /* borrows it, until the one it gives is swapped back */

/* Whether the node is older than the innermost isolation. */
bool bl_is_isolated(const bl_node *node);

/* Has the backward traversal carry on from it when that isolation ends. */
bl_status bl_postpone(bl_node *node, uint32_t flags);
