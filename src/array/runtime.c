/* The public face of the graph's settings, hooks and reports. */
#include "array/function.h"
#include "array/launch/kernel.h"
#include "array/special.h"
#include "base/memory.h"

#include <backlight/array_runtime.h>

static const bl_graph_flag flags[] = {BL_GRAPH_HISTORY, BL_GRAPH_DETERMINISTIC, BL_GRAPH_FIND_NANS};

void bl_array_set_flag(bl_array_flag flag, bool on) {
    if ((unsigned)flag < BL_COUNT(flags)) bl_graph_set_flag(flags[flag], on);
}

bool bl_array_get_flag(bl_array_flag flag) {
    return (unsigned)flag < BL_COUNT(flags) && bl_graph_flag_is_set(flags[flag]);
}

bl_status bl_array_set_threads(uint32_t count) { return bl_graph_set_threads(count); }
uint32_t bl_array_threads(void) { return bl_graph_threads(); }

void bl_array_trim(bool code) {
    if (code) {
        bl_special_forget();
        bl_functions_forget();
        bl_builtins_forget();
        bl_graph_flush_kernels();
    }
    bl_graph_flush_buffers();
    bl_cuda_trim();
}

static bl_array_hooks hooks;

static bl_place ask_place(void) {
    bl_place place = {0};
    hooks.place(&place.file, &place.line);
    return place;
}

static void *pause_caller(void) {
    hooks.pause();
    return NULL;
}

static void resume_caller(void *paused) {
    (void)paused;
    hooks.resume();
}

void bl_array_set_hooks(const bl_array_hooks *given) {
    hooks = given ? *given : (bl_array_hooks){0};
    bl_graph_set_hooks(&(bl_graph_hooks){.place = hooks.place ? ask_place : NULL,
                                         .pause = hooks.pause ? pause_caller : NULL,
                                         .resume = hooks.resume ? resume_caller : NULL,
                                         .interrupted = hooks.interrupted});
}

void bl_array_history(void (*visit)(void *user, const bl_array_launch *launch), void *user) {
    bl_launch_record *records;
    size_t count;
    bl_graph_take_history(&records, &count);
    for (size_t i = 0; visit && i < count; i++) {
        const bl_launch_record *r = &records[i];
        visit(user, &(bl_array_launch){.kind = r->host ? BL_LAUNCH_ACROSS : BL_LAUNCH_KERNEL,
                                       .device = r->device,
                                       .hash = {r->hash[0], r->hash[1]},
                                       .size = r->size,
                                       .operation_count = r->operations,
                                       .input_count = r->inputs,
                                       .output_count = r->outputs,
                                       .interpreted = r->interpreted,
                                       .cache_hit = r->cache_hit,
                                       .compile_seconds = (r->build_ms + r->compile_ms) / 1000,
                                       .run_seconds = r->run_ms / 1000});
    }
    bl_free(records);
}

bl_status bl_array_memory_report(void (*visit)(void *user, const bl_array_memory *use), void *user) {
    bl_memory_use *uses;
    size_t count;
    BL_TRY(bl_graph_memory(&uses, &count));
    for (size_t i = 0; i < count; i++)
        visit(user, &(bl_array_memory){uses[i].place.file, uses[i].place.line, uses[i].bytes, uses[i].buffers,
                                       uses[i].card_bytes});
    bl_free(uses);
    return BL_OK;
}
