/* Device addresses lie in a range that the host cannot touch; the bytes are kept elsewhere. */
#pragma once

#include "driver.h"

/* Device memory is kept XORed with this byte, so that fresh pages of zeros read as junk and cost nothing. */
#define JUNK 0xfbfbfbfbfbfbfbfbu

enum { GRANULE_BITS = 16, GRANULES = 1 << 20 };

typedef struct allocation {
    CUdeviceptr address;
    size_t size;
    uint8_t *bytes;
    uint64_t key; /* JUNK, or 0 for pinned host memory, whose address is that of its bytes */
    uint64_t id;
    context *owner;
    struct allocation *next;
} allocation;

typedef struct address_space {
    CUdeviceptr base;
    allocation **granules; /* no two allocations share one */
    allocation *pinned;
} address_space;

extern address_space addresses;

static inline bool holds(const allocation *a, CUdeviceptr address, size_t size) {
    return size <= a->size && address - a->address <= a->size - size;
}

/* The live allocation that those bytes lie in, or NULL. */
static inline allocation *allocation_at(CUdeviceptr address, size_t size) {
    uint64_t granule = (address - addresses.base) >> GRANULE_BITS;
    if (granule < GRANULES && addresses.granules) {
        allocation *a = addresses.granules[granule];
        return a && holds(a, address, size) ? a : NULL;
    }
    allocation *a = addresses.pinned;
    while (a && !holds(a, address, size)) a = a->next;
    return a;
}

static inline bool is_device_address(CUdeviceptr address) {
    return addresses.granules && (address - addresses.base) >> GRANULE_BITS < GRANULES;
}
