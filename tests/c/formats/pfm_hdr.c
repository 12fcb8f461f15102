/* PFM and Radiance HDR, against bytes written out from their definitions. */
#include "files.h"

static void check_file(const char *path, const char *bytes, size_t size) {
    bl_text file = {0};
    CHECK_OK(bl_file_read(&file, path));
    CHECK(file.size == size && !memcmp(file.data, bytes, size));
    bl_text_clear(&file);
}

#define ONE_OVER_TWO "Pf\n1 2\n-1\n\0\0\0\x40\0\0\x80\x3f"

TEST(pfm_runs_from_the_bottom_in_either_byte_order) {
    const char *paths[] = {WRITE_LITERAL("little.pfm", ONE_OVER_TWO),
                           WRITE_LITERAL("big.pfm", "Pf\n1 2\n1.0\n\x40\0\0\0\x3f\x80\0\0"),
                           WRITE_LITERAL("scaled.pfm", "Pf\r\n1 2\r\n-2\r\n\0\0\x80\x3f\0\0\0\x3f")};
    for (size_t i = 0; i < BL_COUNT(paths); i++) {
        bl_image *image = read_image(paths[i], false);
        CHECK(image->width == 1 && image->height == 2 && image->channels == 1);
        CHECK_FLOATS(image->pixels, 1, 2);
        CHECK_OK(bl_image_write(image, test_path("out.pfm")));
        check_file(test_path("out.pfm"), ONE_OVER_TWO, sizeof ONE_OVER_TWO - 1);
        bl_image_release(image);
    }
}

#define HDR "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"
#define RUNS \
    "\2\2\0\x08" \
    "\x88\x80" \
    "\2\x40\x20\x86\0" \
    "\x88\0" \
    "\x87\x81\1\x83"

TEST(hdr_runs_are_unpacked) {
    const char *path = WRITE_LITERAL("runs.hdr", HDR "-Y 1 +X 8\n" RUNS);
    bl_image *image = read_image(path, false);
    CHECK_FLOATS(image->pixels, 1, 0.5, 0, 1, 0.25, 0, 1, 0, 0);
    CHECK_FLOATS(image->pixels + 21, 4, 0, 0);
    bl_image_release(image);
    check_robust(try_image, path, 0);
}

TEST(hdr_follows_its_orientation_and_mentions_its_exposure) {
    take_warnings();
    bl_image *image =
        read_image(WRITE_LITERAL("turned.hdr", "#?RGBE\nEXPOSURE=2\n\n+Y 2 -X 2\n"
                                               "\x80\0\0\x81\x80\0\0\x82\xc0\0\0\x82\x80\0\0\x83"),
                   false);
    CHECK_FLOATS(image->pixels, 4, 0, 0, 3, 0, 0, 2, 0, 0, 1, 0, 0);
    CHECK(strstr(take_warnings(), "EXPOSURE of 2"));
    bl_image_release(image);
}

TEST(hdr_rounds_and_clamps_what_it_cannot_hold) {
    static const char wanted[] = HDR "-Y 1 +X 3\n\x80\x40\0\x81\0\0\0\0\xff\0\0\xff";
    float pixels[] = {0.9999F, 0.5F, 0, NAN, -1, 1e-40F, INFINITY, 1, 1};
    CHECK_OK(bl_image_write(&(bl_image){3, 1, 3, .pixels = pixels}, test_path("out.hdr")));
    check_file(test_path("out.hdr"), wanted, sizeof wanted - 1);
}

TEST(bad_pfm_and_hdr_say_why) {
#define CASE(bytes, status, words) {bytes, sizeof(bytes) - 1, status, words}
    static const struct {
        const char *bytes;
        size_t size;
        bl_status status;
        const char *words;
    } cases[] = {
        CASE("PF\n30000 30000\n-1\n", BL_INVALID,
             "promises 30000x30000 pixels, but the file ends at byte 18"),
        CASE("PF\n-1 1\n-1\n", BL_INVALID, "a size of -1x1"),
        CASE("Pf\n1 1\n0\n....", BL_INVALID, "a scale other than zero"),
        CASE("Pf\n1 1\n-1\n............", BL_INVALID, "8 bytes follow"),
        CASE(HDR "-Y 30000 +X 30000\n", BL_INVALID, "promises 30000x30000"),
        CASE(HDR "-Y 1\n", BL_INVALID, "byte 35 does not start a size"),
        CASE(HDR "-Y 1 +X 8\n\2\2\0\x08\x89\0", BL_INVALID, "byte 49: a run of 9"),
        CASE(HDR "-Y 1 +X 9\n" RUNS, BL_INVALID, "byte 45: a row is not 9"),
        CASE(HDR "-Y 1 +X 2\n\x80\0\0\x81\1\1\1\1", BL_UNSUPPORTED, "byte 49: the run-length code"),
        CASE(HDR "+X 1 -Y 1\n....", BL_UNSUPPORTED, "column by column"),
        CASE("#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 1\n....", BL_UNSUPPORTED, "rle_xyze"),
    };
    for (size_t i = 0; i < BL_COUNT(cases); i++)
        CHECK_FAILS(try_in_little_memory(try_image, write_bytes("bad", cases[i].bytes, cases[i].size)),
                    cases[i].status, cases[i].words);
}
