/* The shadows of the records and the arrays, in which kernels find tangents and leave gradients.
 *
 * On the CPU gradients go into shadows that no other thread touches. A small shadow belongs to one batch, and
 * is merged in order and in double precision. Clearing and merging a large one each time would cost more than
 * the batch, so each thread keeps its own to the end, unless the caller wants the same bits every time. */
#include "base/memory.h"
#include "render/card/memory.h"
#include "render/driver/card_pass.h"

#include <string.h>

static bl_status bind_tangents(float *shadow, bl_pass *pass, const float *const *tangents) {
    pass->table[BL_HANDLE_RECORDS + 1] = (bl_span){shadow, pass->table[BL_HANDLE_RECORDS].size};
    for (uint32_t i = 0; i < pass->baked->sites.count; i++) {
        const bl_site *site = &pass->baked->sites.items[i];
        bl_span tangent = {(void *)tangents[site->input], site->count * sizeof(float)};
        if (site->handle != BL_HANDLE_RECORDS) pass->table[site->handle + 1] = tangent;
        else
            BL_TRY(
                bl_copy_on(bl_baked_device(pass->baked), shadow + site->offset, tangent.data, tangent.size));
    }
    return BL_OK;
}

bl_status bl_pass_forward(float *sums, bl_pass *pass, const float *const *tangents) {
    bl_device device = bl_baked_device(pass->baked);
    float *shadow;
    BL_TRY(bl_zeros_on((void *)&shadow, device, pass->table[BL_HANDLE_RECORDS].size, 1));
    bl_status status = bind_tangents(shadow, pass, tangents);
    if (status == BL_OK) status = bl_pass_sum(sums, pass);
    bl_free_on(device, shadow);
    return status;
}

enum { MAX_SMALL_WORDS = 1 << 14 };

typedef struct shadow {
    size_t start, count; /* in the block of its kind */
    float *own;          /* of a large one: its gradient, which serves as the first thread's shadow */
} shadow;

typedef struct differentiator {
    bl_pass *pass;
    const float *adjoint;
    shadow *shadows; /* by the primal's handle */
    size_t small_words, large_words;
    size_t doubles;         /* the records' shadow comes first, and in double precision has so many */
    float **small, **large; /* by slot, and by thread; each is made when it is first needed */
    double *total;          /* of the small */
} differentiator;

static bl_status lay_out_shadows(differentiator *d, float *const *gradients) {
    const bl_baked *baked = d->pass->baked;
    d->shadows = BL_ALLOC(shadow, baked->table.count);
    if (!d->shadows) return BL_NO_MEMORY;
    for (uint32_t i = 0; i < baked->sites.count; i++) {
        const bl_site *site = &baked->sites.items[i];
        shadow *s = &d->shadows[site->handle];
        s->count = BL_MAX(s->count, site->offset + site->count);
        if (site->handle != BL_HANDLE_RECORDS) s->own = gradients[site->input];
    }
    if (baked->facts.variant.wide) d->doubles = d->shadows[BL_HANDLE_RECORDS].count;
    d->shadows[BL_HANDLE_RECORDS].count += d->doubles;
    for (uint32_t handle = 0; handle < baked->table.count; handle++) {
        shadow *s = &d->shadows[handle];
        if (d->pass->run.deterministic || d->small_words + s->count <= MAX_SMALL_WORDS) s->own = NULL;
        size_t *words = s->own ? &d->large_words : &d->small_words;
        s->start = *words;
        *words += s->count;
    }
    d->small = BL_ALLOC(float *, d->pass->slots);
    d->large = BL_ALLOC(float *, d->pass->threads);
    d->total = BL_ALLOC(double, d->small_words);
    return d->small && d->large && d->total ? BL_OK : BL_NO_MEMORY;
}

static bl_status bind_shadows(void *user, bl_worker *worker, uint32_t thread, uint32_t slot) {
    differentiator *d = user;
    const bl_baked *baked = d->pass->baked;
    if (!d->small[slot]) d->small[slot] = BL_ALLOC(float, d->small_words);
    if (thread && !d->large[thread]) d->large[thread] = BL_ALLOC(float, d->large_words);
    if (!d->small[slot] || (thread && !d->large[thread])) return BL_NO_MEMORY;
    for (uint32_t i = 0; i < baked->sites.count; i++) {
        uint32_t handle = baked->sites.items[i].handle;
        const shadow *s = &d->shadows[handle];
        float *words = !s->own ? d->small[slot] + s->start : thread ? d->large[thread] + s->start : s->own;
        worker->table[handle + 1] = (bl_span){words, s->count * sizeof(float)};
    }
    size_t floats = bl_area(d->pass->film.sums) * bl_layer_channels(d->pass->layer);
    worker->table[BL_HANDLE_SHADOW] = (bl_span){(void *)d->adjoint, floats * sizeof(float)};
    return BL_OK;
}

static void merge_small(void *user, size_t job, uint32_t slot) {
    (void)job;
    differentiator *d = user;
    const void *records = d->small[slot];
    for (size_t i = 0; i < d->doubles; i++) d->total[i] += ((const double *)records)[i];
    for (size_t i = 2 * d->doubles; i < d->small_words; i++) d->total[i] += d->small[slot][i];
    memset(d->small[slot], 0, d->small_words * sizeof(float));
}

typedef struct delivery {
    float *gradient;
    const differentiator *from;
    size_t start;
} delivery;

static void add_large(void *user, size_t first, size_t end) {
    const delivery *to = user;
    float *restrict gradient = to->gradient;
    for (uint32_t thread = 1; thread < to->from->pass->threads; thread++) {
        const float *restrict block = to->from->large[thread];
        for (size_t i = first, start = to->start; block && i < end; i++) gradient[i] += block[start + i];
    }
}

static void deliver(float *gradient, const differentiator *d, const bl_site *site) {
    const shadow *s = &d->shadows[site->handle];
    delivery to = {gradient, d, s->start + site->offset};
    if (s->own) bl_pool_split(d->pass->run.context->pool, site->count, MAX_SMALL_WORDS, add_large, &to);
    else
        for (size_t i = 0; i < site->count; i++) gradient[i] += (float)d->total[to.start + i];
}

static void free_blocks(float **blocks, uint32_t count) {
    for (uint32_t i = 0; blocks && i < count; i++) bl_free(blocks[i]);
    bl_free((void *)blocks);
}

bl_status bl_pass_backward(float *const *gradients, bl_pass *pass, const float *adjoint) {
    if (bl_pass_is_on_card(pass)) return bl_card_pass_backward(gradients, pass, adjoint);
    differentiator d = {.pass = pass, .adjoint = adjoint};
    bl_status status = lay_out_shadows(&d, gradients);
    if (status == BL_OK) status = bl_pass_run(pass, &(bl_pass_steps){bind_shadows, merge_small, &d, false});
    for (uint32_t i = 0; status == BL_OK && i < pass->baked->sites.count; i++)
        deliver(gradients[pass->baked->sites.items[i].input], &d, &pass->baked->sites.items[i]);
    free_blocks(d.small, pass->slots);
    free_blocks(d.large, pass->threads);
    bl_free(d.total);
    bl_free(d.shadows);
    return status;
}
