/* A view is an attached value that the library derives from a user's and keeps, such as the three numbers of
 * a colour joined into one array. It serves any number of traversals, which treat the user's value as if it
 * were used directly: a view never forgets its edges, and never keeps a gradient. */
#pragma once

#include "base/status.h"

/* bl_protect, during which all that this thread puts on the tape is a view. */
bl_status bl_protect_as_views(void (*body)(void *), void *argument);
