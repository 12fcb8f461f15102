/* One function through LLVM. */
#pragma once

#include "backend/link.h"
#include "backend/lower/lower.h"

typedef struct bl_compiled {
    bl_arena arena; /* holds the rest; the caller clears it, even after a failure */
    bl_linked image;
    bl_lowered lowered;
} bl_compiled;

/* `out` starts zeroed. Threads may compile at once. */
bl_status bl_codegen(bl_compiled *out, const bl_func *func, const bl_isa *isa);
