/* Modules and launches. Nothing promises that unloading a module waits for its launches, so it does not. */
#include "ptx/grid.h"
#include "streams.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { JIT_ERROR_LOG_BUFFER = 5, JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6 };

typedef struct loaded {
    module module;
    context *owner; /* NULL once it is unloaded */
    uint32_t users; /* itself and its pending launches */
    struct loaded *next;
} loaded;

typedef struct launch {
    work work;
    loaded *from;
    const kernel *kernel;
    uint32_t blocks, threads;
    grid *grid;
    _Alignas(8) uint8_t params[];
} launch;

static loaded *modules;

static void drop(loaded *m) {
    if (--m->users) return;
    free_module(&m->module);
    free(m);
}

static void unload(loaded **link) {
    loaded *m = *link;
    *link = m->next;
    m->owner = NULL;
    drop(m);
}

void forget_modules(context *cx) {
    for (loaded **link = &modules; *link;) {
        if ((*link)->owner == cx) unload(link);
        else link = &(*link)->next;
    }
}

static CUresult find_module(loaded ***out, const context *cx, CUmodule handle) {
    for (*out = &modules; **out; *out = &(**out)->next)
        if (**out == handle && handle->owner == cx) return CUDA_SUCCESS;
    return REFUSE(INVALID_HANDLE, "%p is no module of the current context", (void *)handle);
}

/* A driver for CUDA 10.0 takes PTX 6.3, for 11.n takes 7.n, and so on. */
static uint64_t newest_ptx(uint64_t driver) {
    uint64_t major = driver / 1000, minor = driver % 1000 / 10;
    return major < 10 ? 62 : major == 10 ? 63 + minor : 10 * (major - 4) + minor;
}

static CUresult compile(module *m, const char *text) {
    if (!read_module(m, text)) return CUDA_ERROR_INVALID_PTX;
    bool is_too_new = m->version > newest_ptx(driver_settings()->version);
    if (!is_too_new && m->target <= driver_settings()->capability) return CUDA_SUCCESS;
    snprintf(m->error, sizeof m->error, "its %s", is_too_new ? ".version is too new" : ".target is too high");
    return is_too_new ? CUDA_ERROR_UNSUPPORTED_PTX_VERSION : CUDA_ERROR_INVALID_PTX;
}

CUresult cuModuleLoadDataEx(CUmodule *out, const void *image, unsigned count, const int *options,
                            void **values) {
    ENTER_CONTEXT(cx);
    REQUIRE(out && image && (!count || (options && values)));
    char *log = NULL;
    size_t log_size = 0;
    for (unsigned k = 0; k < count; k++) {
        REQUIRE(options[k] == JIT_ERROR_LOG_BUFFER || options[k] == JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
        if (options[k] == JIT_ERROR_LOG_BUFFER) log = values[k];
        else log_size = (unsigned)(uintptr_t)values[k];
    }
    loaded *m = zeroed(1, sizeof *m);
    *m = (loaded){.owner = cx, .users = 1, .next = modules};
    CUresult result = compile(&m->module, image);
    if (result == CUDA_SUCCESS) return *out = modules = m, result;
    complain("a module is refused: %s", m->module.error);
    if (log) snprintf(log, log_size, "%s", m->module.error);
    drop(m);
    return result;
}

CUresult cuModuleLoadData(CUmodule *out, const void *image) {
    return cuModuleLoadDataEx(out, image, 0, NULL, NULL);
}

CUresult cuModuleUnload(CUmodule handle) {
    ENTER_CONTEXT(cx);
    loaded **link;
    TRY(find_module(&link, cx, handle));
    unload(link);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *out, CUmodule handle, const char *name) {
    ENTER_CONTEXT(cx);
    REQUIRE(out && name);
    loaded **link;
    TRY(find_module(&link, cx, handle));
    for (*out = handle->module.kernels; *out; *out = (*out)->next)
        if (!strcmp((*out)->name, name)) return CUDA_SUCCESS;
    return CUDA_ERROR_NOT_FOUND;
}

static loaded *module_of(const kernel *function) {
    for (loaded *m = modules; m; m = m->next)
        for (const kernel *k = m->module.kernels; k; k = k->next)
            if (k == function) return m;
    return NULL;
}

static CUresult run_launch(work *item) {
    launch *l = (launch *)item;
    if (!l->from->owner) return REFUSE(LAUNCH_FAILED, "%s was unloaded before it ran", l->kernel->name);
    if (!l->grid) l->grid = new_grid(l->kernel, l->from->owner, l->blocks, l->threads, l->params);
    return run_grid(l->grid);
}

static void release_launch(work *item) {
    launch *l = (launch *)item;
    free_grid(l->grid);
    drop(l->from);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **params, void **extra) {
    ENTER_CONTEXT(cx);
    TRY(find_stream(&stream, cx, stream));
    loaded *from = module_of(function);
    if (!from || from->owner != cx) return REFUSE(INVALID_HANDLE, "what is launched is not loaded here");
    REQUIRE(grid_x >= 1 && grid_x <= INT32_MAX && block_x >= 1 && block_x <= function->max_threads);
    REQUIRE(params || !function->param_count);
    if (grid_y != 1 || grid_z != 1 || block_y != 1 || block_z != 1 || shared_bytes || extra)
        return REFUSE(NOT_SUPPORTED, "a launch has several dimensions, shared memory or `extra`");
    launch *l = zeroed(1, sizeof *l + function->param_size);
    *l = (launch){{.run = run_launch, .release = release_launch}, from, function, grid_x, block_x, NULL};
    for (uint32_t k = 0; k < function->param_count; k++)
        memcpy(l->params + function->params[k].offset, params[k], function->params[k].size);
    from->users++;
    return enqueue(stream, &l->work);
}
