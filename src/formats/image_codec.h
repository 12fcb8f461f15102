/* What the picture formats share. Each is a pair of functions between a file's bytes and a picture. */
#pragma once

#include <backlight/image.h>

#include "base/text.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "floats are copied as they are");

enum { BL_MAX_IMAGE_PIXELS = 1 << 30, BL_BEST_DEFLATE_RATIO = 1032 };

/* A failure's message leaves out the path, and the caller frees `image` even then. */
typedef struct bl_image_input {
    const char *path;    /* for warnings */
    const uint8_t *data; /* followed by a zero */
    size_t size;
    bool raw;
    bl_image *image;
} bl_image_input;

/* Makes in->image of the size that a header gives, unless the file is shorter than `least_bytes`, the
 * fewest that could hold so many pixels. */
bl_status bl_image_claim(bl_image_input *in, int64_t width, int64_t height, uint32_t channels,
                         double least_bytes);

#define bl_image_cut_off(in) bl_fail(BL_INVALID, "the file ends too soon, at byte %zu", (in)->size)

/* The channels that are not alpha: 1 or 3. */
static inline uint32_t bl_image_colours(const bl_image *image) { return image->channels < 3 ? 1 : 3; }

static inline float *bl_image_row(const bl_image *image, size_t y) {
    return image->pixels + y * image->width * image->channels;
}

bl_status bl_exr_decode(bl_image_input *in);
bl_status bl_hdr_decode(bl_image_input *in);
bl_status bl_jpeg_decode(bl_image_input *in);
bl_status bl_pfm_decode(bl_image_input *in);
bl_status bl_png_decode(bl_image_input *in);

/* The caller checks out->status too. */
bl_status bl_exr_encode(bl_text *out, const bl_image *image);
bl_status bl_hdr_encode(bl_text *out, const bl_image *image);
bl_status bl_jpeg_encode(bl_text *out, const bl_image *image);
bl_status bl_pfm_encode(bl_text *out, const bl_image *image);
bl_status bl_png_encode(bl_text *out, const bl_image *image);
