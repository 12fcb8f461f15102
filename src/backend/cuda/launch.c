/* From a function, a range and arguments to a launch. */
#include "backend/cuda/launch.h"

#include "base/memory.h"

#include <string.h>

/* Several times what a multiprocessor holds at once, so that blocks which take long are evened out. */
enum { BLOCKS_A_MULTIPROCESSOR = 64 };

const bl_cuda_entry *bl_cuda_launch_entry(const bl_cuda_launch *launch, uint32_t slot) {
    static const bl_cuda_entry empty;
    bl_cuda_slot s = launch->slots[slot];
    uint32_t handle = s.is_argument ? (uint32_t)launch->args[s.handle] : s.handle;
    return handle < launch->work->entry_count ? &launch->work->entries[handle] : &empty;
}

static void pack(char *parameter, const bl_cuda_launch *l) {
    const bl_cuda_kernel *k = l->kernel;
    memcpy(parameter, &l->header, sizeof l->header);
    if (k->arg_count) memcpy(parameter + bl_cuda_arg_offset(0), l->args, k->arg_count * sizeof(uint64_t));
    memcpy(parameter + bl_cuda_tape_offset(k, 0), l->tapes, k->tape_count * sizeof(bl_cuda_tape));
    for (uint32_t i = 0; i < k->slot_count; i++)
        memcpy(parameter + bl_cuda_slot_offset(k, i), bl_cuda_launch_entry(l, i), sizeof(bl_cuda_entry));
}

static bl_status upload_new(void **out, const void *bytes, size_t size) {
    void *memory = NULL;
    BL_TRY(bl_cuda_allocate(&memory, size));
    bl_status status = bl_cuda_upload(memory, bytes, size);
    if (status == BL_OK) *out = memory;
    else bl_cuda_free(memory, false);
    return status;
}

static bl_status enqueue(const bl_cuda_launch *l, uint32_t threads) {
    uint32_t block = BL_MIN(threads, BL_CUDA_BLOCK);
    void *parameters[] = {l->work->parameter};
    return BL_CU(cuLaunchKernel, l->function->handle, threads / block, 1, 1, block, 1, 1, 0, bl_card.stream,
                 parameters, NULL);
}

bl_status bl_cuda_launch_start(const bl_cuda_launch *launch, uint32_t threads) {
    bl_cuda_work *work = launch->work;
    size_t size = bl_cuda_parameter_size(launch->kernel);
    BL_TRY(BL_RESERVE(work->parameter, work->parameter_capacity, size));
    pack(work->parameter, launch);
    void *annex = NULL;
    if (size > BL_CUDA_PARAMETER_BYTES)
        BL_TRY(upload_new(&annex, work->parameter + BL_CUDA_PARAMETER_BYTES, size - BL_CUDA_PARAMETER_BYTES));
    ((bl_cuda_header *)work->parameter)->annex = bl_address_of(annex);
    bl_status status = enqueue(launch, threads);
    if (status == BL_NO_MEMORY) { /* for the threads' locals */
        bl_cuda_trim();
        status = enqueue(launch, threads);
    }
    bl_cuda_free(annex, false);
    work->pending |= status == BL_OK;
    return status;
}

static bl_status provide_table(bl_cuda_launch *l) {
    static const bl_cuda_entry empty;
    bl_cuda_work *work = l->work;
    if (!work->table)
        BL_TRY(upload_new(&work->table, work->entries ? work->entries : &empty,
                          (work->entry_count + 1) * sizeof(bl_cuda_entry)));
    l->header.table = bl_address_of(work->table);
    l->header.table_count = work->entry_count;
    return BL_OK;
}

static bl_status find_suspect(size_t *out, bl_cuda_work *work, bl_cuda_suspect suspect) {
    for (*out = work->suspect_count; (*out)-- > 0;)
        if (work->suspects[*out].kernel == suspect.kernel) return BL_OK;
    if (work->suspect_count >> BL_SUSPECT_BITS)
        return bl_fail(BL_UNSUPPORTED, "too many different kernels were launched without waiting for any");
    BL_TRY(BL_RESERVE(work->suspects, work->suspect_capacity, work->suspect_count + 1));
    atomic_fetch_add(&suspect.program->references, 1);
    work->suspects[ *out = work->suspect_count++] = suspect;
    return BL_OK;
}

static bl_status provide_report(bl_cuda_launch *l, bl_cuda_program *program) {
    bl_cuda_work *work = l->work;
    size_t suspect = 0;
    if (!work->report) BL_TRY(bl_cuda_allocate(&work->report, sizeof(bl_cuda_report)));
    if (!work->report_is_ready) BL_TRY(bl_cuda_fill(work->report, UINT64_MAX, 8, sizeof(bl_cuda_report) / 8));
    work->report_is_ready = true;
    BL_TRY(find_suspect(&suspect, work, (bl_cuda_suspect){program, l->kernel}));
    l->header.report = bl_address_of(work->report);
    l->header.serial = work->launch_count++ << BL_SUSPECT_BITS | suspect;
    return BL_OK;
}

static uint32_t threads_for(bl_cuda_range range) {
    uint32_t count = range.end - range.first;
    if (range.in_order || count <= BL_CUDA_BLOCK) return range.in_order ? 1 : count;
    return BL_MIN((count - 1) / BL_CUDA_BLOCK + 1, bl_card.multiprocessors * BLOCKS_A_MULTIPROCESSOR) *
           BL_CUDA_BLOCK;
}

static bl_status run(bl_cuda_work *work, bl_cuda_program *program, size_t func, bl_cuda_range range,
                     const uint64_t *args) {
    cu_address limit = bl_address_of(range.limit);
    if (limit % sizeof(uint32_t)) return bl_fail(BL_INVALID, "the limit of a range is misaligned");
    if (limit) BL_TRY(bl_card_check(limit, sizeof(uint32_t)));
    BL_TRY(bl_cuda_program_prepare(program, func));
    const bl_cuda_kernel *kernel = &bl_cuda_layout_of(&program->program)->kernels[func];
    bl_cuda_launch l = {.work = work,
                        .kernel = kernel,
                        .function = &program->functions[func],
                        .slots = (const bl_cuda_slot *)(program->program.block + kernel->slots),
                        .args = args,
                        .header = {.first = range.first,
                                   .end = range.end,
                                   .limit = limit,
                                   .cancel = bl_card.cancel,
                                   .cancel_key = work->cancel_key}};
    if (kernel->reads_table) BL_TRY(provide_table(&l));
    if (kernel->site_count || kernel->tape_count) BL_TRY(provide_report(&l, program));
    return kernel->tape_count ? bl_cuda_launch_taped(&l, threads_for(range))
                              : bl_cuda_launch_start(&l, threads_for(range));
}

bl_status bl_cuda_work_run(bl_cuda_work *work, const bl_program *program, size_t func, bl_cuda_range range,
                           const uint64_t *args) {
    if (program->isa) return bl_fail(BL_INVALID, "the program was compiled for the processor, not for CUDA");
    if (func >= bl_cuda_layout_of(program)->kernel_count)
        return bl_fail(BL_INVALID, "the program has no function number %zu", func);
    if (range.first >= range.end) return BL_OK;
    BL_TRY(bl_card_enter());
    return bl_card_leave(run(work, (bl_cuda_program *)program, func, range, args));
}
