/* The process's card, for the files of this folder. */
#pragma once

#include "backend/cuda/driver.h"

#include <backlight/cuda.h>

#include <stdatomic.h>

typedef struct bl_started_card {
    cu_context context;
    cu_stream stream;
    cu_stream side_stream; /* reaches `cancel` while a kernel runs */
    cu_address cancel;     /* the key of the work that is to end */
    uint32_t multiprocessors;
    size_t memory;
} bl_started_card;

/* Set once bl_card_enter has succeeded. */
extern bl_started_card bl_card;

/* Starts the card if need be, and makes its context this thread's until bl_card_leave. Pairs may nest. */
bl_status bl_card_enter(void);
bl_status bl_card_leave(bl_status status); /* gives that status */

/* Whether it has been started, and by this process. */
bool bl_card_is_ours(void);

/* The rest are for use between those two. */

/* Waits for the stream. While `cancel` is set it tells the kernels that have `key` to end, and then it fails
 * with BL_CANCELLED. */
bl_status bl_card_wait(const atomic_bool *cancel, uint64_t key);

/* Waits for a copy to or from the caller's memory. */
bl_status bl_card_wait_for_copy(cu_stream stream);

/* Fails with BL_INVALID unless those bytes are within the pool's or another library's allocation. */
bl_status bl_card_check(cu_address address, size_t bytes);

/* Unloads the modules of the programs that have been freed. */
void bl_card_unload_retired(void);
