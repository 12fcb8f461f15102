/* The card's kernels that are the same for every scene. */
#pragma once

#include "backend/cuda/work.h"

/* Some functions of a file of kernels/. They are compiled when first asked for, and then kept. */
typedef struct bl_fixed_kernels {
    const char *ir;
    const char *const *names;
    size_t count;
    _Atomic(bl_program *) program;
} bl_fixed_kernels;

bl_status bl_fixed_program(const bl_program **out, bl_fixed_kernels *kernels);
