#include "ir/launch.h"

#include "base/memory.h"

void bl_launch_clear(bl_launch *launch) {
    for (int i = 0; i < BL_TAPE_COUNT; i++) {
        bl_free(launch->tapes[i].start);
        launch->tapes[i] = (bl_tape){0};
    }
}

bl_status bl_tape_grow(bl_tape *tape, size_t bytes) {
    size_t used = tape->next - tape->start, capacity = tape->end - tape->start;
    BL_TRY(BL_RESERVE(tape->start, capacity, used + bytes));
    tape->next = tape->start + used;
    tape->end = tape->start + capacity;
    return BL_OK;
}

void bl_launch_fault(bl_launch *launch, uint32_t lane, uint32_t index, uint32_t size, bl_place place) {
    uint32_t element = launch->origin + lane;
    if (!launch->fault.happened || element < launch->fault.element)
        launch->fault = (bl_fault){true, element, index, size, place};
}

bl_status bl_launch_check(bl_launch *launch) {
    bl_fault fault = launch->fault;
    if (!fault.happened) return BL_OK;
    launch->fault = (bl_fault){0};
    return bl_fail(BL_OUT_OF_RANGE, "%s:%u: index %u is out of range for size %u, in element %u",
                   fault.place.file ? fault.place.file : "?", fault.place.line, fault.index, fault.size,
                   fault.element);
}
