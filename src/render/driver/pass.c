#include "render/driver/pass.h"

#include "base/memory.h"

/* Finished jobs wait in these for a slow one before them. */
enum { SLOTS_PER_THREAD = 4 };

static bl_status find_wanted(bl_wanted *wanted, const bl_scene *scene, const bl_gradient *gradient) {
    bl_param about;
    BL_TRY(bl_scene_param(&about, scene, gradient->param));
    if (!gradient->values) return bl_fail(BL_INVALID, "the gradient of %s has nowhere to go", about.key);
    *wanted =
        (bl_wanted){scene->params.items[gradient->param].object, scene->params.items[gradient->param].field};
    return BL_OK;
}

static bl_status bake(bl_baked *out, const bl_scene *scene, const bl_view *view, const bl_gradient *gradients,
                      size_t count) {
    bl_wanted *wanted = BL_ALLOC(bl_wanted, count);
    bl_status status = wanted ? BL_OK : BL_NO_MEMORY;
    for (size_t i = 0; i < count && status == BL_OK; i++)
        status = find_wanted(&wanted[i], scene, &gradients[i]);
    bl_bake_plan recipe = {.scene = scene,
                           .parts = BL_WHOLE_SCENE,
                           .wanted = wanted,
                           .wanted_count = count,
                           .in_picture = true,
                           .given = {[BL_KIND_sensor] = view->sensor,
                                     [BL_KIND_filter] = view->filter,
                                     [BL_KIND_integrator] = scene->integrator}};
    if (status == BL_OK) status = bl_bake(out, &recipe);
    bl_free(wanted);
    out->facts.footprint = (uint32_t)ceilf(2 * view->filter_radius);
    out->facts.has_alpha = view->alpha;
    return status;
}

bl_status bl_pass_open(bl_pass *pass, const bl_scene *scene, const bl_render_options *options,
                       const bl_gradient *gradients, size_t gradient_count) {
    *pass = (bl_pass){.context = scene->context, .options = options ? *options : (bl_render_options){0}};
    bl_sensor_info info;
    BL_TRY(bl_scene_sensor(&info, scene, pass->options.sensor));
    const bl_view *view = &scene->views.items[pass->options.sensor];
    BL_TRY(bake(&pass->baked, scene, view, gradients, gradient_count));
    BL_TRY(bl_code_for(&pass->code, pass->context, &pass->baked, gradient_count > 0));
    pass->film = bl_film_of(view, &pass->options);
    uint32_t threads = bl_pool_threads(scene->context->pool);
    pass->workers = BL_ALLOC(bl_worker *, threads);
    if (!pass->workers) return BL_NO_MEMORY;
    pass->threads = threads;
    pass->slots = threads == 1 ? 1 : threads * SLOTS_PER_THREAD;
    return BL_OK;
}

void bl_pass_close(bl_pass *pass) {
    for (uint32_t i = 0; i < pass->threads; i++) bl_worker_free(pass->workers[i]);
    bl_free((void *)pass->workers);
    bl_kept_code_release(pass->code);
    bl_baked_clear(&pass->baked);
}

typedef struct running {
    bl_pass *pass;
    const bl_pass_steps *steps;
    size_t count;
} running;

static bl_status report(const running *r, size_t done) {
    const bl_render_options *options = &r->pass->options;
    if (r->steps->quiet || !options->progress ||
        options->progress(options->user, (double)done / (double)r->count))
        return BL_OK;
    return bl_fail(BL_CANCELLED, "the caller stopped the render");
}

static bl_status work(void *user, size_t job, uint32_t thread, uint32_t slot) {
    const running *r = user;
    bl_pass *pass = r->pass;
    if (thread == 0) BL_TRY(report(r, job));
    if (!pass->workers[thread])
        BL_TRY(bl_worker_new(&pass->workers[thread], &pass->baked, pass->code->program));
    bl_worker *worker = pass->workers[thread];
    return r->steps->work(r->steps->user, worker, bl_film_job(&worker->job, &pass->film, job), thread, slot);
}

static void merge(void *user, size_t job, uint32_t slot) {
    const running *r = user;
    r->steps->merge(r->steps->user, job, slot);
}

bl_status bl_pass_run(bl_pass *pass, const bl_pass_steps *steps) {
    running r = {pass, steps, bl_film_job_count(&pass->film)};
    bl_ordered_job job = {.count = r.count, .slots = pass->slots, .work = work, .merge = merge, .user = &r};
    BL_TRY(bl_pool_run_ordered(pass->context->pool, &job));
    (void)report(&r, r.count); /* there is nothing left to stop */
    return BL_OK;
}

typedef struct summing {
    const bl_film *film;
    bool weights_only;
    uint32_t channels;
    size_t tile_floats;
    float *tiles, *sums;
} summing;

static bl_status fill_tile(void *user, bl_worker *worker, uint32_t paths, uint32_t thread, uint32_t slot) {
    (void)thread;
    const summing *s = user;
    worker->table[BL_HANDLE_TILE] =
        (bl_span){s->tiles + slot * s->tile_floats, s->tile_floats * sizeof(float)};
    if (s->weights_only) return bl_worker_run_stage(worker, BL_STAGE_WEIGH, 0, paths);
    return bl_worker_run_paths(worker, paths);
}

static void merge_tile(void *user, size_t job, uint32_t slot) {
    const summing *s = user;
    bl_film_merge(s->sums, s->film, job, s->tiles + slot * s->tile_floats, s->channels);
}

bl_status bl_pass_sum(float **sums, bl_pass *pass, bool weights_only) {
    summing s = {.film = &pass->film, .weights_only = weights_only};
    s.channels = weights_only ? 1 : 4 + pass->film.view->alpha;
    size_t side = bl_film_tile_side(s.film);
    s.tile_floats = (side * side * s.channels + 15) / 16 * 16; /* no two share a cache line */
    *sums = s.sums = bl_alloc(bl_film_area(s.film), s.channels * sizeof(float));
    s.tiles = BL_ALLOC(float, pass->slots *s.tile_floats);
    bl_pass_steps steps = {fill_tile, merge_tile, &s, weights_only};
    bl_status status = s.sums && s.tiles ? bl_pass_run(pass, &steps) : BL_NO_MEMORY;
    bl_free(s.tiles);
    return status;
}
