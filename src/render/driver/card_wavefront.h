/* The card's driver. Like the CPU's it moves paths through the stages and has their rays answered; it knows
 * nothing else. The lengths of its queues stay on the card, and the host reads one to top a queue up. */
#pragma once

#include "backend/cuda/work.h"
#include "render/driver/chain.h"

/* Asked before more paths start, with how many of the call's have. Any status but BL_OK lets those end, and
 * is then the call's. */
typedef bl_status bl_card_poll_fn(void *user, uint32_t started);

typedef struct bl_card_plan {
    bl_span table;              /* its memory is on the card */
    bl_kept_code *const *codes; /* one, or each step's */
    const bl_chain *chain;      /* may be NULL */
    size_t paths;               /* the most in one call, so that a small job gets small queues */
    bl_card_poll_fn *poll;
    void *user;
} bl_card_plan;

typedef struct bl_card_worker bl_card_worker;

/* It copies the table. With little room on the card its queues are shorter. */
bl_status bl_card_worker_new(bl_card_worker **out, const bl_card_plan *plan);
void bl_card_worker_free(bl_card_worker *worker);

bl_status bl_card_worker_set_job(bl_card_worker *worker, const bl_job *job);

/* These wait for the card. The second takes the paths to their ends, or through every step of the chain. */
bl_status bl_card_worker_run_stage(bl_card_worker *worker, size_t stage, uint32_t first, uint32_t end);
bl_status bl_card_worker_run_paths(bl_card_worker *worker, uint32_t first, uint32_t end);

/* How many paths the card takes at once if it has room. */
bl_status bl_card_paths_in_flight(uint32_t *out);
