#include "studio.h"

#include "base/text.h"

#include <stdlib.h>

static bl_context *shared;

__attribute__((destructor)) static void release_shared(void) { bl_context_release(shared); }

bl_context *studio_context(void) {
    setenv("BACKLIGHT_VERIFY", "1", 1);
    if (!shared) CHECK_OK(bl_context_new(&shared, &(bl_context_options){.threads = 2, .cache_dir = ""}));
    return shared;
}

const char *studio_write(const char *objects) {
    bl_text text = {0};
    bl_text_printf(&text, "<scene version='3.0.0'>%s</scene>", objects);
    CHECK_OK(text.status);
    const char *path = test_write("studio.xml", text.data);
    bl_text_clear(&text);
    return path;
}

bl_scene *studio_load(const char *objects) {
    bl_scene *scene;
    CHECK_OK(bl_scene_load(&scene, studio_context(), studio_write(objects), NULL));
    return scene;
}

bl_image *studio_render(const bl_scene *scene, bl_render_options options) {
    bl_image *image;
    CHECK_OK(bl_scene_render(&image, scene, &options));
    return image;
}

double studio_mean(const bl_image *image, uint32_t channel) {
    size_t count = (size_t)image->width * image->height;
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += image->pixels[i * image->channels + channel];
    return sum / (double)count;
}

void studio_paint(const char *name, uint32_t width, uint32_t height) {
    bl_image *image;
    CHECK_OK(bl_image_new(&image, width, height, 3));
    uint64_t seed = 5;
    for (size_t i = 0; i < (size_t)width * height * 3; i++)
        image->pixels[i] = (float)test_uniform(&seed, 0.2, 0.8);
    CHECK_OK(bl_image_write(image, test_path(name)));
    bl_image_release(image);
}
