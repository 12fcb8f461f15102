/* Failures, messages, memory and the context: what every other part of the API builds on. */
#ifndef BACKLIGHT_CORE_H
#define BACKLIGHT_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define BL_API extern "C" __attribute__((visibility("default")))
#else
#define BL_API __attribute__((visibility("default")))
#endif

/* The library never aborts, exits or prints. A call that fails returns one of these, leaves its
 * arguments as they were, and sets `*out` to NULL. Any call that returns a status can run out of memory. */
typedef enum bl_status {
    BL_OK,
    BL_INVALID,      /* a bad argument or a malformed file */
    BL_UNSUPPORTED,  /* well formed, but not something Backlight does */
    BL_IO,           /* the operating system refused to read or write */
    BL_NO_MEMORY,    /* an allocation failed */
    BL_OUT_OF_RANGE, /* a kernel tried to reach outside a buffer */
    BL_CANCELLED,    /* the caller asked to stop */
    BL_INTERNAL,     /* a bug in Backlight */
} bl_status;

/* One sentence on this thread's latest failure. Good until the thread's next call. */
BL_API const char *bl_last_error(void);

/* The release, such as "0.1.0". */
BL_API const char *bl_version(void);

/* Which of `names` is nearest to a mistyped one, for a front end's own messages. NULL if there are none. */
BL_API const char *bl_nearest_name(const char *typed, const char *const *names, size_t count);

typedef enum bl_log_level { BL_LOG_DEBUG, BL_LOG_INFO, BL_LOG_WARNING } bl_log_level;
typedef void bl_log_fn(void *user, bl_log_level level, const char *message);

/* Sends messages to `log`, from any thread. With NULL, the default, they are dropped.
 * Set it while no other call is under way. */
BL_API void bl_set_log(bl_log_fn *log, void *user);

/* `allocate` returns zeroed memory aligned to 64 bytes, or NULL. Both are called from any thread. */
typedef struct bl_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory);
    void *user;
} bl_allocator;

/* Replaces the allocator, or with NULL restores it. Set it while no Backlight object is alive. */
BL_API void bl_set_allocator(const bl_allocator *allocator);

/* A context holds the worker threads and the compiled code. Scenes keep theirs alive. */
typedef struct bl_context bl_context;

typedef struct bl_context_options {
    uint32_t threads;      /* 0: one for each core this process may use */
    const char *isa;       /* "avx512", "avx2", "sse4" or "neon". NULL: $BACKLIGHT_ISA, else the best here */
    const char *cache_dir; /* NULL: $BACKLIGHT_CACHE, else the user's cache folder. "": no disk cache */
} bl_context_options;

/* `options` may be NULL. Fails with BL_UNSUPPORTED if this processor lacks the instruction set. */
BL_API bl_status bl_context_new(bl_context **out, const bl_context_options *options);
BL_API void bl_context_release(bl_context *context);

#endif
