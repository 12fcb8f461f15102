/* BMP, which is only read. Its rows are padded to four bytes, and usually run from the bottom up. */
#include "formats/image_codec.h"

#include <stdlib.h>

enum { FILE_HEADER = 14, CORE_INFO = 12, INFO = 40, INFO_WITH_ALPHA = 56 };
enum { PLAIN = 0, RUNS_OF_8 = 1, RUNS_OF_4 = 2, BIT_FIELDS = 3, ALPHA_BIT_FIELDS = 6 };

typedef struct bmp {
    const bl_image_input *in;
    int64_t width, height; /* a negative height runs from the top */
    uint32_t info_size, bits, method;
    uint32_t masks[4];
    size_t start, entry_size; /* of the pixels, and of a colour in the palette */
} bmp;

static bool has_runs(const bmp *b) { return b->method == RUNS_OF_8 || b->method == RUNS_OF_4; }

static bool is_known(const bmp *b) {
    if (has_runs(b)) return b->bits == (b->method == RUNS_OF_8 ? 8 : 4);
    if (b->method == BIT_FIELDS || b->method == ALPHA_BIT_FIELDS) return b->bits == 16 || b->bits == 32;
    return b->method == PLAIN && (b->bits == 24 || (b->bits && b->bits <= 32 && !(b->bits & (b->bits - 1))));
}

/* Spare bits are padding, unless a mask names them. */
static bl_status read_masks(bmp *b) {
    static const uint32_t plain[2][3] = {{0xff0000, 0xff00, 0xff}, {0x7c00, 0x3e0, 0x1f}};
    for (int c = 0; c < 3; c++) b->masks[c] = plain[b->bits == 16][c];
    if (b->method < BIT_FIELDS) return BL_OK;
    size_t count = 3 + (b->method == ALPHA_BIT_FIELDS || b->info_size >= INFO_WITH_ALPHA);
    if (b->in->size < FILE_HEADER + INFO + 4 * count) return bl_image_cut_off(b->in);
    for (size_t c = 0; c < count; c++) b->masks[c] = bl_image_field(b->in, FILE_HEADER + INFO + 4 * c, 4);
    return BL_OK;
}

static bl_status read_header(bmp *b) {
    const bl_image_input *in = b->in;
    if (in->size < FILE_HEADER + CORE_INFO) return bl_image_cut_off(in);
    b->start = bl_image_field(in, 10, 4), b->info_size = bl_image_field(in, 14, 4);
    if (b->info_size == CORE_INFO) {
        b->width = bl_image_field(in, 18, 2), b->height = bl_image_field(in, 20, 2);
        b->bits = bl_image_field(in, 24, 2), b->entry_size = 3;
    } else if (b->info_size >= INFO) {
        if (in->size < FILE_HEADER + INFO) return bl_image_cut_off(in);
        b->width = (int32_t)bl_image_field(in, 18, 4), b->height = (int32_t)bl_image_field(in, 22, 4);
        b->bits = bl_image_field(in, 28, 2), b->method = bl_image_field(in, 30, 4), b->entry_size = 4;
    }
    if (is_known(b)) return read_masks(b);
    return bl_fail(BL_UNSUPPORTED,
                   "BMP with a header of %u bytes, %u bits a pixel and compression %u is not supported",
                   b->info_size, b->bits, b->method);
}

static bl_status put_pixel(const bmp *b, size_t x, size_t y, uint32_t value) {
    const bl_bitmap *image = b->in->image;
    if (b->bits <= 8) {
        size_t entry = FILE_HEADER + (size_t)b->info_size + b->entry_size * value;
        if (entry + 3 > b->start) return bl_fail(BL_INVALID, "the palette has no colour %u", value);
        value = bl_image_field(b->in, entry, 3);
    }
    uint8_t *out =
        (uint8_t *)bl_bitmap_row(image, b->height > 0 ? image->height - 1 - y : y) + x * image->channels;
    for (uint32_t c = 0; c < image->channels; c++) out[c] = bl_masked_byte(value, b->masks[c]);
    return BL_OK;
}

/* Pixel `i` of those that start at `at`. Small ones fill a byte from its top. */
static uint32_t stored(const bmp *b, size_t at, size_t i) {
    size_t bit = i * b->bits;
    if (b->bits >= 8) return bl_image_field(b->in, at + bit / 8, b->bits / 8);
    return b->in->data[at + bit / 8] >> (8 - b->bits - bit % 8) & ((1U << b->bits) - 1);
}

static bl_status read_rows(const bmp *b, size_t stride) {
    for (size_t y = 0; y < b->in->image->height; y++)
        for (size_t x = 0; x < b->in->image->width; x++)
            BL_TRY(put_pixel(b, x, y, stored(b, b->start + y * stride, x)));
    return BL_OK;
}

/* Pairs of bytes: a count and what to repeat, or a zero and a command. Skipped pixels stay black. */
static bl_status read_runs(const bmp *b) {
    enum { NEXT_ROW, END, SKIP };
    const bl_image_input *in = b->in;
    for (size_t at = b->start, x = 0, y = 0; at + 2 <= in->size;) {
        size_t run = in->data[at], command = in->data[at + 1],
               count = run              ? run
                       : command > SKIP ? command
                                        : 0;
        size_t after = at + 2 + (run ? 0 : command == SKIP ? 2 : (count * b->bits + 15) / 16 * 2);
        if (after > in->size) break;
        if (count && y >= in->image->height)
            return bl_fail(BL_INVALID, "byte %zu: a run passes the last row", at);
        for (size_t i = 0; i < count && x < in->image->width; i++) /* some encoders run into the padding */
            BL_TRY(put_pixel(b, x++, y, run ? stored(b, at + 1, i % (8 / b->bits)) : stored(b, at + 2, i)));
        if (!run && command == END) return BL_OK;
        if (!run && command == NEXT_ROW) x = 0, y++;
        if (!run && command == SKIP) x += in->data[at + 2], y += in->data[at + 3];
        at = after;
    }
    return bl_image_cut_off(in);
}

bl_status bl_bmp_decode(bl_image_input *in) {
    bmp b = {.in = in};
    BL_TRY(read_header(&b));
    int64_t rows = llabs(b.height), stride = (b.width * b.bits + 31) / 32 * 4;
    double bytes = (double)stride * (double)rows / (has_runs(&b) ? 128 : 1);
    BL_TRY(bl_image_claim(in, b.width, rows, b.masks[3] ? 4 : 3, BL_COMPONENT_U8, (double)b.start + bytes));
    return has_runs(&b) ? read_runs(&b) : read_rows(&b, (size_t)stride);
}
