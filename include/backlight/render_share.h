/* Several processes share a bl_array_render by making the same calls, each with its own `index`. They take
 * disjoint parts of the very samples that one would take, and each gets the whole picture and derivative.
 *
 * The functions are called in the same order in all processes, and must give each the sums over all. A status
 * other than BL_OK ends the render. `user` must stay good while the picture is attached. */
#ifndef BACKLIGHT_RENDER_SHARE_H
#define BACKLIGHT_RENDER_SHARE_H

#include "array.h"

typedef struct bl_render_share {
    uint32_t index, count; /* with a count of 0 or 1 nothing is shared */

    /* In place, in the host's memory; f32 or f64. It must not evaluate arrays. */
    bl_status (*add_sums)(void *user, void *sums, bl_array_type type, size_t size);

    /* Releases and replaces each of the arrays, which are f32. */
    bl_status (*add_gradients)(void *user, bl_array **gradients, size_t count);
    void *user;
} bl_render_share;

#endif
