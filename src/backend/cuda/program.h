/* Programs for the card. Their block has a bl_layout without functions, and then a bl_cuda_layout. */
#pragma once

#include "backend/cuda/driver.h"
#include "backend/cuda/kernel.h"
#include "backend/program.h"

#include <pthread.h>

typedef struct bl_cuda_layout {
    uint32_t ptx; /* an offset into the block */
    uint32_t kernel_count;
    bl_cuda_kernel kernels[];
} bl_cuda_layout;

typedef struct bl_cuda_function {
    cu_function handle;
    atomic_uint
        rooms[BL_TAPE_COUNT]; /* what its tapes have needed, so that it need not find that out again */
} bl_cuda_function;

/* A bl_program without an `isa` is the start of one of these. */
typedef struct bl_cuda_program {
    bl_program program;
    atomic_uint references;
    pthread_mutex_t lock; /* of loading */
    cu_module module;
    bl_cuda_function functions[];
} bl_cuda_program;

bool bl_target_is_cuda(const bl_target *target);

/* As bl_program_compile and bl_program_load. */
bl_status bl_cuda_program_compile(bl_program **out, bl_func *const *funcs, size_t count, bl_span notes,
                                  bl_pool *pool);
bl_status bl_cuda_program_load(bl_program **out, const char *block, size_t size);
void bl_cuda_program_release(bl_cuda_program *program);

static inline const bl_cuda_layout *bl_cuda_layout_of(const bl_program *program) {
    return (const bl_cuda_layout *)(program->block + sizeof(bl_layout));
}

/* Has the driver compile the program, if it has not yet. For use after bl_card_enter. */
bl_status bl_cuda_program_prepare(bl_cuda_program *program, size_t func);
