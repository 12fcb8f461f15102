/* What the graph has done and holds, and letting go of it. */
#include "array/across/card.h"
#include "array/function.h"
#include "array/graph/kernel.h"
#include "array/graph/routine.h"

#include <stdio.h>
#include <string.h>

static BL_VECTOR(bl_launch_record) history;
static uint64_t launches, compiles;

bool bl_history_is_timed(void) { return bl_graph_flag_is_set(BL_GRAPH_HISTORY) || bl_profile_is_on(); }

double bl_history_clock(void) { return bl_graph_flag_is_set(BL_GRAPH_HISTORY) ? bl_clock() * 1e3 : 0; }

void bl_kernel_name(char out[BL_KERNEL_NAME_SIZE], const bl_kernel *kernel) {
    const char *kind = kernel->build ? "kernel" : "arrays";
    bl_place place = kernel->place;
    for (size_t i = kernel->entries.count; i-- && !place.file;)
        if (kernel->entries.items[i].term) place = kernel->entries.items[i].term->place;
    const char *slash = place.file ? strrchr(place.file, '/') : NULL;
    if (!place.file) snprintf(out, BL_KERNEL_NAME_SIZE, "%s", kind);
    else snprintf(out, BL_KERNEL_NAME_SIZE, "%s at %s:%u", kind, slash ? slash + 1 : place.file, place.line);
}

void bl_history_profile(bl_timer timer, const bl_launch_record *record, const bl_kernel *kernel) {
    if (timer.start == 0) return;
    char name[BL_KERNEL_NAME_SIZE] = "arrays", stage[64];
    const char *where = record->interpreted                ? ", interpreted"
                        : record->device == BL_DEVICE_CUDA ? ", on the card"
                                                           : "";
    if (kernel) bl_kernel_name(name, kernel);
    if (kernel)
        snprintf(stage, sizeof stage, "%u op%s%s", record->operations, record->operations == 1 ? "" : "s",
                 where);
    else snprintf(stage, sizeof stage, "%s%s", record->host, where);
    bl_profile_note(timer, name, stage, record->size);
}

/* A launch that has happened is not undone for want of room to record it. */
void bl_history_add(const bl_launch_record *record) {
    launches++;
    if (bl_graph_flag_is_set(BL_GRAPH_HISTORY) && BL_PUSH(history, *record) != BL_OK)
        bl_log(BL_LOG_WARNING, "out of memory: a launch is missing from the kernel history");
}

void bl_array_note_launch(bl_device device, bl_span key, size_t lanes, bool cache_hit, double seconds) {
    BL_LOCKED;
    bl_launch_record record = {
        .device = device, .size = lanes, .cache_hit = cache_hit, .run_ms = seconds * 1e3};
    bl_hash(record.hash, key.data, key.size);
    bl_history_add(&record);
}

void bl_history_count_compile(void) { compiles++; }

void bl_graph_take_history(bl_launch_record **out, size_t *count) {
    BL_LOCKED;
    *out = history.items;
    *count = history.count;
    history.items = NULL;
    history.count = history.capacity = 0;
}

bl_graph_counts bl_graph_count(void) {
    BL_LOCKED;
    bl_graph_counts counts = {.launches = launches, .compiles = compiles, .terms = bl_terms_alive()};
    bl_storage_count(&counts);
    return counts;
}

void bl_graph_flush_kernels(void) {
    BL_LOCKED;
    if (bl_turn_take() != BL_OK) return;
    bl_kernel_code_clear();
    bl_card_forget();
    bl_context_forget();
    bl_derivatives_clear();
    bl_plan_clear();
    bl_fuse_clear();
    bl_turn_give();
}

void bl_graph_stop(void) {
    BL_LOCKED;
    bl_graph_flush_kernels();
    bl_graph_flush_buffers();
    bl_terms_clear();
    BL_VECTOR_FREE(history);
    if (!bl_terms_alive()) bl_process_clear();
}
