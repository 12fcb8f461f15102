/* The part of NVIDIA's driver API that the stand-in has. Where a call has several versions only the current
 * one is here, since a real driver's unsuffixed symbol is the old one, with 32-bit sizes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define RESULTS(X) \
    X(SUCCESS, 0, "no error") \
    X(ERROR_INVALID_VALUE, 1, "invalid argument") \
    X(ERROR_OUT_OF_MEMORY, 2, "out of memory") \
    X(ERROR_NOT_INITIALIZED, 3, "initialization error") \
    X(ERROR_NO_DEVICE, 100, "no CUDA-capable device is detected") \
    X(ERROR_INVALID_DEVICE, 101, "invalid device ordinal") \
    X(ERROR_INVALID_CONTEXT, 201, "invalid device context") \
    X(ERROR_INVALID_PTX, 218, "a PTX JIT compilation failed") \
    X(ERROR_UNSUPPORTED_PTX_VERSION, 222, "the PTX is too new for this driver") \
    X(ERROR_INVALID_HANDLE, 400, "invalid resource handle") \
    X(ERROR_NOT_FOUND, 500, "named symbol not found") \
    X(ERROR_NOT_READY, 600, "device not ready") \
    X(ERROR_ILLEGAL_ADDRESS, 700, "an illegal memory access was encountered") \
    X(ERROR_CONTEXT_IS_DESTROYED, 709, "context is destroyed") \
    X(ERROR_ILLEGAL_INSTRUCTION, 715, "an illegal instruction was encountered") \
    X(ERROR_MISALIGNED_ADDRESS, 716, "misaligned address") \
    X(ERROR_LAUNCH_FAILED, 719, "unspecified launch failure") \
    X(ERROR_NOT_SUPPORTED, 801, "operation not supported")

#define X(name, number, words) CUDA_##name = number,
typedef enum CUresult { RESULTS(X) } CUresult;
#undef X

typedef int CUdevice;
typedef uint64_t CUdeviceptr;
typedef struct context *CUcontext;
typedef struct stream *CUstream;
typedef struct event *CUevent;
typedef struct loaded *CUmodule;
typedef struct kernel *CUfunction;

enum { CU_STREAM_LEGACY = 1, CU_STREAM_PER_THREAD = 2 };
enum { CU_STREAM_NON_BLOCKING = 1 };

#pragma GCC visibility push(default)

CUresult cuInit(unsigned flags);
CUresult cuDriverGetVersion(int *out);
CUresult cuGetErrorName(CUresult result, const char **out);
CUresult cuGetErrorString(CUresult result, const char **out);
CUresult cuDeviceGetCount(int *out);
CUresult cuDeviceGet(CUdevice *out, int ordinal);
CUresult cuDeviceGetName(char *out, int size, CUdevice device);
CUresult cuDeviceTotalMem_v2(size_t *out, CUdevice device);
CUresult cuDeviceGetAttribute(int *out, int attribute, CUdevice device);

CUresult cuDevicePrimaryCtxRetain(CUcontext *out, CUdevice device);
CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device);
CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active);
CUresult cuCtxPushCurrent_v2(CUcontext context);
CUresult cuCtxPopCurrent_v2(CUcontext *out);
CUresult cuCtxSetCurrent(CUcontext context);
CUresult cuCtxGetCurrent(CUcontext *out);
CUresult cuCtxGetDevice(CUdevice *out);
CUresult cuCtxSynchronize(void);

CUresult cuMemGetInfo_v2(size_t *available, size_t *total);
CUresult cuMemAlloc_v2(CUdeviceptr *out, size_t bytes);
CUresult cuMemFree_v2(CUdeviceptr address);
CUresult cuMemHostAlloc(void **out, size_t bytes, unsigned flags);
CUresult cuMemAllocHost_v2(void **out, size_t bytes);
CUresult cuMemFreeHost(void *memory);
CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *out, void *memory, unsigned flags);
CUresult cuMemGetAddressRange_v2(CUdeviceptr *base, size_t *bytes, CUdeviceptr address);
CUresult cuPointerGetAttribute(void *out, int attribute, CUdeviceptr address);
CUresult cuPointerGetAttributes(unsigned count, const int *attributes, void **out, CUdeviceptr address);

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t bytes);
CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t bytes);
CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes, CUstream stream);
CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes, CUstream stream);
CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream);
CUresult cuMemsetD8Async(CUdeviceptr to, uint8_t value, size_t count, CUstream stream);
CUresult cuMemsetD16Async(CUdeviceptr to, uint16_t value, size_t count, CUstream stream);
CUresult cuMemsetD32Async(CUdeviceptr to, uint32_t value, size_t count, CUstream stream);

CUresult cuStreamCreate(CUstream *out, unsigned flags);
CUresult cuStreamDestroy_v2(CUstream stream);
CUresult cuStreamSynchronize(CUstream stream);
CUresult cuStreamQuery(CUstream stream);
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags);
CUresult cuEventCreate(CUevent *out, unsigned flags);
CUresult cuEventDestroy_v2(CUevent event);
CUresult cuEventRecord(CUevent event, CUstream stream);
CUresult cuEventSynchronize(CUevent event);
CUresult cuEventQuery(CUevent event);

CUresult cuModuleLoadData(CUmodule *out, const void *image);
CUresult cuModuleLoadDataEx(CUmodule *out, const void *image, unsigned count, const int *options,
                            void **values);
CUresult cuModuleUnload(CUmodule module);
CUresult cuModuleGetFunction(CUfunction *out, CUmodule module, const char *name);
CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **params, void **extra);

/* For tests. The first changes a setting that the environment gave, by its name there. The second makes the
 * call after the next `calls` do nothing and give that result; a negative count cancels that. It gives what
 * was left of the last count, which is negative if that call has failed. Popping a context is never counted.
 */
void stand_in_set(const char *name, uint64_t value);
int64_t stand_in_fail_after(int64_t calls, CUresult result);

#pragma GCC visibility pop
