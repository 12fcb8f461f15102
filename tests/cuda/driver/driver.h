/* What the files of the stand-in's driver share. One lock covers all of it. */
#pragma once

#include "api.h"

#include <stdbool.h>

enum { MAX_CARDS = 32, MULTIPROCESSORS = 2 };

typedef struct settings {
    uint64_t megabytes, version, capability, cards, seed;
} settings;

/* A card's primary context. */
typedef struct context {
    CUdevice device;
    uint32_t retained;
    CUresult death; /* what killed it, which every later call gives */
    size_t used;
    CUstream legacy;
} context;

#define TRY(call) \
    do { \
        CUresult tried = (call); \
        if (tried != CUDA_SUCCESS) return tried; \
    } while (0)

/* These hold the lock until the function returns. The last names the thread's current context. */
#define LOCK() __attribute__((cleanup(unlock_driver), unused)) bool locked = lock_driver()
#define ENTER() \
    LOCK(); \
    TRY(check_initialised()); \
    TRY(planned_failure())
#define ENTER_CONTEXT(name) \
    ENTER(); \
    context *name = NULL; \
    TRY(current_context(&name))

bool lock_driver(void);
void unlock_driver(const bool *locked);
void let_others_in(void);
CUresult check_initialised(void);
CUresult planned_failure(void);
CUresult check_device(CUdevice device);
CUresult current_context(context **out);
const settings *driver_settings(void);
static inline size_t card_memory(void) { return driver_settings()->megabytes << 20; }

/* Says on stderr what the caller did wrong, since a CUresult tells so little. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);
#define REFUSE(error, ...) (complain(__VA_ARGS__), CUDA_ERROR_##error)
#define REQUIRE(condition) \
    TRY((condition) ? CUDA_SUCCESS : REFUSE(INVALID_VALUE, "%s needs %s", __func__, #condition))

/* Zeroed memory for the stand-in's own records. Aborts if there is none. */
void *zeroed(size_t count, size_t size);

/* Drops all that a context owns. */
void forget_memory(context *cx);
void forget_streams(context *cx);
void forget_modules(context *cx);
