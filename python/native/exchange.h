/* DLPack, as import.c and export.c use it. */
#pragma once

#include "native.h"

#include <dlpack/dlpack.h>

enum { MOST_AXES = PyBUF_MAX_NDIM };

/* kDLBool, which the header lacks before version 0.8. */
enum { DLPACK_BOOL = 6 };

static inline DLDataType dlpack_type(bl_array_type type) {
    static const uint8_t codes[] = {['b'] = DLPACK_BOOL, ['i'] = kDLInt, ['u'] = kDLUInt, ['f'] = kDLFloat};
    return (DLDataType){codes[(size_t)dtypes[type].family], 8 * bl_array_type_size(type), 1};
}
