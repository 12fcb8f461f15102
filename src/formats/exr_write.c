/* EXR out, as plain rows: a noisy render shrinks too little to repay the time that compressing takes. */
#include "formats/exr.h"

#include "base/memory.h"

#include <string.h>

typedef struct writer {
    exr_context_t exr;
    bl_text *out;
    const bl_bitmap *image;
    uint32_t *order; /* of the bitmap's channels in the file, which sorts them by name */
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

static exr_pixel_type_t type_of(bl_component component) {
    return component == BL_COMPONENT_F16   ? EXR_PIXEL_HALF
           : component == BL_COMPONENT_U32 ? EXR_PIXEL_UINT
                                           : EXR_PIXEL_FLOAT;
}

static void write_header(writer *w) {
    const bl_bitmap *image = w->image;
    exr_context_initializer_t settings = bl_exr_settings(w->out);
    settings.write_fn = on_write;
    int part = 0;
    bl_exr_must(exr_start_write(&w->exr, "picture", EXR_WRITE_FILE_DIRECTLY, &settings));
    bl_exr_must(exr_add_part(w->exr, NULL, EXR_STORAGE_SCANLINE, &part));
    bl_exr_must(exr_initialize_required_attr_simple(w->exr, part, (int32_t)image->width,
                                                    (int32_t)image->height, EXR_COMPRESSION_NONE));
    for (uint32_t c = 0; c < image->channels; c++)
        bl_exr_must(exr_add_channel(w->exr, part, bl_bitmap_name(image, c), type_of(image->component),
                                    EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1));
    bl_exr_write_notes(w->exr, image);
    bl_exr_must(exr_write_header(w->exr));
}

static void find_order(const writer *w) {
    const bl_bitmap *image = w->image;
    for (uint32_t c = 0; c < image->channels; c++) {
        uint32_t place = 0;
        for (uint32_t other = 0; other < image->channels; other++)
            place += strcmp(bl_bitmap_name(image, other), bl_bitmap_name(image, c)) < 0;
        w->order[place] = c;
    }
}

/* A row holds one channel after another. */
static void pack_row(const writer *w, const uint8_t *row) {
    uint8_t *out = w->row;
    size_t width = w->image->width, step = bl_bitmap_pixel_size(w->image), size = step / w->image->channels;
    for (uint32_t c = 0; c < w->image->channels; c++, out += width * size) {
        const uint8_t *from = row + w->order[c] * size;
        if (size == 2)
            for (size_t x = 0; x < width; x++) memcpy(out + 2 * x, from + x * step, 2);
        else
            for (size_t x = 0; x < width; x++) memcpy(out + 4 * x, from + x * step, 4);
    }
}

static void write_exr(void *argument) {
    enum { HEADER_ROOM = 1024, ROW_OVERHEAD = 16 };
    writer *w = argument;
    const bl_bitmap *image = w->image;
    size_t size = image->width * bl_bitmap_pixel_size(image);
    bl_must(BL_RESERVE(w->out->data, w->out->capacity, HEADER_ROOM + (size + ROW_OVERHEAD) * image->height));
    if (!(w->row = bl_alloc(size, 1))) bl_rethrow(BL_NO_MEMORY);
    if (!(w->order = BL_ALLOC(uint32_t, image->channels))) bl_rethrow(BL_NO_MEMORY);
    write_header(w);
    find_order(w);
    for (uint32_t y = 0; y < image->height; y++) {
        pack_row(w, bl_bitmap_row(image, y));
        bl_exr_must(exr_write_scanline_chunk(w->exr, 0, (int)y, w->row, size));
    }
    bl_exr_must(exr_finish(&w->exr));
}

bl_status bl_exr_encode(bl_text *out, const bl_bitmap *image, uint32_t quality) {
    (void)quality;
    writer w = {.out = out, .image = image};
    bl_status status = bl_protect(write_exr, &w);
    if (w.exr) exr_finish(&w.exr);
    bl_free(w.order);
    bl_free(w.row);
    return status;
}
