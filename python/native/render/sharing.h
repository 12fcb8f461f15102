/* Renders that several processes share, whose sums are added by functions in Python. */
#pragma once

#include "handles.h"

#include <backlight/render_share.h>

/* From None, or a tuple of the index, the count and the class of the gradients. */
bl_render_share take_share(call *c, size_t i);
