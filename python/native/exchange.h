/* DLPack, as import.c and export.c use it. */
#pragma once

#include "native.h"

#include <dlpack/dlpack.h>

enum { MOST_AXES = PyBUF_MAX_NDIM };

/* kDLBool, which the header lacks before version 0.8. */
enum { DLPACK_BOOL = 6 };

/* DLManagedTensorVersioned, which the header lacks before version 1.0. */
typedef struct versioned_tensor {
    uint32_t major, minor;
    void *manager_ctx;
    void (*deleter)(struct versioned_tensor *self);
    uint64_t flags;
    DLTensor dl_tensor;
} versioned_tensor;

enum { DLPACK_MAJOR = 1, DLPACK_READ_ONLY = 1 << 0, DLPACK_IS_COPIED = 1 << 1 };

#define PLAIN_CAPSULE "dltensor"
#define VERSIONED_CAPSULE "dltensor_versioned"

static inline DLDataType dlpack_type(bl_array_type type) {
    static const uint8_t codes[] = {['b'] = DLPACK_BOOL, ['i'] = kDLInt, ['u'] = kDLUInt, ['f'] = kDLFloat};
    return (DLDataType){codes[(size_t)dtypes[type].family], 8 * bl_array_type_size(type), 1};
}
