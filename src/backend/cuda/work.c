/* What launches share: their buffers, and the report of their faults. */
#include "backend/cuda/launch.h"
#include "base/memory.h"

static uint64_t new_cancel_key(void) {
    static atomic_uint_least64_t latest;
    return ++latest;
}

bl_status bl_cuda_work_new(bl_cuda_work **out, const atomic_bool *cancel) {
    *out = NULL;
    BL_TRY(bl_card_enter());
    bl_card_leave(BL_OK);
    if (!(*out = BL_ALLOC(bl_cuda_work, 1))) return BL_NO_MEMORY;
    **out = (bl_cuda_work){.cancel = cancel, .cancel_key = new_cancel_key()};
    return BL_OK;
}

static void release_suspects(bl_cuda_work *work) {
    while (work->suspect_count) bl_cuda_program_release(work->suspects[--work->suspect_count].program);
}

void bl_cuda_work_free(bl_cuda_work *work) {
    if (!work) return;
    release_suspects(work);
    bl_cuda_program_release(work->culprit);
    bl_cuda_free(work->table, false);
    bl_cuda_free(work->report, false);
    bl_free(work->suspects);
    bl_free(work->entries);
    bl_free(work->parameter);
    bl_free(work);
}

static bl_cuda_entry entry_of(bl_span span) {
    bl_cuda_entry entry = {.base = bl_address_of(span.data), .bytes = span.size};
    for (uint32_t shift = 0; shift < BL_COUNT(entry.counts); shift++)
        if (entry.base % (1U << shift) == 0) entry.counts[shift] = BL_MIN(span.size >> shift, 1U << 31);
    return entry;
}

static bl_status check_spans(const bl_span *buffers, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        BL_TRY(bl_card_check(bl_address_of(buffers[i].data), buffers[i].size));
    return BL_OK;
}

bl_status bl_cuda_work_bind(bl_cuda_work *work, const bl_span *buffers, uint32_t count) {
    BL_TRY(bl_card_enter());
    BL_TRY(bl_card_leave(check_spans(buffers, count)));
    BL_TRY(BL_RESERVE(work->entries, work->entry_capacity, (size_t)count + 1));
    for (uint32_t i = 0; i < count; i++) work->entries[i] = entry_of(buffers[i]);
    work->entries[count] = (bl_cuda_entry){0};
    work->entry_count = count;
    bl_cuda_free(work->table, false);
    work->table = NULL;
    return BL_OK;
}

bl_status bl_cuda_work_wait(bl_cuda_work *work) {
    bl_status status = bl_card_wait(work->cancel, work->cancel_key);
    work->cancelled |= status == BL_CANCELLED;
    return status;
}

static bl_fault fault_of(const bl_cuda_report *report, bl_cuda_suspect suspect) {
    const char *block = suspect.program->program.block;
    bl_cuda_site site = ((const bl_cuda_site *)(block + suspect.kernel->sites))[(uint32_t)report->site - 1];
    uint32_t index = (uint32_t)report->index, size = (uint32_t)report->size;
    if (index < size) index += ((size - index - 1) / site.stride + 1) * site.stride;
    return (bl_fault){
        true, report->site >> 32, index, size, {site.file ? block + site.file : NULL, site.line}};
}

static bl_status collect(bl_fault *fault, bl_cuda_work *work) {
    bool reports = work->suspect_count;
    if (work->cancel || !reports) BL_TRY(bl_cuda_work_wait(work)); /* else the download waits */
    if (work->cancelled) return bl_fail(BL_CANCELLED, "cancelled");
    bl_cuda_report report = {.serial = UINT64_MAX};
    if (reports) BL_TRY(bl_cuda_download(&report, work->report, sizeof report));
    if (report.serial == UINT64_MAX) return BL_OK;
    bl_cuda_suspect suspect = work->suspects[report.serial % (1 << BL_SUSPECT_BITS)];
    *fault = fault_of(&report, suspect);
    atomic_fetch_add(&suspect.program->references, 1);
    bl_cuda_program_release(work->culprit);
    work->culprit = suspect.program;
    return BL_OK;
}

bl_status bl_cuda_work_finish(bl_fault *fault, bl_cuda_work *work) {
    *fault = (bl_fault){0};
    if (!work->pending) return BL_OK;
    BL_TRY(bl_card_enter());
    bl_status status = bl_card_leave(collect(fault, work));
    if (status != BL_OK || fault->happened) work->report_is_ready = false;
    if (work->cancelled) work->cancel_key = new_cancel_key(); /* the old one stays on the card */
    work->pending = work->cancelled = false;
    release_suspects(work);
    return status;
}
