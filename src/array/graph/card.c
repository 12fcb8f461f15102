/* Running a kernel on the card. Each total is stored by element and then reduced, so its order is fixed. */
#include "array/across/card.h"
#include "array/graph/kernel.h"
#include "backend/cuda/work.h"

typedef struct run {
    const bl_kernel *kernel;
    const bl_program *program;
    bl_context *context;
    bl_card_outcome *outcome;
    bl_span *table;
    atomic_bool cancel;
} run;

static bl_status fill_table(run *r) {
    const bl_kernel *k = r->kernel;
    for (size_t i = 0; i < k->bindings.count; i++) {
        const bl_binding *b = &k->bindings.items[i];
        if (b->role != BL_TOTAL) {
            r->table[i] = b->span;
            continue;
        }
        r->table[i].size = (size_t)k->size * bl_type_size(b->type);
        BL_TRY(bl_cuda_allocate(&r->table[i].data, r->table[i].size));
    }
    return BL_OK;
}

static bl_status reduce_totals(const run *r) {
    const bl_kernel *k = r->kernel;
    for (size_t i = 0; i < k->bindings.count; i++) {
        const bl_binding *b = &k->bindings.items[i];
        if (b->role != BL_TOTAL) continue;
        BL_TRY(bl_card_reduce(b->span.data, r->context, BL_COMBINE_ADD, (bl_element){.type = b->type},
                              r->table[i].data, bl_flat_blocks(k->size, k->size)));
    }
    return BL_OK;
}

static void free_table(const run *r) {
    for (size_t i = 0; i < r->kernel->bindings.count; i++)
        if (r->kernel->bindings.items[i].role == BL_TOTAL && r->table[i].data)
            bl_cuda_free(r->table[i].data, false);
    bl_free(r->table);
}

/* The history is to have the time of the work, not that of asking for it. */
static bool must_wait(const bl_kernel *k) { return !k->cannot_fault || k->loops || bl_history_is_timed(); }

static bl_status run_work(run *r, bl_cuda_work *work) {
    const bl_kernel *k = r->kernel;
    BL_TRY(bl_cuda_work_bind(work, r->table, (uint32_t)k->bindings.count));
    bl_cuda_range range = {.end = k->size, .in_order = k->pace != BL_IN_PARALLEL};
    /* If this fails, even for want of tape, the buffers are as they were. */
    BL_TRY(bl_cuda_work_run(work, r->program, 0, range, k->args.items + 2));
    r->outcome->began = true;
    if (must_wait(k)) BL_TRY(bl_cuda_work_finish(&r->outcome->fault, work));
    r->outcome->ended = true;
    return BL_OK;
}

static bl_status launch(void *user) {
    run *r = user;
    bl_cuda_work *work = NULL;
    BL_TRY(bl_cuda_work_new(&work, &r->cancel));
    bl_status status = run_work(r, work);
    bl_cuda_work_free(work);
    return status;
}

bl_status bl_kernel_execute_on_card(bl_card_outcome *out, const bl_kernel *k, const bl_program *program,
                                    bl_context *context) {
    run r = {k, program, context, out, .table = BL_ALLOC(bl_span, k->bindings.count)};
    if (!r.table) return BL_NO_MEMORY;
    bl_status status = fill_table(&r);
    if (status == BL_OK)
        status = k->loops && bl_can_be_interrupted() ? bl_run_watched(launch, &r, &r.cancel) : launch(&r);
    if (status == BL_OK && !out->fault.happened) status = reduce_totals(&r);
    free_table(&r);
    return status;
}
