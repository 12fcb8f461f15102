/* One launch, for work.c, launch.c and tapes.c. All of this is for use after bl_card_enter. */
#pragma once

#include "backend/cuda/card.h"
#include "backend/cuda/program.h"
#include "backend/cuda/work.h"

/* A function that has been launched, which a fault may yet name. */
typedef struct bl_cuda_suspect {
    bl_cuda_program *program; /* retained */
    const bl_cuda_kernel *kernel;
} bl_cuda_suspect;

/* A launch's serial has the number of its suspect in these low bits. */
enum { BL_SUSPECT_BITS = 20 };

struct bl_cuda_work {
    const atomic_bool *cancel;
    uint64_t cancel_key;
    bool pending, cancelled; /* since the last finish */

    bl_cuda_entry *entries; /* with an empty one after those counted */
    size_t entry_count, entry_capacity;
    void *table; /* their copy on the card, once a kernel has needed it */

    void *report;
    bool report_is_ready; /* it has been cleared, and no fault has been taken from it since */
    uint64_t launch_count;
    bl_cuda_suspect *suspects;
    size_t suspect_count, suspect_capacity;
    bl_cuda_program *culprit; /* keeps the file name of the last fault */

    char *parameter;
    size_t parameter_capacity;
};

typedef struct bl_cuda_launch {
    bl_cuda_work *work;
    const bl_cuda_kernel *kernel;
    bl_cuda_function *function;
    const bl_cuda_slot *slots;
    const uint64_t *args;
    bl_cuda_header header;
    bl_cuda_tape tapes[BL_TAPE_COUNT];
} bl_cuda_launch;

/* The buffer in one of the kernel's slots. */
const bl_cuda_entry *bl_cuda_launch_entry(const bl_cuda_launch *launch, uint32_t slot);

/* `threads` is at most a block, or else a whole number of blocks. */
bl_status bl_cuda_launch_start(const bl_cuda_launch *launch, uint32_t threads);

/* Finds room for the tapes, on at most that many threads. */
bl_status bl_cuda_launch_taped(bl_cuda_launch *launch, uint32_t threads);

/* As bl_card_wait, and remembers a cancellation for bl_cuda_work_finish. */
bl_status bl_cuda_work_wait(bl_cuda_work *work);
