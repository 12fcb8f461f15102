/* JPEG, through libjpeg. It expects its error handler to jump, so everything here runs under bl_protect.
 * Its working memory comes from malloc, as it takes no allocator. */
#include "formats/image_codec.h"

#include "formats/exif.h"

#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

enum { QUALITY = 98, EXIF_MARKER = JPEG_APP0 + 1, FREE_PIXELS = 1 << 24 };

/* From the stored picture to the upright one: either axis may run backwards, and then the two change places.
 */
typedef struct turn {
    bool leftwards, upwards, swapped;
} turn;

typedef struct reader {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    bl_image_input *in;
    turn turn;
} reader;

static void on_error(j_common_ptr jpeg) {
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    int code = jpeg->err->msg_code;
    if (code == JERR_OUT_OF_MEMORY) bl_rethrow(bl_fail_no_memory());
    if (!jpeg->is_decompressor || code == JERR_BAD_PRECISION || code == JERR_SOF_UNSUPPORTED)
        bl_throw(BL_UNSUPPORTED, "%s", message);
    const reader *r = (const reader *)jpeg;
    if (code == JWRN_JPEG_EOF) bl_rethrow(bl_image_cut_off(r->in));
    bl_throw(BL_INVALID, "before byte %zu: %s", r->in->size - r->jpeg.src->bytes_in_buffer, message);
}

/* After most of its warnings libjpeg would make up the pixels that it lacks. */
static void on_message(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    if (level >= 0 || code == JWRN_JFIF_MAJOR) return;
    if (code != JWRN_EXTRANEOUS_DATA && code != JWRN_NOT_SEQUENTIAL) on_error(jpeg);
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    bl_log(BL_LOG_WARNING, "%s: %s", ((const reader *)jpeg)->in->path, message);
}

static struct jpeg_error_mgr *throwing(struct jpeg_error_mgr *errors) {
    jpeg_std_error(errors);
    errors->error_exit = on_error;
    errors->emit_message = on_message;
    return errors;
}

static size_t orientation_in(jpeg_saved_marker_ptr marker) {
    if (marker->data_length < 6 || memcmp(marker->data, "Exif\0", 6) != 0) return 0;
    return bl_exif_orientation(marker->data + 6, marker->data_length - 6);
}

static turn turn_of(const reader *r) {
    static const turn turns[] = {{0},       {0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0},
                                 {0, 0, 1}, {0, 1, 1}, {1, 1, 1}, {1, 0, 1}};
    for (jpeg_saved_marker_ptr marker = r->jpeg.marker_list; marker && !r->in->as_stored;
         marker = marker->next) {
        size_t orientation = orientation_in(marker);
        if (orientation && orientation < BL_COUNT(turns)) return turns[orientation];
    }
    return turns[0];
}

static void read_header(reader *r) {
    j_decompress_ptr jpeg = &r->jpeg;
    jpeg_save_markers(jpeg, EXIF_MARKER, 0xffff);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->num_components != 1 && jpeg->num_components != 3)
        bl_throw(BL_UNSUPPORTED, "a JPEG of %d channels, such as CMYK, is not supported",
                 jpeg->num_components);
    r->turn = turn_of(r);
    uint32_t size[] = {jpeg->image_width, jpeg->image_height};
    /* A Huffman code spends at least a bit on each block of 8×8. An arithmetic one can spend next to nothing,
     * and is allowed that for only so many pixels. */
    double pixels = (double)jpeg->image_width * jpeg->image_height;
    double least = BL_MAX(pixels - (jpeg->arith_code ? FREE_PIXELS : 0), 0) / (64 * 8);
    bl_must(bl_image_claim(r->in, size[r->turn.swapped], size[!r->turn.swapped], jpeg->num_components,
                           BL_COMPONENT_U8, least));
}

static void place_row(const reader *r, const uint8_t *row, size_t stored_y) {
    const bl_bitmap *image = r->in->image;
    size_t width = r->jpeg.image_width, size = image->channels;
    size_t y = r->turn.upwards ? r->jpeg.image_height - 1 - stored_y : stored_y;
    if (!r->turn.leftwards && !r->turn.swapped) {
        memcpy(bl_bitmap_row(image, y), row, width * size);
        return;
    }
    for (size_t i = 0; i < width; i++) {
        size_t x = r->turn.leftwards ? width - 1 - i : i;
        size_t pixel = r->turn.swapped ? x * image->width + y : y * width + x;
        memcpy((uint8_t *)image->data + pixel * size, row + i * size, size);
    }
}

static void read_jpeg(void *argument) {
    reader *r = argument;
    jpeg_create_decompress(&r->jpeg);
    jpeg_mem_src(&r->jpeg, r->in->data, r->in->size);
    read_header(r);
    jpeg_start_decompress(&r->jpeg);
    JSAMPARRAY row = r->jpeg.mem->alloc_sarray((j_common_ptr)&r->jpeg, JPOOL_IMAGE,
                                               r->jpeg.image_width * r->in->image->channels, 1);
    for (size_t y = 0; y < r->jpeg.image_height; y++) {
        jpeg_read_scanlines(&r->jpeg, row, 1);
        place_row(r, *row, y);
    }
    jpeg_finish_decompress(&r->jpeg);
}

bl_status bl_jpeg_decode(bl_image_input *in) {
    reader r = {.in = in};
    r.jpeg.err = throwing(&r.errors);
    bl_status status = bl_protect(read_jpeg, &r);
    jpeg_destroy_decompress(&r.jpeg);
    return status;
}

typedef struct writer {
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_destination_mgr sink;
    uint8_t buffer[4096];
    bl_text *out;
    const bl_bitmap *image;
    int quality;
} writer;

static void on_start(j_compress_ptr jpeg) {
    writer *w = (writer *)jpeg;
    w->sink.next_output_byte = w->buffer;
    w->sink.free_in_buffer = sizeof w->buffer;
}

static boolean on_full(j_compress_ptr jpeg) {
    writer *w = (writer *)jpeg;
    bl_text_append(w->out, w->buffer, sizeof w->buffer);
    on_start(jpeg);
    return TRUE;
}

static void on_end(j_compress_ptr jpeg) {
    writer *w = (writer *)jpeg;
    bl_text_append(w->out, w->buffer, sizeof w->buffer - w->sink.free_in_buffer);
}

static void write_jpeg(void *argument) {
    writer *w = argument;
    j_compress_ptr jpeg = &w->jpeg;
    const bl_bitmap *image = w->image;
    jpeg_create_compress(jpeg);
    jpeg->dest = &w->sink;
    jpeg->image_width = image->width;
    jpeg->image_height = image->height;
    jpeg->input_components = (int)image->channels;
    jpeg->in_color_space = image->channels == 3 ? JCS_RGB : JCS_GRAYSCALE;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, w->quality, TRUE);
    jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1; /* colour at full resolution */
    jpeg_start_compress(jpeg, TRUE);
    for (size_t y = 0; y < image->height; y++)
        jpeg_write_scanlines(jpeg, (uint8_t *[]){bl_bitmap_row(image, y)}, 1);
    jpeg_finish_compress(jpeg);
}

bl_status bl_jpeg_encode(bl_text *out, const bl_bitmap *image, uint32_t quality) {
    writer w = {
        .sink = {.init_destination = on_start, .empty_output_buffer = on_full, .term_destination = on_end},
        .out = out,
        .image = image,
        .quality = quality ? (int)BL_MIN(quality, 100) : QUALITY};
    w.jpeg.err = throwing(&w.errors);
    bl_status status = bl_protect(write_jpeg, &w);
    jpeg_destroy_compress(&w.jpeg);
    return status;
}
