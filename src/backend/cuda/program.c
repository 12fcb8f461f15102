/* A program's life: in the host's memory from the start, and on the card from its first launch. */
#include "backend/cuda/program.h"

#include "backend/cuda/card.h"
#include "backend/cuda/work.h"
#include "base/file.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_RETIRED = 32, LOG_SIZE = 700 };

/* Modules whose kernels may still be running. They are unloaded together, after one wait. */
static pthread_mutex_t retired_lock = PTHREAD_MUTEX_INITIALIZER;
static cu_module retired[MOST_RETIRED];
static size_t retired_count;

const char *bl_program_ptx(const bl_program *program) {
    return program->isa ? NULL : program->block + bl_cuda_layout_of(program)->ptx;
}

static void keep_ptx(const char *folder, const char *ptx) {
    size_t size = strlen(ptx);
    bl_text path = {0};
    bl_text_printf(&path, "%s/%016llx.ptx", folder, (unsigned long long)XXH3_64bits(ptx, size));
    if (path.status != BL_OK || bl_make_folders(folder) != BL_OK ||
        bl_file_write(path.data, ptx, size) != BL_OK)
        bl_log(BL_LOG_WARNING, "%s", bl_last_error());
    bl_text_clear(&path);
}

bl_status bl_cuda_program_load(bl_program **out, const char *block, size_t size) {
    *out = NULL;
    size_t count = ((const bl_cuda_layout *)(block + sizeof(bl_layout)))->kernel_count;
    bl_cuda_program *p = bl_alloc(1, sizeof *p + count * sizeof(bl_cuda_function));
    char *copy = p ? bl_alloc(size, 1) : NULL;
    if (!copy) {
        bl_free(p);
        return BL_NO_MEMORY;
    }
    p->program = (bl_program){.block = memcpy(copy, block, size), .size = size};
    atomic_init(&p->references, 1);
    pthread_mutex_init(&p->lock, NULL);
    const char *folder = getenv("BACKLIGHT_KEEP_PTX");
    if (folder && *folder) keep_ptx(folder, bl_program_ptx(&p->program));
    *out = &p->program;
    return BL_OK;
}

static void unload_retired(void) {
    if (retired_count && bl_card_wait(NULL, 0) == BL_OK)
        for (size_t i = 0; i < retired_count; i++) bl_driver.cuModuleUnload(retired[i]);
    retired_count = 0;
}

void bl_card_unload_retired(void) {
    pthread_mutex_lock(&retired_lock);
    unload_retired();
    pthread_mutex_unlock(&retired_lock);
}

static void retire(cu_module module) {
    if (!bl_card_is_ours() || bl_card_enter() != BL_OK) return;
    pthread_mutex_lock(&retired_lock);
    if (retired_count == MOST_RETIRED) unload_retired();
    retired[retired_count++] = module;
    pthread_mutex_unlock(&retired_lock);
    bl_card_leave(BL_OK);
}

void bl_cuda_program_release(bl_cuda_program *program) {
    if (!program || atomic_fetch_sub(&program->references, 1) > 1) return;
    if (program->module) retire(program->module);
    pthread_mutex_destroy(&program->lock);
    bl_free(program->program.block);
    bl_free(program);
}

static bl_status load_module(bl_cuda_program *p) {
    char log[LOG_SIZE] = "";
    int options[] = {CU_ERROR_LOG, CU_ERROR_LOG_SIZE};
    void *values[] = {log, (void *)(sizeof log - 1)}; /* NOLINT(performance-no-int-to-ptr) */
    cu_module module = NULL;
    bl_status status = BL_CU(cuModuleLoadDataEx, &module, bl_program_ptx(&p->program), 2, options, values);
    if (status == BL_OK) p->module = module;
    return status != BL_OK && *log ? bl_fail(status, "%s: %s", bl_last_error(), log) : status;
}

static bl_status find_function(bl_cuda_program *p, size_t func) {
    if (!p->module) BL_TRY(load_module(p));
    const char *name = p->program.block + bl_cuda_layout_of(&p->program)->kernels[func].name;
    cu_function handle = NULL;
    BL_TRY(BL_CU(cuModuleGetFunction, &handle, p->module, name));
    p->functions[func].handle = handle;
    return BL_OK;
}

bl_status bl_cuda_program_prepare(bl_cuda_program *program, size_t func) {
    pthread_mutex_lock(&program->lock);
    bl_status status = program->functions[func].handle ? BL_OK : find_function(program, func);
    if (status == BL_NO_MEMORY) {
        bl_cuda_trim();
        status = find_function(program, func);
    }
    pthread_mutex_unlock(&program->lock);
    return status;
}
