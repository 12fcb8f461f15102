/* PNG, through libpng. It expects its error handler to jump, so everything here runs under bl_protect. */
#include "formats/image_codec.h"

#include "base/memory.h"
#include "formats/exif.h"

#include <math.h>
#include <png.h>
#include <string.h>
#include <zlib.h>

typedef struct job {
    png_structp png;
    png_infop info;
    bool out_of_memory;
    bl_image_input *in; /* for reading */
    size_t offset;
    bl_text *out; /* for writing */
    const bl_bitmap *image;
} job;

static void *allocate(png_structp png, size_t size) {
    void *memory = bl_alloc(size, 1);
    if (!memory) ((job *)png_get_mem_ptr(png))->out_of_memory = true;
    return memory;
}

static void release(png_structp png, void *memory) { (void)png, bl_free(memory); }

static void on_error(png_structp png, const char *message) {
    const job *j = png_get_error_ptr(png);
    if (j->out_of_memory) bl_rethrow(bl_fail_no_memory());
    if (!j->in) bl_throw(BL_UNSUPPORTED, "%s", message);
    bl_throw(BL_INVALID, "the PNG is corrupt before byte %zu: %s", j->offset, message);
}

/* These concern chunks that we do not use, such as colour profiles. */
static void on_warning(png_structp png, const char *message) {
    const job *j = png_get_error_ptr(png);
    if (j->in) bl_log(BL_LOG_DEBUG, "%s: %s", j->in->path, message);
}

static void *need(void *memory) {
    if (!memory) bl_rethrow(bl_fail_no_memory());
    return memory;
}

static void on_read(png_structp png, uint8_t *out, size_t size) {
    job *j = png_get_io_ptr(png);
    if (size > j->in->size - j->offset) bl_rethrow(bl_image_cut_off(j->in));
    memcpy(out, j->in->data + j->offset, size);
    j->offset += size;
}

/* Leaves libpng set to give 8 or 16 bits a channel, and returns the number of passes. */
static int read_header(job *j) {
    png_read_info(j->png, j->info);
    uint32_t width = png_get_image_width(j->png, j->info), height = png_get_image_height(j->png, j->info);
    double least = (double)png_get_rowbytes(j->png, j->info) * height / BL_BEST_DEFLATE_RATIO, gamma = 0;
    if (!j->in->raw && png_get_gAMA(j->png, j->info, &gamma) && fabs(gamma - 1 / 2.2) > 0.02)
        bl_log(BL_LOG_WARNING, "%s: it is read as sRGB, though it declares a gamma of %.2f", j->in->path,
               1 / gamma);
    png_set_expand(j->png);
    png_set_swap(j->png);
    int passes = png_set_interlace_handling(j->png);
    png_read_update_info(j->png, j->info);
    bl_component type = png_get_bit_depth(j->png, j->info) == 16 ? BL_COMPONENT_U16 : BL_COMPONENT_U8;
    bl_must(bl_image_claim(j->in, width, height, png_get_channels(j->png, j->info), type, least));
    return passes;
}

static void read_notes(const job *j) {
    png_textp texts = NULL;
    bl_bitmap *image = j->in->image;
    bl_arena *arena = bl_bitmap_arena(image);
    size_t count = png_get_text(j->png, j->info, &texts, NULL);
    bl_note *notes = count ? BL_NEW(arena, bl_note, count) : NULL;
    for (size_t i = 0; i < count; i++)
        notes[i] = (bl_note){.name = bl_arena_format(arena, "%s", texts[i].key),
                             .text = bl_arena_format(arena, "%s", texts[i].text)};
    image->notes = notes;
    image->note_count = count;
}

static void warn_of_turn(const job *j) {
    uint32_t size = 0;
    uint8_t *exif = NULL;
    if (!j->in->as_stored && png_get_eXIf_1(j->png, j->info, &size, &exif) &&
        bl_exif_orientation(exif, size) > 1)
        bl_log(BL_LOG_WARNING, "%s: it is read as stored, not turned as its EXIF data asks", j->in->path);
}

static void read_png(void *argument) {
    job *j = argument;
    j->png =
        need(png_create_read_struct_2(PNG_LIBPNG_VER_STRING, j, on_error, on_warning, j, allocate, release));
    j->info = need(png_create_info_struct(j->png));
    png_set_read_fn(j->png, j, on_read);
    png_set_crc_action(j->png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT); /* or a damaged tRNS would vanish */
    int passes = read_header(j);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < j->in->image->height; y++)
            png_read_row(j->png, bl_bitmap_row(j->in->image, y), NULL);
    png_read_end(j->png, j->info);
    read_notes(j);
    warn_of_turn(j);
}

/* libpng makes room for a chunk before it finds that the file is shorter. */
static bl_status check_lengths(const bl_image_input *in) {
    enum { SIGNATURE = 8, HEAD = 8, CRC = 4 };
    for (size_t at = SIGNATURE; at + HEAD <= in->size && memcmp(in->data + at + 4, "IEND", 4) != 0;) {
        size_t length = png_get_uint_32(in->data + at);
        if (length > in->size - at - HEAD)
            return bl_fail(BL_INVALID,
                           "the chunk at byte %zu promises %zu bytes, but the file ends at byte %zu", at,
                           length, in->size);
        at += HEAD + length + CRC;
    }
    return BL_OK;
}

bl_status bl_png_decode(bl_image_input *in) {
    BL_TRY(check_lengths(in));
    job j = {.in = in};
    bl_status status = bl_protect(read_png, &j);
    png_destroy_read_struct(&j.png, &j.info, NULL);
    return status;
}

static void on_write(png_structp png, uint8_t *bytes, size_t size) {
    bl_text_append(png_get_io_ptr(png), bytes, size);
}

static void on_flush(png_structp png) { (void)png; }

static void write_notes(const job *j) {
    for (size_t i = 0; i < j->image->note_count; i++) {
        const bl_note *note = &j->image->notes[i];
        png_text text = {
            .compression = PNG_ITXT_COMPRESSION_NONE, .key = (char *)note->name, .text = (char *)note->text};
        if (note->type == BL_NOTE_TEXT) png_set_text(j->png, j->info, &text, 1);
    }
}

static void write_png(void *argument) {
    static const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGBA};
    job *j = argument;
    const bl_bitmap *image = j->image;
    j->png =
        need(png_create_write_struct_2(PNG_LIBPNG_VER_STRING, j, on_error, on_warning, j, allocate, release));
    j->info = need(png_create_info_struct(j->png));
    png_set_write_fn(j->png, j->out, on_write, on_flush);
    png_set_IHDR(j->png, j->info, image->width, image->height, 8 * (int)bl_component_size(image->component),
                 types[image->channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    write_notes(j);
    if (image->srgb) png_set_sRGB(j->png, j->info, PNG_sRGB_INTENT_PERCEPTUAL);
    /* Noise has no repeats worth a search, nor rows that differ enough to try each filter. */
    png_set_filter(j->png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_strategy(j->png, Z_RLE);
    png_write_info(j->png, j->info);
    png_set_swap(j->png);
    for (size_t y = 0; y < image->height; y++) png_write_row(j->png, bl_bitmap_row(image, y));
    png_write_end(j->png, NULL);
}

bl_status bl_png_encode(bl_text *out, const bl_bitmap *image, uint32_t quality) {
    (void)quality;
    job j = {.out = out, .image = image};
    bl_status status = bl_protect(write_png, &j);
    png_destroy_write_struct(&j.png, &j.info);
    return status;
}
