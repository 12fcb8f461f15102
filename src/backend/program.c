/* Loading and running programs. Nothing here needs LLVM. */
#include "backend/program.h"

#include "backend/cuda/program.h"
#include "backend/link.h"
#include "base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A run that needs more than this takes it from the heap. */
enum { STACK_RUN_SIZE = 64 * 1024 };

static const bl_layout *layout_of(const bl_program *program) { return (const bl_layout *)program->block; }

void bl_program_tell_perf(const bl_program *program, const char *name) {
    if (!program->isa || !getenv("BACKLIGHT_PERF")) return;
    char path[64]; /* where perf looks for the names of code that no file holds */
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    FILE *map = fopen(path, "ae");
    if (!map) return;
    const bl_layout *layout = layout_of(program);
    for (const bl_func_layout *f = layout->funcs; f < layout->funcs + layout->func_count; f++)
        fprintf(map, "%zx %x %s\n", (size_t)program->block + f->entry, f->code_size,
                layout->func_count == 1 ? name : program->block + f->name);
    fclose(map);
}

static bl_status map(bl_program *program, const char *block) {
    char *copy =
        mmap(NULL, program->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (copy == MAP_FAILED) return bl_fail_no_memory();
    program->block = memcpy(copy, block, program->size);
    for (uint32_t i = 0; i < layout_of(program)->func_count; i++)
        bl_linked_bind(copy + layout_of(program)->funcs[i].image);
    if (mprotect(copy, program->size, PROT_READ | PROT_EXEC))
        return bl_fail(BL_UNSUPPORTED, "this system refuses to run generated code: %s", strerror(errno));
    __builtin___clear_cache(copy, copy + program->size);
    return BL_OK;
}

bl_status bl_program_load(bl_program **out, const bl_isa *isa, const char *block, size_t size) {
    if (!isa) return bl_cuda_program_load(out, block, size);
    *out = NULL;
    bl_program *program = BL_ALLOC(bl_program, 1);
    if (!program) return BL_NO_MEMORY;
    *program = (bl_program){.isa = isa, .size = size};
    bl_status status = map(program, block);
    if (status != BL_OK) {
        bl_program_free(program);
        return status;
    }
    *out = program;
    return BL_OK;
}

void bl_program_free(bl_program *program) {
    if (!program || !program->isa) {
        bl_cuda_program_release((bl_cuda_program *)program);
        return;
    }
    if (program->block) munmap(program->block, program->size);
    bl_free(program);
}

bl_span bl_program_notes(const bl_program *program) {
    return (bl_span){program->block + layout_of(program)->notes, layout_of(program)->notes_size};
}

/* The sanitizer would look for a type's signature in front of the code. */
__attribute__((no_sanitize("function"))) static bl_status enter(const char *entry, bl_run *run,
                                                                const uint64_t *args, uint64_t *results) {
    return ((bl_machine_fn *)entry)(run, args, results);
}

bl_status bl_program_run(uint64_t *results, const bl_program *program, size_t func, const uint64_t *args,
                         bl_launch *launch) {
    static const _Alignas(BL_FRAME_ALIGNMENT) char zeros[BL_ZEROS_SIZE];
    static const atomic_bool never;
    if (!program->isa) return bl_fail(BL_INVALID, "the program was compiled for CUDA, not for the processor");
    if (func >= layout_of(program)->func_count)
        return bl_fail(BL_INVALID, "the program has no function number %zu", func);
    const bl_func_layout *f = &layout_of(program)->funcs[func];
    bl_run on_stack[STACK_RUN_SIZE / sizeof(bl_run)];
    bl_run *run = f->run_size <= sizeof on_stack ? on_stack : bl_alloc(f->run_size, 1);
    if (!run) return BL_NO_MEMORY;
    *run = (bl_run){.helpers = *program->isa->helpers,
                    .launch = launch,
                    .cancel = launch->cancel ? launch->cancel : &never,
                    .zeros = zeros,
                    .sites = (const bl_site *)(program->block + f->sites),
                    .program = program->block};
    bl_status status = enter(program->block + f->entry, run, args, results);
    if (run != on_stack) bl_free(run);
    return status == BL_CANCELLED ? bl_fail(BL_CANCELLED, "cancelled") : status;
}
