/* What the back end knows about each instruction set. */
#pragma once

#include "backend/backend.h"
#include "backend/runtime/runtime.h"

typedef struct bl_isa {
    bl_target target;
    const char *cpu;       /* LLVM's name. Code depends on nothing else about the processor. */
    bool has_masks;        /* registers with a bit for each lane */
    bool has_masked_words; /* masked moves and gathers of 32 and 64-bit values */
    const bl_helpers *helpers;
} bl_isa;

/* Fails as bl_target_find does. */
bl_status bl_isa_find(const bl_isa **out, const char *name);
