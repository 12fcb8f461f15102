/* Derivatives with edge terms, when memory runs out and when threads share the scene. */
#include "studio.h"

#include "array/graph/graph.h"
#include "base/memory.h"

#include <backlight/array_runtime.h>
#include <pthread.h>

#define BULB "<emitter type='point'><point name='position' value='1,2,3'/></emitter>"
#define BOX \
    "<shape type='cube' id='box'><transform name='to_world'><scale value='0.5'/>" \
    "<rotate x='0.6' y='0.8' angle='30'/></transform></shape>"
#define SMALL_BALL BALL("<float name='radius' value='0.6'/>")
#define SCENE CAMERA "<integrator type='direct_projective'/>" SKY("0.5") WALL("") BULB BOX SMALL_BALL
#define MESH "box.vertex_positions"

typedef struct slopes {
    float shape[72], camera[16];
} slopes;

static const bl_render_options few = {.samples = 2, .deterministic = true};

static bl_status find_params(bl_gradient *wanted, const bl_scene *scene, const char *key) {
    bl_status status = bl_scene_find_param(&wanted[0].param, scene, key);
    return status == BL_OK ? bl_scene_find_param(&wanted[1].param, scene, "sensor_0.to_world") : status;
}

static bl_status differentiate(slopes *out, const bl_scene *scene, const char *key) {
    bl_gradient wanted[2] = {{.values = out->shape}, {.values = out->camera}};
    bl_image *image = NULL;
    bl_status status = find_params(wanted, scene, key);
    if (status == BL_OK) status = bl_scene_render(&image, scene, &few);
    if (status == BL_OK) status = bl_scene_gradient(wanted, 2, scene, image, &few);
    bl_image_release(image);
    return status;
}

static bool any_of(const float *values, size_t count) {
    while (count && values[count - 1] == 0) count--;
    return count;
}

typedef struct attempt {
    const char *path, *cache, *key;
    slopes got;
} attempt;

static bl_status load_and_differentiate(void *user) {
    attempt *a = user;
    bl_context *context = NULL;
    bl_scene *scene = NULL;
    a->got = (slopes){0};
    bl_status status = bl_context_new(&context, &(bl_context_options){.threads = 1, .cache_dir = a->cache});
    if (status == BL_OK) status = bl_scene_load(&scene, context, a->path, NULL);
    if (status == BL_OK) status = differentiate(&a->got, scene, a->key);
    CHECK((status == BL_OK) == any_of(a->got.shape, BL_COUNT(a->got.shape)));
    CHECK((status == BL_OK) == any_of(a->got.camera, BL_COUNT(a->got.camera)));
    bl_scene_release(scene);
    bl_context_release(context);
    /* Normals pass their gradient on through arrays, which keep code and threads of their own. */
    bl_array_trim(true);
    bl_graph_stop();
    return status;
}

TEST(edge_terms_survive_a_failed_allocation) {
    attempt a = {.path = studio_write(SCENE), .cache = test_path("edges"), .key = "ball.to_world"};
    CHECK_OK(load_and_differentiate(&a));
    test_fail_each_allocation(load_and_differentiate, &a, TEST_SANITIZED ? 7 : 1);
    a.key = MESH; /* most of its many more allocations are the arrays', which have tests of their own */
    CHECK_OK(load_and_differentiate(&a));
    test_fail_each_allocation(load_and_differentiate, &a, 2003);
}

typedef struct worker {
    const bl_scene *scene;
    bl_status status;
} worker;

static void *render_often(void *user) {
    worker *w = user;
    for (int i = 0; i < 20 && w->status == BL_OK; i++) {
        bl_image *image = NULL;
        w->status = bl_scene_render(&image, w->scene, &few);
        bl_image_release(image);
    }
    return NULL;
}

static bl_scene *load_for_threads(void) {
    bl_scene *scene = studio_load(SCENE);
    bl_gradient wanted[2];
    CHECK_OK(find_params(wanted, scene, MESH));
    for (int i = 0; i < 2; i++) CHECK_OK(bl_scene_want_gradient(scene, wanted[i].param));
    return scene;
}

/* The first gradient gives the meshes their edges. A thread sanitiser is the sharper judge of this. */
TEST(a_first_gradient_may_run_beside_renders) {
    slopes alone = {0}, beside = {0};
    bl_scene *first = load_for_threads(), *second = load_for_threads();
    CHECK_OK(differentiate(&alone, first, MESH));
    worker w = {second, BL_OK};
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, render_often, &w) == 0);
    bl_status status = differentiate(&beside, second, MESH);
    pthread_join(thread, NULL);
    CHECK_OK(status);
    CHECK_OK(w.status);
    assert_memory_equal(&alone, &beside, sizeof alone);
    bl_scene_release(first), bl_scene_release(second);
}
