/* A program is one block of bytes with no pointers in it, so the cache can keep it as it is. */
#pragma once

#include "backend/target.h"

/* Each `uint32_t` that names a part is its offset in the block. */
typedef struct bl_func_layout {
    uint32_t name, sites, image;
    uint32_t entry, code_size;
    uint32_t run_size;
} bl_func_layout;

typedef struct bl_layout {
    uint32_t notes, notes_size;
    uint32_t func_count;
    bl_func_layout funcs[];
} bl_layout;

struct bl_program {
    const bl_isa *isa; /* NULL for CUDA */
    char *block;       /* for the processor it is mapped, to be read and run */
    size_t size;
};

/* Makes a copy of the block runnable. */
bl_status bl_program_load(bl_program **out, const bl_isa *isa, const char *block, size_t size);
