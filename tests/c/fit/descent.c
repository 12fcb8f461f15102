/* Where fits end up, judged by closed forms. */
#include "studio.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

TEST(every_loss_finds_a_colour_from_black) {
    studio s;
    studio_open(&s, WALL, 3, COLOUR(0.8f, 0.3f, 0.05f));
    studio_start_at(&s, 0, 0, 0);
    for (s.options.loss = 0; s.options.loss < BL_LOSS_COUNT; s.options.loss++) {
        studio_run(&s);
        CHECK_NEAR(&s, s.pixels, 0.015);
    }
    studio_close(&s);
}

TEST(the_defaults_find_a_light_of_any_size_from_black) {
    for (int power = -1; power <= 5; power += 2) {
        float size = powf(10, (float)power);
        studio s;
        studio_open(&s, SKY, 3, COLOUR(size, size / 2, size / 4));
        studio_start_at(&s, 0, 0, 0);
        s.options.steps = 300;
        studio_run(&s);
        CHECK_NEAR(&s, COLOUR(2 * size, size, size / 2), 0.03 * size);
        studio_close(&s);
    }
}

TEST(the_defaults_find_a_light_from_far_too_bright) {
    studio s;
    studio_open(&s, SKY, 3, COLOUR(0.5f, 0.25f, 0.1f));
    studio_start_at(&s, 1000, 1000, 1000);
    s.options.steps = 300;
    studio_run(&s);
    CHECK_NEAR(&s, COLOUR(1, 0.5f, 0.2f), 0.03);
    studio_close(&s);
}

TEST(two_zeros_that_multiply_both_leave_black) {
    studio s;
    studio_open(&s, WALL, 3, COLOUR(0.4f, 0.4f, 0.4f));
    bl_fit_param params[] = {{"*.value", COLOUR(0), 1}};
    s.options.params = params;
    studio_run(&s);
    const float *wall = studio_values(&s);
    s.param.key = SKY;
    CHECK(fabs(wall[0] * studio_values(&s)[0] - 0.4) < 0.015);
    s.param.key = "hidden.reflectance.value";
    CHECK_NEAR(&s, COLOUR(0, 0, 0), 0);
    studio_close(&s);
}

TEST(the_first_step_is_the_rate_times_a_values_size) {
    studio s;
    studio_open(&s, SKY, 3, COLOUR(1, 100, 100));
    studio_start_at(&s, 40, 20, 0);
    s.options.rate = 0.1f;
    CHECK_OK(studio_begin(&s));
    studio_step(&s, 1);
    CHECK_NEAR(&s, COLOUR(36, 22, 2), 1e-4);
    studio_close(&s);
}

TEST(each_loss_reports_its_formula) {
    /* A black wall has no noise. */
    const double dark = 0.1 * 0.4, relative = (0.04 / (0.04 + dark * dark) + 0.5 / (0.25 + dark * dark)) / 3;
    const double wanted[BL_LOSS_COUNT] = {0.54 / 3, 0.4, relative};
    studio s;
    studio_open(&s, WALL, 3, COLOUR(0.2f, 0.5f, 0.5f));
    studio_start_at(&s, 0, 0, 0);
    for (s.options.loss = 0; s.options.loss < BL_LOSS_COUNT; s.options.loss++) {
        CHECK_OK(studio_begin(&s));
        CHECK(isnan(bl_fit_peek(s.fit)->loss));
        studio_step(&s, 1);
        CHECK(fabs(bl_fit_peek(s.fit)->loss - wanted[s.options.loss]) < 1e-5);
    }
    studio_close(&s);
}

TEST(each_loss_has_its_own_optimum_between_two_shades) {
    /* The mean; the median, to within the noise; and the mean weighted by 1 / (target² + dark²). */
    const float low = 0.75f / (0.04f + 0.035f * 0.035f), high = 0.25f / (0.64f + 0.035f * 0.035f);
    const float wanted[BL_LOSS_COUNT] = {0.35f, 0.2f, (0.2f * low + 0.8f * high) / (low + high)};
    studio s;
    studio_open(&s, WALL, 3, COLOUR(0.2f, 0.2f, 0.2f));
    for (int i = 0; i < 3 * PIXELS / 4; i++) s.pixels[i] = 0.8f;
    studio_start_at(&s, 0.5f, 0.5f, 0.5f);
    s.options.samples = 64;
    for (s.options.loss = 0; s.options.loss < BL_LOSS_COUNT; s.options.loss++) {
        studio_run(&s);
        float shade = wanted[s.options.loss];
        CHECK_NEAR(&s, COLOUR(shade, shade, shade), 0.008);
    }
    studio_close(&s);
}

TEST(noise_does_not_move_the_optimum) {
    studio s;
    studio_open(&s, WALL, 3, COLOUR(0.6f, 0.6f, 0.6f));
    s.options.samples = 1, s.options.steps = 400, s.options.rate = 0.01f;
    for (s.options.loss = 0; s.options.loss < BL_LOSS_COUNT; s.options.loss++) {
        studio_run(&s);
        CHECK_NEAR(&s, s.pixels, 0.012);
    }
    studio_close(&s);
}

TEST(values_stay_in_their_legal_range) {
    studio s;
    studio_open(&s, WALL, 3, COLOUR(3, -1, 0.4f));
    CHECK_OK(studio_begin(&s));
    while (!bl_fit_peek(s.fit)->done) {
        studio_step(&s, 1);
        CHECK_NEAR(&s, COLOUR(0.5f, 0.5f, 0.5f), 0.5);
    }
    CHECK_NEAR(&s, COLOUR(1, 0, 0.4f), 0.01);
    studio_close(&s);
}

TEST(alpha_masks_pixels_out) {
    studio s;
    studio_open(&s, WALL, 4, COLOUR(0.7f, 0.3f, 0.2f, 1));
    for (int p = 0; p < PIXELS; p += 2) memcpy(s.pixels + 4 * p, COLOUR(9, 9, 9, 0), 4 * sizeof(float));
    studio_run(&s);
    CHECK_NEAR(&s, COLOUR(0.7f, 0.3f, 0.2f), 0.015);
    studio_close(&s);
}

TEST(a_grey_target_is_matched_in_luminance) {
    studio s;
    studio_open(&s, WALL, 1, COLOUR(0.5f));
    studio_start_at(&s, 0.6f, 0.2f, 0.1f);
    studio_run(&s);
    const float *rgb = studio_values(&s);
    CHECK(fabs(0.2126 * rgb[0] + 0.7152 * rgb[1] + 0.0722 * rgb[2] - 0.5) < 0.01);
    CHECK(rgb[0] > rgb[1] + 0.3);
    studio_close(&s);
}

TEST(white_in_a_clipped_target_means_white_or_more) {
    studio s;
    studio_open(&s, SKY, 3, COLOUR(1, 1, 0.5f));
    studio_start_at(&s, 8, 0, 3);
    s.target.clipped = true;
    studio_run(&s);
    const float *rgb = studio_values(&s);
    CHECK(rgb[0] == 8 && rgb[1] > 1.98 && fabsf(rgb[2] - 1) < 0.03);
    s.target.clipped = false;
    studio_run(&s);
    CHECK_NEAR(&s, COLOUR(2, 2, 1), 0.06);
    studio_close(&s);
}

static void keep_warning(void *latest, bl_log_level level, const char *message) {
    if (level == BL_LOG_WARNING) snprintf(latest, BL_MESSAGE_SIZE, "%s", message);
}

TEST(a_glob_says_what_it_leaves_out_and_what_never_moved) {
    static char warning[BL_MESSAGE_SIZE];
    bl_set_log(keep_warning, warning);
    studio s;
    studio_open(&s, "hidden.reflectance.value", 3, COLOUR(0.2f, 0.2f, 0.2f));
    s.options.steps = 2;
    bl_fit_param globs[] = {{.key = "*.reflectance.value"}, {.key = "[vw]*"}};
    s.options.params = globs, s.options.param_count = 2;
    CHECK_OK(studio_begin(&s));
    CHECK(strstr(warning, "leaves out") && strstr(warning, "varnish.eta"));
    s.options.param_count = 1;
    studio_run(&s);
    CHECK(bl_fit_peek(s.fit)->param_count == 2);
    CHECK(strstr(warning, "did not depend on \"hidden.reflectance.value\""));
    CHECK_NEAR(&s, COLOUR(0.1f, 0.2f, 0.3f), 0);
    bl_set_log(NULL, NULL);
    studio_close(&s);
}

TEST(the_later_of_two_starts_holds) {
    studio s;
    studio_open(&s, WALL, 3, COLOUR(0.2f, 0.2f, 0.2f));
    bl_fit_param params[] = {
        {"*.reflectance.value", COLOUR(0.9f), 1}, {WALL, COLOUR(0.25f), 1}, {.key = WALL}};
    s.options.params = params, s.options.param_count = BL_COUNT(params);
    CHECK_OK(studio_begin(&s));
    CHECK_NEAR(&s, COLOUR(0.25f, 0.25f, 0.25f), 0);
    s.param.key = "hidden.reflectance.value";
    CHECK_NEAR(&s, COLOUR(0.9f, 0.9f, 0.9f), 0);
    studio_close(&s);
}
