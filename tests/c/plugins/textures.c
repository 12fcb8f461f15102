#include "plugins/judge.h"

#include <backlight/image.h>

enum { WIDTH = 5, HEIGHT = 3 };

static bl_spectrum at(const bl_object *texture, float u, float v) {
    return bl_texture_eval(REFER(texture, texture), (bl_hit){.uv = {u, v}});
}

/* On whole texels, where the plugin wraps coordinates. */
static int wrapped(int i, int size, int mode) {
    int twice = (i % (2 * size) + 2 * size) % (2 * size);
    return mode == 0   ? twice % size
           : mode == 1 ? BL_MIN(twice, 2 * size - 1 - twice)
                       : BL_MIN(BL_MAX(i, 0), size - 1);
}

static double reference(const float *pixels, int stride, int mode, bool nearest, double u, double v) {
    double x = u * WIDTH - 0.5, y = v * HEIGHT - 0.5, sum = 0;
    if (nearest) x = round(x), y = round(y);
    for (int j = (int)floor(y); j < floor(y) + 2; j++)
        for (int i = (int)floor(x); i < floor(x) + 2; i++)
            sum += (1 - fabs(x - i)) * (1 - fabs(y - j)) *
                   pixels[(wrapped(j, HEIGHT, mode) * WIDTH + wrapped(i, WIDTH, mode)) * stride];
    return sum;
}

TEST(a_bitmap_filters_and_wraps_in_every_mode) {
    static const char *const modes[] = {"repeat", "mirror", "clamp"};
    float pixels[WIDTH * HEIGHT * 4];
    uint64_t seed = 12;
    for (size_t i = 0; i < BL_COUNT(pixels); i++) pixels[i] = random3(&seed).x;
    for (int n = 0; n < 24; n++) {
        int mode = n % 3, nearest = n / 3 % 2, channels = 1 + n / 6;
        bl_object *bitmap = stage_load("<texture type='bitmap'>%s<string name='wrap_mode' value='%s'/>"
                                       "<string name='filter_type' value='%s'/><transform name='to_uv'>"
                                       "<scale x='6' y='5'/><translate x='-3' y='-2'/></transform></texture>",
                                       stage_picture(WIDTH, HEIGHT, channels, pixels), modes[mode],
                                       nearest ? "nearest" : "bilinear");
        for (int i = 0; i < 300; i++) {
            bl_vec3 u = random3(&seed), got = at(bitmap, u.x, u.y);
            for (int c = 0; c < 3; c++)
                CHECK_NEAR(got[c],
                           reference(pixels + (channels < 3 ? 0 : c), channels, mode, nearest, 6 * u.x - 3,
                                     5 * u.y - 2),
                           1e-5);
        }
        CHECK(isfinite(at(bitmap, NAN, INFINITY).x) && isfinite(at(bitmap, -1e30F, 0.4F - 1e-8F).x));
    }
}

TEST(a_bitmap_of_one_texel_is_one_colour) {
    bl_object *bitmap =
        stage_load("<texture type='bitmap'>%s</texture>", stage_picture(1, 1, 3, (float[]){1, 2, 6}));
    CHECK_NEAR3(at(bitmap, 0.1F, 0.8F), VEC(1, 2, 6), 1e-6);
    CHECK(bitmap->mean == 3);
}

TEST(raw_keeps_a_files_own_values) {
    const char *path = test_path("grey.png");
    CHECK_OK(bl_image_write(&(bl_image){1, 1, 1, false, &(float){0.2159F}}, path)); /* 128 in sRGB */
    for (int raw = 0; raw < 2; raw++) {
        bl_object *bitmap = stage_load("<texture type='bitmap'><string name='filename' value='%s'/>"
                                       "<boolean name='raw' value='%s'/></texture>",
                                       path, raw ? "true" : "false");
        CHECK_NEAR3(at(bitmap, 0, 0), raw ? 128 / 255.0F : 0.2159F, 1e-4);
    }
}

TEST(a_checkerboard_alternates) {
    bl_object *board = stage_load("<texture type='checkerboard'><rgb name='color0' value='1, 0, 0.5'/>"
                                  "<transform name='to_uv'><scale x='4' y='2'/></transform></texture>");
    for (int y = -4; y < 4; y++)
        for (int x = -8; x < 8; x++)
            CHECK_NEAR3(at(board, (x + 0.5F) / 8, (y + 0.5F) / 4),
                        (x + y) % 2 ? (bl_vec3)0.2F : VEC(1, 0, 0.5), 0);
    CHECK_NEAR(board->mean, 0.35, 1e-6);
}
