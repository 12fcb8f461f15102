/* Operations that give indices: compressing a mask, and sorting. */
#include "array/across/card.h"
#include "array/function.h"
#include "array/trace.h"
#include "context/context.h"

typedef struct counting {
    const void *mask;
    size_t size, count;
} counting;

static bl_status count_true(void *user, bl_context *context) {
    counting *c = user;
    c->count = bl_across_count(context->pool, c->mask, c->size);
    return BL_OK;
}

static bl_status count_on_card(void *user, bl_context *context) {
    counting *c = user;
    uint32_t count = 0;
    void *there = NULL;
    BL_TRY(bl_cuda_allocate(&there, sizeof count));
    bl_status status = bl_card_count(there, context, c->mask, c->size);
    if (status == BL_OK) status = bl_cuda_download(&count, there, sizeof count);
    bl_cuda_free(there, false);
    c->count = count;
    return status;
}

static bl_status compress_on_card(bl_span out, const bl_span *operands, const void *settings,
                                  bl_context *context) {
    return bl_card_compress(out.data, out.size / sizeof(uint32_t), context, operands[0].data,
                            *(const size_t *)settings);
}

static bl_status run_compress(bl_span out, const bl_span *operands, const void *settings, bl_pool *pool) {
    return bl_across_compress(out.data, pool, operands[0].data, *(const size_t *)settings);
}

static bl_status make_indices(bl_array **out, size_t size, const bl_host_job *job) {
    bl_maker m;
    bl_maker_begin(&m);
    bl_term *term;
    if (size == 0) term = bl_make_on(&m, bl_make_zeros(&m, BL_I32, 0), bl_term_device(job->operands[0]));
    else term = bl_maker_check(&m, bl_term_host(&term, BL_I32, size, job)) ? bl_keep(&m, term) : NULL;
    return bl_finish_with(&m, out, BL_ARRAY_U32, bl_untaped(term));
}

bl_status bl_array_compress(bl_array **out, bl_array *mask) {
    *out = NULL;
    if (mask->type != BL_ARRAY_BOOL)
        return bl_fail(BL_INVALID, "compress takes bools, not %s", bl_array_type_name(mask->type));
    counting c = {.size = bl_array_size(mask)};
    bl_device device = bl_term_device(mask->term);
    BL_TRY(bl_term_data_on(&c.mask, mask->term, device));
    BL_TRY(bl_array_with_context(device == BL_DEVICE_CUDA ? count_on_card : count_true, &c));
    return make_indices(
        out, c.count,
        &(bl_host_job){"compress", run_compress, &mask->term, 1, &c.size, sizeof(c.size), compress_on_card});
}

typedef struct sorting {
    bl_element element;
    size_t size, block;
    bool descending;
} sorting;

static bl_status run_sort(bl_span out, const bl_span *operands, const void *settings, bl_pool *pool) {
    const sorting *s = settings;
    return bl_across_sort(NULL, out.data, pool, s->element, operands[0].data, s->size, s->block,
                          s->descending);
}

static bl_status sort_on_card(bl_span out, const bl_span *operands, const void *settings,
                              bl_context *context) {
    const sorting *s = settings;
    return bl_card_sort(NULL, out.data, context, s->element, operands[0].data, s->size, s->block,
                        s->descending);
}

bl_status bl_array_sort(bl_array **sorted, bl_array **order, bl_array *array, size_t block, bool descending) {
    if (sorted) *sorted = NULL;
    if (order) *order = NULL;
    if (block == 0) return bl_fail(BL_INVALID, "a block must have at least one element");
    sorting s = {
        {bl_stored_as(array->type), bl_holds_signed(array->type)}, bl_array_size(array), block, descending};
    bl_array *indices;
    BL_TRY(make_indices(&indices, s.size,
                        &(bl_host_job){"sort", run_sort, &array->term, 1, &s, sizeof(s), sort_on_card}));
    bl_lanes *lanes = bl_lanes_swap(NULL);
    bl_status status = sorted ? bl_array_gather(sorted, array, indices, NULL) : BL_OK;
    bl_lanes_swap(lanes);
    if (order && status == BL_OK) *order = indices;
    else bl_array_release(indices);
    return status;
}
