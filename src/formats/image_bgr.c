/* BMP and TGA, which are only read. Both hold rows of blue, green, red and perhaps alpha, usually from the
 * bottom up. */
#include "formats/image_codec.h"

#include <stdlib.h>
#include <string.h>

/* The header must be there. */
static uint32_t field(const bl_image_input *in, size_t at, size_t bytes) {
    uint32_t value = 0;
    memcpy(&value, in->data + at, bytes);
    return value;
}

static void put_pixel(uint8_t *out, const uint8_t *stored, uint32_t channels) {
    for (uint32_t c = 0; c < channels; c++) out[c] = stored[channels >= 3 && c < 3 ? 2 - c : c];
}

/* --- BMP --- */

enum { BMP_HEADER = 14, BMP_INFO = 40, BMP_MASKS = 16, BIT_FIELDS = 3, PALETTE_ENTRY = 4 };

/* Bit fields are read if they say what plain 32-bit pixels mean anyway. */
static bool is_plain_bmp(const bl_image_input *in, uint32_t bits) {
    size_t masks = BMP_HEADER + BMP_INFO;
    if (field(in, 14, 4) < BMP_INFO || (bits != 8 && bits != 24 && bits != 32)) return false;
    if (field(in, 30, 4) != BIT_FIELDS) return field(in, 30, 4) == 0;
    return bits == 32 && in->size >= masks + BMP_MASKS &&
           !memcmp(in->data + masks, (uint32_t[]){0xff0000, 0xff00, 0xff}, 12);
}

/* The fourth byte is padding, unless a mask names it. */
static bool bmp_has_alpha(const bl_image_input *in) {
    return field(in, 30, 4) == BIT_FIELDS && field(in, 14, 4) >= BMP_INFO + BMP_MASKS &&
           field(in, BMP_HEADER + BMP_INFO + 12, 4) == 0xff000000;
}

static bl_status read_bmp_row(const bl_image_input *in, uint8_t *out, const uint8_t *row, uint32_t bits) {
    size_t palette = BMP_HEADER + (size_t)field(in, 14, 4);
    for (size_t x = 0; x < in->image->width; x++, out += in->image->channels) {
        size_t at =
            bits == 8 ? palette + (size_t)PALETTE_ENTRY * row[x] : (size_t)(row - in->data) + x * bits / 8;
        if (at + in->image->channels > in->size) return bl_image_cut_off(in);
        put_pixel(out, in->data + at, in->image->channels);
    }
    return BL_OK;
}

bl_status bl_bmp_decode(bl_image_input *in) {
    if (in->size < BMP_HEADER + BMP_INFO) return bl_image_cut_off(in);
    int64_t width = (int32_t)field(in, 18, 4), height = (int32_t)field(in, 22, 4), rows = llabs(height);
    uint32_t start = field(in, 10, 4), bits = field(in, 28, 2);
    if (!is_plain_bmp(in, bits))
        return bl_fail(BL_UNSUPPORTED, "only uncompressed BMP of 8, 24 or 32 bits a pixel is supported");
    int64_t stride = (width * bits + 31) / 32 * 4;
    BL_TRY(bl_image_claim(in, width, rows, 3 + bmp_has_alpha(in), BL_COMPONENT_U8,
                          start + (double)stride * (double)rows));
    for (int64_t y = 0; y < rows; y++)
        BL_TRY(read_bmp_row(in, bl_bitmap_row(in->image, height > 0 ? rows - 1 - y : y),
                            in->data + start + y * stride, bits));
    return BL_OK;
}

/* --- TGA --- */

enum {
    TGA_HEADER = 18,
    TRUE_COLOUR = 2,
    GREY = 3,
    PACKED = 8,
    LEFTWARDS = 16,
    DOWNWARDS = 32,
    LONGEST_PACKET = 128
};

static uint8_t *tga_pixel(const bl_bitmap *image, size_t number, uint32_t order) {
    size_t x = number % image->width, y = number / image->width;
    uint8_t *row = bl_bitmap_row(image, order & DOWNWARDS ? y : image->height - 1 - y);
    return row + (order & LEFTWARDS ? image->width - 1 - x : x) * image->channels;
}

/* A packet starts with its length less one, and the high bit says that it repeats one pixel. */
static bl_status read_tga_pixels(const bl_image_input *in, size_t at, bool packed) {
    const bl_bitmap *image = in->image;
    size_t total = (size_t)image->width * image->height, size = image->channels;
    for (size_t done = 0; done < total;) {
        if (at >= in->size) return bl_image_cut_off(in);
        bool run = packed && in->data[at] >= LONGEST_PACKET;
        size_t count = packed ? in->data[at++] % LONGEST_PACKET + 1 : total,
               stored = (run ? 1 : count) * size;
        if (count > total - done) return bl_fail(BL_INVALID, "byte %zu: a packet passes the last pixel", at);
        if (stored > in->size - at) return bl_image_cut_off(in);
        for (size_t i = 0; i < count; i++)
            put_pixel(tga_pixel(image, done++, field(in, 17, 1)), in->data + at + (run ? 0 : i * size),
                      image->channels);
        at += stored;
    }
    return BL_OK;
}

bl_status bl_tga_decode(bl_image_input *in) {
    if (in->size < TGA_HEADER) return bl_image_cut_off(in);
    uint32_t type = field(in, 2, 1) & ~PACKED, bits = field(in, 16, 1);
    uint32_t width = field(in, 12, 2), height = field(in, 14, 2);
    bool packed = field(in, 2, 1) & PACKED;
    if (field(in, 1, 1) ||
        !(type == GREY ? bits == 8 || bits == 16 : type == TRUE_COLOUR && (bits == 24 || bits == 32)))
        return bl_fail(BL_UNSUPPORTED, "only TGA of 8 bits a channel and without a palette is supported");
    double bytes = (double)width * height * bits / 8;
    BL_TRY(bl_image_claim(in, width, height, bits / 8, BL_COMPONENT_U8,
                          packed ? bytes / LONGEST_PACKET : bytes));
    return read_tga_pixels(in, TGA_HEADER + field(in, 0, 1), packed);
}
