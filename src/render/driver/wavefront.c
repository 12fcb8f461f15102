#include "render/driver/wavefront.h"

#include "base/memory.h"
#include "render/driver/sort.h"

#include <string.h>

_Static_assert((int)BL_CANDIDATES == (int)BL_BVH_BATCH, "the intersect kernel reads a bl_bvh_candidates");

enum { QUEUED, FINISHED };

bl_status bl_worker_use(bl_worker *w, const bl_program *program) {
    w->program = program;
    w->layout = bl_program_notes(program).data;
    size_t queue_words = (size_t)w->layout->columns * w->layout->capacity;
    size_t finished_words = (size_t)w->layout->finished_columns * w->layout->capacity;
    if (!w->queue || w->queue_words < queue_words + finished_words) {
        bl_free(w->queue);
        w->queue_words = queue_words + finished_words;
        if (!(w->queue = BL_ALLOC(uint32_t, w->queue_words))) return BL_NO_MEMORY;
    }
    w->table[BL_HANDLE_QUEUE] = (bl_span){w->queue, queue_words * 4};
    w->table[BL_HANDLE_FINISHED] = (bl_span){w->queue + queue_words, finished_words * 4};
    return BL_OK;
}

static bl_status equip(bl_worker *w, bl_span table) {
    if (!(w->table = bl_alloc(table.size, 1))) return BL_NO_MEMORY;
    memcpy(w->table, table.data, table.size);
    w->table[BL_HANDLE_JOB] = (bl_span){&w->job, sizeof w->job};
    w->table[BL_HANDLE_COUNTS] = (bl_span){w->counts, sizeof w->counts};
    w->launch = (bl_launch){.buffers = w->table, .buffer_count = (uint32_t)(table.size / sizeof(bl_span))};
    return w->tree ? bl_bvh_scratch_new(&w->scratch) : BL_OK;
}

bl_status bl_worker_new(bl_worker **out, bl_span table, const bl_bvh *tree, const bl_program *program) {
    bl_worker *w = BL_ALLOC(bl_worker, 1);
    if (!w) return BL_NO_MEMORY;
    w->tree = tree;
    bl_status status = equip(w, table);
    if (status == BL_OK) status = bl_worker_use(w, program);
    if (status == BL_OK) *out = w;
    else bl_worker_free(w);
    return status;
}

void bl_worker_free(bl_worker *w) {
    if (!w) return;
    bl_launch_clear(&w->launch);
    bl_bvh_scratch_free(w->scratch);
    bl_free(w->queue);
    bl_free(w->table);
    bl_free(w);
}

bl_status bl_worker_run_stage(bl_worker *w, size_t stage, uint32_t first, uint32_t end) {
    bl_timer timer = bl_timer_start();
    BL_TRY(bl_program_run(NULL, w->program, stage, (uint64_t[]){first, end}, &w->launch));
    bl_stage_times_add(&w->times[w->step], stage, timer, end - first);
    return bl_launch_check(&w->launch);
}

static bl_status intersect(void *user, bl_bvh_candidates *candidates) {
    bl_worker *w = user;
    size_t start = offsetof(bl_bvh_candidates, rays);
    w->table[BL_HANDLE_CANDIDATES] = (bl_span){(char *)candidates + start, sizeof *candidates - start};
    return bl_worker_run_stage(w, BL_STAGE_INTERSECT, 0, candidates->count);
}

static bl_status answer(bl_worker *w, uint32_t cut, uint32_t first, uint32_t end, bool fresh) {
    const bl_queue_layout *layout = w->layout;
    bl_question question = layout->cuts[cut].question;
    if (question == BL_ASKS_NOTHING || first == end) return BL_OK;
    size_t stride = layout->capacity;
    bl_bvh_query query = {.rays = (const float *)w->queue + layout->cuts[cut].request * stride + first,
                          .hits = w->queue + layout->cuts[cut].answer * stride + first,
                          .stride = stride,
                          .count = end - first,
                          .any = question == BL_ASKS_ANY,
                          .coherent = fresh,
                          .intersect = intersect,
                          .user = w};
    bl_timer timer = bl_timer_start();
    BL_TRY(bl_bvh_trace(w->tree, &query, w->scratch));
    bl_stage_times_add(&w->times[w->step], query.any ? BL_TIME_ANY : BL_TIME_NEAREST, timer, end - first);
    return BL_OK;
}

/* How many rays are not worth trying as packets, which only find nearest hits. */
static uint32_t scattered(const bl_worker *w, uint32_t cut, uint32_t old, uint32_t count) {
    return w->layout->cuts[cut].question == BL_ASKS_ANY ? count : old;
}

/* New paths are alike as they come. The others would make each vector take every branch. */
static void sort_old_paths(bl_worker *w, uint32_t cut, uint32_t old) {
    const bl_queue_layout *layout = w->layout;
    if (layout->cuts[cut].question != BL_ASKS_NEAREST) return;
    uint32_t live = cut + 1 < layout->cut_count ? layout->cuts[cut + 1].answer : layout->columns;
    const uint32_t *met = w->queue + (size_t)(layout->cuts[cut].answer + BL_HIT_SHAPE) * layout->capacity;
    bl_timer timer = bl_timer_start();
    bl_sort_by_material((bl_columns){w->queue, live, layout->capacity}, old, met, w->table[BL_HANDLE_BODIES]);
    bl_stage_times_add(&w->times[w->step], BL_TIME_SORT, timer, old);
}

/* One trip of the loop for the whole queue, of which the first `old` paths have made others. */
static bl_status advance(bl_worker *w, uint32_t old) {
    uint32_t count = w->counts[QUEUED];
    w->counts[QUEUED] = w->counts[FINISHED] = 0;
    for (uint32_t cut = 0; cut < w->layout->cut_count; cut++) {
        BL_TRY(answer(w, cut, 0, scattered(w, cut, old, count), false));
        BL_TRY(answer(w, cut, scattered(w, cut, old, count), count, true));
        sort_old_paths(w, cut, old);
        BL_TRY(bl_worker_run_stage(w, BL_STAGE_RESUME + cut, 0, count));
    }
    return bl_worker_run_stage(w, BL_STAGE_FINISH, 0, w->counts[FINISHED]);
}

bl_status bl_worker_run_paths(bl_worker *w, uint32_t first, uint32_t end) {
    if (!w->layout->cut_count) return bl_worker_run_stage(w, BL_STAGE_START, first, end);
    /* A tree wants whole packets of camera rays. A short queue is filled, or its last vector would not be. */
    uint32_t batch = w->tree ? BL_BVH_BATCH : 1;
    w->counts[QUEUED] = 0;
    for (uint32_t next = first; next < end || w->counts[QUEUED];) {
        uint32_t old = w->counts[QUEUED], room = (w->layout->capacity - old) / batch * batch;
        uint32_t stop = BL_MIN(next + room, end);
        BL_TRY(bl_worker_run_stage(w, BL_STAGE_START, next, stop));
        BL_TRY(advance(w, old));
        next = stop;
    }
    return BL_OK;
}
