#include "render/card/memory.h"

#include "base/memory.h"

#include <string.h>

static bl_status zeros_on_card(void **out, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) return bl_fail_no_memory();
    BL_TRY(bl_cuda_allocate(out, BL_MAX(bytes, 1)));
    bl_status status = bl_clear_on(BL_DEVICE_CUDA, *out, bytes);
    if (status != BL_OK) bl_cuda_free(*out, false);
    return status;
}

bl_status bl_zeros_on(void *out, bl_device device, size_t count, size_t size) {
    void *memory = NULL;
    bl_status status = BL_OK;
    if (device == BL_DEVICE_CUDA) status = zeros_on_card(&memory, count, size);
    else if (!(memory = bl_alloc(count, size))) status = BL_NO_MEMORY;
    if (status != BL_OK) memory = NULL;
    memcpy(out, (void *)&memory, sizeof memory);
    return status;
}

void bl_free_on(bl_device device, void *memory) {
    if (device == BL_DEVICE_CPU) bl_free(memory);
    else if (memory) bl_cuda_free(memory, false);
}

bl_status bl_copy_on(bl_device device, void *to, const void *from, size_t bytes) {
    if (!bytes) return BL_OK;
    if (device == BL_DEVICE_CUDA) return bl_cuda_copy(to, from, bytes);
    memcpy(to, from, bytes);
    return BL_OK;
}

bl_status bl_clear_on(bl_device device, void *memory, size_t bytes) {
    if (!bytes) return BL_OK;
    if (device == BL_DEVICE_CUDA) return bl_cuda_fill(memory, 0, 1, bytes);
    memset(memory, 0, bytes);
    return BL_OK;
}

bl_status bl_twin_open(bl_twin *out, bl_device device, const void *host, size_t bytes) {
    *out = (bl_twin){(void *)host, (void *)host, bytes};
    if (device == BL_DEVICE_CPU || !host || !bytes) return BL_OK;
    void *there;
    BL_TRY(bl_cuda_allocate(&there, bytes));
    out->there = there;
    return bl_cuda_upload(there, host, bytes);
}

bl_status bl_twin_fetch(const bl_twin *twin) {
    return twin->there == twin->host ? BL_OK : bl_cuda_download(twin->host, twin->there, twin->bytes);
}

void bl_twin_close(bl_twin *twin) {
    if (twin->there != twin->host) bl_cuda_free(twin->there, false);
    *twin = (bl_twin){0};
}
