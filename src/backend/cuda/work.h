/* Running programs on the card. Memory and copies are in <backlight/cuda.h>. */
#pragma once

#include "backend/backend.h"

#include <backlight/cuda.h>

/* For bl_program_compile and the cache, neither of which needs a card. Its functions are legalised scalar
 * kernels (element, parameters...) without results, which have not been vectorised. There every addition to a
 * buffer is atomic, `private` means nothing, elements run in no order, and each starts with empty tapes. */
extern const bl_target bl_cuda_target;

/* The PTX of a program for that target, and NULL for any other. */
const char *bl_program_ptx(const bl_program *program);

/* Some launches that share a table of buffers and a record of faults. One thread uses it at a time. */
typedef struct bl_cuda_work bl_cuda_work;

/* `cancel` may be NULL. While a call waits for the card it watches that, and once it is set each loop ends.
 */
bl_status bl_cuda_work_new(bl_cuda_work **out, const atomic_bool *cancel);

/* Does not wait. Launches that are pending still run, and their faults are forgotten. */
void bl_cuda_work_free(bl_cuda_work *work);

/* Later launches see a copy of this table, whose spans lie on the card. They must stay allocated until those
 * launches are started. Fails with BL_INVALID for a span that is not within memory from bl_cuda_allocate or
 * accepted by bl_cuda_check_memory. An access that would be misaligned is a fault. */
bl_status bl_cuda_work_bind(bl_cuda_work *work, const bl_span *buffers, uint32_t count);

typedef struct bl_cuda_range {
    uint32_t first, end;
    const uint32_t *limit; /* NULL, or on the card: the range ends there if that is sooner */
    bool in_order;         /* one thread takes the elements in turn */
} bl_cuda_range;

/* Starts function number `func` on those elements; `args` are its other parameters. It waits only if the
 * function pushes to a tape in a loop, for which it may have to find more room. The program may be freed at
 * any time. */
bl_status bl_cuda_work_run(bl_cuda_work *work, const bl_program *program, size_t func, bl_cuda_range range,
                           const uint64_t *args);

/* Waits for its launches. Gives the fault of the first that had any, as the interpreter would report it, and
 * forgets it; its file name lasts until the work is freed or gives another. Fails with BL_CANCELLED. */
bl_status bl_cuda_work_finish(bl_fault *fault, bl_cuda_work *work);
