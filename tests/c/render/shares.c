/* Renders that processes share. Here one process takes the shares in turn. */
#include "studio.h"

#include <backlight/array_render.h>
#include <math.h>
#include <string.h>

enum { SHARES = 4, SAMPLES = 130, MOST_SUMS = 4096 }; /* three jobs, so one share has none */

/* A first round of renders collects the sums, and a second is given them. */
typedef struct post {
    float total[MOST_SUMS];
    bool collected;
    bl_status answer;
} post;

static bl_status add_sums(void *user, void *sums, bl_array_type type, size_t size) {
    post *p = user;
    CHECK(type == BL_ARRAY_F32 && size <= MOST_SUMS);
    if (p->collected) memcpy(sums, p->total, size * sizeof(float));
    for (size_t i = 0; !p->collected && i < size; i++) p->total[i] += ((const float *)sums)[i];
    return p->answer;
}

static bl_status add_gradients(void *user, bl_array **gradients, size_t count) {
    (void)user, (void)gradients, (void)count;
    return BL_INTERNAL; /* nothing is attached */
}

static bl_array *render(bl_scene *scene, bl_render_share share) {
    bl_array_picture picture;
    CHECK_OK(
        bl_array_render(&picture, scene, &(bl_array_render_options){.samples = SAMPLES, .share = share}));
    bl_array_release(picture.film);
    return picture.pixels;
}

TEST(the_shares_of_a_picture_have_each_of_its_samples_once) {
    bl_scene *scene = studio_load(CAMERA DEPTH(2) SKY("1,2,3") BALL(MATTE("0.5")));
    post p = {0};
    for (uint32_t i = 0; i < SHARES; i++)
        bl_array_release(render(scene, (bl_render_share){i, SHARES, add_sums, add_gradients, &p}));
    p.collected = true;
    bl_array *shared = render(scene, (bl_render_share){SHARES - 1, SHARES, add_sums, add_gradients, &p});
    bl_array *whole = render(scene, (bl_render_share){0});
    for (size_t i = 0; i < bl_array_size(whole); i++) {
        bl_array_number got, wanted;
        CHECK_OK(bl_array_read(&got, shared, i));
        CHECK_OK(bl_array_read(&wanted, whole, i));
        CHECK_NEAR(got.real, wanted.real, 1e-5);
    }
    bl_array_release(shared), bl_array_release(whole);
    bl_scene_release(scene);
}

TEST(a_share_that_is_incomplete_or_fails_gives_no_picture) {
    bl_scene *scene = studio_load(CAMERA DEPTH(2) SKY("1,2,3") BALL(MATTE("0.5")));
    post p = {.answer = BL_IO};
    const struct {
        bl_render_share share;
        bl_status status;
    } cases[] = {{{2, 2, add_sums, add_gradients, &p}, BL_INVALID},
                 {{0, 2, add_sums, NULL, &p}, BL_INVALID},
                 {{0, 2, add_sums, add_gradients, &p}, BL_IO}};
    for (size_t i = 0; i < BL_COUNT(cases); i++) {
        bl_array_picture picture;
        bl_status status =
            bl_array_render(&picture, scene, &(bl_array_render_options){.share = cases[i].share});
        CHECK(status == cases[i].status && !picture.pixels);
    }
    bl_scene_release(scene);
}
