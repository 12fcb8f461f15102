/* Gradients, against differences of plain pictures. Until Russian roulette starts, the same seed gives the
 * same paths, and the two agree closely at any number of samples. */
#include "studio.h"

#include "base/memory.h"
#include "base/text.h"

#include <backlight/volume.h>

#include <math.h>
#include <string.h>

#define LAMP(colour) \
    "<shape type='rectangle' id='lamp'><transform name='to_world'>" \
    "<lookat origin='2,3,3' target='0,0,0' up='0,1,0'/></transform>" \
    "<emitter type='area'>" RGB("radiance", colour) "</emitter></shape>"
#define PAINTED(name) \
    "<texture type='bitmap' name='" name "'><string name='filename' value='paint.pfm'/></texture>"
#define STAGE CAMERA DEPTH(4) WALL(MATTE("0.6, 0.5, 0.4"))

typedef struct trial {
    bl_scene *scene;
    size_t param;
    bl_param about;
    bl_render_options options;
    bl_image *weights; /* the loss is the picture's sum, weighted by these */
} trial;

static trial trial_of(bl_scene *scene, const char *key, uint32_t samples) {
    trial t = {.scene = scene, .options = {.samples = samples, .seed = 3}};
    bl_sensor_info info;
    CHECK_OK(bl_scene_find_param(&t.param, scene, key));
    CHECK_OK(bl_scene_param(&t.about, scene, t.param));
    CHECK_OK(bl_scene_sensor(&info, scene, 0));
    CHECK_OK(bl_image_new(&t.weights, info.width, info.height, info.channels));
    uint64_t seed = 1;
    for (size_t i = 0; i < (size_t)info.width * info.height * info.channels; i++)
        t.weights->pixels[i] = (float)test_uniform(&seed, -0.5, 2);
    return t;
}

static float *gradient_of(const trial *t) {
    float *gradient = BL_ALLOC(float, t->about.count);
    CHECK_OK(bl_scene_gradient(&(bl_gradient){t->param, gradient}, 1, t->scene, t->weights, &t->options));
    return gradient;
}

static double loss_at(const trial *t, const float *start, const float *direction, float step) {
    float *values = BL_ALLOC(float, t->about.count);
    for (size_t i = 0; i < t->about.count; i++) values[i] = start[i] + step * direction[i];
    CHECK_OK(bl_scene_set_param(t->scene, t->param, values, t->about.count));
    bl_image *image = studio_render(t->scene, t->options);
    double loss = 0;
    for (size_t i = 0; i < (size_t)image->width * image->height * image->channels; i++)
        loss += (double)image->pixels[i] * t->weights->pixels[i];
    bl_image_release(image);
    bl_free(values);
    return loss;
}

/* Along a random direction. The difference is one-sided, and of second order, so that it works at zero. */
static void check_slope(bl_scene *scene, const char *key, uint32_t samples, float step, double tolerance) {
    trial t = trial_of(scene, key, samples);
    float *gradient = gradient_of(&t), *start = BL_ALLOC(float, 2 * t.about.count);
    float *direction = start + t.about.count;
    memcpy(start, t.about.values, t.about.count * sizeof(float));
    double slope = 0;
    uint64_t seed = 2;
    for (size_t i = 0; i < t.about.count; i++) {
        direction[i] = (float)test_uniform(&seed, 0.2, 1);
        slope += (double)gradient[i] * direction[i];
    }
    double far = loss_at(&t, start, direction, 2 * step), near = loss_at(&t, start, direction, step);
    double difference = (4 * near - far - 3 * loss_at(&t, start, direction, 0)) / (2 * step);
    if (!(fabs(slope - difference) < tolerance * fabs(difference)))
        FAIL("%s: the gradient gives %g, and differences %g", key, slope, difference);
    bl_free(gradient), bl_free(start);
    bl_image_release(t.weights);
}

static void check_slopes(const char *objects, const char *const *keys) {
    studio_paint("paint.pfm", 6, 4);
    bl_scene *scene = studio_load(objects);
    for (; *keys; keys++) check_slope(scene, *keys, 32, 0.02f, 0.002);
    bl_scene_release(scene);
}

/* For parameters that also steer the sampling, and so change the paths. */
static void check_mean_slope(const char *objects, const char *key) {
    studio_paint("paint.pfm", 6, 4);
    bl_scene *scene = studio_load(objects);
    check_slope(scene, key, 2048, 0.1f, 0.03);
    bl_scene_release(scene);
}

#define KEYS(...) \
    (const char *const[]) { __VA_ARGS__, NULL }

TEST(colours_and_lamps_have_gradients_also_at_zero) {
    check_slopes(STAGE LAMP("9, 8, 7") BALL(MATTE("0.7, 0.4, 0.2")),
                 KEYS("ball.bsdf.reflectance.value", "lamp.emitter.radiance.value"));
    check_slopes(STAGE LAMP("9, 8, 7") BALL(MATTE("0, 0, 0")), KEYS("ball.bsdf.reflectance.value"));
    check_slopes(STAGE LAMP("9, 8, 7") BALL(MATTE("0.5, 0, 1e-6")), KEYS("ball.bsdf.reflectance.value"));
    check_slopes(STAGE LAMP("0, 0, 0") BALL(MATTE("0.7, 0.4, 0.2")), KEYS("lamp.emitter.radiance.value"));
}

/* Both reach the kernel only through what the host derives: the corners, and the normals. */
TEST(a_rectangle_and_a_mesh_have_gradients_by_where_they_are) {
#define LIGHT "<emitter type='point' id='bulb'><point name='position' value='1,2,3'/></emitter>"
    bl_scene *scene = studio_load(CAMERA DEPTH(2) WALL("") LIGHT);
    trial t = trial_of(scene, "wall.to_world", 16);
    float *gradient = gradient_of(&t), start[16], tilt[16] = {[8] = 3, [11] = 1};
    memcpy(start, t.about.values, sizeof start);
    double difference = (loss_at(&t, start, tilt, 0.01f) - loss_at(&t, start, tilt, -0.01f)) / 0.02;
    CHECK_NEAR(3 * gradient[8] + gradient[11], difference, 0.005 * fabs(difference));
    bl_free(gradient), bl_image_release(t.weights), bl_scene_release(scene);

    scene = studio_load(CAMERA DEPTH(2) LIGHT
                        "<shape type='cube' id='box'><transform name='to_world'>"
                        "<scale x='3' y='3'/><rotate y='1' angle='10'/></transform></shape>");
    check_slope(scene, "box.vertex_positions", 16, 0.02f, 0.01);
    check_slope(scene, "bulb.position", 16, 0.02f, 0.01);
    bl_scene_release(scene);
}

TEST(lights_that_are_off_have_gradients) {
#define BULB "<emitter type='point' id='bulb'><point name='position' value='1,2,3'/>"
#define SUN "<emitter type='directional' id='sun'><vector name='direction' value='1,-1,-2'/>"
#define OFF(name) RGB(name, "0, 0, 0") "</emitter>"
    check_slopes(STAGE BALL("") SKY("0, 0, 0") BULB OFF("intensity") SUN OFF("irradiance"),
                 KEYS("sky.radiance.value", "bulb.intensity.value", "sun.irradiance.value"));
}

/* The cubes make a tree, and with the wall and the ball they are one class of material. */
TEST(a_tree_has_gradients_also_through_a_crop_window) {
#define WINDOW \
    "<integer name='crop_offset_x' value='3'/><integer name='crop_width' value='7'/>" \
    "<boolean name='sample_border' value='true'/><string name='pixel_format' value='xyza'/>"
    bl_text scene = {0};
    bl_text_printf(&scene, "%s", CAMERA_WITH(WINDOW) DEPTH(4) LAMP("9, 8, 7"));
    bl_text_printf(&scene, "%s", WALL(MATTE("0.6")) BALL(MATTE("0, 0.5, 0.9")));
    for (int i = 0; i < 9; i++)
        bl_text_printf(&scene,
                       "<shape type='cube'><transform name='to_world'><scale value='0.15'/>"
                       "<translate x='%g' y='0.8' z='1'/></transform>" MATTE("0.3") "</shape>",
                       0.4 * (i - 4));
    check_slopes(scene.data, KEYS("ball.bsdf.reflectance.value", "shape_4.bsdf.reflectance.value",
                                  "lamp.emitter.radiance.value"));
    bl_text_clear(&scene);
}

TEST(mirrors_and_glass_have_gradients) {
    check_slopes(STAGE SKY("1") BALL("<bsdf type='conductor'>" RGB("specular_reflectance", "0.8, 0, 0.4")
                                         RGB("eta", "0.2, 0.9, 1.1") RGB("k", "3.9, 2.4, 2.2") "</bsdf>"),
                 KEYS("ball.bsdf.specular_reflectance.value", "ball.bsdf.eta.value"));
    check_slopes(STAGE SKY("1") BALL("<bsdf type='dielectric'>" RGB("specular_reflectance", "0, 0, 0")
                                         RGB("specular_transmittance", "0.9, 0.5, 0") "</bsdf>"),
                 KEYS("ball.bsdf.specular_reflectance.value", "ball.bsdf.specular_transmittance.value"));
}

TEST(textures_have_gradients_and_a_shared_one_sums_its_uses) {
    check_slopes(CAMERA_WITH("") DEPTH(4) LAMP("9, 8, 7") BALL(
                     "<bsdf type='twosided'><bsdf type='diffuse'>" PAINTED("reflectance") "</bsdf></bsdf>"),
                 KEYS("ball.bsdf.brdf_0.reflectance.data"));
    check_slopes(
        CAMERA_WITH("<rfilter type='box'/><string name='pixel_format' value='luminance'/>") DEPTH(4)
            SKY("1") "<texture type='checkerboard' id='squares'/>" WALL(
                "<bsdf type='diffuse'><ref name='reflectance' id='squares'/></bsdf>")
                BALL("<bsdf type='conductor'><ref name='specular_reflectance' id='squares'/></bsdf>"),
        KEYS("squares.color0.value"));
}

TEST(black_plastic_has_a_gradient) {
    check_mean_slope(STAGE SKY("1")
                         BALL("<bsdf type='plastic'>" RGB("diffuse_reflectance", "0, 0, 0") "</bsdf>"),
                     "ball.bsdf.diffuse_reflectance.value");
}

TEST(a_painted_sky_has_a_gradient) {
    check_mean_slope(
        CAMERA DEPTH(3)
            BALL("") "<emitter type='envmap' id='sky'><string name='filename' value='paint.pfm'/></emitter>",
        "sky.data");
}

/* In a closed room of albedo ρ that glows with 1, every pixel is 1 / (1 - ρ). */
TEST(long_paths_survive_russian_roulette) {
    bl_scene *scene = studio_load(
        CAMERA
        "<integrator type='prb'><integer name='max_depth' value='-1'/><integer name='rr_depth' value='1'/>"
        "</integrator>" BALL("<float name='radius' value='9'/><boolean name='flip_normals' value='true'/>"
                             "<emitter type='area'/>" MATTE("0.75, 0.3, 0")));
    trial t = trial_of(scene, "ball.bsdf.reflectance.value", 2048);
    for (size_t i = 0; i < 360; i++) t.weights->pixels[i] = 1.0f / 120;
    float *gradient = gradient_of(&t);
    CHECK_NEAR(gradient[0], 16, 0.3);
    CHECK_NEAR(gradient[1], 1 / 0.49, 0.02);
    CHECK_NEAR(gradient[2], 1, 0.01);
    bl_free(gradient);
    bl_image_release(t.weights);
    bl_scene_release(scene);
}

static float *large_gradient(uint32_t threads, bool deterministic, size_t *count) {
    bl_context *context;
    bl_scene *scene;
    CHECK_OK(
        bl_context_new(&context, &(bl_context_options){.threads = threads, .cache_dir = test_path("cache")}));
    const char *path =
        studio_write(CAMERA SKY("1") WALL("<bsdf type='diffuse'>" PAINTED("reflectance") "</bsdf>"));
    CHECK_OK(bl_scene_load(&scene, context, path, NULL));
    trial t = trial_of(scene, "wall.bsdf.reflectance.data", 600);
    t.options.deterministic = deterministic;
    float *gradient = gradient_of(&t);
    *count = t.about.count;
    bl_image_release(t.weights);
    bl_scene_release(scene);
    bl_context_release(context);
    return gradient;
}

TEST(a_large_texture_can_have_the_same_gradient_at_any_thread_count) {
    studio_paint("paint.pfm", 100, 100);
    size_t count = 0;
    float *one = large_gradient(1, true, &count), *four = large_gradient(4, true, &count);
    float *quick = large_gradient(4, false, &count);
    assert_memory_equal(one, four, count * sizeof(float));
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        CHECK_NEAR(quick[i], one[i], 1e-5);
        sum += one[i];
    }
    CHECK(sum > 100);
    bl_free(one), bl_free(four), bl_free(quick);
}

static bool refuse(void *user, double fraction) {
    (void)user, (void)fraction;
    return false;
}

TEST(a_gradient_that_fails_says_why_and_adds_nothing) {
    bl_scene *scene = studio_load(STAGE SKY("1") BALL("<bsdf type='plastic'/>"));
    trial t = trial_of(scene, "ball.bsdf.eta", 4096);
    float values[3] = {0};
    bl_gradient wanted[2] = {{t.param, values}, {0, values}};
    CHECK_FAILS(bl_scene_gradient(wanted, 1, scene, t.weights, NULL), BL_UNSUPPORTED,
                "ball.bsdf.eta has no gradient");
    CHECK_OK(bl_scene_find_param(&wanted[0].param, scene, "sky.radiance.value"));
    wanted[1].param = wanted[0].param;
    CHECK_FAILS(bl_scene_gradient(wanted, 2, scene, t.weights, NULL), BL_INVALID, "twice");
    t.options.progress = refuse;
    CHECK_FAILS(bl_scene_gradient(wanted, 1, scene, t.weights, &t.options), BL_CANCELLED, "stopped");
    t.weights->height--;
    CHECK_FAILS(bl_scene_gradient(wanted, 1, scene, t.weights, NULL), BL_INVALID, "12x9");
    CHECK(values[0] == 0 && values[1] == 0 && values[2] == 0);
    bl_image_release(t.weights);
    bl_scene_release(scene);
}

typedef struct attempt {
    const char *path, *cache, *key; /* the parameter has at most 8 values */
} attempt;

static bl_status set_to_ones(bl_scene *scene, size_t param) {
    static const float ones[8] = {1, 1, 1, 1, 1, 1, 1, 1};
    bl_param about;
    CHECK_OK(bl_scene_param(&about, scene, param));
    return bl_scene_set_param(scene, param, ones, about.count);
}

static bl_status render_and_differentiate(void *user) {
    const attempt *a = user;
    bl_context *context = NULL;
    bl_scene *scene = NULL;
    bl_image *image = NULL;
    float values[8] = {0};
    bl_gradient wanted = {.values = values};
    bl_status status = bl_context_new(&context, &(bl_context_options){.threads = 1, .cache_dir = a->cache});
    if (status == BL_OK) status = bl_scene_load(&scene, context, a->path, NULL);
    if (status == BL_OK) status = bl_scene_render(&image, scene, NULL);
    if (status == BL_OK) status = bl_scene_find_param(&wanted.param, scene, a->key);
    if (status == BL_OK) status = set_to_ones(scene, wanted.param);
    if (status == BL_OK) status = bl_scene_gradient(&wanted, 1, scene, image, NULL);
    CHECK((status == BL_OK) == (values[0] != 0));
    bl_image_release(image);
    bl_scene_release(scene);
    bl_context_release(context);
    return status;
}

TEST(rendering_survives_a_failed_allocation) {
    attempt a = {studio_write(CAMERA SKY("1") BALL("")), test_path("warm"), "sky.radiance.value"};
    CHECK_OK(render_and_differentiate(&a)); /* what the process keeps is no leak of a later attempt */
    test_fail_each_allocation(render_and_differentiate, &a, 1);
    a.cache = "";
    test_fail_each_call(render_and_differentiate, &a);
}

TEST(a_cloud_survives_a_failed_allocation) {
#define CLOUD \
    "<bsdf type='null'/><medium type='heterogeneous' name='interior'><volume type='gridvolume' name='sigma_t'>" \
    "<string name='filename' value='cloud.vol'/><boolean name='use_grid_bbox' value='true'/></volume>" \
    "<phase type='tabphase'><string name='values' value='1, 2'/></phase></medium>"
    float voxels[8] = {0, 1, 2, 3, 0, 1, 2, 3};
    bl_grid grid = {{2, 2, 2, 1}, .box = {-1, -1, -1, 1, 1, 1}, .voxels = voxels};
    CHECK_OK(bl_grid_write(&grid, test_path("cloud.vol")));
    attempt a = {studio_write(CAMERA SKY("1") BALL(CLOUD) "<integrator type='prbvolpath'/>"),
                 test_path("warm"), "ball.interior_medium.sigma_t.data"};
    CHECK_OK(render_and_differentiate(&a));
    test_fail_each_allocation(render_and_differentiate, &a, 1);
}
