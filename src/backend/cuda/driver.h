/* The few entry points of NVIDIA's driver that Backlight calls, declared from its documentation. */
#pragma once

#include "base/status.h"

typedef int cu_result;
typedef uint64_t cu_address;
typedef struct cu_context *cu_context;
typedef struct cu_stream *cu_stream;
typedef struct cu_event *cu_event;
typedef struct cu_module *cu_module;
typedef struct cu_function *cu_function;

enum {
    CU_OUT_OF_MEMORY = 2,
    CU_NOT_INITIALISED = 3,
    CU_NO_DEVICE = 100,
    CU_NOT_READY = 600,

    CU_MULTIPROCESSOR_COUNT = 16,
    CU_CAPABILITY_MAJOR = 75,
    CU_CAPABILITY_MINOR = 76,

    CU_POINTER_MEMORY_TYPE = 2,
    CU_POINTER_FOR_KERNELS = 3,
    CU_POINTER_ORDINAL = 9,
    CU_DEVICE_MEMORY = 2,

    CU_STREAM_NON_BLOCKING = 1,
    CU_EVENT_DISABLE_TIMING = 2,
    CU_ERROR_LOG = 5,
    CU_ERROR_LOG_SIZE = 6,
};

/* The symbol is the name and the suffix. Without that it would be one of 32-bit addresses, or another old
 * one. */
#define BL_DRIVER_CALLS(X) \
    X(cuInit, "", unsigned flags) \
    X(cuDriverGetVersion, "", int *version) \
    X(cuGetErrorName, "", cu_result error, const char **name) \
    X(cuGetErrorString, "", cu_result error, const char **text) \
    X(cuDeviceGetCount, "", int *count) \
    X(cuDeviceGet, "", int *device, int ordinal) \
    X(cuDeviceGetName, "", char *name, int size, int device) \
    X(cuDeviceGetAttribute, "", int *value, int attribute, int device) \
    X(cuDeviceTotalMem, "_v2", size_t *bytes, int device) \
    X(cuDevicePrimaryCtxRetain, "", cu_context *context, int device) \
    X(cuCtxPushCurrent, "_v2", cu_context context) \
    X(cuCtxPopCurrent, "_v2", cu_context *context) \
    X(cuCtxSynchronize, "", void) \
    X(cuStreamCreate, "", cu_stream *stream, unsigned flags) \
    X(cuStreamSynchronize, "", cu_stream stream) \
    X(cuStreamWaitEvent, "", cu_stream stream, cu_event event, unsigned flags) \
    X(cuEventCreate, "", cu_event *event, unsigned flags) \
    X(cuEventRecord, "", cu_event event, cu_stream stream) \
    X(cuEventQuery, "", cu_event event) \
    X(cuEventSynchronize, "", cu_event event) \
    X(cuEventDestroy, "_v2", cu_event event) \
    X(cuMemAlloc, "_v2", cu_address *address, size_t bytes) \
    X(cuMemFree, "_v2", cu_address address) \
    X(cuMemHostAlloc, "", void **memory, size_t bytes, unsigned flags) \
    X(cuMemGetAddressRange, "_v2", cu_address *base, size_t *bytes, cu_address address) \
    X(cuPointerGetAttribute, "", void *value, int attribute, cu_address address) \
    X(cuMemcpyHtoDAsync, "_v2", cu_address to, const void *from, size_t bytes, cu_stream stream) \
    X(cuMemcpyDtoHAsync, "_v2", void *to, cu_address from, size_t bytes, cu_stream stream) \
    X(cuMemcpyDtoDAsync, "_v2", cu_address to, cu_address from, size_t bytes, cu_stream stream) \
    X(cuMemsetD8Async, "", cu_address to, unsigned char value, size_t count, cu_stream stream) \
    X(cuMemsetD16Async, "", cu_address to, unsigned short value, size_t count, cu_stream stream) \
    X(cuMemsetD32Async, "", cu_address to, unsigned value, size_t count, cu_stream stream) \
    X(cuModuleLoadDataEx, "", cu_module *module, const void *image, unsigned count, int *options, \
      void **values) \
    X(cuModuleGetFunction, "", cu_function *function, cu_module module, const char *name) \
    X(cuModuleUnload, "", cu_module module) \
    X(cuLaunchKernel, "", cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z, \
      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, cu_stream stream, \
      void **parameters, void **extra)

typedef struct bl_driver_calls {
#define DECLARE(name, suffix, ...) cu_result (*name)(__VA_ARGS__);
    BL_DRIVER_CALLS(DECLARE)
#undef DECLARE
} bl_driver_calls;

/* These are set once bl_driver_load has succeeded. */
extern bl_driver_calls bl_driver;
extern uint32_t bl_driver_version;

/* From $BACKLIGHT_CUDA_DRIVER, or else libcuda.so.1. A failure is not remembered. */
bl_status bl_driver_load(void);

/* Whether this process was forked from one that had loaded the driver. It must then leave all of it alone,
 * including our locks, which a thread that is gone may hold. */
bool bl_driver_is_inherited(void);

bl_status bl_driver_status(cu_result result, const char *call);
#define BL_CU(name, ...) bl_driver_status(bl_driver.name(__VA_ARGS__), #name)

static inline cu_address bl_address_of(const void *memory) { return (uintptr_t)memory; }
