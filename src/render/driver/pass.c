#include "render/driver/pass.h"

#include "array/function.h"
#include "base/memory.h"
#include "render/card/memory.h"
#include "render/driver/card_pass.h"
#include "render/scene/geometry.h"

#include <string.h>

/* Finished batches wait in these for a slow one before them. */
enum { SLOTS_PER_THREAD = 4, LARGE_SLOTS_PER_THREAD = 2 };

/* The code of a splat, and the time to compile it, grow with the square of this. */
enum { WIDEST_UNROLLED = 4 };

/* Whether each batch has a result that is as large as the film, or as the parameters. */
static bool has_large_results(const bl_pass *pass) {
    return bl_pass_roams(pass) && (pass->mode != BL_PASS_BACKWARD || pass->run.deterministic);
}

/* A tile as large as the film is worth merging only after a path for every few pixels. */
static size_t jobs_in_batch(const bl_pass *pass) {
    if (!has_large_results(pass)) return 1;
    bl_job first;
    return 1 + bl_area(pass->film.sums) / 4 / bl_film_job(&first, &pass->film, 0);
}

/* For a kernel that has no driver to trace its rays. The geometry keeps the array. */
static bl_status bind_tree(bl_pass *pass) {
    bl_array *tables[BL_HANDLE_ARRAYS] = {0}, *keeper;
    const void *data;
    BL_TRY(bl_geometry_tables(tables, pass->baked->geometry, (bl_facts){.inline_rays = true}));
    BL_TRY(bl_array_export(&keeper, &data, tables[BL_HANDLE_TREE]));
    pass->table[BL_HANDLE_TREE] = (bl_span){(void *)data, bl_array_size(keeper) * 4};
    bl_array_release(keeper);
    return BL_OK;
}

static bl_status find_code(bl_pass *pass, int k, bl_chain_step step) {
    bl_code_request request = {pass->baked, pass->baked->facts,
                               step.differentiates ? pass->mode : BL_PASS_VALUES, pass->layer->spreads,
                               step.kernel};
    if (request.mode == BL_PASS_VALUES) request.facts.differentiates = request.facts.moves = false;
    request.facts.footprint = pass->film.footprint <= WIDEST_UNROLLED ? pass->film.footprint : 0;
    request.facts.values = pass->layer->values;
    bool compiled;
    BL_TRY(bl_code_for(&pass->codes[k], &compiled, pass->run.context, &request));
    pass->compiled |= compiled;
    const bl_queue_layout *layout = bl_program_notes(pass->codes[k]->program).data;
    return layout->walks && !request.facts.small && !request.facts.on_card ? bind_tree(pass) : BL_OK;
}

static bl_status find_codes(bl_pass *pass) {
    const bl_chain *chain = pass->chain;
    if (!chain) return find_code(pass, 0, (bl_chain_step){.differentiates = true});
    memcpy(pass->table + BL_HANDLE_EXTRA_0, chain->tables, sizeof chain->tables);
    for (int k = 0; k < BL_MOST_STEPS && chain->steps[k].kernel; k++)
        BL_TRY(find_code(pass, k, chain->steps[k]));
    return BL_OK;
}

bl_status bl_pass_open(bl_pass *pass) {
    const bl_baked *baked = pass->baked;
    if (pass->layer->spreads) pass->film = bl_film_for_spreading(&pass->film);
    if (bl_pass_is_on_card(pass)) BL_TRY(bl_card_pass_check(pass));
    pass->batch = jobs_in_batch(pass);
    uint32_t threads = bl_pool_threads(pass->run.context->pool);
    pass->table = BL_ALLOC(bl_span, baked->table.count);
    pass->workers = BL_ALLOC(bl_worker *, threads);
    pass->spare = BL_ALLOC(float *, threads);
    if (!pass->table || !pass->workers || !pass->spare) return BL_NO_MEMORY;
    memcpy(pass->table, baked->placed, baked->table.count * sizeof(bl_span));
    pass->threads = threads;
    pass->slots =
        threads == 1 ? 1 : threads * (has_large_results(pass) ? LARGE_SLOTS_PER_THREAD : SLOTS_PER_THREAD);
    return find_codes(pass);
}

void bl_pass_close(bl_pass *pass) {
    for (uint32_t i = 0; i < pass->threads; i++) {
        if (pass->workers[i]) bl_context_give_back(pass->run.context, pass->workers[i]->lists);
        bl_worker_free(pass->workers[i]);
        bl_free(pass->spare[i]);
    }
    bl_free((void *)pass->workers);
    bl_free((void *)pass->spare);
    bl_free(pass->table);
    for (int k = 0; k < BL_MOST_STEPS; k++) bl_kept_code_release(pass->codes[k]);
}

typedef struct running {
    bl_pass *pass;
    const bl_pass_steps *steps;
    size_t jobs; /* of this process */
} running;

/* Processes take the film's jobs in turn, which evens out their work even at one sample a pixel. */
static size_t own_job_count(const bl_pass *pass) {
    const bl_render_share *share = &pass->run.share;
    size_t all = bl_film_job_count(&pass->film);
    return bl_run_is_shared(&pass->run) ? (all + (share->count - 1 - share->index)) / share->count : all;
}

static size_t own_job(const bl_pass *pass, size_t k) {
    return bl_run_is_shared(&pass->run) ? k * pass->run.share.count + pass->run.share.index : k;
}

bl_status bl_pass_report(const bl_pass *pass, double done) {
    const bl_run *run = &pass->run;
    double own = run->aside ? 1 : done;
    if (!run->progress || run->progress(run->user, (run->part + own) / run->parts)) return BL_OK;
    return bl_fail(BL_CANCELLED, "the caller stopped the render");
}

static bl_status report(const running *r, size_t done) {
    return bl_pass_report(r->pass, r->steps->weighs ? 0 : (double)done / (double)r->jobs);
}

static bl_status equip(bl_pass *pass, uint32_t thread) {
    bl_span table = {pass->table, pass->baked->table.count * sizeof(bl_span)};
    BL_TRY(
        bl_worker_new(&pass->workers[thread], table, pass->baked->geometry->tree, pass->codes[0]->program));
    if (pass->chain) BL_TRY(bl_chain_equip(pass->workers[thread], pass->chain, pass->run.context));
    if (!pass->layer->spreads || pass->mode == BL_PASS_VALUES) return BL_OK;
    size_t floats = bl_area(pass->film.sums) * bl_layer_channels(pass->layer);
    pass->spare[thread] = bl_alloc(floats, bl_pass_sum_size(pass));
    pass->workers[thread]->table[BL_HANDLE_TILE] =
        (bl_span){pass->spare[thread], floats * bl_pass_sum_size(pass)};
    return pass->spare[thread] ? BL_OK : BL_NO_MEMORY;
}

static size_t end_of(const running *r, size_t batch) { return BL_MIN((batch + 1) * r->pass->batch, r->jobs); }

static bl_status work(void *user, size_t batch, uint32_t thread, uint32_t slot) {
    const running *r = user;
    bl_pass *pass = r->pass;
    if (!pass->workers[thread]) BL_TRY(equip(pass, thread));
    bl_worker *worker = pass->workers[thread];
    BL_TRY(r->steps->bind(r->steps->user, worker, thread, slot));
    for (size_t job = batch * pass->batch; job < end_of(r, batch); job++) {
        if (thread == 0) BL_TRY(report(r, job));
        uint32_t paths = bl_film_job(&worker->job, &pass->film, own_job(pass, job));
        if (pass->chain) BL_TRY(bl_chain_run(worker, pass->chain, pass->codes, 0, paths));
        else if (r->steps->weighs) BL_TRY(bl_worker_run_stage(worker, BL_STAGE_WEIGH, 0, paths));
        else BL_TRY(bl_worker_run_paths(worker, 0, paths));
    }
    return BL_OK;
}

static void merge(void *user, size_t batch, uint32_t slot) {
    const running *r = user;
    r->steps->merge(r->steps->user, own_job(r->pass, batch * r->pass->batch), slot);
    r->pass->done = (double)end_of(r, batch) / (double)r->jobs;
}

static size_t path_count(const running *r) {
    size_t count = 0;
    bl_job job;
    for (size_t k = 0; k < r->jobs; k++) count += bl_film_job(&job, &r->pass->film, own_job(r->pass, k));
    return count;
}

/* Stops the timer, of which the stages have claimed the calling thread's share. */
static void profile(const bl_pass *pass, bl_timer timer) {
    if (timer.start == 0) return;
    double left = bl_clock() - timer.start;
    const char *name = pass->codes[0]->name.data;
    (void)bl_timer_stop(timer);
    for (int k = 0; k < BL_MOST_STEPS && pass->codes[k]; k++) {
        bl_stage_times all = {0};
        for (uint32_t i = 0; i < pass->threads; i++)
            if (pass->workers[i]) bl_stage_times_take(&all, &pass->workers[i]->times[k]);
        left -= bl_stage_times_report(&all, pass->threads, pass->codes[k]->name.data);
    }
    bl_profile_add(name, "merge, and wait for other threads", 0, left);
}

void bl_pass_conclude(const bl_pass *pass, bool weighs, size_t paths, double start) {
    (void)bl_pass_report(pass, weighs ? 0 : 1); /* there is nothing left to stop */
    if (pass->run.noted && !weighs)
        bl_array_note_launch(bl_baked_device(pass->baked),
                             (bl_span){pass->codes[0]->key.data, pass->codes[0]->key.size}, paths,
                             !pass->compiled, bl_clock() - start);
}

bl_status bl_pass_run(bl_pass *pass, const bl_pass_steps *steps) {
    running r = {pass, steps, own_job_count(pass)};
    if (!r.jobs) return BL_OK;
    bl_ordered_job job = {(r.jobs - 1) / pass->batch + 1, pass->slots, work, merge, &r};
    double start = bl_clock();
    bl_timer timer = bl_timer_start();
    BL_TRY(bl_pool_run_ordered(pass->run.context->pool, &job));
    profile(pass, timer);
    bl_pass_conclude(pass, steps->weighs, path_count(&r), start);
    return BL_OK;
}

/* Fewer than these leave the queues half empty, but a thread that waits at the end costs more. */
static size_t elements_at_once(const running *r) {
    enum { MOST = 2048, FEWEST = 256, ITEMS_PER_THREAD = 16 };
    size_t even = r->jobs / ((size_t)r->pass->threads * ITEMS_PER_THREAD) / FEWEST * FEWEST;
    return BL_MAX(FEWEST, BL_MIN(even, MOST));
}

static bl_status work_on_elements(void *user, size_t item, uint32_t thread) {
    const running *r = user;
    bl_pass *pass = r->pass;
    if (!pass->workers[thread]) BL_TRY(equip(pass, thread));
    if (thread == 0) BL_TRY(report(r, 0));
    bl_film_job(&pass->workers[thread]->job, &pass->film, 0);
    size_t first = item * elements_at_once(r), end = BL_MIN(first + elements_at_once(r), r->jobs);
    return bl_chain_run(pass->workers[thread], pass->chain, pass->codes, (uint32_t)first, (uint32_t)end);
}

bl_status bl_pass_run_elements(bl_pass *pass, uint32_t count) {
    if (bl_pass_is_on_card(pass)) return bl_card_pass_run_elements(pass, count);
    running r = {pass, &(bl_pass_steps){0}, count};
    bl_timer timer = bl_timer_start();
    BL_TRY(bl_pool_run(pass->run.context->pool, (count + elements_at_once(&r) - 1) / elements_at_once(&r),
                       work_on_elements, &r));
    profile(pass, timer);
    return BL_OK;
}

bl_status bl_run_add_shares(const bl_run *run, bl_device device, void *sums, bl_array_type type,
                            size_t size) {
    if (!bl_run_is_shared(run)) return BL_OK;
    if (device == BL_DEVICE_CPU) return run->share.add_sums(run->share.user, sums, type, size);
    size_t bytes = size * bl_array_type_size(type);
    void *here = bl_alloc(bytes, 1);
    bl_status status = here ? bl_cuda_download(here, sums, bytes) : BL_NO_MEMORY;
    if (status == BL_OK) status = run->share.add_sums(run->share.user, here, type, size);
    if (status == BL_OK) status = bl_cuda_upload(sums, here, bytes);
    bl_free(here);
    return status;
}
