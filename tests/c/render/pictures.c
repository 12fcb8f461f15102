/* Whole pictures, against closed forms. */
#include "studio.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

#define BOX "<rfilter type='box'/>"
#define BULB \
    "<emitter type='point'><point name='position' value='0,0,1'/>" RGB("intensity", "10") "</emitter>"
#define SUN \
    "<emitter type='directional'><vector name='direction' value='0,-3,-4'/>" RGB("irradiance", \
                                                                                 "2") "</emitter>"
#define GLOW "<emitter type='area'>" RGB("radiance", "1") "</emitter>"

static bl_image *picture_of(const char *objects, uint32_t samples) {
    bl_scene *scene = studio_load(objects);
    bl_image *image = studio_render(scene, (bl_render_options){.samples = samples});
    bl_scene_release(scene);
    return image;
}

static double mean_of(const char *objects, uint32_t samples, uint32_t channel) {
    bl_image *image = picture_of(objects, samples);
    double mean = studio_mean(image, channel);
    bl_image_release(image);
    return mean;
}

static size_t bytes_of(const bl_image *image) {
    return sizeof(float) * image->width * image->height * image->channels;
}

TEST(what_absorbs_nothing_vanishes_in_an_even_sky) {
    CHECK_NEAR(mean_of(CAMERA SKY("1") BALL(MATTE("1")) WALL("<bsdf type='conductor'/>"), 512, 0), 1, 0.005);
    CHECK_NEAR(mean_of(CAMERA SKY("1") BALL("<bsdf type='dielectric'/>"), 512, 0), 1, 0.005);
}

/* Each segment of a path adds the glow, times the albedo once for each bounce before it. */
TEST(a_glowing_room_sums_a_geometric_series) {
#define ROOM \
    CAMERA BALL( \
        "<float name='radius' value='9'/><boolean name='flip_normals' value='true'/>" GLOW MATTE("0.75"))
    CHECK(mean_of(DEPTH(0) ROOM, 4, 0) == 0);
    CHECK_NEAR(mean_of(DEPTH(1) ROOM, 4, 0), 1, 1e-6);
    CHECK_NEAR(mean_of(DEPTH(3) ROOM, 64, 0), 1 + 0.75 + 0.75 * 0.75, 0.002);
    CHECK_NEAR(mean_of(DEPTH(-1) ROOM, 1024, 0), 4, 0.02);
}

TEST(lights_add_up_however_they_are_chosen) {
    bl_image *image = picture_of(CAMERA_WITH(BOX) DEPTH(2) WALL(MATTE("0.5")) BULB SUN SKY("0.25"), 4096);
    double pixel = 2 * 5.1 * tan(20 * M_PI / 180) / 12, expected = 0;
    for (int j = 0; j < 100; j++)
        for (int i = 0; i < 120; i++) {
            double x = ((i + 0.5) / 10 - 6) * pixel, y = ((j + 0.5) / 10 - 5) * pixel;
            double bulb = 10 * 2.1 / pow(x * x + y * y + 2.1 * 2.1, 1.5);
            expected += 0.5 / M_PI * (bulb + 2 * 0.8 + M_PI * 0.25) / 12000;
        }
    CHECK_NEAR(studio_mean(image, 0), expected, 0.003 * expected);
    bl_image_release(image);
}

/* Triangles that no ray can reach make the scene too large to be tested inline. */
TEST(a_tree_finds_what_testing_everything_finds) {
#define STILL_LIFE CAMERA DEPTH(4) SUN SKY("0.5") BALL(MATTE("0.8")) WALL(MATTE("0.6"))
    bl_text crowded = {0};
    bl_text_printf(&crowded, "%s", STILL_LIFE);
    for (int i = 0; i < 12; i++)
        bl_text_printf(&crowded,
                       "<shape type='cube'><transform name='to_world'><scale value='0.1'/>"
                       "<translate x='%g' z='-2'/></transform></shape>",
                       0.1 * i);
    bl_image *a = picture_of(STILL_LIFE, 256), *b = picture_of(crowded.data, 256);
    for (size_t i = 0; i < bytes_of(a) / sizeof(float); i++) CHECK_NEAR(a->pixels[i], b->pixels[i], 0.005);
    CHECK(studio_mean(a, 0) > 0.2);
    bl_image_release(a), bl_image_release(b);
    bl_text_clear(&crowded);
}

/* A convex shape in an even sky shows its albedo. */
TEST(a_huge_sphere_does_not_shadow_itself) {
#define GLOBE "<point name='center' value='0,0,-100000'/><float name='radius' value='100000'/>"
    CHECK_NEAR(mean_of(CAMERA DEPTH(2) SKY("1") BALL(GLOBE MATTE("0.5")), 512, 0), 0.5, 0.005);
}

TEST(millions_of_samples_do_not_drift) {
    const char *speck = "<sensor type='perspective'><film type='hdrfilm'><integer name='width' value='1'/>"
                        "<integer name='height' value='1'/>" BOX "</film></sensor>" SKY("0.3");
    CHECK_NEAR(mean_of(speck, 10000000, 0), 0.3, 5e-5);
}

TEST(no_light_leaks_into_a_closed_box) {
    const char *box = CAMERA SKY("1e6") DEPTH(8) "<shape type='cube'><transform name='to_world'>"
                                                 "<scale value='5'/><rotate y='1' angle='45'/></transform>"
                                                 "<bsdf type='twosided'>" MATTE("1") "</bsdf></shape>";
    CHECK(mean_of(box, 256, 0) == 0);
}

/* The ball's outline is a circle of radius tan(asin(1/4)) on a film 2 tan(20°) wide. */
TEST(alpha_is_the_part_that_is_covered_and_hidden_lights_cover_nothing) {
#define HIDING "<integrator type='path'><boolean name='hide_emitters' value='true'/></integrator>"
#define WITH_ALPHA CAMERA_WITH(BOX "<string name='pixel_format' value='rgba'/>")
    double covered = M_PI / 15 / (pow(2 * tan(20 * M_PI / 180), 2) * 10 / 12);
    bl_image *image = picture_of(WITH_ALPHA HIDING SKY("1") BALL(MATTE("0.5")), 1024);
    CHECK_NEAR(studio_mean(image, 3), covered, 0.003);
    CHECK_NEAR(studio_mean(image, 0), 0.5 * covered, 0.003);
    bl_image_release(image);
    CHECK_NEAR(mean_of(WITH_ALPHA "<integrator type='prb'/>" SKY("1") BALL(""), 1024, 3), covered, 0.003);
    CHECK(mean_of(WITH_ALPHA SKY("1") BALL(""), 4, 3) == 1);
    CHECK(mean_of(WITH_ALPHA HIDING BALL(GLOW), 16, 3) == 0);
    CHECK_NEAR(mean_of(WITH_ALPHA HIDING BALL(GLOW) WALL(""), 16, 3), 1, 1e-6);
}

TEST(a_film_converts_its_colours) {
#define FORMAT(name) CAMERA_WITH("<string name='pixel_format' value='" name "'/>") SKY("1, 2, 4")
    CHECK_NEAR(mean_of(FORMAT("luminance"), 1, 0), 0.212671 + 2 * 0.715160 + 4 * 0.072169, 1e-5);
    CHECK_NEAR(mean_of(FORMAT("xyz"), 1, 2), 0.019334 + 2 * 0.119193 + 4 * 0.950227, 1e-5);
}

TEST(a_crop_window_with_its_border_is_that_part_of_the_whole) {
#define CROP \
    "<rfilter type='tent'/><integer name='crop_offset_x' value='3'/><integer name='crop_offset_y' value='2'/>" \
    "<integer name='crop_width' value='5'/><integer name='crop_height' value='4'/>" \
    "<boolean name='sample_border' value='true'/>"
    bl_image *whole = picture_of(STILL_LIFE, 8);
    bl_image *part =
        picture_of(CAMERA_WITH(CROP) DEPTH(4) SUN SKY("0.5") BALL(MATTE("0.8")) WALL(MATTE("0.6")), 8);
    CHECK(part->width == 5 && part->height == 4);
    for (size_t y = 0; y < 4; y++)
        for (size_t x = 0; x < 5; x++)
            CHECK_NEAR(part->pixels[(y * 5 + x) * 3], whole->pixels[((y + 2) * 12 + x + 3) * 3], 1e-5);
    bl_image_release(whole), bl_image_release(part);
}

static bl_image *picture_with(bl_context_options options, uint64_t seed) {
    bl_context *context;
    bl_scene *scene;
    CHECK_OK(bl_context_new(&context, &options));
    CHECK_OK(bl_scene_load(&scene, context, studio_write(STILL_LIFE), NULL));
    bl_context_release(context);
    bl_image *image = studio_render(scene, (bl_render_options){.samples = 500, .seed = seed});
    bl_scene_release(scene);
    return image;
}

TEST(only_the_seed_changes_the_bits) {
    const char *cache = test_path("cache");
    bl_image *one = picture_with((bl_context_options){.threads = 1, .cache_dir = cache}, 0);
    bl_image *five = picture_with((bl_context_options){.threads = 5, .cache_dir = cache}, 0);
    bl_image *other = picture_with((bl_context_options){.threads = 1, .cache_dir = cache}, 1ULL << 32);
    assert_memory_equal(one->pixels, five->pixels, bytes_of(one));
    CHECK(memcmp((void *)one->pixels, (void *)other->pixels, bytes_of(one)) != 0);
    bl_image_release(one), bl_image_release(five), bl_image_release(other);
}

TEST(every_instruction_set_makes_the_same_picture) {
    static const char *const isas[] = {"avx512", "avx2", "sse4", "neon"};
    bl_image *usual = picture_of(STILL_LIFE, 500);
    for (size_t i = 0; i < BL_COUNT(isas); i++) {
        bl_context *context;
        bl_context_options options = {.isa = isas[i], .cache_dir = ""};
        if (bl_context_new(&context, &options) != BL_OK) continue;
        bl_context_release(context);
        bl_image *image = picture_with(options, 0);
        for (size_t k = 0; k < bytes_of(image) / sizeof(float); k++)
            CHECK_NEAR(image->pixels[k], usual->pixels[k], 0.003);
        bl_image_release(image);
    }
    bl_image_release(usual);
}

static void count_compiles(void *user, bl_log_level level, const char *message) {
    (void)level;
    *(int *)user += strstr(message, "compiling") != NULL;
}

TEST(only_structure_causes_a_compile) {
    int compiles = 0;
    bl_set_log(count_compiles, &compiles);
#define PLASTIC(colour) BALL("<bsdf type='plastic'>" RGB("diffuse_reflectance", colour) "</bsdf>")
#define SPHERE(x) "<shape type='sphere'><point name='center' value='" #x ",0,0'/></shape>"
    mean_of(CAMERA DEPTH(2) SKY("1") PLASTIC("0.5") SPHERE(1) SPHERE(2), 1, 0);
    CHECK(compiles == 1);
    mean_of(CAMERA DEPTH(7) SKY("3") PLASTIC("0") SPHERE(3) SPHERE(4) SPHERE(5), 3, 0);
    CHECK(compiles == 1);
    bl_set_log(NULL, NULL);
}

static bool stop_half_way(void *user, double fraction) {
    *(double *)user = fraction;
    return fraction < 0.5;
}

TEST(a_render_that_is_stopped_gives_the_picture_so_far) {
    bl_scene *scene = studio_load(STILL_LIFE);
    double reached = 0;
    bl_image *whole = studio_render(scene, (bl_render_options){.samples = 4096});
    bl_image *half = studio_render(
        scene, (bl_render_options){.samples = 8192, .progress = stop_half_way, .user = &reached});
    CHECK(reached >= 0.5);
    CHECK_NEAR(studio_mean(half, 0), studio_mean(whole, 0), 0.002);
    bl_image_release(whole), bl_image_release(half);
    bl_scene_release(scene);
}

TEST(a_scene_may_lack_anything_but_its_sensor) {
    CHECK(mean_of(CAMERA, 2, 0) == 0);
    CHECK(mean_of(CAMERA BALL(""), 2, 0) == 0);
    bl_scene *scene = studio_load(BALL(""));
    bl_image *image;
    CHECK_FAILS(bl_scene_render(&image, scene, NULL), BL_INVALID, "no sensor");
    bl_scene_release(scene);
}
