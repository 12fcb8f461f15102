/* A launch in progress. */
#pragma once

#include "module.h"

typedef struct grid grid;

/* It borrows the parameters, which are aligned to 8 bytes. */
grid *new_grid(const kernel *k, const context *cx, uint32_t blocks, uint32_t threads, const uint8_t *params);
void free_grid(grid *g);

/* Runs a little of it, and gives CUDA_ERROR_NOT_READY if there is more. */
CUresult run_grid(grid *g);
