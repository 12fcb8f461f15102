/* Renders a scene, forgets one of its colours, and finds it again from the picture.
 *
 *     cc recover_colour.c $(pkg-config --cflags --libs backlight) -o recover_colour
 *     ./recover_colour demo/gallery.xml ball.reflectance.value */
#include <backlight/backlight.h>

#include <stdio.h>
#include <stdlib.h>

static void check(bl_status status) {
    if (status == BL_OK) return;
    fprintf(stderr, "%s\n", bl_last_error());
    exit(EXIT_FAILURE);
}

static void print_values(const char *label, const bl_scene *scene, const char *key) {
    size_t index;
    bl_param param;
    check(bl_scene_find_param(&index, scene, key));
    check(bl_scene_param(&param, scene, index));
    printf("%s:", label);
    for (size_t i = 0; i < param.count && !param.integer; i++)
        printf(" %.3f", ((const float *)param.values)[i]);
    printf("\n");
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s SCENE.xml KEY\n", argv[0]);
        return EXIT_FAILURE;
    }
    const char *key = argv[2];
    bl_context *context;
    bl_scene *scene;
    bl_image *photo;
    check(bl_context_new(&context, NULL));
    check(bl_scene_load(&scene, context, argv[1], NULL));
    check(bl_scene_render(&photo, scene, &(bl_render_options){.samples = 64}));
    print_values("truth", scene, key);

    const float black = 0;
    bl_fit_target target = {.image = photo};
    bl_fit_param param = {.key = key, .start = &black, .start_count = 1};
    bl_fit_options options = {.targets = &target,
                              .target_count = 1,
                              .params = &param,
                              .param_count = 1,
                              .steps = 100,
                              .samples = 2};
    bl_fit *fit;
    check(bl_fit_new(&fit, scene, &options));
    print_values("start", scene, key);
    while (!bl_fit_peek(fit)->done) check(bl_fit_step(fit));
    print_values("found", scene, key);

    bl_fit_release(fit);
    bl_image_release(photo);
    bl_scene_release(scene);
    bl_context_release(context);
    return EXIT_SUCCESS;
}
