/* The CPU's driver. It moves paths through the stages and answers their rays; it knows nothing else. */
#pragma once

#include "bvh/bvh.h"
#include "render/driver/stage_times.h"

enum { BL_MOST_STEPS = 5 }; /* of a chain */

/* One thread's queues. Its user sets the job, and the entries of the table that the job writes to. */
typedef struct bl_worker {
    const bl_program *program;
    const bl_queue_layout *layout;
    const bl_bvh *tree;
    bl_bvh_scratch *scratch;
    bl_span *table;
    bl_launch launch;
    bl_job job;
    uint32_t *queue; /* and after it, that of the finished paths */
    size_t queue_words;
    uint32_t counts[2];
    bl_span lists; /* of a chain; not its own */
    uint32_t list_lengths[BL_LIST_COUNT];
    uint32_t step; /* of that, which it is at */
    bl_stage_times times[BL_MOST_STEPS];
} bl_worker;

/* It copies the table. */
bl_status bl_worker_new(bl_worker **out, bl_span table, const bl_bvh *tree, const bl_program *program);
void bl_worker_free(bl_worker *worker);

/* From now on it runs this program. */
bl_status bl_worker_use(bl_worker *worker, const bl_program *program);

bl_status bl_worker_run_stage(bl_worker *worker, size_t stage, uint32_t first, uint32_t end);

/* Takes those paths of the job to their ends. */
bl_status bl_worker_run_paths(bl_worker *worker, uint32_t first, uint32_t end);
