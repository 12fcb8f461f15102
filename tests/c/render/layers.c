/* Renders of several passes, to bitmaps and to arrays. */
#include "studio.h"

#include <backlight/array_grad.h>
#include <backlight/array_render.h>
#include <math.h>
#include <string.h>

#define LAYERED \
    CAMERA SKY("1,2,3") \
        WALL(MATTE("0.5")) "<integrator type='aov'><string name='aovs' value='paint:albedo'/>" \
                           "<integrator type='ptracer' name='light'/></integrator>"

TEST(a_film_has_its_aovs_by_name) {
    static const char *const names[] = {"R",       "G",       "B",       "light.R", "light.G",
                                        "light.B", "light.A", "paint.R", "paint.G", "paint.B"};
    bl_scene *scene = studio_load(LAYERED);
    bl_bitmap *film;
    CHECK_OK(bl_scene_render_film(&film, scene, NULL));
    CHECK(film->channels == BL_COUNT(names));
    for (uint32_t c = 0; c < film->channels; c++) CHECK(strcmp(bl_bitmap_name(film, c), names[c]) == 0);
    const float *pixel = film->data;
    CHECK_NEAR(pixel[6], 1, 1e-6);
    CHECK_NEAR(pixel[7], 0.5, 1e-6);
    bl_image *image;
    CHECK(bl_scene_render(&image, scene, NULL) == BL_UNSUPPORTED && strstr(bl_last_error(), "AOVs"));
    bl_bitmap_release(film);
    bl_scene_release(scene);
}

/* Of the sum of the picture, with respect to the wall's colour. */
static void find_slope(float slope[3], bl_scene *scene, bl_array *colour) {
    bl_array_picture picture;
    bl_array *one, *gradient;
    bl_array_render_options options = {.samples = 1, .attached = true, .grad_samples = 8, .grad_seed = 5};
    CHECK_OK(bl_array_render(&picture, scene, &options));
    CHECK(picture.width == 12 && picture.height == 10 && picture.channels == 6);
    bl_scene_release(scene);
    CHECK_OK(bl_array_literal(&one, BL_ARRAY_F32, (bl_array_number){.real = 1}, 1));
    CHECK_OK(bl_grad_set(picture.pixels, one));
    CHECK_OK(bl_grad_enqueue(BL_GRAD_BACKWARD, picture.pixels));
    CHECK_OK(bl_grad_traverse(BL_GRAD_BACKWARD, BL_GRAD_CLEAR_ALL));
    CHECK_OK(bl_grad_get(&gradient, colour));
    for (size_t c = 0; c < 3; c++) {
        bl_array_number number;
        CHECK_OK(bl_array_read(&number, gradient, c));
        slope[c] = (float)number.real;
    }
    bl_array_release(gradient), bl_array_release(one);
    bl_array_release(picture.pixels), bl_array_release(picture.film);
}

TEST(arrays_get_the_gradient_that_the_scene_gives) {
    bl_scene *scene = studio_load(LAYERED);
    float ones[12 * 10 * 6], expected[3] = {0}, found[3];
    for (size_t i = 0; i < BL_COUNT(ones); i++) ones[i] = 1;
    bl_gradient wanted = {.values = expected};
    CHECK_OK(bl_scene_find_param(&wanted.param, scene, "wall.bsdf.reflectance.value"));
    CHECK_OK(bl_scene_gradient(&wanted, 1, scene, &(bl_image){12, 10, 6, .pixels = ones},
                               &(bl_render_options){.samples = 8, .seed = 5}));
    bl_array *colour;
    CHECK_OK(bl_array_from_memory(&colour, BL_ARRAY_F32, (float[]){0.5F, 0.5F, 0.5F}, 3));
    CHECK_OK(bl_grad_enable(&colour));
    bl_edit edit = {.arrays = &colour, .count = 1};
    CHECK_OK(bl_object_find_param(&edit.object, &edit.field, bl_scene_object(scene, "shape", 0),
                                  "bsdf.reflectance.value"));
    CHECK_OK(bl_objects_edit(&edit, 1, scene));
    find_slope(found, scene, colour);
    for (size_t c = 0; c < 3; c++) {
        CHECK(expected[c] > 121); /* the albedo alone gives 1 for each pixel */
        CHECK_NEAR(found[c], expected[c], 1e-3);
    }
    bl_array_release(colour);
}

static bl_status render_film(void *scene) {
    bl_bitmap *film;
    bl_status status = bl_scene_render_film(&film, scene, &(bl_render_options){.samples = 1});
    bl_bitmap_release(film);
    return status;
}

TEST(layers_survive_a_failed_allocation) {
    bl_scene *scene = studio_load(LAYERED);
    CHECK_OK(render_film(scene));
    test_fail_each_allocation(render_film, scene, 1);
    bl_scene_release(scene);
}
