/* Pictures in memory and on disk. */
#ifndef BACKLIGHT_IMAGE_H
#define BACKLIGHT_IMAGE_H

#include "core.h"

/* Linear floats, row by row from the top. 1 channel is Y, 2 YA, 3 RGB and 4 RGBA. */
typedef struct bl_image {
    uint32_t width, height, channels;
    bool half; /* an EXR file stores it as 16-bit floats */
    float *pixels;
    bool clipped; /* it was read from integers, so 1 stands for "1 or more" */
} bl_image;

/* A black picture. Fails with BL_INVALID if a size is zero or there are more than four channels. */
BL_API bl_status bl_image_new(bl_image **out, uint32_t width, uint32_t height, uint32_t channels);
BL_API void bl_image_release(bl_image *image);

typedef struct bl_image_read_options {
    bool raw; /* keep integers as stored, scaled to [0, 1], and do not undo sRGB */
} bl_image_read_options;

/* Reads any format of bitmap.h, told apart by their content. `options` may be NULL.
 * Fails with BL_IO, BL_INVALID or BL_UNSUPPORTED. */
BL_API bl_status bl_image_read(bl_image **out, const char *path, const bl_image_read_options *options);

/* Writes the format that the extension names, whole or not at all. PNG, JPEG and PPM are sRGB.
 * Fails with BL_IO or BL_UNSUPPORTED. */
BL_API bl_status bl_image_write(const bl_image *image, const char *path);

/* Fails as bl_image_write would for an unknown extension or a folder that cannot be written, and writes
 * nothing. Ask before a long render. */
BL_API bl_status bl_image_check_path(const char *path);

#endif
