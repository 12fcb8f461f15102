/* What generated code is given, and the helpers that it calls.
 *
 * Rare paths and loops over lanes are helpers written in C and compiled with
 * Backlight. That keeps them out of each kernel's compile time and out of the instruction cache. */
#pragma once

#include "ir/launch.h"

/* A helper preserves the caller's registers, so calling one spills nothing. Its integer arguments must be
 * 64 bits wide: LLVM's callers assume that the rest of an argument's register survives.
 * On AArch64 it keeps only the integer registers, since LLVM 19 miscompiles the prologue of preserve_all. */
#if defined(__x86_64__)
#define BL_HELPER __attribute__((no_caller_saved_registers, noinline))
#else
#define BL_HELPER __attribute__((preserve_most, noinline))
#endif

/* An access that may call a helper. Its operands and results pass through the frame. */
typedef struct bl_site {
    uint64_t stride;
    uint32_t reach; /* from the first value to the last, at most 2^31 */
    uint32_t count;
    uint32_t values;  /* where in the run `count` vectors lie, one after another */
    uint32_t indices; /* likewise a varying index, or 0 */
    uint32_t handles; /* likewise a varying mem, or 0 */
    uint32_t types;   /* likewise a byte for the type of each value added, or 0 if all are `type` */
    uint32_t file;    /* an offset into the program, or 0 */
    uint32_t line;
    uint8_t op, type, flags;
    uint8_t bytes; /* of one value */
    uint8_t width; /* 1 if the access happens once */
} bl_site;

/* helpers.h has their parameters. */
typedef enum bl_helper {
    BL_HELP_CHECK,      /* notes faults, and gives the mask of the places that may be touched */
    BL_HELP_GENERAL,    /* does any access */
    BL_HELP_GROW,       /* a tape, and gives a status */
    BL_HELP_STORE_ROWS, /* of 32-bit values, at the target's own width */
    BL_HELP_ADD_ROWS,   /* likewise of floats, and not atomically */
    BL_HELPER_COUNT
} bl_helper;

typedef struct bl_helpers {
    void (*call[BL_HELPER_COUNT])(void);
} bl_helpers;

#define BL_MOST_ELEMENTS ((uint64_t)1 << 31)

enum {
    BL_ZEROS_SIZE = 4096,
    BL_FRAME_ALIGNMENT = 64,
};

/* One run of one function. The function's frame follows it, so that one register reaches both. */
typedef struct bl_run {
    _Alignas(BL_FRAME_ALIGNMENT) uint32_t *rows[16]; /* where the lanes of an access go */
    bl_helpers helpers;
    bl_launch *launch;
    const atomic_bool *cancel; /* never NULL */
    const void *zeros;         /* what a uniform load reads when it must not read its memory */
    const bl_site *sites;
    const char *program;
} bl_run;

typedef bl_status bl_machine_fn(bl_run *run, const uint64_t *args, uint64_t *results);

extern const bl_helpers bl_helpers_avx512, bl_helpers_avx2, bl_helpers_sse4, bl_helpers_neon;
