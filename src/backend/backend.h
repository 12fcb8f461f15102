/* Machine code for this processor, made by LLVM and kept on disk. */
#pragma once

#include "base/pool.h"
#include "ir/launch.h"

typedef struct bl_target {
    const char *isa; /* "avx512", "avx2", "sse4" or "neon"; or "cuda", for which see cuda/work.h */
    uint32_t width;  /* its 32-bit lanes. Code of any other width runs too. */
    bool has_fma;
} bl_target;

/* With a NULL `isa`, $BACKLIGHT_ISA or else the best one here. Fails with BL_INVALID for an unknown name,
 * and with BL_UNSUPPORTED if this processor lacks the instructions. */
bl_status bl_target_find(bl_target *out, const char *isa);

void bl_llvm_version(uint32_t version[3]);

/* Some compiled functions, and the `notes` that their maker wants kept with them. */
typedef struct bl_program bl_program;

/* Compiles valid functions, in parallel. Fails with BL_UNSUPPORTED if one still has a call or a MATH
 * operation, or uses a local other than directly as the memory of an access or `size`. */
bl_status bl_program_compile(bl_program **out, const bl_target *target, bl_func *const *funcs, size_t count,
                             bl_span notes, bl_pool *pool);
void bl_program_free(bl_program *program);
bl_span bl_program_notes(const bl_program *program);

/* With $BACKLIGHT_PERF set, lets perf name its code: by `name` if it is one function, or else by theirs. */
void bl_program_tell_perf(const bl_program *program, const char *name);

/* Does what bl_interpret does with function number `func`, bit for bit but for which NaN a NaN is.
 * Any number of threads may run a program at once, each with its own launch. The file named by a fault
 * lasts as long as the program. */
bl_status bl_program_run(uint64_t *results, const bl_program *program, size_t func, const uint64_t *args,
                         bl_launch *launch);

/* The disk cache. `key` is any bytes that determine the program; the cache adds the target and this build
 * of Backlight. A cache that is missing, damaged, read-only or in use by others costs only time. */
bl_status bl_cache_folder(bl_text *out,
                          const char *wanted); /* as bl_context_options.cache_dir; may be empty */
bl_program *bl_cache_load(const char *folder, const bl_target *target, bl_span key); /* NULL on a miss */
void bl_cache_store(const char *folder, const bl_target *target, bl_span key, const bl_program *program);
