/* What runs arrays: settings, hooks for a front end, and reports. All of it is for the whole process. */
#ifndef BACKLIGHT_ARRAY_RUNTIME_H
#define BACKLIGHT_ARRAY_RUNTIME_H

#include "array.h"
#include "cuda.h"

/* --- Settings --- */

typedef enum bl_array_flag {
    BL_ARRAY_HISTORY,       /* note each launch for bl_array_history */
    BL_ARRAY_DETERMINISTIC, /* scattered sums of floats have the same bits in every run */
    BL_ARRAY_FIND_NANS,     /* evaluation fails with the place of the operation that first made a NaN */
} bl_array_flag;

BL_API void bl_array_set_flag(bl_array_flag flag, bool on);
BL_API bool bl_array_get_flag(bl_array_flag flag);

/* 0: one for each core this process may use. */
BL_API bl_status bl_array_set_threads(uint32_t count);
BL_API uint32_t bl_array_threads(void);

/* Gives back the memory that is kept for reuse, and with `code` the compiled kernels too. */
BL_API void bl_array_trim(bool code);

/* --- Hooks. Any may be NULL. Set them while no other call is under way. --- */

typedef struct bl_array_hooks {
    /* The line of the user's program that is running. `*file` must last for ever. Asked at each operation. */
    void (*place)(const char **file, uint32_t *line);

    /* Called around a long wait, compile or launch: the time to let go of an interpreter's lock. */
    void (*pause)(void);
    void (*resume)(void);

    /* Asked now and then, between those two. True ends it with BL_CANCELLED. */
    bool (*interrupted)(void);
} bl_array_hooks;

BL_API void bl_array_set_hooks(const bl_array_hooks *hooks);

/* --- Reports --- */

typedef enum bl_array_launch_kind { BL_LAUNCH_KERNEL, BL_LAUNCH_ACROSS } bl_array_launch_kind;

typedef struct bl_array_launch {
    bl_array_launch_kind kind;
    bl_device device;
    uint64_t hash[2]; /* of the kernel's structure */
    size_t size;      /* in lanes */
    uint32_t operation_count, input_count, output_count;
    bool interpreted, cache_hit;
    double compile_seconds, run_seconds; /* while the history is kept, a launch on the card is waited for */
} bl_array_launch;

/* Visits the launches since the last call, oldest first, and forgets them. `visit` may be NULL. */
BL_API void bl_array_history(void (*visit)(void *user, const bl_array_launch *launch), void *user);

typedef struct bl_array_memory {
    const char *file; /* NULL if unknown */
    uint32_t line;
    size_t bytes, buffers;
    size_t card_bytes; /* the part of `bytes` that is on the card */
} bl_array_memory;

/* Visits the live buffers by the line that made them, the largest total first. */
BL_API bl_status bl_array_memory_report(void (*visit)(void *user, const bl_array_memory *use), void *user);

#endif
