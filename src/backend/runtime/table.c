/* The table of helpers, and those that call back into the rest of Backlight. */
#include "backend/runtime/helpers.h"

BL_HELPER void bl_help_fault(bl_run *run, const bl_site *site, uint64_t lane, uint64_t index, uint64_t size) {
    if (index < size)
        index += (site->stride < size ? (size - index - 1) / site->stride + 1 : 1) * site->stride;
    bl_place place = {site->file ? run->program + site->file : NULL, site->line};
    bl_launch_fault(run->launch, lane, index, size, place);
}

BL_HELPER uint64_t bl_help_grow(bl_tape *tape, uint64_t bytes) { return bl_tape_grow(tape, bytes); }

const bl_helpers bl_helpers_here = {{
    [BL_HELP_CHECK] = (void (*)(void))bl_help_check,
    [BL_HELP_GENERAL] = (void (*)(void))bl_help_general,
    [BL_HELP_GROW] = (void (*)(void))bl_help_grow,
    [BL_HELP_STORE_ROWS] = (void (*)(void))bl_help_store_rows,
    [BL_HELP_ADD_ROWS] = (void (*)(void))bl_help_add_rows,
}};
