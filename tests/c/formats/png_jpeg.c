/* PNG, put together here chunk by chunk, and JPEG as libjpeg writes it. */
#include "files.h"

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include <jpeglib.h>

enum { GREY = 0, RGB = 2, PALETTE = 3, GREY_ALPHA = 4 };

static void put_chunk(bl_text *png, const char *type, const void *bytes, uint32_t size) {
    PUT(png, uint32_t, __builtin_bswap32(size));
    bl_text_append(png, type, 4);
    bl_text_append(png, bytes, size);
    PUT(png, uint32_t, __builtin_bswap32(crc32(0, (uint8_t *)png->data + png->size - size - 4, size + 4)));
}

static bl_text start_png(uint32_t width, uint32_t height, uint8_t depth, uint8_t type, bool interlaced) {
    bl_text png = {0}, header = {0};
    bl_text_printf(&png, "\x89PNG\r\n\x1a\n");
    PUT(&header, uint32_t, __builtin_bswap32(width), __builtin_bswap32(height));
    PUT(&header, uint8_t, depth, type, 0, 0, interlaced);
    put_chunk(&png, "IHDR", header.data, header.size);
    bl_text_clear(&header);
    return png;
}

/* Each row starts with its filter, 0. */
static const char *finish_png(bl_text *png, const char *rows, size_t size) {
    uint8_t packed[256];
    uLongf length = sizeof packed;
    CHECK(compress(packed, &length, (const uint8_t *)rows, size) == Z_OK);
    put_chunk(png, "IDAT", packed, length);
    put_chunk(png, "IEND", "", 0);
    return write_and_clear("made.png", png);
}

TEST(png_of_16_bits_has_srgb_colour_and_linear_alpha) {
    bl_text png = start_png(1, 1, 16, GREY_ALPHA, false);
    const char *path = finish_png(&png, "\0\x80\x01\x40\x02", 5);
    bl_image *image = read_image(path, false), *raw = read_image(path, true);
    CHECK(image->channels == 2);
    CHECK_FLOATS(image->pixels, srgb_decoded(0x8001 / 65535.0), 0x4002 / 65535.0);
    CHECK_FLOATS(raw->pixels, 0x8001 / 65535.0, 0x4002 / 65535.0);
    bl_image_release(image);
    bl_image_release(raw);
}

TEST(png_palettes_and_their_transparency_are_expanded) {
    bl_text png = start_png(2, 1, 1, PALETTE, false);
    put_chunk(&png, "PLTE", "\xff\0\0\0\x80\xff", 6);
    put_chunk(&png, "tRNS", "\x33", 1);
    const char *path = finish_png(&png, "\0\x40", 2);
    bl_image *image = read_image(path, false);
    CHECK(image->channels == 4);
    CHECK_FLOATS(image->pixels, 1, 0, 0, 0.2, 0, srgb_decoded(128 / 255.0), 1, 1);
    bl_image_release(image);
    check_robust(try_image, path, 0);
}

TEST(interlaced_png_is_put_in_order) {
    bl_text png = start_png(2, 2, 8, GREY, true);
    bl_image *image = read_image(finish_png(&png,
                                            "\0\x33"
                                            "\0\x66"
                                            "\0\x99\xcc",
                                            7),
                                 true);
    CHECK_FLOATS(image->pixels, 0.2, 0.4, 0.6, 0.8);
    bl_image_release(image);
}

TEST(png_of_another_gamma_gets_a_warning) {
    bl_text png = start_png(1, 1, 8, GREY, false);
    put_chunk(&png, "gAMA", "\0\x01\x86\xa0", 4);
    take_warnings();
    CHECK_OK(try_image(finish_png(&png, "\0\0", 2)));
    CHECK(strstr(take_warnings(), "a gamma of 1.00"));
}

TEST(png_that_lacks_rows_is_refused) {
    bl_text png = start_png(30000, 30000, 8, RGB, false);
    CHECK_FAILS(try_in_little_memory(try_image, finish_png(&png, "\0\0", 2)), BL_INVALID,
                "promises 30000x30000");
    png = start_png(1, 2, 8, GREY, false);
    CHECK_FAILS(try_image(finish_png(&png, "\0\0", 2)), BL_INVALID,
                "made.png: the PNG is corrupt before byte");
}

TEST(png_with_a_chunk_longer_than_itself_is_refused_in_little_memory) {
    bl_text png = start_png(1, 1, 8, GREY, false);
    bl_text_append(&png, "\x7f\0\0\0tEXt", 8);
    CHECK_FAILS(try_in_little_memory(try_image, finish_png(&png, "\0\0", 2)), BL_INVALID,
                "the chunk at byte 33 promises 2130706432 bytes");
}

TEST(png_gets_the_nearest_code_and_clamps) {
    float pixels[3 * 256 + 3] = {NAN, -INFINITY, INFINITY}, wanted[BL_COUNT(pixels)] = {0, 0, 1};
    for (int code = 0; code < 256; code++)
        for (int i = 0; i < 3; i++) {
            pixels[3 + 3 * code + i] = (float)srgb_decoded((code + 0.499 * (i - 1)) / 255);
            wanted[3 + 3 * code + i] = (float)code / 255;
        }
    CHECK_OK(bl_image_write(&(bl_image){BL_COUNT(pixels), 1, 1, .pixels = pixels}, test_path("codes.png")));
    bl_image *codes = read_image(test_path("codes.png"), true);
    check_near(codes->pixels, wanted, BL_COUNT(wanted), 1e-6, __LINE__);
    bl_image_release(codes);
}

/* 16×16 and progressive, with 50, 100, 150 and 200 in its channels. */
static bl_text make_jpeg(J_COLOR_SPACE space, int channels, const char *exif, unsigned exif_size) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    uint8_t *bytes = NULL, row[16 * 4];
    unsigned long size = 0;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = jpeg.image_height = 16;
    jpeg.input_components = channels;
    jpeg.in_color_space = space;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 100, TRUE);
    jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    if (exif) jpeg_write_marker(&jpeg, JPEG_APP0 + 1, (const uint8_t *)exif, exif_size);
    for (int i = 0; i < 16 * channels; i++) row[i] = (uint8_t)(50 + 50 * (i % channels));
    for (int y = 0; y < 16; y++) jpeg_write_scanlines(&jpeg, (uint8_t *[]){row}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    bl_text file = {0};
    bl_text_append(&file, bytes, size);
    free(bytes);
    return file;
}

TEST(progressive_jpeg_is_read_and_survives_damage) {
    static const char turned[] = "Exif\0\0MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0\6\0\0";
    bl_text file = make_jpeg(JCS_RGB, 3, turned, sizeof turned);
    const char *path = write_and_clear("made.jpg", &file);
    bl_image *image = read_image(path, false);
    float wanted[] = {srgb_decoded(50 / 255.0), srgb_decoded(100 / 255.0), srgb_decoded(150 / 255.0)};
    check_near(image->pixels + 3 * 255, wanted, 3, 0.005, __LINE__);
    bl_image_release(image);
    check_robust(try_image, path, 0);
}

TEST(jpeg_in_cmyk_or_larger_than_its_file_is_refused) {
    bl_text file = make_jpeg(JCS_CMYK, 4, NULL, 0);
    CHECK_FAILS(try_image(write_and_clear("made.jpg", &file)), BL_UNSUPPORTED, "CMYK");
    file = make_jpeg(JCS_GRAYSCALE, 1, NULL, 0);
    char *frame = memmem(file.data, file.size, "\xff\xc2", 2);
    CHECK(frame);
    memset(frame + 5, 0x70, 4);
    CHECK_FAILS(try_in_little_memory(try_image, write_and_clear("made.jpg", &file)), BL_INVALID,
                "promises 28784x28784");
    file = make_jpeg(JCS_GRAYSCALE, 1, NULL, 0);
    frame = memmem(file.data, file.size, "\xff\xc2", 2);
    CHECK(frame);
    frame[1] = '\xca'; /* arithmetic coding */
    memset(frame + 5, 0x70, 4);
    CHECK_FAILS(try_in_little_memory(try_image, write_and_clear("made.jpg", &file)), BL_INVALID,
                "promises 28784x28784");
}
