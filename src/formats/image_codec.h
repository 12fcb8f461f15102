/* What the picture formats share. Each is a pair of functions between a file's bytes and a bitmap. */
#pragma once

#include "base/text.h"
#include "formats/bitmap.h"

#include <backlight/image.h>

enum { BL_MAX_IMAGE_PIXELS = 1 << 30, BL_BEST_DEFLATE_RATIO = 1032 };

/* A failure's message leaves out the path, and the caller frees `image` even then. */
typedef struct bl_image_input {
    const char *path;    /* for warnings */
    const uint8_t *data; /* followed by a zero */
    size_t size;
    bool raw;       /* the values will not be taken as colours */
    bool as_stored; /* it is not turned as its metadata asks */
    bl_bitmap *image;
} bl_image_input;

/* Makes in->image of the size that a header gives, unless the file is shorter than `least_bytes`, the
 * fewest that could hold so many pixels. Integers of up to 16 bits are taken to be sRGB. */
bl_status bl_image_claim(bl_image_input *in, int64_t width, int64_t height, uint32_t channels,
                         bl_component component, double least_bytes);

#define bl_image_cut_off(in) bl_fail(BL_INVALID, "the file ends too soon, at byte %zu", (in)->size)

bl_status bl_bitmap_read_as(bl_bitmap **out, const char *path, bool raw);
bl_status bl_bitmap_decode_as(bl_bitmap **out, bl_image_input in);
bl_status bl_image_decode(bl_image **out, bl_image_input in);

/* The little-endian number at `at`, of up to four bytes, which must be there. */
static inline uint32_t bl_image_field(const bl_image_input *in, size_t at, size_t bytes) {
    uint32_t value = 0;
    for (size_t i = 0; i < bytes; i++) value |= (uint32_t)in->data[at + i] << 8 * i;
    return value;
}

/* The bits of a pixel that the mask selects, spread over 0 to 255. */
static inline uint8_t bl_masked_byte(uint32_t pixel, uint32_t mask) {
    return mask ? (uint8_t)(((uint64_t)(pixel & mask) * 255 + mask / 2) / mask) : 0;
}

bl_status bl_bmp_decode(bl_image_input *in);
bl_status bl_exr_decode(bl_image_input *in);
bl_status bl_hdr_decode(bl_image_input *in);
bl_status bl_jpeg_decode(bl_image_input *in);
bl_status bl_pfm_decode(bl_image_input *in);
bl_status bl_png_decode(bl_image_input *in);
bl_status bl_ppm_decode(bl_image_input *in);
bl_status bl_tga_decode(bl_image_input *in);

/* The bitmap has channels and a type that the format holds. The caller checks out->status too. */
typedef bl_status bl_image_encoder(bl_text *out, const bl_bitmap *image, uint32_t quality);
bl_image_encoder bl_exr_encode, bl_hdr_encode, bl_jpeg_encode, bl_pfm_encode, bl_png_encode, bl_ppm_encode;
