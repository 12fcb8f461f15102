/* Radiance pictures (Ward, "Real Pixels", Graphics Gems II): lines of text up to an empty one, a line such as
 * "-Y 480 +X 640", then rows of pixels, each three mantissas m and an exponent e for m 2^(e - 136). */
#include "formats/image_codec.h"

#include "base/memory.h"
#include "formats/number.h"

#include <math.h>
#include <string.h>

enum { BIAS = 136, SHORTEST_PACKED = 8, LONGEST_PACKED = 0x7fff, LONGEST_RUN = 127 };

typedef struct reader {
    bl_image_input *in;
    const uint8_t *at, *end;
    bool upwards, leftwards;
} reader;

static const char *after(const char *line, const char *start) {
    size_t length = strlen(start);
    return strncmp(line, start, length) ? NULL : line + length + strspn(line + length, " \t");
}

static bl_status check_setting(const reader *r, const char *line) {
    const char *format = after(line, "FORMAT="), *exposure = after(line, "EXPOSURE=");
    if (format && !after(format, "32-bit_rle_rgbe"))
        return bl_fail(BL_UNSUPPORTED, "the format \"%.*s\" is not supported; 32-bit_rle_rgbe is",
                       (int)BL_MIN(strcspn(format, "\r\n"), 60), format);
    double factor = 1;
    if (exposure && bl_scan_double(&factor, exposure) && factor != 1)
        bl_log(BL_LOG_WARNING, "%s: the pixels are read as stored, with their EXPOSURE of %s", r->in->path,
               bl_print_double(factor).text);
    return BL_OK;
}

/* Reads "-Y 480", for one. */
static const char *scan_axis(int64_t *size, bool *rising, const char *text, const char *axis) {
    text += strspn(text, " ");
    *rising = *text == '+';
    text = *text == '+' || *text == '-' ? after(text + 1, axis) : NULL;
    return text ? bl_scan_integer(size, text) : NULL;
}

static bl_status read_size(reader *r, const char *line) {
    int64_t width = 0, height = 0;
    bool rightwards = false;
    if (scan_axis(&width, &rightwards, line, "X"))
        return bl_fail(BL_UNSUPPORTED, "pictures stored column by column are not supported");
    const char *at = scan_axis(&height, &r->upwards, line, "Y");
    if (at) at = scan_axis(&width, &rightwards, at, "X");
    if (at) at += strspn(at, " \r");
    if (!at || *at != '\n')
        return bl_fail(BL_INVALID, "byte %td does not start a size, such as \"-Y 480 +X 640\"",
                       (const uint8_t *)line - r->in->data);
    r->leftwards = !rightwards;
    r->at = (const uint8_t *)at + 1;
    return bl_image_claim(r->in, width, height, 3, BL_COMPONENT_F32,
                          8.0 * (double)width * (double)height / LONGEST_RUN);
}

static bl_status read_header(reader *r) {
    for (const char *line = (const char *)r->at, *end; (end = strchr(line, '\n')); line = end + 1) {
        if (line + (*line == '\r') == end) return read_size(r, end + 1);
        BL_TRY(check_setting(r, line));
    }
    return bl_fail(BL_INVALID, "the header stops before the empty line that ends it");
}

/* One of a row's four bytes: a count above 128 repeats the next byte, and a lower one copies that many. */
static bl_status unpack_plane(reader *r, uint8_t *out, size_t width) {
    for (size_t x = 0; x < width;) {
        if (r->at == r->end) return bl_image_cut_off(r->in);
        bool run = *r->at > 128;
        size_t count = *r->at - (run ? 128 : 0), stored = run ? 1 : count;
        if (!count || count > width - x)
            return bl_fail(BL_INVALID, "byte %td: a run of %zu does not fit its row", r->at - r->in->data,
                           count);
        if (stored > (size_t)(r->end - ++r->at)) return bl_image_cut_off(r->in);
        for (size_t i = 0; i < count; i++) out[4 * x++] = r->at[run ? 0 : i];
        r->at += stored;
    }
    return BL_OK;
}

static bl_status read_row(reader *r, uint8_t *out, size_t width) {
    const uint8_t *at = r->at;
    if (r->end - at < 4) return bl_image_cut_off(r->in);
    if (width >= SHORTEST_PACKED && width <= LONGEST_PACKED && at[0] == 2 && at[1] == 2 && at[2] < 128) {
        if ((size_t)(at[2] << 8 | at[3]) != width)
            return bl_fail(BL_INVALID, "byte %td: a row is not %zu pixels wide", at - r->in->data, width);
        r->at += 4;
        for (int plane = 0; plane < 4; plane++) BL_TRY(unpack_plane(r, out + plane, width));
        return BL_OK;
    }
    for (size_t x = 0; x < width; x++, r->at += 4) {
        if (r->end - r->at < 4) return bl_image_cut_off(r->in);
        if (!memcmp(r->at, "\1\1\1", 3))
            return bl_fail(BL_UNSUPPORTED, "byte %td: the run-length code from before 1991 is not supported",
                           r->at - r->in->data);
        memcpy(out + 4 * x, r->at, 4);
    }
    return BL_OK;
}

static bl_status read_rows(reader *r, uint8_t *bytes) {
    const bl_bitmap *image = r->in->image;
    float scales[256] = {0};
    for (int e = 1; e < 256; e++) scales[e] = ldexpf(1, e - BIAS);
    for (size_t y = 0; y < image->height; y++) {
        BL_TRY(read_row(r, bytes, image->width));
        float *out = bl_bitmap_row(image, r->upwards ? image->height - 1 - y : y);
        for (size_t x = 0; x < image->width; x++) {
            const uint8_t *pixel = bytes + 4 * (r->leftwards ? image->width - 1 - x : x);
            for (int c = 0; c < 3; c++) *out++ = (float)pixel[c] * scales[pixel[3]];
        }
    }
    return BL_OK;
}

bl_status bl_hdr_decode(bl_image_input *in) {
    reader r = {.in = in, .at = in->data, .end = in->data + in->size};
    BL_TRY(read_header(&r));
    uint8_t *bytes = bl_alloc(in->image->width, 4);
    bl_status status = bytes ? read_rows(&r, bytes) : BL_NO_MEMORY;
    bl_free(bytes);
    return status;
}

static void encode_pixel(uint8_t out[4], const float *pixel) {
    float rgb[3], largest = 0;
    for (size_t c = 0; c < 3; c++) {
        rgb[c] = pixel[c] > 0 ? BL_MIN(pixel[c], 0xffp119F) : 0;
        largest = BL_MAX(largest, rgb[c]);
    }
    if (largest < 0x1p-110F) return;
    int exponent = 0;
    if (frexpf(largest, &exponent) * 256 >= 255.5F) exponent++; /* it rounds up to a power of two */
    float scale = ldexpf(256, -exponent);
    for (int c = 0; c < 3; c++) out[c] = (uint8_t)lrintf(rgb[c] * scale);
    out[3] = (uint8_t)(exponent + BIAS - 8);
}

/* Without runs, of which a noisy picture has few. */
bl_status bl_hdr_encode(bl_text *out, const bl_bitmap *image, uint32_t quality) {
    (void)quality;
    size_t count = (size_t)image->width * image->height;
    bl_text_printf(out, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %u +X %u\n", image->height, image->width);
    BL_TRY(BL_RESERVE(out->data, out->capacity, out->size + 4 * count + 1));
    for (size_t i = 0; i < count; i++, out->size += 4)
        encode_pixel((uint8_t *)out->data + out->size, (const float *)image->data + 3 * i);
    return BL_OK;
}
