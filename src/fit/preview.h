/* Small RGB copies of pictures. A fit keeps them as it goes, so that its report costs no render. */
#pragma once

#include <backlight/image.h>

/* The size of `picture`'s preview: divided by the least whole number that brings it within 256 x 256,
 * and rounded up. It has no pixels. */
bl_image bl_preview_shape(const bl_image *picture);

/* Fills `preview` with the mean of each block of pixels. */
void bl_preview_make(float *preview, const bl_image *picture);
