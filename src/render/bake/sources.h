/* The kernel C that is built into the renderer, as IR text. Each gives NULL if there is none. */
#pragma once

#include "plugins/object.h"

/* The file of kernels/, or the arrays' library, that defines the function. */
const char *bl_kernel_source(const char *function);
/* The file of entries/ whose name, without ".c", is these characters. */
const char *bl_entry_source(const char *stem, size_t length);
const char *bl_default_source(bl_kind kind);
