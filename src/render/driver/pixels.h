/* Runs a step of pixel_steps.h on each pixel of a rectangle, on either device. */
#pragma once

#include "render/card/memory.h"
#include "render/pixel_steps.h"

#define BL_PIXEL_STEP_NAME(name, To, From) BL_PIXELS_##name,
typedef enum bl_pixel_step { BL_PIXEL_STEPS(BL_PIXEL_STEP_NAME) } bl_pixel_step;

/* `data` is where the step begins in the first pixel, and the others are in numbers of the step's type.
 * Nothing past the `reach` of the last pixel is touched. */
typedef struct bl_pixels {
    const void *data;
    size_t pixel, row, reach;
} bl_pixels;

/* For pixels that are all in one row, and whose every channel may be used. */
static inline bl_pixels bl_pixels_in_row(const void *data, size_t channels) {
    return (bl_pixels){data, channels, 0, channels};
}

typedef struct bl_pixel_task {
    bl_pixel_step step;
    size_t width, height;
    bl_pixels to, from, other;
    size_t n;
    double x;
} bl_pixel_task;

/* It does not wait for the card. */
bl_status bl_pixels_run(bl_device device, const bl_pixel_task *task);

/* Adds doubles to floats. */
static inline bl_status bl_add_rounded(bl_device device, float *to, const double *from, size_t count) {
    return bl_pixels_run(device, &(bl_pixel_task){BL_PIXELS_add_rounded, count, 1, bl_pixels_in_row(to, 1),
                                                  .from = bl_pixels_in_row(from, 1)});
}
