/* EXR out, as plain rows: a noisy render shrinks too little to repay the time that compressing takes. */
#include "formats/exr.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

typedef struct writer {
    exr_context_t exr;
    bl_text *out;
    const bl_image *image;
    void *row;
} writer;

static int64_t on_write(exr_const_context_t context, void *user, const void *bytes, uint64_t size,
                        uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)context, (void)report;
    bl_text *out = user;
    if (out->status == BL_OK) out->status = BL_RESERVE(out->data, out->capacity, offset + size + 1);
    if (out->status != BL_OK) return -1;
    memcpy(out->data + offset, bytes, size);
    out->size = BL_MAX(out->size, offset + size);
    return (int64_t)size;
}

static void write_header(writer *w) {
    static const char *const names[][4] = {{"Y"}, {"Y", "A"}, {"R", "G", "B"}, {"R", "G", "B", "A"}};
    const bl_image *image = w->image;
    exr_context_initializer_t settings = bl_exr_settings(w->out);
    settings.write_fn = on_write;
    int part = 0;
    bl_exr_must(exr_start_write(&w->exr, "picture", EXR_WRITE_FILE_DIRECTLY, &settings));
    bl_exr_must(exr_add_part(w->exr, NULL, EXR_STORAGE_SCANLINE, &part));
    bl_exr_must(exr_initialize_required_attr_simple(w->exr, part, (int32_t)image->width,
                                                    (int32_t)image->height, EXR_COMPRESSION_NONE));
    for (uint32_t c = 0; c < image->channels; c++)
        bl_exr_must(exr_add_channel(w->exr, part, names[image->channels - 1][c],
                                    image->half ? EXR_PIXEL_HALF : EXR_PIXEL_FLOAT,
                                    EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1));
    bl_exr_must(exr_write_header(w->exr));
}

/* A row holds one channel after another in alphabetical order, which is the reverse of ours. */
static void pack_row(void *out, const bl_image *image, const float *row) {
    uint16_t *halves = out;
    float *floats = out;
    size_t width = image->width, step = image->channels;
    for (size_t c = step; c--;)
        if (image->half)
            for (size_t x = 0; x < width; x++) *halves++ = imath_float_to_half(row[x * step + c]);
        else
            for (size_t x = 0; x < width; x++) *floats++ = row[x * step + c];
}

static void write_exr(void *argument) {
    enum { HEADER_ROOM = 1024, ROW_OVERHEAD = 16 };
    writer *w = argument;
    const bl_image *image = w->image;
    size_t size = (size_t)image->width * image->channels * (image->half ? 2 : 4);
    bl_must(BL_RESERVE(w->out->data, w->out->capacity, HEADER_ROOM + (size + ROW_OVERHEAD) * image->height));
    if (!(w->row = bl_alloc(size, 1))) bl_rethrow(BL_NO_MEMORY);
    write_header(w);
    for (uint32_t y = 0; y < image->height; y++) {
        pack_row(w->row, image, bl_image_row(image, y));
        bl_exr_must(exr_write_scanline_chunk(w->exr, 0, (int)y, w->row, size));
    }
    bl_exr_must(exr_finish(&w->exr));
}

static void warn_of_overflow(const bl_image *image) {
    size_t count = 0, values = image->half ? (size_t)image->width * image->height * image->channels : 0;
    for (size_t i = 0; i < values; i++)
        count += fabsf(image->pixels[i]) >= 65520; /* it rounds up from there */
    if (count)
        bl_log(BL_LOG_WARNING,
               "%zu values are infinite as 16-bit floats; a film's component_format can be \"float32\"",
               count);
}

bl_status bl_exr_encode(bl_text *out, const bl_image *image) {
    writer w = {.out = out, .image = image};
    warn_of_overflow(image);
    bl_status status = bl_protect(write_exr, &w);
    if (w.exr) exr_finish(&w.exr);
    bl_free(w.row);
    return status;
}
