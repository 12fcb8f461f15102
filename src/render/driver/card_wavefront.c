#include "render/driver/card_wavefront.h"

#include "base/memory.h"
#include "render/card/memory.h"

#include <string.h>

/* Half a million paths fill the largest cards twice over. At about 1 KiB each they take a thirtieth of any.
 */
enum { MOST_PATHS = 1 << 19, FEWEST_PATHS = 1 << 10, CARD_BYTES_FOR_PATH = 1 << 15 };

/* Once no path is left to start, the host need only learn when the last has ended. */
enum { TRIPS_BETWEEN_WAITS = 4 };

/* After a fault a path might never end. */
enum { WAITS_BETWEEN_CHECKS = 32 };

enum { QUEUED, FINISHED };

/* On the card. */
typedef struct state {
    bl_job job;
    uint32_t counts[2], length; /* the last is that of the queue whose trip is under way */
    uint32_t list_lengths[BL_LIST_COUNT];
} state;

struct bl_card_worker {
    bl_card_plan plan;
    uint32_t capacity;
    uint32_t columns, finished_columns; /* the most of any step */
    state *state;
    char *memory; /* two queues, that of the finished paths, and the lists */
    /* The queues take turns. Each order of them has a table of its own, so no trip sends one. */
    bl_cuda_work *works[2];
    uint32_t turn, waits;
    const bl_program *program;
    const bl_queue_layout *layout;
};

/* --- Memory --- */

bl_status bl_card_paths_in_flight(uint32_t *out) {
    bl_cuda_card card;
    BL_TRY(bl_cuda_describe(&card, bl_cuda_ordinal()));
    *out = (uint32_t)BL_MAX(FEWEST_PATHS, BL_MIN(card.memory / CARD_BYTES_FOR_PATH, MOST_PATHS));
    return BL_OK;
}

static size_t list_bytes(const bl_card_worker *w, int list) {
    return w->plan.chain ? w->plan.chain->list_bytes[list] : 0;
}

static size_t bytes_of_path(bl_card_worker *w) {
    for (int k = 0; k < BL_MOST_STEPS && w->plan.codes[k]; k++) {
        const bl_queue_layout *layout = bl_program_notes(w->plan.codes[k]->program).data;
        w->columns = BL_MAX(w->columns, layout->columns);
        w->finished_columns = BL_MAX(w->finished_columns, layout->finished_columns);
    }
    size_t bytes = (2 * (size_t)w->columns + w->finished_columns) * sizeof(uint32_t);
    for (int k = 0; k < BL_LIST_COUNT; k++) bytes += list_bytes(w, k);
    return BL_MAX(bytes, 1);
}

static uint32_t in_whole_blocks(size_t paths) {
    return (uint32_t)((paths + BL_CARD_BLOCK - 1) / BL_CARD_BLOCK * BL_CARD_BLOCK);
}

/* Kernel C reaches 2 GiB. */
static bl_status allocate(bl_card_worker *w) {
    uint32_t most;
    BL_TRY(bl_card_paths_in_flight(&most));
    size_t each = bytes_of_path(w);
    w->capacity = in_whole_blocks(BL_MIN(BL_MIN(BL_MAX(w->plan.paths, 1), most), INT32_MAX / each));
    BL_TRY(bl_zeros_on((void *)&w->state, BL_DEVICE_CUDA, 1, sizeof(state)));
    for (;; w->capacity = in_whole_blocks(w->capacity / 2)) {
        bl_status status = bl_cuda_allocate((void **)&w->memory, each * w->capacity);
        if (status != BL_NO_MEMORY || w->capacity <= FEWEST_PATHS) return status;
    }
}

static bl_span take_span(const bl_card_worker *w, char **next, size_t bytes_of_each) {
    bl_span span = {*next, bytes_of_each * w->capacity};
    *next += span.size;
    return span;
}

static bl_status bind(bl_card_worker *w, bl_span *table, uint32_t count) {
    char *next = w->memory;
    bl_span queues[2];
    for (int k = 0; k < 2; k++) queues[k] = take_span(w, &next, w->columns * sizeof(uint32_t));
    table[BL_HANDLE_FINISHED] = take_span(w, &next, w->finished_columns * sizeof(uint32_t));
    for (int k = 0; k < BL_LIST_COUNT; k++)
        table[BL_HANDLE_LIST_0 + k] = take_span(w, &next, list_bytes(w, k));
    table[BL_HANDLE_JOB] = (bl_span){&w->state->job, sizeof w->state->job};
    table[BL_HANDLE_COUNTS] = (bl_span){w->state->counts, sizeof w->state->counts};
    table[BL_HANDLE_LIST_LENGTHS] = (bl_span){w->state->list_lengths, sizeof w->state->list_lengths};
    for (int turn = 0; turn < 2; turn++) {
        table[BL_HANDLE_QUEUE] = queues[turn], table[BL_HANDLE_NEXT_QUEUE] = queues[!turn];
        BL_TRY(bl_cuda_work_new(&w->works[turn], NULL));
        BL_TRY(bl_cuda_work_bind(w->works[turn], table, count));
    }
    return BL_OK;
}

static bl_status equip(bl_card_worker *w) {
    BL_TRY(allocate(w));
    bl_span *table = bl_alloc(w->plan.table.size, 1);
    if (!table) return BL_NO_MEMORY;
    memcpy(table, w->plan.table.data, w->plan.table.size);
    bl_status status = bind(w, table, (uint32_t)(w->plan.table.size / sizeof *table));
    bl_free(table);
    return status;
}

static void use(bl_card_worker *w, int step) {
    w->program = w->plan.codes[step]->program;
    w->layout = bl_program_notes(w->program).data;
}

bl_status bl_card_worker_new(bl_card_worker **out, const bl_card_plan *plan) {
    bl_card_worker *w = BL_ALLOC(bl_card_worker, 1);
    if (!w) return BL_NO_MEMORY;
    w->plan = *plan;
    use(w, 0);
    bl_status status = equip(w);
    if (status == BL_OK) *out = w;
    else bl_card_worker_free(w);
    return status;
}

void bl_card_worker_free(bl_card_worker *w) {
    if (!w) return;
    for (int turn = 0; turn < 2; turn++)
        if (w->works[turn]) bl_cuda_work_free(w->works[turn]);
    bl_free_on(BL_DEVICE_CUDA, w->memory);
    bl_free_on(BL_DEVICE_CUDA, w->state);
    bl_free(w);
}

bl_status bl_card_worker_set_job(bl_card_worker *w, const bl_job *job) {
    return bl_cuda_upload(&w->state->job, job, sizeof *job);
}

/* --- Launches --- */

static bl_status launch(bl_card_worker *w, size_t stage, bl_cuda_range range, const uint64_t *args) {
    return range.first < range.end ? bl_cuda_work_run(w->works[w->turn], w->program, stage, range, args)
                                   : BL_OK;
}

static bl_status check(bl_card_worker *w) {
    for (int turn = 0; turn < 2; turn++) {
        bl_launch ended = {0};
        BL_TRY(bl_cuda_work_finish(&ended.fault, w->works[turn]));
        BL_TRY(bl_launch_check(&ended));
    }
    return BL_OK;
}

static bl_status read_count(uint32_t *out, bl_card_worker *w, const uint32_t *count) {
    BL_TRY(bl_cuda_download(out, count, sizeof *out));
    return ++w->waits % WAITS_BETWEEN_CHECKS ? BL_OK : check(w);
}

/* One trip of the loop for the paths that wait, which are at most `bound`. */
static bl_status advance(bl_card_worker *w, uint32_t bound) {
    const bl_queue_layout *layout = w->layout;
    w->turn = !w->turn;
    BL_TRY(bl_cuda_copy(&w->state->length, &w->state->counts[QUEUED], sizeof(uint32_t)));
    BL_TRY(bl_cuda_fill(w->state->counts, 0, sizeof(uint32_t), 2));
    bl_cuda_range queued = {.end = bound, .limit = &w->state->length};
    for (uint32_t cut = 0; cut < layout->cut_count; cut++) {
        bl_question question = layout->cuts[cut].question;
        uint64_t args[] = {question == BL_ASKS_ANY, layout->columns, layout->cuts[cut].request,
                           layout->cuts[cut].answer};
        if (question != BL_ASKS_NOTHING) BL_TRY(launch(w, BL_STAGE_ANSWER, queued, args));
        BL_TRY(launch(w, BL_STAGE_RESUME + cut, queued, NULL));
    }
    return launch(w, BL_STAGE_FINISH, (bl_cuda_range){.end = bound, .limit = &w->state->counts[FINISHED]},
                  NULL);
}

/* Some elements, which start a few at a time for as long as the caller lets them. */
typedef struct supply {
    uint32_t first, next, end;
    bool polls;
    bl_status stopped;
} supply;

static bl_cuda_range take(const bl_card_worker *w, supply *s, uint32_t most) {
    if (s->polls && s->next < s->end) s->stopped = w->plan.poll(w->plan.user, s->next - s->first);
    if (s->stopped != BL_OK) s->end = s->next;
    uint32_t first = s->next;
    s->next += BL_MIN(most, s->end - first);
    return (bl_cuda_range){.first = first, .end = s->next};
}

/* Without the waits the host would be told to stop only after it had started everything. */
static bl_status run_uncut(bl_card_worker *w, size_t stage, supply *s) {
    while (s->next < s->end) {
        BL_TRY(launch(w, stage, take(w, s, w->capacity), NULL));
        if (s->polls && s->next < s->end) BL_TRY(check(w));
    }
    return BL_OK;
}

static bl_status run_wavefront(bl_card_worker *w, supply *s) {
    if (!w->layout->cut_count) return run_uncut(w, BL_STAGE_START, s);
    for (uint32_t waiting = 0; s->next < s->end || waiting;) {
        bl_cuda_range fresh = take(w, s, w->capacity - waiting);
        BL_TRY(launch(w, BL_STAGE_START, fresh, NULL));
        int trips = w->layout->loops && s->next == s->end ? TRIPS_BETWEEN_WAITS : 1;
        for (int trip = 0; trip < trips; trip++) BL_TRY(advance(w, waiting + (fresh.end - fresh.first)));
        if (w->layout->loops) BL_TRY(read_count(&waiting, w, &w->state->counts[QUEUED]));
    }
    return BL_OK;
}

static bl_status run_steps(bl_card_worker *w, bl_cuda_range paths) {
    const bl_chain_step *steps = w->plan.chain->steps;
    BL_TRY(bl_cuda_fill(w->state->list_lengths, 0, sizeof(uint32_t), BL_LIST_COUNT));
    for (int k = 0; k < BL_MOST_STEPS && steps[k].kernel; k++) {
        supply s = {.next = paths.first, .end = paths.end};
        if (steps[k].over != BL_OVER_PATHS) {
            s.next = 0;
            BL_TRY(read_count(&s.end, w, &w->state->list_lengths[steps[k].over - BL_OVER_LIST(0)]));
        }
        use(w, k);
        BL_TRY(run_wavefront(w, &s));
    }
    return BL_OK;
}

bl_status bl_card_worker_run_stage(bl_card_worker *w, size_t stage, uint32_t first, uint32_t end) {
    supply s = {first, first, end, true, BL_OK};
    BL_TRY(run_uncut(w, stage, &s));
    BL_TRY(check(w));
    return s.stopped;
}

bl_status bl_card_worker_run_paths(bl_card_worker *w, uint32_t first, uint32_t end) {
    supply s = {first, first, end, true, BL_OK};
    if (!w->plan.chain) BL_TRY(run_wavefront(w, &s));
    while (s.next < s.end) BL_TRY(run_steps(w, take(w, &s, w->capacity)));
    BL_TRY(check(w));
    return s.stopped;
}
