/* Starting the driver, its lock, its errors, and what it says of its cards. */
#include "driver.h"

#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint waiting;
static bool initialised, forked;

bool lock_driver(void) {
    waiting++;
    pthread_mutex_lock(&lock);
    waiting--;
    return true;
}

void unlock_driver(__attribute__((unused)) const bool *locked) { pthread_mutex_unlock(&lock); }

void let_others_in(void) {
    if (!waiting) return;
    unlock_driver(NULL);
    /* A mutex is not fair: without this the thread that runs an endless kernel would take it straight back.
     */
    for (int turn = 0; turn < 1000 && waiting; turn++) sched_yield();
    lock_driver();
}

void complain(const char *format, ...) {
    char line[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    fprintf(stderr, "CUDA stand-in: %s\n", line);
}

void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) abort();
    return memory;
}

/* As with a real driver, the child of a process that has started it cannot use it. */
static void in_child(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    waiting = 0;
    forked = true;
}

CUresult check_initialised(void) {
    return initialised && !forked ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult check_device(CUdevice device) {
    return (uint64_t)device < driver_settings()->cards ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuInit(unsigned flags) {
    REQUIRE(flags == 0);
    if (!driver_settings()->cards) return CUDA_ERROR_NO_DEVICE;
    LOCK();
    TRY(planned_failure());
    if (!initialised) pthread_atfork(NULL, NULL, in_child);
    initialised = true;
    return check_initialised();
}

CUresult cuDriverGetVersion(int *out) {
    REQUIRE(out);
    *out = (int)driver_settings()->version;
    return CUDA_SUCCESS;
}

static CUresult describe(CUresult result, bool by_name, const char **out) {
    *out = NULL;
#define X(name, number, words) \
    if (result == number) *out = by_name ? "CUDA_" #name : words;
    RESULTS(X)
#undef X
    return *out ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult result, const char **out) { return describe(result, true, out); }
CUresult cuGetErrorString(CUresult result, const char **out) { return describe(result, false, out); }

CUresult cuDeviceGetCount(int *out) {
    ENTER();
    REQUIRE(out);
    *out = (int)driver_settings()->cards;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *out, int ordinal) {
    ENTER();
    REQUIRE(out);
    TRY(check_device(ordinal));
    *out = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *out, int size, CUdevice device) {
    ENTER();
    REQUIRE(out && size > 0);
    TRY(check_device(device));
    snprintf(out, size, "Stand-in card %d", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *out, CUdevice device) {
    ENTER();
    REQUIRE(out);
    TRY(check_device(device));
    *out = card_memory();
    return CUDA_SUCCESS;
}

static int card_attribute(int attribute) {
    switch (attribute) {
    case 1 /* MAX_THREADS_PER_BLOCK */:
    case 2 /* MAX_BLOCK_DIM_X */: return 1024;
    case 5 /* MAX_GRID_DIM_X */: return INT32_MAX;
    case 8 /* MAX_SHARED_MEMORY_PER_BLOCK */: return 48 << 10;
    case 10 /* WARP_SIZE */: return 32;
    case 12 /* MAX_REGISTERS_PER_BLOCK */: return 64 << 10;
    case 16 /* MULTIPROCESSOR_COUNT */: return MULTIPROCESSORS;
    case 17 /* KERNEL_EXEC_TIMEOUT */: return 0;
    case 19 /* CAN_MAP_HOST_MEMORY */: return 1;
    case 39 /* MAX_THREADS_PER_MULTIPROCESSOR */: return 1024;
    case 41 /* UNIFIED_ADDRESSING */: return 1;
    case 75 /* COMPUTE_CAPABILITY_MAJOR */: return (int)driver_settings()->capability / 10;
    case 76 /* COMPUTE_CAPABILITY_MINOR */: return (int)driver_settings()->capability % 10;
    case 115 /* MEMORY_POOLS_SUPPORTED */: return 0;
    default: return -1;
    }
}

CUresult cuDeviceGetAttribute(int *out, int attribute, CUdevice device) {
    ENTER();
    REQUIRE(out && card_attribute(attribute) >= 0);
    TRY(check_device(device));
    *out = card_attribute(attribute);
    return CUDA_SUCCESS;
}
