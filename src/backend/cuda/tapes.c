/* Launching a kernel that keeps tapes. If it pushes in a loop, nobody knows beforehand how much room it
 * needs. So what it may write is saved, and after an overflow that is put back and it runs again with more
 * room. */
#include "backend/cuda/launch.h"
#include "base/memory.h"

enum {
    FIRST_TRIPS = 16,
    GROWTH = 4,
    MOST_WORDS = 1 << 30,
    TAPE_SHARE = 8, /* of the card, beyond which there are fewer threads instead */
    MOST_THREADS_A_MULTIPROCESSOR = 1024,
};

static uint32_t whole_blocks(uint32_t threads) {
    return threads > BL_CUDA_BLOCK ? threads - threads % BL_CUDA_BLOCK : BL_MAX(threads, 1);
}

/* Lowers `threads` to as many as there is room for. */
static bl_status allocate_tapes(void **out, uint32_t *threads, size_t bytes_each) {
    size_t most = BL_MIN(bl_card.memory / TAPE_SHARE / bytes_each,
                         (size_t)bl_card.multiprocessors * MOST_THREADS_A_MULTIPROCESSOR);
    for (*threads = whole_blocks(BL_MIN(*threads, most));; *threads = whole_blocks(*threads / 2)) {
        bl_status status = bl_cuda_allocate(out, *threads * bytes_each);
        if (status != BL_NO_MEMORY) return status;
        if (*threads == 1) return bl_fail(status, "a kernel's tape does not fit: %s", bl_last_error());
    }
}

static bl_status start(bl_cuda_launch *l, uint32_t threads) {
    bl_cuda_tape *end = l->tapes + l->kernel->tape_count;
    size_t words = 0;
    for (const bl_cuda_tape *tape = l->tapes; tape < end; tape++) words += tape->room;
    void *memory = NULL;
    BL_TRY(allocate_tapes(&memory, &threads, BL_MAX(words, 1) * sizeof(uint32_t)));
    cu_address next = bl_address_of(memory);
    for (bl_cuda_tape *tape = l->tapes; tape < end; tape++) {
        tape->base = next;
        tape->pitch = threads * sizeof(uint32_t);
        next += (uint64_t)tape->room * tape->pitch;
    }
    bl_status status = bl_cuda_launch_start(l, threads);
    bl_cuda_free(memory, false);
    return status;
}

typedef struct saved {
    cu_address original;
    size_t bytes;
    void *copy;
} saved;

typedef struct snapshot {
    saved *items;
    size_t count, capacity;
} snapshot;

static bl_status save(snapshot *s, cu_address original, size_t bytes) {
    if (!bytes) return BL_OK;
    BL_TRY(BL_RESERVE(s->items, s->capacity, s->count + 1));
    void *copy = NULL;
    BL_TRY(bl_cuda_allocate(&copy, bytes));
    s->items[s->count++] = (saved){original, bytes, copy};
    return BL_CU(cuMemcpyDtoDAsync, bl_address_of(copy), original, bytes, bl_card.stream);
}

static bl_status save_writable(snapshot *s, const bl_cuda_launch *l) {
    bool anywhere = l->kernel->writes_through_table;
    for (uint32_t i = 0; i < (anywhere ? l->work->entry_count : l->kernel->slot_count); i++) {
        const bl_cuda_entry *entry = anywhere ? &l->work->entries[i] : bl_cuda_launch_entry(l, i);
        if (anywhere || l->slots[i].written) BL_TRY(save(s, entry->base, entry->bytes));
    }
    return save(s, l->header.report, sizeof(bl_cuda_report));
}

static bl_status restore(const snapshot *s) {
    for (const saved *item = s->items; item < s->items + s->count; item++)
        BL_TRY(
            BL_CU(cuMemcpyDtoDAsync, item->original, bl_address_of(item->copy), item->bytes, bl_card.stream));
    return BL_OK;
}

/* Gives more room to the tapes that were short of it. */
static bl_status grow(bool *grown, bl_cuda_launch *l) {
    bl_cuda_report report;
    BL_TRY(bl_cuda_download(&report, l->work->report, sizeof report));
    for (uint32_t t = 0; t < l->kernel->tape_count; t++) {
        if (report.tape_fits[t]) continue;
        if (l->tapes[t].room >= MOST_WORDS)
            return bl_fail(BL_NO_MEMORY, "a kernel's tape does not fit: one element's takes over 4 GiB");
        l->tapes[t].room = BL_MIN((uint64_t)l->tapes[t].room * GROWTH, MOST_WORDS);
        *grown = true;
    }
    return BL_OK;
}

static bl_status run_until_it_fits(bl_cuda_launch *l, uint32_t threads, const snapshot *s) {
    for (;;) {
        bool grown = false;
        BL_TRY(start(l, threads));
        bl_status status = bl_cuda_work_wait(l->work);
        if (status == BL_OK) status = grow(&grown, l);
        if (status == BL_OK && !grown) return BL_OK;
        BL_TRY(restore(s));
        BL_TRY(status);
    }
}

bl_status bl_cuda_launch_taped(bl_cuda_launch *launch, uint32_t threads) {
    const bl_cuda_kernel *k = launch->kernel;
    for (uint32_t t = 0; t < k->tape_count; t++) {
        uint32_t known = launch->function->rooms[t];
        launch->tapes[t].room = BL_MAX(k->pushed[t] * (k->pushes_in_loop ? FIRST_TRIPS : 1), known);
    }
    if (!k->pushes_in_loop) return start(launch, threads);
    snapshot s = {0};
    bl_status status = save_writable(&s, launch);
    if (status == BL_OK) status = run_until_it_fits(launch, threads, &s);
    for (uint32_t t = 0; status == BL_OK && t < k->tape_count; t++)
        launch->function->rooms[t] = launch->tapes[t].room;
    for (size_t i = 0; i < s.count; i++) bl_cuda_free(s.items[i].copy, false);
    bl_free(s.items);
    return status;
}
