/* What holds for pictures of every format. */
#include "files.h"

#include <stdio.h>
#include <sys/stat.h>

static const struct {
    const char *name;
    double tolerance;
    bool alpha;
} formats[] = {{"a.exr", 0, true},  {"a.png", 0.005, true},      {"a.JPG", 0.08, false},
               {"a.pfm", 0, false}, {"a.hdr", 1.0 / 256, false}, {"a.ppm", 0.005, false}};

TEST(every_format_reads_back_whatever_the_file_is_called) {
    for (size_t f = 0; f < BL_COUNT(formats); f++)
        for (uint32_t channels = 1; channels <= 4; channels++) {
            bl_image *image = random_image(19, 7, channels, f);
            take_warnings();
            CHECK_OK(bl_image_write(image, test_path(formats[f].name)));
            bool dropped = channels % 2 == 0 && !formats[f].alpha;
            CHECK(dropped == (strstr(take_warnings(), "no alpha") != NULL));
            CHECK(!rename(test_path(formats[f].name), test_path("misnamed.png")));
            bl_image *back = read_image(test_path("misnamed.png"), false);
            uint32_t kept = channels - dropped;
            CHECK(back->width == 19 && back->height == 7 && !back->half);
            CHECK(back->channels == (strstr("a.hdr a.ppm", formats[f].name) ? 3 : kept));
            for (size_t i = 0; i < 19 * 7; i++)
                check_near(back->pixels + i * back->channels, image->pixels + i * channels, kept,
                           formats[f].tolerance, __LINE__);
            bl_image_release(image);
            bl_image_release(back);
        }
}

typedef struct writing {
    const bl_image *image;
    const char *name;
} writing;

static bl_status write_over_old(void *user) {
    const writing *w = user;
    const char *path = test_write(w->name, "old");
    bl_status status = bl_image_write(w->image, path);
    struct stat about;
    CHECK(!stat(path, &about) && (about.st_size == 3) == (status != BL_OK));
    return status;
}

TEST(every_format_survives_damage_and_failed_allocations) {
    bl_image *image = random_image(9, 5, 3, 1);
    for (size_t f = 0; f < BL_COUNT(formats); f++) {
        test_fail_each_allocation(write_over_old, &(writing){image, formats[f].name}, 1);
        check_robust(try_image, test_path(formats[f].name), 0);
    }
    bl_image_release(image);
}

TEST(a_picture_too_wide_for_its_format_leaves_the_old_file) {
    bl_image *image = random_image(70000, 1, 1, 1);
    CHECK_FAILS(write_over_old(&(writing){image, "wide.jpg"}), BL_UNSUPPORTED, "wide.jpg: Maximum");
    bl_image_release(image);
}

TEST(other_files_are_refused_by_name) {
    CHECK_FAILS(try_image(test_path("absent.png")), BL_IO, "absent.png");
    CHECK_FAILS(try_image(test_write("a.png", "")), BL_INVALID, "a.png: the file is empty");
    CHECK_FAILS(try_image(test_write("a.png", "<html>")), BL_INVALID, "a.png: it is not an EXR, PNG");
    CHECK_FAILS(try_image(test_write("a.png", "GIF89a")), BL_UNSUPPORTED, "a.png: GIF");
}

TEST(checking_a_path_agrees_with_writing_it) {
    const struct {
        const char *name;
        bl_status status;
        const char *words;
    } cases[] = {{"a.tiff", BL_UNSUPPORTED, "a.tiff: a picture's name ends in .exr"},
                 {"absent/a.exr", BL_IO, "No such file"},
                 {"folder.exr", BL_IO, "Is a directory"},
                 {"plain/a.exr", BL_IO, "Not a directory"}};
    CHECK_OK(bl_make_folders(test_path("folder.exr")));
    test_write("plain", "");
    bl_image *image = random_image(1, 1, 3, 1);
    for (size_t i = 0; i < BL_COUNT(cases); i++) {
        CHECK_FAILS(bl_image_check_path(test_path(cases[i].name)), cases[i].status, cases[i].words);
        CHECK_FAILS(bl_image_write(image, test_path(cases[i].name)), cases[i].status, cases[i].words);
    }
    bl_image_release(image);
    struct stat about;
    CHECK_OK(bl_image_check_path(test_path("new.exr")));
    CHECK(stat(test_path("new.exr"), &about) != 0);
}

TEST(impossible_pictures_are_refused) {
    bl_image *image = NULL;
    CHECK_FAILS(bl_image_new(&image, 0, 1, 3), BL_INVALID, "0x1");
    CHECK_FAILS(bl_image_new(&image, 1, 1, 5), BL_INVALID, "5 channels");
    CHECK_FAILS(bl_image_new(&image, UINT32_MAX, UINT32_MAX, 4), BL_NO_MEMORY, "out of memory");
    CHECK(!image);
}

TEST(bmp_and_tga_survive_damage) {
    uint8_t bmp[70] = {'B', 'M', [10] = 62, [14] = 40, [18] = 2, [22] = 2, [26] = 1, [28] = 8, [62] = 1};
    uint8_t tga[47] = {[2] = 10, [12] = 2, [14] = 2, [16] = 24, [18] = 1, [25] = 129};
    memcpy(tga + 29, "TRUEVISION-XFILE.", 18);
    for (int i = 0; i < 2; i++) {
        const char *path = i ? write_bytes("a.tga", tga, sizeof tga) : write_bytes("a.bmp", bmp, sizeof bmp);
        CHECK_OK(try_image(path));
        check_robust(try_image, path, 0);
    }
}
