/* EXR, against OpenEXR's own writers and its C++ reader. */
#include "files.h"

#include <ImfCRgbaFile.h>
#include <openexr.h>
#include <stdlib.h>

enum { LEFT = -3, TOP = 5 };

/* Flat, smooth and noisy bands. `spread` halves occur in the noise: over 2^14 changes PIZ's wavelet. */
static ImfRgba *make_halves(int width, int height, int spread) {
    ImfRgba *pixels = calloc((size_t)width * height, sizeof *pixels);
    CHECK(pixels);
    uint64_t seed = 1;
    for (int i = 0; i < width * height; i++) {
        int x = i % width, y = i / width;
        ImfHalf noise = (ImfHalf)(test_random(&seed) % spread), ramp = (ImfHalf)(0x3000 + x + 3 * y);
        pixels[i] = (ImfRgba){x < width / 4 ? 0x3c00 : ramp, noise, (ImfHalf)(0x8000 + noise / 2), 0x3800};
    }
    return pixels;
}

static const char *write_halves(int width, int height, int spread, int method, bool tiled, int channels) {
    const char *path = test_path("halves.exr");
    ImfRgba *pixels = make_halves(width, height, spread);
    const ImfRgba *origin = pixels - LEFT - (ptrdiff_t)TOP * width;
    ImfHeader *header = ImfNewHeader();
    ImfHeaderSetDataWindow(header, LEFT, TOP, LEFT + width - 1, TOP + height - 1);
    ImfHeaderSetDisplayWindow(header, LEFT, TOP, LEFT + width - 1, TOP + height - 1);
    ImfHeaderSetCompression(header, method);
    if (tiled) {
        ImfTiledOutputFile *file = ImfOpenTiledOutputFile(path, header, channels, 32, 20, IMF_ONE_LEVEL, 0);
        CHECK(file && ImfTiledOutputSetFrameBuffer(file, origin, 1, width));
        CHECK(ImfTiledOutputWriteTiles(file, 0, (width - 1) / 32, 0, (height - 1) / 20, 0, 0));
        CHECK(ImfCloseTiledOutputFile(file));
    } else {
        ImfOutputFile *file = ImfOpenOutputFile(path, header, channels);
        CHECK(file && ImfOutputSetFrameBuffer(file, origin, 1, width) && ImfOutputWritePixels(file, height));
        CHECK(ImfCloseOutputFile(file));
    }
    ImfDeleteHeader(header);
    free(pixels);
    return path;
}

static void check_within(const char *path, const bl_image *image, double tolerance) {
    ImfInputFile *file = ImfOpenInputFile(path);
    CHECK(file && image->channels == 4);
    int left = 0, top = 0, right = 0, bottom = 0;
    ImfHeaderDataWindow(ImfInputHeader(file), &left, &top, &right, &bottom);
    CHECK(image->width == (uint32_t)(right - left + 1) && image->height == (uint32_t)(bottom - top + 1));
    size_t count = (size_t)4 * image->width * image->height;
    ImfHalf *halves = calloc(count, sizeof *halves);
    float *wanted = calloc(count, sizeof *wanted), *rounded = calloc(count, sizeof *rounded);
    CHECK(halves && wanted && rounded);
    CHECK(ImfInputSetFrameBuffer(file, (ImfRgba *)halves - left - (ptrdiff_t)top * image->width, 1,
                                 image->width));
    CHECK(ImfInputReadPixels(file, top, bottom) && ImfCloseInputFile(file));
    ImfHalfToFloatArray((int)count, halves, wanted);
    ImfFloatToHalfArray((int)count, image->pixels, halves);
    ImfHalfToFloatArray((int)count, halves, rounded);
    check_near(rounded, wanted, count, tolerance, __LINE__);
    free(halves), free(wanted), free(rounded);
}

static void check_as_openexr_reads(const char *path, const bl_image *image) { check_within(path, image, 0); }

static void check_halves(const char *path) {
    bl_image *image = read_image(path, false);
    CHECK(image->half);
    check_as_openexr_reads(path, image);
    bl_image_release(image);
}

TEST(exr_of_each_compression_reads_as_in_openexr) {
    for (int method = IMF_NO_COMPRESSION; method <= IMF_B44A_COMPRESSION; method++)
        for (int tiled = 0; tiled < 2; tiled++)
            check_halves(write_halves(77, 45, 16, method, tiled, IMF_WRITE_RGBA));
}

TEST(piz_of_any_size_and_range_reads_as_in_openexr) {
    for (int size = 1; size <= 70; size += 1 + size / 8) {
        check_halves(write_halves(size, 37, 2, IMF_PIZ_COMPRESSION, false, IMF_WRITE_RGBA));
        check_halves(write_halves(90, size, 2, IMF_PIZ_COMPRESSION, false, IMF_WRITE_RGBA));
    }
    check_halves(write_halves(1001, 35, 0x7c00, IMF_PIZ_COMPRESSION, false, IMF_WRITE_RGBA));
}

TEST(dwa_reads_as_in_openexr) {
    for (int method = IMF_DWAA_COMPRESSION; method <= IMF_DWAB_COMPRESSION; method++)
        for (int tiled = 0; tiled < 2; tiled++) {
            const char *path = write_halves(77, 45, 0x3c00, method, tiled, IMF_WRITE_RGBA);
            bl_image *image = read_image(path, false);
            check_within(path, image, 2e-3); /* the transform's last bit is any library's own */
            bl_image_release(image);
        }
    check_robust(try_image, write_halves(40, 20, 16, IMF_DWAA_COMPRESSION, false, IMF_WRITE_RGBA), 0);
}

TEST(openexr_reads_what_we_write) {
    bl_image *image = random_image(33, 9, 4, 1);
    image->pixels[0] = 1e-6F;
    image->pixels[1] = -1e6F;
    for (int half = 0; half < 2; half++) {
        image->half = half;
        CHECK_OK(bl_image_write(image, test_path("ours.exr")));
        check_as_openexr_reads(test_path("ours.exr"), image);
        bl_image *back = read_image(test_path("ours.exr"), false);
        CHECK(back->half == half);
        bl_image_release(back);
    }
    bl_image_release(image);
}

TEST(halves_that_overflow_are_warned_of) {
    bl_image image = {3, 1, 1, .pixels = (float[]){65519, 65520, -1e9f}};
    take_warnings();
    CHECK_OK(bl_image_write(&image, test_path("bright.exr")));
    assert_string_equal(take_warnings(), "");
    image.half = true;
    CHECK_OK(bl_image_write(&image, test_path("bright.exr")));
    CHECK(strstr(take_warnings(), "2 values are infinite"));
}

TEST(compressed_exr_survives_damage) {
    for (int method = IMF_RLE_COMPRESSION; method <= IMF_B44A_COMPRESSION; method++)
        check_robust(try_image, write_halves(40, 34, 2, method, method % 2 == 1, IMF_WRITE_RGB), 0);
}

TEST(exr_larger_than_its_file_is_refused) {
    bl_text file = {0};
    CHECK_OK(bl_file_read(&file, write_halves(4, 4, 4, IMF_ZIP_COMPRESSION, false, IMF_WRITE_RGB)));
    char *window = memmem(file.data, file.size, "dataWindow\0box2i", 17);
    CHECK(window);
    memcpy(window + 21, (int32_t[]){1, 1, 30000, 30000}, 16);
    CHECK_FAILS(try_in_little_memory(try_image, write_and_clear("large.exr", &file)), BL_INVALID,
                "promises 30000x30000");
}

TEST(exr_whose_chunks_do_not_fit_its_window_is_refused) {
    for (int method = IMF_NO_COMPRESSION; method <= IMF_B44A_COMPRESSION; method++)
        for (int width = 32; width <= 48; width += 16) {
            bl_text file = {0};
            CHECK_OK(bl_file_read(&file, write_halves(40, 32, 1, method, false, IMF_WRITE_RGB)));
            char *window = memmem(file.data, file.size, "dataWindow\0box2i", 17);
            CHECK(window);
            memcpy(window + 29, &(int32_t){LEFT + width - 1}, 4);
            bl_status status = try_image(write_and_clear("misfit.exr", &file));
            if (status != BL_INVALID) FAIL("method %d at width %d gave status %d", method, width, status);
        }
}

enum { WIDTH = 70, HEIGHT = 30 };

static float value_at(int channel, int pixel) { return (float)channel + 1 + (float)(pixel % 7) / 3; }

/* In PIZ. `names` are in alphabetical order, and end with NULL. */
static const char *write_named(const char *const *names, exr_pixel_type_t type,
                               const exr_attr_chromaticities_t *primaries) {
    static float planes[6][WIDTH * HEIGHT];
    const char *path = test_path("named.exr");
    exr_context_t exr = NULL;
    int part = 0;
    CHECK(!exr_start_write(&exr, path, EXR_WRITE_FILE_DIRECTLY, NULL));
    CHECK(!exr_add_part(exr, NULL, EXR_STORAGE_SCANLINE, &part));
    CHECK(!exr_initialize_required_attr_simple(exr, part, WIDTH, HEIGHT, EXR_COMPRESSION_PIZ));
    for (int c = 0; names[c]; c++) CHECK(!exr_add_channel(exr, part, names[c], type, 0, 1, 1));
    if (primaries) CHECK(!exr_attr_set_chromaticities(exr, part, "chromaticities", primaries));
    exr_chunk_info_t chunk;
    exr_encode_pipeline_t pipeline = {0};
    CHECK(!exr_write_header(exr) && !exr_write_scanline_chunk_info(exr, part, 0, &chunk));
    CHECK(!exr_encoding_initialize(exr, part, &chunk, &pipeline));
    for (int c = 0; names[c]; c++) {
        for (int i = 0; i < WIDTH * HEIGHT; i++) planes[c][i] = value_at(c, i);
        pipeline.channels[c].encode_from_ptr = (const uint8_t *)planes[c];
        pipeline.channels[c].user_pixel_stride = sizeof(float);
        pipeline.channels[c].user_line_stride = WIDTH * sizeof(float);
    }
    CHECK(!exr_encoding_choose_default_routines(exr, part, &pipeline) &&
          !exr_encoding_run(exr, part, &pipeline));
    CHECK(!exr_encoding_destroy(exr, &pipeline) && !exr_finish(&exr));
    return path;
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

TEST(the_picture_is_found_among_the_channels) {
    const struct {
        const char *const *names;
        uint32_t count;
        int sources[4];
        const char *warning;
    } cases[] = {{NAMES("A", "B", "G", "R", "Z", "n.X"), 4, {3, 2, 1, 0}, "only 4 of its 6 channels"},
                 {NAMES("view.b", "view.g", "view.r"), 3, {2, 1, 0}, NULL},
                 {NAMES("A", "Y"), 2, {1, 0}, NULL},
                 {NAMES("depth"), 1, {0}, NULL}};
    for (size_t i = 0; i < BL_COUNT(cases); i++) {
        take_warnings();
        bl_image *image = read_image(write_named(cases[i].names, EXR_PIXEL_FLOAT, NULL), false);
        const char *warnings = take_warnings();
        CHECK(cases[i].warning ? strstr(warnings, cases[i].warning) != NULL : !warnings[0]);
        CHECK(image->channels == cases[i].count && !image->half);
        for (uint32_t j = 0; j < WIDTH * HEIGHT * image->channels; j++)
            CHECK(image->pixels[j] == value_at(cases[i].sources[j % image->channels], j / image->channels));
        bl_image_release(image);
    }
}

TEST(other_colour_spaces_become_srgb) {
    /* XYZ = (1, 2, 3) by the matrix of IEC 61966-2-1, and (3, 2, 1) with sRGB's red and blue exchanged. */
    bl_image *image = read_image(write_named(NAMES("X", "Y", "Z"), EXR_PIXEL_FLOAT, NULL), false);
    check_near(image->pixels, (float[]){-1.3296, 2.9072, 2.8187}, 3, 2e-3, __LINE__);
    bl_image_release(image);
    const exr_attr_chromaticities_t exchanged = {0.15, 0.06, 0.3, 0.6, 0.64, 0.33, 0.3127, 0.329};
    image = read_image(write_named(NAMES("B", "G", "R"), EXR_PIXEL_FLOAT, &exchanged), false);
    CHECK_FLOATS(image->pixels, 1, 2, 3);
    bl_image_release(image);
}

TEST(exr_without_a_picture_is_refused_by_name) {
    CHECK_FAILS(try_image(write_named(NAMES("a.R", "b.G", "b.R"), EXR_PIXEL_FLOAT, NULL)), BL_UNSUPPORTED,
                "named.exr: of its 3 channels, \"a.R\" to \"b.G\"");
    CHECK_FAILS(try_image(write_named(NAMES("id"), EXR_PIXEL_UINT, NULL)), BL_UNSUPPORTED,
                "\"id\" holds integers");
    CHECK_FAILS(try_image(write_named(NAMES("BY", "Y"), EXR_PIXEL_FLOAT, NULL)), BL_UNSUPPORTED, "chroma");
}
