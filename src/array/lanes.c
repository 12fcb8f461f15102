/* The masks of the loops and branches that the caller runs itself. */
#include "array/trace.h"
#include "base/memory.h"

struct bl_lanes {
    bl_lanes *outer;
    bl_term *mask;
};

static _Thread_local bl_lanes *top;

bl_term *bl_running_lanes(size_t size) {
    if (!top) return NULL;
    size_t own = bl_term_size(top->mask);
    return own == size || own == 1 || size == 1 ? top->mask : NULL;
}

bl_lanes *bl_lanes_swap(bl_lanes *lanes) {
    bl_lanes *before = top;
    top = lanes;
    return before;
}

bl_status bl_flow_push_mask(bl_array *mask) {
    bl_maker m;
    bl_maker_begin(&m);
    bl_term *term = bl_make_both(&m, bl_take_mask(&m, mask), bl_running_lanes(bl_array_size(mask)));
    bl_lanes *lanes = bl_maker_alloc(&m, 1, sizeof(bl_lanes));
    if (lanes) {
        *lanes = (bl_lanes){top, bl_term_retain(term)};
        top = lanes;
    }
    return bl_maker_finish(&m);
}

void bl_flow_pop_mask(void) {
    bl_lanes *lanes = top;
    if (!lanes) return;
    top = lanes->outer;
    bl_term_release(lanes->mask);
    bl_free(lanes);
}
