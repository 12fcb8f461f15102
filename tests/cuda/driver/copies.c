/* Copies and memsets, each as late as the driver's page "API synchronization behavior" allows. A pageable
 * source is staged during the call; a pinned one is read when the copy runs. */
#include "memory.h"
#include "streams.h"

#include <string.h>

/* One end of a copy: an allocation, which has to be still there when it runs, or pageable memory. */
typedef struct place {
    CUdeviceptr address;
    uint64_t id;
    uint8_t *pageable;
} place;

typedef struct copy {
    work work;
    place to, from;
    size_t size;
    uint8_t staging[];
} copy;

typedef struct fill {
    work work;
    place to;
    uint32_t pattern; /* the value, repeated to 4 bytes */
    size_t size;
} fill;

static CUresult on_device(place *out, CUdeviceptr address, size_t size) {
    const allocation *a = allocation_at(address, size);
    if (!a) return REFUSE(INVALID_VALUE, "%zu bytes at %#zx are not within an allocation", size, address);
    *out = (place){.address = address, .id = a->id};
    return CUDA_SUCCESS;
}

static CUresult on_host(place *out, const void *memory, size_t size) {
    REQUIRE(memory && !is_device_address((uintptr_t)memory));
    if (allocation_at((uintptr_t)memory, 1)) return on_device(out, (uintptr_t)memory, size);
    *out = (place){.pageable = (uint8_t *)memory};
    return CUDA_SUCCESS;
}

/* Finds its bytes, and XORs their key into *key. */
static CUresult open_place(uint8_t **out, uint8_t *key, place p) {
    *out = p.pageable;
    if (p.pageable) return CUDA_SUCCESS;
    const allocation *a = allocation_at(p.address, 1);
    if (!a || a->id != p.id)
        return REFUSE(ILLEGAL_ADDRESS, "%#zx was freed before a copy or memset that uses it ran", p.address);
    *out = a->bytes + (p.address - a->address);
    *key ^= (uint8_t)a->key;
    return CUDA_SUCCESS;
}

static CUresult run_copy(work *item) {
    const copy *c = (copy *)item;
    uint8_t *to, *from, key = 0;
    TRY(open_place(&to, &key, c->to));
    TRY(open_place(&from, &key, c->from));
    const uint8_t change = key, *restrict source = from;
    uint8_t *restrict target = to;
    for (size_t k = 0, size = c->size; k < size; k++) target[k] = source[k] ^ change;
    return CUDA_SUCCESS;
}

static CUresult enqueue_copy(CUstream s, place to, place from, size_t size) {
    size_t staged = from.pageable ? size : 0;
    copy *c = zeroed(1, sizeof *c + staged);
    *c = (copy){.work = {.run = run_copy, .staged = staged}, .to = to, .from = from, .size = size};
    if (staged) c->from.pageable = memcpy(c->staging, from.pageable, size);
    return enqueue(s, &c->work);
}

#define ENTER_COPY(name, handle, size) \
    ENTER_CONTEXT(cx); \
    CUstream name = NULL; \
    TRY(find_stream(&name, cx, handle)); \
    if ((size) == 0) return CUDA_SUCCESS

static CUresult upload(CUdeviceptr to, const void *from, size_t size, CUstream handle, bool synchronous) {
    ENTER_COPY(s, handle, size);
    place target, source;
    TRY(on_device(&target, to, size));
    TRY(on_host(&source, from, size));
    /* From pageable memory even the synchronous copy may not have arrived when it returns. */
    if (synchronous) TRY(drain(s));
    TRY(enqueue_copy(s, target, source, size));
    return synchronous && !source.pageable ? drain(s) : CUDA_SUCCESS;
}

static CUresult download(void *to, CUdeviceptr from, size_t size, CUstream handle, bool synchronous) {
    ENTER_COPY(s, handle, size);
    place target, source;
    TRY(on_host(&target, to, size));
    TRY(on_device(&source, from, size));
    TRY(enqueue_copy(s, target, source, size));
    return synchronous ? drain(s) : CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t bytes) {
    return upload(to, from, bytes, NULL, true);
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t bytes) {
    return download(to, from, bytes, NULL, true);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
    return upload(to, from, bytes, stream, false);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return download(to, from, bytes, stream, false);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    ENTER_COPY(s, stream, bytes);
    place target, source;
    TRY(on_device(&target, to, bytes));
    TRY(on_device(&source, from, bytes));
    REQUIRE(to + bytes <= from || from + bytes <= to);
    return enqueue_copy(s, target, source, bytes);
}

static CUresult run_fill(work *item) {
    const fill *f = (fill *)item;
    uint8_t *to, key = 0;
    TRY(open_place(&to, &key, f->to));
    const uint32_t pattern = f->pattern ^ key * 0x01010101u;
    size_t size = f->size;
    for (size_t k = 0; k < size / 4; k++) memcpy(to + 4 * k, &pattern, 4);
    memcpy(to + size / 4 * 4, &pattern, size % 4);
    return CUDA_SUCCESS;
}

static CUresult enqueue_fill(CUdeviceptr to, uint32_t pattern, size_t unit, size_t count, CUstream handle) {
    ENTER_COPY(s, handle, count);
    REQUIRE(to % unit == 0 && count <= SIZE_MAX / unit);
    place target;
    TRY(on_device(&target, to, unit * count));
    fill *f = zeroed(1, sizeof *f);
    *f = (fill){{.run = run_fill}, target, pattern, unit * count};
    return enqueue(s, &f->work);
}

CUresult cuMemsetD8Async(CUdeviceptr to, uint8_t value, size_t count, CUstream stream) {
    return enqueue_fill(to, value * 0x01010101u, 1, count, stream);
}

CUresult cuMemsetD16Async(CUdeviceptr to, uint16_t value, size_t count, CUstream stream) {
    return enqueue_fill(to, value * 0x10001u, 2, count, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr to, uint32_t value, size_t count, CUstream stream) {
    return enqueue_fill(to, value, 4, count, stream);
}
