/* A pass on the card. A job covers the whole sampled rectangle, so its tile is the film's sums, and all its
 * threads add into the same memory. Those sums are doubles (see code.c), which are rounded once, at the end.
 */
#include "render/driver/card_pass.h"

#include "base/memory.h"
#include "base/profile.h"
#include "render/driver/card_wavefront.h"
#include "render/driver/pixels.h"

/* A job's last few paths leave the card idle, so it should fill the queue many times. */
enum { QUEUES_IN_JOB = 32 };

enum { MOST_SUMS = INT32_MAX / sizeof(double) };

static const bl_device card = BL_DEVICE_CUDA;

static size_t sum_count(const bl_pass *pass) {
    return bl_area(pass->film.sums) * bl_layer_channels(pass->layer);
}

bl_status bl_card_pass_check(const bl_pass *pass) {
    if (pass->run.deterministic)
        return bl_fail(BL_UNSUPPORTED, "a render on a card cannot be deterministic, as its threads add their "
                                       "samples in no fixed order: use a variant of the CPU");
    if (sum_count(pass) > MOST_SUMS)
        return bl_fail(BL_UNSUPPORTED,
                       "on a card a film's sums must fit in 2 GiB, unlike %u channels of %u by %u pixels: "
                       "render crop windows",
                       bl_layer_channels(pass->layer), pass->film.sums.width, pass->film.sums.height);
    return BL_OK;
}

/* --- Running --- */

typedef struct running {
    bl_pass *pass;
    bool counts;          /* as progress */
    double before, paths; /* that have started in earlier jobs, and in all */
    bl_twin tables[BL_EXTRA_TABLE_COUNT];
    bl_card_worker *worker;
} running;

static bl_status poll(void *user, uint32_t started) {
    running *r = user;
    r->pass->done = (r->before + started) / r->paths;
    return bl_pass_report(r->pass, r->counts ? r->pass->done : 0);
}

static bl_status begin(running *r, size_t most_paths) {
    bl_pass *pass = r->pass;
    for (int k = 0; pass->chain && k < BL_EXTRA_TABLE_COUNT; k++) {
        bl_span own = pass->chain->tables[k];
        BL_TRY(bl_twin_open(&r->tables[k], card, own.data, own.size));
        pass->table[BL_HANDLE_EXTRA_0 + k] = (bl_span){own.size ? r->tables[k].there : NULL, own.size};
    }
    bl_span table = {pass->table, pass->baked->table.count * sizeof(bl_span)};
    return bl_card_worker_new(&r->worker,
                              &(bl_card_plan){table, pass->codes, pass->chain, most_paths, poll, r});
}

/* The worker has waited for the card, so the time is the pass's own. */
static void end(running *r, bl_timer timer) {
    bl_profile_note(timer, r->pass->codes[0]->name.data, "on the card", (uint64_t)r->before);
    bl_card_worker_free(r->worker);
    for (int k = 0; k < BL_EXTRA_TABLE_COUNT; k++) bl_twin_close(&r->tables[k]);
}

/* Only a picture is of use when stopped part way, and so needs rounds. A chain numbers its paths as one job.
 * Processes that share a render must have the same jobs, whatever the sizes of their cards. */
static bl_status samples_in_job(uint32_t *out, const bl_pass *pass) {
    uint32_t in_flight;
    BL_TRY(bl_card_paths_in_flight(&in_flight));
    bool has_rounds = pass->mode == BL_PASS_VALUES && !pass->chain && !bl_run_is_shared(&pass->run);
    size_t paths = has_rounds ? (size_t)QUEUES_IN_JOB * in_flight : INT32_MAX;
    size_t pixels = bl_area(pass->film.sampled), most = BL_MAX(paths / pixels, 1);
    if (pixels > INT32_MAX)
        return bl_fail(BL_UNSUPPORTED, "a card takes at most 2^31 pixels, not %zu", pixels);
    size_t rounds = (pass->film.samples - 1) / most + 1;
    *out = (uint32_t)((pass->film.samples - 1) / rounds + 1);
    return BL_OK;
}

/* Processes that share a render each take a part of every job: of each pixel's samples if those divide
 * evenly, as one part of a picture may cost far more than another, and else a run of its paths. */
static bl_status run_job(running *r, uint32_t first_sample, uint32_t samples, bool weighs) {
    uint64_t parts = BL_MAX(r->pass->run.share.count, 1), part = parts > 1 ? r->pass->run.share.index : 0;
    if (!r->pass->chain && samples % parts == 0) {
        samples /= parts, first_sample += part * samples;
        parts = 1, part = 0;
    }
    bl_job job;
    uint64_t paths = bl_film_whole_job(&job, &r->pass->film, first_sample, samples);
    uint32_t first = (uint32_t)(paths * part / parts), end = (uint32_t)(paths * (part + 1) / parts);
    BL_TRY(bl_card_worker_set_job(r->worker, &job));
    BL_TRY(weighs ? bl_card_worker_run_stage(r->worker, BL_STAGE_WEIGH, first, end)
                  : bl_card_worker_run_paths(r->worker, first, end));
    r->before += end - first;
    return BL_OK;
}

static bl_status run_jobs(bl_pass *pass, bool weighs) {
    const bl_film *film = &pass->film;
    uint32_t each;
    BL_TRY(samples_in_job(&each, pass));
    bl_timer timer = bl_timer_start();
    double start = bl_clock(), paths = (double)bl_area(film->sampled) * film->samples;
    running r = {pass, !weighs, .paths = paths / BL_MAX(pass->run.share.count, 1)};
    bl_status status = begin(&r, bl_area(film->sampled) * each);
    for (uint64_t first = 0; status == BL_OK && first < film->samples; first += each)
        status = run_job(&r, (uint32_t)first, (uint32_t)BL_MIN(film->samples - first, each), weighs);
    end(&r, timer);
    if (status == BL_OK) bl_pass_conclude(pass, weighs, (size_t)r.before, start);
    return status;
}

/* The kernels of paths from the lights add up values too, where only derivatives are wanted. */
static bl_status run_pass(bl_pass *pass, bool weighs) {
    bl_span *spare = &pass->table[BL_HANDLE_TILE];
    if (!pass->layer->spreads || pass->mode == BL_PASS_VALUES) return run_jobs(pass, weighs);
    BL_TRY(bl_zeros_on((void *)&spare->data, card, sum_count(pass), sizeof(double)));
    spare->size = sum_count(pass) * sizeof(double);
    bl_status status = run_jobs(pass, weighs);
    bl_free_on(card, spare->data);
    *spare = (bl_span){0};
    return status;
}

static bl_status fill_tables(running *r, uint32_t count) {
    bl_job job;
    uint32_t written = 0;
    bl_film_job(&job, &r->pass->film, 0);
    BL_TRY(begin(r, count));
    BL_TRY(bl_card_worker_set_job(r->worker, &job));
    BL_TRY(bl_card_worker_run_paths(r->worker, 0, count));
    r->before = count;
    for (int k = 0; k < BL_MOST_STEPS && r->pass->codes[k]; k++)
        written |=
            ((const bl_queue_layout *)bl_program_notes(r->pass->codes[k]->program).data)->written_tables;
    for (int k = 0; k < BL_EXTRA_TABLE_COUNT; k++)
        if (written >> k & 1) BL_TRY(bl_twin_fetch(&r->tables[k]));
    return BL_OK;
}

bl_status bl_card_pass_run_elements(bl_pass *pass, uint32_t count) {
    running r = {pass, .paths = count};
    bl_timer timer = bl_timer_start();
    bl_status status = fill_tables(&r, count);
    end(&r, timer);
    return status;
}

/* --- Sums --- */

bl_status bl_card_pass_add_up(float *sums, bl_pass *pass, uint32_t channels, bool weighs) {
    size_t count = bl_area(pass->film.sums) * channels;
    double *own = NULL;
    if (!pass->precise) BL_TRY(bl_zeros_on((void *)&own, card, count, sizeof *own));
    double *totals = own ? own : pass->precise;
    pass->table[bl_pass_sum_handle(pass)] = (bl_span){totals, count * sizeof *totals};
    bl_status status = run_pass(pass, weighs);
    pass->table[bl_pass_sum_handle(pass)] = (bl_span){0};
    if (status == BL_OK && !pass->chain)
        status = bl_run_add_shares(&pass->run, card, totals, BL_ARRAY_F64, count);
    bl_status rounded =
        status == BL_OK || status == BL_CANCELLED ? bl_add_rounded(card, sums, totals, count) : BL_OK;
    bl_free_on(card, own);
    return rounded != BL_OK ? rounded : status;
}

/* --- Gradients --- */

/* All lie in one block, which this gives. */
static bl_status bind_shadows(double **block, bl_pass *pass) {
    const bl_baked *baked = pass->baked;
    size_t bytes = 0;
    for (const bl_site *site = baked->sites.items; site < baked->sites.items + baked->sites.count; site++) {
        bl_span *shadow = &pass->table[site->handle + 1];
        size_t size = BL_MAX(shadow->size, (site->offset + site->count) * sizeof(double));
        bytes += size - shadow->size;
        shadow->size = size;
    }
    BL_TRY(bl_zeros_on((void *)block, card, bytes, 1));
    double *next = *block;
    for (const bl_site *site = baked->sites.items; site < baked->sites.items + baked->sites.count; site++) {
        bl_span *shadow = &pass->table[site->handle + 1];
        if (!shadow->data && shadow->size) shadow->data = next, next += shadow->size / sizeof(double);
    }
    return BL_OK;
}

bl_status bl_card_pass_backward(float *const *gradients, bl_pass *pass, const float *adjoint) {
    double *block;
    BL_TRY(bind_shadows(&block, pass));
    pass->table[BL_HANDLE_SHADOW] = (bl_span){(void *)adjoint, sum_count(pass) * sizeof(float)};
    bl_status status = run_pass(pass, false);
    for (uint32_t i = 0; status == BL_OK && i < pass->baked->sites.count; i++) {
        const bl_site *site = &pass->baked->sites.items[i];
        const double *shadow = pass->table[site->handle + 1].data;
        if (site->count)
            status = bl_add_rounded(card, gradients[site->input], shadow + site->offset, site->count);
    }
    bl_free_on(card, block);
    return status;
}
