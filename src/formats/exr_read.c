/* EXR in. The library reads the header and finds each chunk, a band of rows or a tile. */
#include "formats/exr_channels.h"

#include "base/memory.h"
#include "formats/exr_dwa.h"
#include "formats/exr_piz.h"

#include <string.h>

#define IMATH_HALF_NO_LOOKUP_TABLE /* which lives in a C++ library */
#include <half.h>

typedef struct reader {
    exr_context_t exr;
    exr_decode_pipeline_t pipeline;
    bl_piz *piz;
    bl_dwa *dwa;
    bl_image_input *in;
    const exr_attr_chlist_t *channels;
    const uint32_t *places; /* of those in the bitmap */
    bl_component component;
    size_t pixel_size; /* in the file, if no channel is subsampled */
    double mean_size;  /* as it is */
    exr_attr_box2i_t window;
    bool tiled;
    int32_t chunk_width, chunk_height;
} reader;

static int64_t on_size(exr_const_context_t context, void *user) {
    return (void)context, (int64_t)((const reader *)user)->in->size;
}

static int64_t on_read(exr_const_context_t context, void *user, void *out, uint64_t size, uint64_t offset,
                       exr_stream_error_func_ptr_t report) {
    (void)context, (void)report;
    const bl_image_input *in = ((const reader *)user)->in;
    if (offset >= in->size) return 0;
    size = BL_MIN(size, in->size - offset);
    memcpy(out, in->data + offset, size);
    return (int64_t)size;
}

static void open_file(reader *r) {
    exr_context_initializer_t settings = bl_exr_settings(r);
    settings.read_fn = on_read;
    settings.size_fn = on_size;
    settings.flags = EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
    bl_exr_must(exr_start_read(&r->exr, r->in->path, &settings));
    int parts = 0;
    exr_storage_t storage = EXR_STORAGE_SCANLINE;
    bl_exr_must(exr_get_count(r->exr, &parts));
    bl_exr_must(exr_get_storage(r->exr, 0, &storage));
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        bl_throw(BL_UNSUPPORTED, "deep EXR is not supported");
    if (parts > 1) bl_log(BL_LOG_WARNING, "%s: only the first of its %d parts is read", r->in->path, parts);
    r->tiled = storage == EXR_STORAGE_TILED;
}

static size_t size_of(exr_pixel_type_t type) { return type == EXR_PIXEL_HALF ? 2 : 4; }

static void read_channels(reader *r) {
    bl_exr_must(exr_get_channels(r->exr, 0, &r->channels));
    r->component = bl_exr_component(r->exr, r->channels);
    for (int i = 0; i < r->channels->num_channels; i++) {
        const exr_attr_chlist_entry_t *channel = &r->channels->entries[i];
        r->pixel_size += size_of(channel->pixel_type);
        r->mean_size += (double)size_of(channel->pixel_type) / channel->x_sampling / channel->y_sampling;
    }
}

/* More than the method can ever shrink its data by. */
static double best_ratio(exr_compression_t method) {
    if (method == EXR_COMPRESSION_NONE) return 1;
    return BL_BEST_DEFLATE_RATIO * (method >= EXR_COMPRESSION_DWAA ? 128.0 : 2.0);
}

static void read_size(reader *r) {
    exr_attr_box2i_t display;
    exr_compression_t method = EXR_COMPRESSION_NONE;
    bl_exr_must(exr_get_data_window(r->exr, 0, &r->window));
    bl_exr_must(exr_get_display_window(r->exr, 0, &display));
    bl_exr_must(exr_get_compression(r->exr, 0, &method));
    int64_t width = (int64_t)r->window.max.x - r->window.min.x + 1;
    int64_t height = (int64_t)r->window.max.y - r->window.min.y + 1;
    double bytes = (double)width * (double)height * r->mean_size;
    bl_must(bl_image_claim(r->in, width, height, r->channels->num_channels, r->component,
                           bytes / best_ratio(method)));
    if (memcmp(&display, &r->window, sizeof display) != 0)
        bl_log(BL_LOG_WARNING, "%s: its data window is read, which is not its display window", r->in->path);
    r->chunk_width = (int32_t)width;
    bl_exr_must(r->tiled ? exr_get_tile_sizes(r->exr, 0, 0, 0, &r->chunk_width, &r->chunk_height)
                         : exr_get_scanlines_per_chunk(r->exr, 0, &r->chunk_height));
    r->chunk_width = (int32_t)BL_MIN(r->chunk_width, width);
    r->chunk_height = (int32_t)BL_MIN(r->chunk_height, height);
}

/* The library's converters take no stride beyond 2 GiB, and would not see the chunks that bypass it. */
static exr_result_t leave_unpacked(exr_decode_pipeline_t *pipeline) {
    return (void)pipeline, EXR_ERR_SUCCESS;
}

/* The library does not notice blocks left over, as when the header's window is too narrow. B44 keeps floats
 * as they are, and 4×4 halves in 14 bytes, or in 3 if the third byte marks them as all alike. */
static size_t b44_length(const reader *r, const exr_chunk_info_t *chunk) {
    enum { ALIKE = 13 << 2 };
    const uint8_t *bytes = r->in->data + chunk->data_offset;
    size_t at = 0;
    for (int c = 0; c < r->channels->num_channels; c++) {
        bl_exr_plane p = bl_exr_plane_of(&r->channels->entries[c], chunk, chunk->height);
        if (p.size == 4) at += 4 * p.width * p.height;
        else
            for (size_t i = 0; i < (p.width + 3) / 4 * ((p.height + 3) / 4); i++)
                at += at + 2 < chunk->packed_size && bytes[at + 2] >= ALIKE ? 3 : 14;
    }
    return at;
}

static bool has_possible_length(const reader *r, const exr_chunk_info_t *chunk) {
    if (chunk->compression == EXR_COMPRESSION_B44 || chunk->compression == EXR_COMPRESSION_B44A)
        return chunk->packed_size == b44_length(r, chunk);
    return chunk->compression != EXR_COMPRESSION_NONE && chunk->packed_size;
}

static const uint8_t *decompress_piz(reader *r, const exr_chunk_info_t *chunk) {
    if (!r->piz) r->piz = bl_piz_new(r->pixel_size * r->chunk_width * r->chunk_height);
    const uint8_t *rows = bl_piz_decompress(r->piz, r->in->data + chunk->data_offset, chunk, r->channels);
    if (!rows) bl_throw(BL_INVALID, "the chunk at byte %zu is corrupt", (size_t)chunk->data_offset);
    return rows;
}

static const uint8_t *decompress_dwa(reader *r, const exr_chunk_info_t *chunk) {
    if (!r->dwa) r->dwa = bl_dwa_new();
    return bl_dwa_decompress(r->dwa, r->in->data + chunk->data_offset, chunk, r->channels);
}

static const uint8_t *decompress(reader *r, const exr_chunk_info_t *chunk) {
    if (chunk->data_offset > r->in->size || chunk->packed_size > r->in->size - chunk->data_offset)
        bl_rethrow(bl_image_cut_off(r->in));
    /* A chunk that would not shrink is stored as it is. */
    if (chunk->packed_size == chunk->unpacked_size) return r->in->data + chunk->data_offset;
    if (!has_possible_length(r, chunk))
        bl_throw(BL_INVALID, "the chunk at byte %zu has the wrong length", (size_t)chunk->data_offset);
    if (chunk->compression == EXR_COMPRESSION_PIZ) return decompress_piz(r, chunk);
    if (chunk->compression == EXR_COMPRESSION_DWAA || chunk->compression == EXR_COMPRESSION_DWAB)
        return decompress_dwa(r, chunk);
    if (r->pipeline.context) bl_exr_must(exr_decoding_update(r->exr, 0, chunk, &r->pipeline));
    else {
        bl_exr_must(exr_decoding_initialize(r->exr, 0, chunk, &r->pipeline));
        bl_exr_must(exr_decoding_choose_default_routines(r->exr, 0, &r->pipeline));
        r->pipeline.unpack_and_convert_fn = leave_unpacked;
    }
    bl_exr_must(exr_decoding_run(r->exr, 0, &r->pipeline));
    return r->pipeline.unpacked_buffer;
}

static float as_float(const uint8_t *bytes, exr_pixel_type_t type) {
    uint32_t bits = 0;
    memcpy(&bits, bytes, size_of(type));
    return type == EXR_PIXEL_HALF ? imath_half_to_float((uint16_t)bits) : (float)bits;
}

/* One channel of a row, into every `step`th component. */
static void place_channel(uint8_t *out, size_t step, bl_component component, const uint8_t *bytes,
                          exr_pixel_type_t type, size_t count) {
    if (component == BL_COMPONENT_F16)
        for (size_t i = 0; i < count; i++) memcpy(out + 2 * i * step, bytes + 2 * i, 2);
    else if (component == BL_COMPONENT_U32 || type == EXR_PIXEL_FLOAT)
        for (size_t i = 0; i < count; i++) memcpy(out + 4 * i * step, bytes + 4 * i, 4);
    else
        for (size_t i = 0; i < count; i++)
            ((float *)out)[i * step] = as_float(bytes + i * size_of(type), type);
}

static size_t unpacked_size(const reader *r, const exr_chunk_info_t *chunk) {
    size_t size = 0;
    for (int c = 0; c < r->channels->num_channels; c++) {
        bl_exr_plane p = bl_exr_plane_of(&r->channels->entries[c], chunk, chunk->height);
        size += p.width * p.height * p.size;
    }
    return size;
}

static void read_chunk(reader *r, int32_t x, int32_t y) {
    const bl_bitmap *image = r->in->image;
    exr_chunk_info_t chunk = {0};
    bl_exr_must(
        r->tiled ? exr_read_tile_chunk_info(r->exr, 0, x / r->chunk_width, y / r->chunk_height, 0, 0, &chunk)
                 : exr_read_scanline_chunk_info(r->exr, 0, r->window.min.y + y, &chunk));
    size_t width = BL_MIN((uint32_t)r->chunk_width, image->width - x);
    size_t height = BL_MIN((uint32_t)r->chunk_height, image->height - y);
    if ((size_t)chunk.width != width || (size_t)chunk.height != height ||
        chunk.unpacked_size != unpacked_size(r, &chunk))
        bl_throw(BL_INVALID, "the chunk at byte %zu has the wrong size", (size_t)chunk.data_offset);
    const uint8_t *bytes = decompress(r, &chunk);
    for (size_t row = 0; row < height; row++) { /* each is one channel after another */
        uint8_t *out = (uint8_t *)bl_bitmap_row(image, y + row) + x * bl_bitmap_pixel_size(image);
        for (uint32_t c = 0; c < image->channels; c++) {
            const exr_attr_chlist_entry_t *channel = &r->channels->entries[c];
            if (!bl_exr_has_row(channel, &chunk, (int32_t)row)) continue;
            size_t step = channel->x_sampling;
            place_channel(out + r->places[c] * bl_component_size(r->component), image->channels * step,
                          r->component, bytes, channel->pixel_type, width / step);
            bytes += width / step * size_of(channel->pixel_type);
        }
    }
}

static void read_exr(void *argument) {
    reader *r = argument;
    open_file(r);
    read_channels(r);
    read_size(r);
    bl_bitmap *image = r->in->image;
    image->premultiplied = true;
    r->places = bl_exr_order(image, r->channels);
    bl_exr_read_notes(image, r->exr);
    for (int32_t y = 0; y < (int32_t)image->height; y += r->chunk_height)
        for (int32_t x = 0; x < (int32_t)image->width; x += r->chunk_width) read_chunk(r, x, y);
    bl_exr_fill_gaps(image, r->channels, r->places);
    bl_exr_convert_colours(image, r->exr, r->channels);
}

bl_status bl_exr_decode(bl_image_input *in) {
    reader r = {.in = in};
    bl_status status = bl_protect(read_exr, &r);
    if (r.pipeline.context) exr_decoding_destroy(r.exr, &r.pipeline);
    if (r.exr) exr_finish(&r.exr);
    bl_free(r.piz);
    bl_dwa_free(r.dwa);
    return status;
}
