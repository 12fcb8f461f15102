/* Copies and fills. */
#include "backend/cuda/card.h"

#include <pthread.h>
#include <string.h>

enum { HALF_BYTES = 1 << 20, MOST_STAGED_BYTES = HALF_BYTES / 2, STAGE_ALIGNMENT = 64, SEED_WORDS = 512 };

/* Small uploads go through pinned memory of our own, so they need not wait for the stream. One half fills
 * while the other drains. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    char *memory;
    cu_event drained[2];
    uint32_t half;
    size_t used;
} stage;

static bl_status make_room(size_t bytes) {
    for (int half = 0; half < 2; half++)
        if (!stage.drained[half]) BL_TRY(BL_CU(cuEventCreate, &stage.drained[half], CU_EVENT_DISABLE_TIMING));
    if (!stage.memory) BL_TRY(BL_CU(cuMemHostAlloc, (void **)&stage.memory, (size_t)2 * HALF_BYTES, 0));
    if (stage.used + bytes <= HALF_BYTES) return BL_OK;
    BL_TRY(BL_CU(cuEventRecord, stage.drained[stage.half], bl_card.stream));
    BL_TRY(BL_CU(cuEventSynchronize, stage.drained[!stage.half]));
    stage.half = !stage.half;
    stage.used = 0;
    return BL_OK;
}

static bl_status upload_staged(cu_address to, const void *from, size_t bytes) {
    BL_TRY(make_room(bytes));
    char *copy = memcpy(stage.memory + (size_t)stage.half * HALF_BYTES + stage.used, from, bytes);
    stage.used += (bytes + STAGE_ALIGNMENT - 1) / STAGE_ALIGNMENT * STAGE_ALIGNMENT;
    return BL_CU(cuMemcpyHtoDAsync, to, copy, bytes, bl_card.stream);
}

static bl_status upload(cu_address to, const void *from, size_t bytes) {
    BL_TRY(bl_card_check(to, bytes));
    if (bytes > MOST_STAGED_BYTES) {
        BL_TRY(BL_CU(cuMemcpyHtoDAsync, to, from, bytes, bl_card.stream));
        return bl_card_wait_for_copy(bl_card.stream);
    }
    pthread_mutex_lock(&lock);
    bl_status status = upload_staged(to, from, bytes);
    pthread_mutex_unlock(&lock);
    return status;
}

bl_status bl_cuda_upload(void *to, const void *from, size_t bytes) {
    BL_TRY(bl_card_enter());
    return bl_card_leave(bytes ? upload(bl_address_of(to), from, bytes) : BL_OK);
}

static bl_status download(void *to, cu_address from, size_t bytes) {
    BL_TRY(bl_card_check(from, bytes));
    BL_TRY(BL_CU(cuMemcpyDtoHAsync, to, from, bytes, bl_card.stream));
    return bl_card_wait_for_copy(bl_card.stream);
}

bl_status bl_cuda_download(void *to, const void *from, size_t bytes) {
    BL_TRY(bl_card_enter());
    return bl_card_leave(bytes ? download(to, bl_address_of(from), bytes) : BL_OK);
}

static bl_status copy(cu_address to, cu_address from, size_t bytes) {
    BL_TRY(bl_card_check(to, bytes));
    BL_TRY(bl_card_check(from, bytes));
    if (to < from + bytes && from < to + bytes)
        return bl_fail(BL_INVALID, "a copy on the card overlaps itself");
    return BL_CU(cuMemcpyDtoDAsync, to, from, bytes, bl_card.stream);
}

bl_status bl_cuda_copy(void *to, const void *from, size_t bytes) {
    BL_TRY(bl_card_enter());
    return bl_card_leave(bytes ? copy(bl_address_of(to), bl_address_of(from), bytes) : BL_OK);
}

/* The driver fills with at most 32 bits, so a few values are uploaded and then doubled. */
static bl_status fill_wide(cu_address to, uint64_t bits, size_t bytes) {
    uint64_t seed[SEED_WORDS];
    for (size_t i = 0; i < SEED_WORDS; i++) seed[i] = bits;
    BL_TRY(upload(to, seed, BL_MIN(bytes, sizeof seed)));
    for (size_t done = sizeof seed; done < bytes; done *= 2)
        BL_TRY(BL_CU(cuMemcpyDtoDAsync, to + done, to, BL_MIN(done, bytes - done), bl_card.stream));
    return BL_OK;
}

static bl_status fill(cu_address to, uint64_t bits, size_t size, size_t count) {
    if (size != 1 && size != 2 && size != 4 && size != 8)
        return bl_fail(BL_INVALID, "a fill takes values of 1, 2, 4 or 8 bytes, not %zu", size);
    if (to % size || count > SIZE_MAX / size)
        return bl_fail(BL_INVALID, "a fill of %zu values of %zu bytes is misaligned or too long", count,
                       size);
    BL_TRY(bl_card_check(to, count * size));
    if (size == 1) return BL_CU(cuMemsetD8Async, to, (uint8_t)bits, count, bl_card.stream);
    if (size == 2) return BL_CU(cuMemsetD16Async, to, (uint16_t)bits, count, bl_card.stream);
    if (size == 8 && bits >> 32 != (uint32_t)bits) return fill_wide(to, bits, count * size);
    return BL_CU(cuMemsetD32Async, to, (uint32_t)bits, count * size / 4, bl_card.stream);
}

bl_status bl_cuda_fill(void *to, uint64_t bits, size_t size, size_t count) {
    BL_TRY(bl_card_enter());
    return bl_card_leave(count ? fill(bl_address_of(to), bits, size, count) : BL_OK);
}
