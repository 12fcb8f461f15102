/* Allocations. A free takes effect at once, since the driver only "may" synchronise first. */
#include "memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* An allocation starts this far into a granule, so that it is aligned no better than is promised. */
enum { ALIGNMENT = 256 };
enum { MEMORY_TYPE_HOST = 1, MEMORY_TYPE_DEVICE = 2 };

address_space addresses;
static size_t next_granule;
static uint64_t last_id;

static void *map(size_t bytes, int protection) {
    void *memory = mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static bool reserve_addresses(void) {
    if (!addresses.base) addresses.base = (uintptr_t)map((size_t)GRANULES << GRANULE_BITS, PROT_NONE);
    if (addresses.base && !addresses.granules) addresses.granules = zeroed(GRANULES, sizeof(allocation *));
    return addresses.granules;
}

static size_t granules_for(size_t bytes) { return ((bytes + ALIGNMENT) >> GRANULE_BITS) + 1; }
static size_t charge_for(size_t bytes) { return (bytes + 511) / 512 * 512; }
static size_t room_in(const context *cx) { return cx->used < card_memory() ? card_memory() - cx->used : 0; }

/* Goes round the whole range before it reuses an address, so a stale one stays illegal for long. */
static CUdeviceptr find_room(size_t count) {
    for (size_t seen = 0, run = 0; seen < 2 * GRANULES; seen++) {
        if (next_granule == GRANULES) next_granule = run = 0;
        run = addresses.granules[next_granule++] ? 0 : run + 1;
        if (run == count) return addresses.base + ((next_granule - count) << GRANULE_BITS) + ALIGNMENT;
    }
    return 0;
}

static void mark(const allocation *a, allocation *as) {
    allocation **first = addresses.granules + ((a->address - addresses.base) >> GRANULE_BITS);
    for (size_t g = 0; g < granules_for(a->size); g++) first[g] = as;
}

static allocation *new_allocation(context *cx, size_t size) {
    uint8_t *bytes = map(size, PROT_READ | PROT_WRITE);
    if (!bytes) return NULL;
    allocation *a = zeroed(1, sizeof *a);
    *a = (allocation){.size = size, .bytes = bytes, .id = ++last_id, .owner = cx};
    return a;
}

static void release(allocation *a) {
    if (a->key) {
        mark(a, NULL);
        a->owner->used -= charge_for(a->size);
    } else {
        allocation **link = &addresses.pinned;
        while (*link != a) link = &(*link)->next;
        *link = a->next;
    }
    munmap(a->bytes, a->size);
    free(a);
}

void forget_memory(context *cx) {
    for (size_t g = 0; cx->used && g < GRANULES; g++)
        if (addresses.granules[g] && addresses.granules[g]->owner == cx) release(addresses.granules[g]);
    for (allocation *a = addresses.pinned, *next; a; a = next) {
        next = a->next;
        if (a->owner == cx) release(a);
    }
}

CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
    ENTER_CONTEXT(cx);
    if (available) *available = room_in(cx);
    if (total) *total = card_memory();
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *out, size_t bytes) {
    ENTER_CONTEXT(cx);
    REQUIRE(out && bytes > 0);
    if (bytes > room_in(cx) || !reserve_addresses()) return CUDA_ERROR_OUT_OF_MEMORY;
    CUdeviceptr address = find_room(granules_for(bytes));
    allocation *a = address ? new_allocation(cx, bytes) : NULL;
    if (!a) return CUDA_ERROR_OUT_OF_MEMORY;
    *out = a->address = address;
    a->key = JUNK;
    cx->used += charge_for(bytes);
    mark(a, a);
    return CUDA_SUCCESS;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
    ENTER_CONTEXT(cx);
    allocation *a = allocation_at(address, 1);
    REQUIRE(a && a->key && a->address == address);
    release(a);
    return CUDA_SUCCESS;
}

/* With unified addressing all pinned memory is portable and mapped, whatever the flags. */
CUresult cuMemHostAlloc(void **out, size_t bytes, unsigned flags) {
    ENTER_CONTEXT(cx);
    REQUIRE(out && bytes > 0 && flags < 8);
    allocation *a = new_allocation(cx, bytes);
    if (!a) return CUDA_ERROR_OUT_OF_MEMORY;
    *out = memset(a->bytes, (uint8_t)JUNK, bytes);
    a->address = (uintptr_t)a->bytes;
    a->next = addresses.pinned;
    addresses.pinned = a;
    return CUDA_SUCCESS;
}

CUresult cuMemAllocHost_v2(void **out, size_t bytes) { return cuMemHostAlloc(out, bytes, 0); }

CUresult cuMemFreeHost(void *memory) {
    ENTER_CONTEXT(cx);
    allocation *a = allocation_at((uintptr_t)memory, 1);
    REQUIRE(a && !a->key && a->bytes == memory);
    release(a);
    return CUDA_SUCCESS;
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *out, void *memory, unsigned flags) {
    ENTER_CONTEXT(cx);
    allocation *a = allocation_at((uintptr_t)memory, 1);
    REQUIRE(out && flags == 0 && a && !a->key);
    *out = (uintptr_t)memory;
    return CUDA_SUCCESS;
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr *base, size_t *bytes, CUdeviceptr address) {
    ENTER_CONTEXT(cx);
    const allocation *a = allocation_at(address, 1);
    if (!a) return CUDA_ERROR_NOT_FOUND;
    if (base) *base = a->address;
    if (bytes) *bytes = a->size;
    return CUDA_SUCCESS;
}

static CUresult pointer_attribute(void *out, int attribute, const allocation *a, CUdeviceptr address) {
    REQUIRE(out);
    int type = !a->owner ? 0 : a->key ? MEMORY_TYPE_DEVICE : MEMORY_TYPE_HOST;
    switch (attribute) {
    case 1 /* CONTEXT */: *(CUcontext *)out = a->owner; break;
    case 2 /* MEMORY_TYPE */: *(int *)out = type; break;
    case 3 /* DEVICE_POINTER */: *(CUdeviceptr *)out = type ? address : 0; break;
    case 7 /* BUFFER_ID */: *(uint64_t *)out = a->id; break;
    case 8 /* IS_MANAGED */: *(int *)out = 0; break;
    case 9 /* DEVICE_ORDINAL */: *(int *)out = type ? a->owner->device : -2 /* CU_DEVICE_INVALID */; break;
    case 11 /* RANGE_START_ADDR */: *(CUdeviceptr *)out = a->address; break;
    case 12 /* RANGE_SIZE */: *(size_t *)out = a->size; break;
    default: return REFUSE(INVALID_VALUE, "attribute %d of a pointer is unknown", attribute);
    }
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *out, int attribute, CUdeviceptr address) {
    ENTER();
    const allocation *a = allocation_at(address, 1);
    return a ? pointer_attribute(out, attribute, a, address) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuPointerGetAttributes(unsigned count, const int *attributes, void **out, CUdeviceptr address) {
    ENTER();
    REQUIRE(count && attributes && out);
    const allocation none = {0}, *a = allocation_at(address, 1);
    for (unsigned k = 0; k < count; k++)
        TRY(pointer_attribute(out[k], attributes[k], a ? a : &none, address));
    return CUDA_SUCCESS;
}
