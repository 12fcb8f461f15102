/* Loading the driver, and putting its errors into words. */
#include "backend/cuda/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { LEAST_VERSION = 11000 };

bl_driver_calls bl_driver;
uint32_t bl_driver_version;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool starting, loaded, inherited;

static bl_status status_of(cu_result result) {
    switch (result) {
    case CU_OUT_OF_MEMORY: return BL_NO_MEMORY;
    case 400: return BL_INVALID; /* a handle, which only another library's stream can be */
    case 34:                     /* the toolkit's stub of a driver */
    case 36:                     /* the driver is too old */
    case 46:                     /* the card is another process's alone */
    case CU_NO_DEVICE:
    case 221: /* the driver's compiler is missing, */
    case 222: /* too old, */
    case 223: /* or turned off */
    case 702: /* a display's watchdog ended a kernel */ return BL_UNSUPPORTED;
    default: return result / 100 == 8 ? BL_UNSUPPORTED : BL_INTERNAL; /* those say how the system is set up */
    }
}

bl_status bl_driver_status(cu_result result, const char *call) {
    if (!result) return BL_OK;
    const char *name = NULL, *text = NULL;
    if (bl_driver.cuGetErrorName(result, &name) || bl_driver.cuGetErrorString(result, &text))
        return bl_fail(status_of(result), "the CUDA driver's %s failed with error %d", call, result);
    return bl_fail(status_of(result), "the CUDA driver's %s failed: %s (%s)", call, text, name);
}

static bl_status find(void **out, void *library, const char *path, const char *symbol) {
    *out = dlsym(library, symbol);
    return *out ? BL_OK
                : bl_fail(BL_UNSUPPORTED, "%s lacks %s: it is too old, or no CUDA driver", path, symbol);
}

static bl_status check_version(void *library, const char *path) {
    int version = 0;
    BL_TRY(find((void **)&bl_driver.cuDriverGetVersion, library, path, "cuDriverGetVersion"));
    if (bl_driver.cuDriverGetVersion(&version))
        return bl_fail(BL_UNSUPPORTED, "%s is not a working CUDA driver", path);
    bl_driver_version = version;
    if (version >= LEAST_VERSION) return BL_OK;
    return bl_fail(BL_UNSUPPORTED, "the NVIDIA driver is too old: it has CUDA %d.%d, and %d.%d is needed",
                   version / 1000, version % 1000 / 10, LEAST_VERSION / 1000, LEAST_VERSION % 1000 / 10);
}

/* The library is never closed: a driver may have started threads. */
static bl_status load(void) {
    const char *path = getenv("BACKLIGHT_CUDA_DRIVER");
    if (!path || !*path) path = "libcuda.so.1";
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) return bl_fail(BL_UNSUPPORTED, "no CUDA driver was found: %s", dlerror());
    BL_TRY(check_version(library, path));
#define FIND(name, suffix, ...) BL_TRY(find((void **)&bl_driver.name, library, path, #name suffix));
    BL_DRIVER_CALLS(FIND)
    cu_result result = bl_driver.cuInit(0);
    if (result == CU_NO_DEVICE) return bl_fail(BL_UNSUPPORTED, "the CUDA driver finds no card");
    if (result == CU_NOT_INITIALISED)
        return bl_fail(
            BL_UNSUPPORTED,
            "the CUDA driver's cuInit failed; was this process forked from one that had used CUDA?");
    if (bl_driver_status(result, "cuInit") != BL_OK) return BL_UNSUPPORTED;
    loaded = true;
    return BL_OK;
}

/* The lock cannot be taken before a fork, since cuInit itself may fork to load the kernel's module. */
static void in_child(void) {
    inherited = loaded || starting;
    pthread_mutex_init(&lock, NULL);
}

static void watch_forks(void) { pthread_atfork(NULL, NULL, in_child); }

bool bl_driver_is_inherited(void) { return inherited; }

bl_status bl_driver_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (inherited)
        return bl_fail(BL_UNSUPPORTED,
                       "CUDA cannot be used in a process that was forked after its parent had "
                       "used it; start such a process with \"spawn\"");
    if (loaded) return BL_OK;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&lock);
    starting = true;
    bl_status status = loaded ? BL_OK : load();
    starting = false;
    pthread_mutex_unlock(&lock);
    return status;
}
