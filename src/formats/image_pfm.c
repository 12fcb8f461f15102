/* Portable float maps: "PF" for RGB or "Pf" for grey, the width, the height, a scale that is negative for
 * little-endian, one blank, and then floats, from the bottom row up. */
#include "formats/image_codec.h"

#include "base/memory.h"
#include "formats/number.h"

#include <string.h>

#define BLANKS " \t\r\n"

static const char *skip_blanks(const char *text) { return text + strspn(text, BLANKS); }

static void swap_bytes(float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = 0;
        memcpy(&bits, &values[i], sizeof bits);
        bits = __builtin_bswap32(bits);
        memcpy(&values[i], &bits, sizeof bits);
    }
}

static void read_rows(bl_bitmap *image, const uint8_t *at, float scale) {
    size_t count = (size_t)image->width * image->channels;
    for (uint32_t y = image->height; y--; at += count * sizeof(float)) {
        float *row = memcpy(bl_bitmap_row(image, y), at, count * sizeof(float));
        if (scale > 0) swap_bytes(row, count);
        if (scale == 1 || scale == -1) continue;
        for (size_t i = 0; i < count; i++) row[i] *= scale < 0 ? -scale : scale;
    }
}

bl_status bl_pfm_decode(bl_image_input *in) {
    const char *text = (const char *)in->data;
    uint32_t channels = text[1] == 'F' ? 3 : 1;
    int64_t width = 0, height = 0;
    double scale = 0;
    const char *at = strspn(text + 2, BLANKS) ? bl_scan_integer(&width, skip_blanks(text + 2)) : NULL;
    if (at) at = bl_scan_integer(&height, skip_blanks(at));
    if (at) at = bl_scan_double(&scale, skip_blanks(at));
    if (!at || !strspn(at, BLANKS) || !__builtin_isnormal((float)scale))
        return bl_fail(BL_INVALID, "the PFM header is not a width, a height and a scale other than zero");

    size_t start = (size_t)(at + 1 - text);
    double bytes = 4.0 * channels * (double)width * (double)height;
    BL_TRY(bl_image_claim(in, width, height, channels, BL_COMPONENT_F32, (double)start + bytes));
    size_t surplus = in->size - start - (size_t)bytes;
    /* The first pixel may look like a blank, so only the file's length tells a header with CR LF. */
    if (surplus && at[0] == '\r' && at[1] == '\n') start++, surplus--;
    if (surplus) return bl_fail(BL_INVALID, "%zu bytes follow all that the header promises", surplus);
    read_rows(in->image, in->data + start, (float)scale);
    return BL_OK;
}

bl_status bl_pfm_encode(bl_text *out, const bl_bitmap *image, uint32_t quality) {
    (void)quality;
    bl_text_printf(out, "P%c\n%u %u\n-1\n", image->channels == 3 ? 'F' : 'f', image->width, image->height);
    BL_TRY(BL_RESERVE(out->data, out->capacity, out->size + bl_bitmap_bytes(image) + 1));
    for (uint32_t y = image->height; y--;)
        bl_text_append(out, bl_bitmap_row(image, y), image->width * bl_bitmap_pixel_size(image));
    return BL_OK;
}
