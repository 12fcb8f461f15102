/* Reporting failures and messages. */
#pragma once

#include <backlight/core.h>

#define BL_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define BL_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define BL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define BL_MAX(a, b) ((a) > (b) ? (a) : (b))

enum { BL_MESSAGE_SIZE = 1024 };

/* Sets this thread's last error. The arguments may include bl_last_error(), to add context. */
void bl_set_error(const char *format, ...) BL_PRINTF(1);

/* A macro, so that readers and analysers alike see which status comes back. */
#define bl_fail(status, ...) (bl_set_error(__VA_ARGS__), (status))
#define bl_fail_no_memory() bl_fail(BL_NO_MEMORY, "out of memory")

#define BL_TRY(call) \
    do { \
        bl_status tried = (call); \
        if (tried != BL_OK) return tried; \
    } while (0)

void bl_log(bl_log_level level, const char *format, ...) BL_PRINTF(2);

/* Code whose memory all belongs to an arena or a module, as the compiler's does, has nothing to clean up.
 * It fails by throwing, so that formulas stay formulas, and its entry point turns that into a status. */
bl_status bl_protect(void (*body)(void *), void *argument);
_Noreturn void bl_rethrow(bl_status status);
#define bl_throw(status, ...) bl_rethrow(bl_fail(status, __VA_ARGS__))

static inline void bl_must(bl_status status) {
    if (status != BL_OK) bl_rethrow(status);
}

/* A line of a scene or a program. */
typedef struct bl_place {
    const char *file; /* NULL if unknown */
    uint32_t line;    /* 0 if there is none */
} bl_place;

/* Puts "file:line: " before the last error. */
void bl_place_error(bl_place place);
#define bl_fail_at(status, place, ...) (bl_set_error(__VA_ARGS__), bl_place_error(place), (status))
#define bl_throw_at(status, place, ...) bl_rethrow(bl_fail_at(status, place, __VA_ARGS__))
