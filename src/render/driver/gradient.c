/* Kernels add gradients into shadows that no other thread touches. A small shadow belongs to one job, and
 * is merged in order and in double precision. Clearing and merging a large one for each job would cost more
 * than the job, so each thread keeps its own to the end, unless the caller wants the same bits every time. */
#include "base/memory.h"
#include "render/driver/pass.h"

#include <string.h>

enum { MAX_SMALL_WORDS = 1 << 14 };

typedef struct shadow {
    size_t start, count; /* in the block of its kind */
    bool large;
} shadow;

typedef struct differentiator {
    bl_pass pass;
    const bl_gradient *gradients;
    bl_float3 *adjoint;
    shadow *shadows; /* by the primal's handle */
    size_t small_words, large_words;
    float **small, **large; /* by slot, and by thread; each is made when it is first needed */
    double *total;          /* of the small */
} differentiator;

static bl_status lay_out_shadows(differentiator *d) {
    const bl_baked *baked = &d->pass.baked;
    d->shadows = BL_ALLOC(shadow, baked->table.count);
    if (!d->shadows) return BL_NO_MEMORY;
    for (uint32_t i = 0; i < baked->sites.count; i++) {
        const bl_site *site = &baked->sites.items[i];
        d->shadows[site->handle].count = BL_MAX(d->shadows[site->handle].count, site->offset + site->count);
    }
    for (uint32_t handle = 0; handle < baked->table.count; handle++) {
        shadow *s = &d->shadows[handle];
        s->large = !d->pass.options.deterministic && d->small_words + s->count > MAX_SMALL_WORDS;
        size_t *words = s->large ? &d->large_words : &d->small_words;
        s->start = *words;
        *words += s->count;
    }
    d->small = BL_ALLOC(float *, d->pass.slots);
    d->large = BL_ALLOC(float *, d->pass.threads);
    d->total = BL_ALLOC(double, d->small_words);
    return d->small && d->large && d->total ? BL_OK : BL_NO_MEMORY;
}

static bl_status replay(void *user, bl_worker *worker, uint32_t paths, uint32_t thread, uint32_t slot) {
    differentiator *d = user;
    const bl_baked *baked = &d->pass.baked;
    if (!d->small[slot]) d->small[slot] = BL_ALLOC(float, d->small_words);
    if (!d->large[thread]) d->large[thread] = BL_ALLOC(float, d->large_words);
    if (!d->small[slot] || !d->large[thread]) return BL_NO_MEMORY;
    for (uint32_t i = 0; i < baked->sites.count; i++) {
        uint32_t handle = baked->sites.items[i].handle;
        const shadow *s = &d->shadows[handle];
        float *block = s->large ? d->large[thread] : d->small[slot];
        worker->table[handle + 1] = (bl_span){block + s->start, s->count * sizeof(float)};
    }
    worker->table[BL_HANDLE_ADJOINT] = (bl_span){d->adjoint, bl_film_area(&d->pass.film) * sizeof(bl_float3)};
    return bl_worker_run_paths(worker, paths);
}

static void merge_small(void *user, size_t job, uint32_t slot) {
    (void)job;
    differentiator *d = user;
    for (size_t i = 0; i < d->small_words; i++) d->total[i] += d->small[slot][i];
    memset(d->small[slot], 0, d->small_words * sizeof(float));
}

static void deliver(const differentiator *d, const bl_site *site) {
    float *gradient = d->gradients[site->input].values;
    const shadow *s = &d->shadows[site->handle];
    size_t start = s->start + site->offset;
    for (size_t i = 0; !s->large && i < site->count; i++) gradient[i] += (float)d->total[start + i];
    for (uint32_t thread = 0; s->large && thread < d->pass.threads; thread++)
        for (size_t i = 0; d->large[thread] && i < site->count; i++)
            gradient[i] += d->large[thread][start + i];
}

static bl_status spread_adjoint(differentiator *d, const bl_image *adjoint) {
    d->adjoint = BL_ALLOC(bl_float3, bl_film_area(&d->pass.film));
    if (!d->adjoint) return BL_NO_MEMORY;
    float *weights;
    bl_status status = bl_pass_sum(&weights, &d->pass, true);
    if (status == BL_OK) bl_film_develop_backward(d->adjoint, &d->pass.film, adjoint, weights);
    bl_free(weights);
    return status;
}

static bl_status differentiate(differentiator *d, const bl_image *adjoint) {
    BL_TRY(spread_adjoint(d, adjoint));
    BL_TRY(lay_out_shadows(d));
    BL_TRY(bl_pass_run(&d->pass, &(bl_pass_steps){replay, merge_small, d, false}));
    for (uint32_t i = 0; i < d->pass.baked.sites.count; i++) deliver(d, &d->pass.baked.sites.items[i]);
    return BL_OK;
}

static void free_blocks(float **blocks, uint32_t count) {
    for (uint32_t i = 0; blocks && i < count; i++) bl_free(blocks[i]);
    bl_free((void *)blocks);
}

static bl_status check_adjoint(const bl_image *adjoint, const bl_scene *scene, size_t sensor) {
    bl_sensor_info info;
    BL_TRY(bl_scene_sensor(&info, scene, sensor));
    if (adjoint->width == info.width && adjoint->height == info.height && adjoint->channels == info.channels)
        return BL_OK;
    return bl_fail(BL_INVALID, "the adjoint is %ux%u with %u channels, but the picture is %ux%u with %u",
                   adjoint->width, adjoint->height, adjoint->channels, info.width, info.height,
                   info.channels);
}

bl_status bl_scene_gradient(const bl_gradient *gradients, size_t count, const bl_scene *scene,
                            const bl_image *adjoint, const bl_render_options *options) {
    BL_TRY(check_adjoint(adjoint, scene, options ? options->sensor : 0));
    if (count == 0) return BL_OK;
    differentiator d = {.gradients = gradients};
    bl_status status = bl_pass_open(&d.pass, scene, options, gradients, count);
    if (status == BL_OK) status = differentiate(&d, adjoint);
    free_blocks(d.small, d.pass.slots);
    free_blocks(d.large, d.pass.threads);
    bl_free(d.total);
    bl_free(d.shadows);
    bl_free(d.adjoint);
    bl_pass_close(&d.pass);
    return status;
}
