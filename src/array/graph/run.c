/* A launch from start to end: finding its memory, running it, and giving the results to their terms. */
#include "array/graph/emit.h"
#include "array/graph/kernel.h"
#include "context/context.h"

#include <string.h>

enum { BRIEF_BYTES = 1 << 16, BEYOND_CACHES = 1 << 18 };

/* --- Memory --- */

static bool can_take_over(const bl_binding *b) {
    const bl_term *source = b->source;
    return b->role == BL_TARGET && source->kind == BL_DATA_TERM && source->references == 1 &&
           !bl_storage_is_exposed(source->storage) && !source->storage->lent;
}

static bl_status find_memory(bl_binding *b, bl_device device) {
    const bl_term *source = b->source, *like = b->result ? b->result : source;
    if (!like) return bl_fail(BL_INTERNAL, "a kernel has a buffer that belongs to no term");
    bool at_hand = source && source->kind == BL_DATA_TERM;
    b->span.size = bl_term_bytes(like);
    if (at_hand && (b->role == BL_INPUT || can_take_over(b)))
        return bl_storage_find(&b->span.data, source->storage, device);
    BL_TRY(bl_storage_new(&b->storage, b->span.size, like->place, device));
    b->span.data = bl_storage_at(b->storage, device);
    b->fills = source && !at_hand;
    if (b->fills) b->bits = source->bits;
    return at_hand ? bl_storage_find((void **)&b->copies, source->storage, device) : BL_OK;
}

/* If the launch then fails, whatever still depends on the source finds it lost. */
static void take_over_targets(const bl_kernel *k) {
    for (size_t i = 1; i < k->bindings.count; i++) {
        bl_binding *b = &k->bindings.items[i];
        if (b->role != BL_TARGET || !b->source || b->storage) continue;
        b->storage = b->source->storage;
        b->source->storage = NULL;
        bl_storage_keep_only(b->storage, k->device);
        bl_term_reset(b->source, BL_LOST_TERM);
    }
}

static bl_status set_memory(const bl_binding *bindings, size_t count, bl_device device) {
    for (const bl_binding *b = bindings; b < bindings + count; b++) {
        if (b->fills)
            BL_TRY(bl_fill_on(b->span.data, device, b->type, b->span.size / bl_type_size(b->type), b->bits));
        else if (!b->copies || !b->span.size) continue;
        else if (device == BL_DEVICE_CUDA) BL_TRY(bl_cuda_copy(b->span.data, b->copies, b->span.size));
        else memcpy(b->span.data, b->copies, b->span.size);
    }
    return BL_OK;
}

/* --- Kernels --- */

static bl_status report(const bl_kernel *k, bl_fault fault) {
    bl_place place = fault.place;
    if (place.file && strcmp(place.file, BL_ENTRY_FILE) == 0)
        place = k->entries.items[place.line].term->place;
    if (k->find_nans && fault.index == BL_NAN_INDEX && fault.size == 0)
        return bl_fail_at(BL_INVALID, place, "a NaN was made here, in element %u", fault.element);
    /* A kernel does not know whether its index was signed. */
    if ((int32_t)fault.index < 0)
        return bl_fail_at(BL_OUT_OF_RANGE, place,
                          "index %u (%d if signed) is out of range for size %u, in element %u", fault.index,
                          (int32_t)fault.index, fault.size, fault.element);
    return bl_fail_at(BL_OUT_OF_RANGE, place, "index %u is out of range for size %u, in element %u",
                      fault.index, fault.size, fault.element);
}

/* After a fault only the effects stand, so that they are reported once; the rest would fault again. */
static void settle(const bl_kernel *k, bool faulted) {
    for (size_t i = 1; i < k->bindings.count; i++) {
        bl_binding *b = &k->bindings.items[i];
        if (!b->result || (faulted && !b->once)) continue;
        bl_term_settle(b->result, b->storage);
        b->storage = NULL;
    }
}

static bl_status execute(bl_fault *fault, const bl_kernel *k, bl_runnable code, void *spare, bl_pool *pool) {
    bool brief = bl_kernel_is_brief(k);
    for (size_t i = 1; i < k->bindings.count; i++) {
        const bl_binding *b = &k->bindings.items[i];
        brief &= !(b->fills || b->copies) || b->span.size < BRIEF_BYTES;
    }
    take_over_targets(k);
    bl_pause pause = brief ? (bl_pause){0} : bl_pause_begin();
    bl_status status = set_memory(k->bindings.items, k->bindings.count, BL_DEVICE_CPU);
    if (status == BL_OK) status = bl_kernel_execute(fault, k, code, spare, pool);
    if (!brief) bl_pause_end(pause);
    return status;
}

static bl_status run_on_cpu(bl_fault *fault, bl_kernel *k, bl_runnable code, const bl_context *context) {
    /* AVX2 code reads with masked loads, from which AMD's processors do not learn what to prefetch. */
    k->prefetches = k->size >= BEYOND_CACHES && strcmp(context->target.isa, "avx2") == 0;
    bl_storage *spare = NULL;
    size_t bytes = bl_kernel_spare_bytes(k, bl_pool_threads(context->pool));
    BL_TRY(bl_storage_new(&spare, bytes, (bl_place){0}, BL_DEVICE_CPU));
    bl_status status = execute(fault, k, code, spare->data, context->pool);
    bl_storage_release(spare);
    return status;
}

/* A card that is full loses no target: before the launch they are unchanged, and after it they stand. */
static bl_status run_on_card(bl_fault *fault, const bl_kernel *k, bl_runnable code, bl_context *context) {
    bl_card_outcome outcome = {0};
    bl_pause pause = bl_pause_begin();
    bl_status status = set_memory(k->bindings.items, k->bindings.count, BL_DEVICE_CUDA);
    if (status == BL_OK) status = bl_kernel_execute_on_card(&outcome, k, code.program, context);
    bl_pause_end(pause);
    if (outcome.began) take_over_targets(k);
    if (outcome.ended && status == BL_NO_MEMORY) settle(k, true);
    *fault = outcome.fault;
    return status;
}

bl_status bl_kernel_run(bl_kernel *k) {
    bl_launch_record record = {.device = k->device, .size = k->size, .operations = k->operations};
    bl_context *context = NULL;
    bl_runnable code = {0};
    BL_TRY(bl_turn_context(&context));
    BL_TRY(bl_kernel_code(&code, &record, k));
    for (size_t i = 1; i < k->bindings.count; i++) {
        if (!k->build) BL_TRY(find_memory(&k->bindings.items[i], k->device));
        ++*(k->bindings.items[i].role == BL_INPUT ? &record.inputs : &record.outputs);
    }
    bl_fault fault = {0};
    bl_timer timer = bl_timer_start();
    double start = bl_history_clock();
    bl_status status = k->device == BL_DEVICE_CUDA ? run_on_card(&fault, k, code, context)
                                                   : run_on_cpu(&fault, k, code, context);
    record.run_ms = bl_history_clock() - start;
    bl_history_add(&record);
    bl_history_profile(timer, &record, k);
    BL_TRY(status);
    if (fault.happened) status = report(k, fault);
    settle(k, fault.happened);
    return status;
}

/* --- Host terms --- */

static bl_status call_on(bl_device device, const bl_host *host, const bl_span *spans, uint32_t count,
                         bl_context *context) {
    if (device == BL_DEVICE_CPU) return host->run(spans[count], spans, host->settings, context->pool);
    BL_TRY(host->run_on_card(spans[count], spans, host->settings, context));
    return bl_history_is_timed() ? bl_cuda_synchronise() : BL_OK;
}

/* The last binding is the result's. */
static bl_status call_host(bl_term *term, bl_binding *bindings, bl_span *spans) {
    uint32_t count = term->operand_count;
    bl_context *context = NULL;
    BL_TRY(bl_turn_context(&context));
    const bl_host *host = term->host;
    bl_device device = host->run_on_card ? term->device : BL_DEVICE_CPU;
    size_t bytes = 0;
    for (uint32_t i = 0; i <= count; i++) {
        bindings[i] = i < count ? (bl_binding){BL_INPUT, term->operands[i]->type, .source = term->operands[i]}
                                : (bl_binding){BL_OUTPUT, term->type, .result = term};
        BL_TRY(find_memory(&bindings[i], device));
        spans[i] = bindings[i].span;
        bytes += spans[i].size;
    }
    bl_launch_record record = {host->name, device, .size = term->size, .inputs = count, .outputs = 1};
    bl_timer timer = bl_timer_start();
    double start = bl_history_clock();
    bl_pause pause = bytes < BRIEF_BYTES && device == BL_DEVICE_CPU ? (bl_pause){0} : bl_pause_begin();
    bl_status status = set_memory(bindings, count, device);
    if (status == BL_OK) status = call_on(device, host, spans, count, context);
    if (pause.depth) bl_pause_end(pause);
    record.run_ms = bl_history_clock() - start;
    bl_history_add(&record);
    bl_history_profile(timer, &record, NULL);
    if (status != BL_OK) {
        bl_place_error(term->place);
        return status;
    }
    bl_term_settle(term, bindings[count].storage);
    bindings[count].storage = NULL;
    return BL_OK;
}

bl_status bl_host_run(bl_term *term) {
    size_t count = (size_t)term->operand_count + 1;
    bl_binding *bindings = bl_alloc(count, sizeof(bl_binding) + sizeof(bl_span));
    if (!bindings) return BL_NO_MEMORY;
    bl_status status = call_host(term, bindings, (bl_span *)(bindings + count));
    for (size_t i = 0; i < count; i++) bl_storage_release(bindings[i].storage);
    bl_free(bindings);
    return status;
}
