/* Choosing and starting the card, and waiting for it. */
#include "backend/cuda/card.h"

#include <pthread.h>
#include <sched.h>
#include <time.h>

enum { LEAST_CAPABILITY = 75, EAGER_POLLS = 2000, NAP_NANOSECONDS = 50000 };

bl_started_card bl_card;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of starting */
static atomic_uint chosen;
static atomic_bool started;

bl_status bl_cuda_count(uint32_t *out) {
    *out = 0;
    int count = 0;
    BL_TRY(bl_driver_load());
    BL_TRY(BL_CU(cuDeviceGetCount, &count));
    *out = count;
    return count ? BL_OK : bl_fail(BL_UNSUPPORTED, "the CUDA driver finds no card");
}

static bl_status find_device(int *out, uint32_t ordinal) {
    uint32_t count = 0;
    BL_TRY(bl_cuda_count(&count));
    if (ordinal >= count)
        return bl_fail(BL_INVALID, "there is no CUDA card number %u: the driver finds %u", ordinal, count);
    return BL_CU(cuDeviceGet, out, (int)ordinal);
}

bl_status bl_cuda_describe(bl_cuda_card *out, uint32_t ordinal) {
    *out = (bl_cuda_card){0};
    int device = 0, major = 0, minor = 0;
    BL_TRY(find_device(&device, ordinal));
    BL_TRY(BL_CU(cuDeviceGetName, out->name, sizeof out->name - 1, device));
    BL_TRY(BL_CU(cuDeviceGetAttribute, &major, CU_CAPABILITY_MAJOR, device));
    BL_TRY(BL_CU(cuDeviceGetAttribute, &minor, CU_CAPABILITY_MINOR, device));
    out->capability = 10 * major + minor;
    out->driver_version = bl_driver_version;
    return BL_CU(cuDeviceTotalMem, &out->memory, device);
}

/* Before the driver is loaded the number is only noted, so that choosing a card costs nothing until it is
 * used. */
bl_status bl_cuda_select(uint32_t ordinal) {
    if (bl_driver_is_inherited()) return bl_driver_load();
    pthread_mutex_lock(&lock);
    bool too_late = bl_card.context && ordinal != chosen;
    if (!too_late) chosen = ordinal;
    pthread_mutex_unlock(&lock);
    if (!too_late) return BL_OK;
    return bl_fail(BL_UNSUPPORTED, "this process already uses CUDA card %u, and can use only one", chosen);
}

uint32_t bl_cuda_ordinal(void) { return chosen; }

static bl_status make_streams(void) {
    if (!bl_card.stream) BL_TRY(BL_CU(cuStreamCreate, &bl_card.stream, CU_STREAM_NON_BLOCKING));
    if (!bl_card.side_stream) BL_TRY(BL_CU(cuStreamCreate, &bl_card.side_stream, CU_STREAM_NON_BLOCKING));
    if (!bl_card.cancel) BL_TRY(BL_CU(cuMemAlloc, &bl_card.cancel, sizeof(uint64_t)));
    BL_TRY(BL_CU(cuMemsetD8Async, bl_card.cancel, 0, sizeof(uint64_t), bl_card.side_stream));
    return BL_CU(cuStreamSynchronize, bl_card.side_stream);
}

/* What a failed start has made is kept for the next. */
static bl_status start(void) {
    bl_cuda_card card;
    int device = 0, multiprocessors = 0;
    BL_TRY(bl_cuda_describe(&card, chosen));
    if (card.capability < LEAST_CAPABILITY)
        return bl_fail(BL_UNSUPPORTED, "the card \"%s\" is too old: it is sm_%u, and sm_%d is needed",
                       card.name, card.capability, LEAST_CAPABILITY);
    BL_TRY(find_device(&device, chosen));
    BL_TRY(BL_CU(cuDeviceGetAttribute, &multiprocessors, CU_MULTIPROCESSOR_COUNT, device));
    bl_card.multiprocessors = BL_MAX(multiprocessors, 1);
    bl_card.memory = card.memory;
    if (!bl_card.context) BL_TRY(BL_CU(cuDevicePrimaryCtxRetain, &bl_card.context, device));
    BL_TRY(BL_CU(cuCtxPushCurrent, bl_card.context));
    BL_TRY(bl_card_leave(make_streams()));
    started = true;
    return BL_OK;
}

bl_status bl_card_enter(void) {
    BL_TRY(bl_driver_load());
    if (!started) {
        pthread_mutex_lock(&lock);
        bl_status status = started ? BL_OK : start();
        pthread_mutex_unlock(&lock);
        BL_TRY(status);
    }
    return BL_CU(cuCtxPushCurrent, bl_card.context);
}

bl_status bl_card_leave(bl_status status) {
    cu_context left = NULL;
    bl_driver.cuCtxPopCurrent(&left);
    return status;
}

bool bl_card_is_ours(void) { return started && !bl_driver_is_inherited(); }

bl_status bl_cuda_synchronise(void) {
    BL_TRY(bl_card_enter());
    return bl_card_leave(BL_CU(cuStreamSynchronize, bl_card.stream));
}

bl_status bl_cuda_synchronise_context(void) {
    BL_TRY(bl_card_enter());
    return bl_card_leave(bl_driver_status(bl_driver.cuCtxSynchronize(), "cuCtxSynchronize"));
}

/* A wait that fails is repeated, lest the copy happen after the memory has gone. */
bl_status bl_card_wait_for_copy(cu_stream stream) {
    bl_status status = BL_CU(cuStreamSynchronize, stream);
    if (status != BL_OK) bl_driver.cuStreamSynchronize(stream);
    return status;
}

/* The key is written at every poll, since another thread that is cancelling writes its own there. */
static bl_status watch(cu_event done, const atomic_bool *cancel, uint64_t key) {
    BL_TRY(BL_CU(cuEventRecord, done, bl_card.stream));
    bool cancelled = false;
    for (uint32_t polls = 0;; polls += polls < EAGER_POLLS) {
        if (*cancel) {
            cancelled = true;
            BL_TRY(BL_CU(cuMemcpyHtoDAsync, bl_card.cancel, &key, sizeof key, bl_card.side_stream));
            BL_TRY(bl_card_wait_for_copy(bl_card.side_stream));
        }
        cu_result result = bl_driver.cuEventQuery(done);
        if (result != CU_NOT_READY) {
            BL_TRY(bl_driver_status(result, "cuEventQuery"));
            return cancelled ? bl_fail(BL_CANCELLED, "cancelled") : BL_OK;
        }
        if (polls < EAGER_POLLS) sched_yield();
        else nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    }
}

bl_status bl_card_wait(const atomic_bool *cancel, uint64_t key) {
    if (!cancel) return BL_CU(cuStreamSynchronize, bl_card.stream);
    cu_event done = NULL;
    BL_TRY(BL_CU(cuEventCreate, &done, CU_EVENT_DISABLE_TIMING));
    bl_status status = watch(done, cancel, key);
    bl_driver.cuEventDestroy(done);
    return status;
}

bl_status bl_cuda_stream(uintptr_t *out) {
    *out = 0;
    BL_TRY(bl_card_enter());
    *out = (uintptr_t)bl_card.stream;
    return bl_card_leave(BL_OK);
}

/* An event may be destroyed while a stream still waits for it. */
static bl_status follow(cu_stream later, cu_stream earlier) {
    if (later == earlier) return BL_OK;
    cu_event event = NULL;
    BL_TRY(BL_CU(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING));
    bl_status status = BL_CU(cuEventRecord, event, earlier);
    if (status == BL_OK) status = BL_CU(cuStreamWaitEvent, later, event, 0);
    bl_driver.cuEventDestroy(event);
    return status;
}

/* The driver numbers its two default streams as DLPack does. */
static cu_stream stream_of(uintptr_t number) {
    return (cu_stream)number; /* NOLINT(performance-no-int-to-ptr) */
}

bl_status bl_cuda_wait_for(uintptr_t stream) {
    BL_TRY(bl_card_enter());
    return bl_card_leave(follow(bl_card.stream, stream_of(stream)));
}

bl_status bl_cuda_make_wait(uintptr_t stream) {
    BL_TRY(bl_card_enter());
    return bl_card_leave(follow(stream_of(stream), bl_card.stream));
}
