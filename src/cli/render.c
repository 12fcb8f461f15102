/* backlight render */
#include "cli.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static const char *output;
static uint64_t sensor;
static bl_render_options options;

static const flag flags[] = {
    {'o', "output", "FILE", "Write here (default: SCENE.exr)", read_text, (void *)&output},
    {'s', "sensor", "INDEX", "Look through this sensor (default: 0)", read_whole, &sensor},
    {0, "spp", "N", "Samples for each pixel (default: the scene's)", read_count, &options.samples},
    {0, "seed", "N", "Seed of the samples (default: 0)", read_whole, &options.seed},
    {0},
};

/* The dot that starts a path's extension, or else its end. */
static const char *extension_of(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : strchr(path, '\0');
}

static void name_picture(char path[PATH_MAX], const char *scene_path) {
    const char *name = output ? output : scene_path, *extension = extension_of(name);
    if (output && (extension == name || extension[-1] == '/') && !*extension)
        die("--output needs a file's name, not \"%s\"", output);
    if (output && is_folder(output)) die("--output needs a file's name, but %s is a folder", output);
    const char *wanted = output && *extension ? extension : ".exr";
    if (snprintf(path, PATH_MAX, "%.*s%s", (int)(extension - name), name, wanted) >= PATH_MAX)
        die("the name of the picture is too long");
}

static bool report_progress(void *reached, double fraction) {
    *(double *)reached = fraction;
    progress_show(fraction, "");
    return !interrupted();
}

static bool has_aovs(const bl_scene *scene) {
    const bl_object *integrator = bl_scene_object(scene, "integrator", 0);
    return integrator && bl_integrator_aov(&(bl_aov_info){0}, integrator, 0);
}

static void render_file(const char *scene_path) {
    char path[PATH_MAX];
    name_picture(path, scene_path);
    if (output) must(bl_image_check_path(path));
    bl_scene *scene = load_scene(scene_path);
    /* The default lies beside the scene, whose own absence is the better message. */
    if (!output) must(bl_image_check_path(path));

    double reached = 1;
    bl_render_options watched = options;
    watched.sensor = sensor, watched.progress = report_progress, watched.user = &reached;
    catch_interrupts();
    progress_begin(0);
    bl_image *picture = NULL;
    bl_bitmap *layers = NULL;
    must(has_aovs(scene) ? bl_scene_render_film(&layers, scene, &watched)
                         : bl_scene_render(&picture, scene, &watched));
    progress_end();
    if (interrupted() && reached == 0) {
        say("Stopped before the first samples; %s is untouched.", path);
    } else {
        must(layers ? bl_bitmap_write(layers, path, NULL) : bl_image_write(picture, path));
        if (interrupted()) say("Stopped at %.3g%%; wrote the picture so far to %s", 100 * reached, path);
        else if (progress_is_shown()) say("Wrote %s", path);
    }
    bl_image_release(picture);
    bl_bitmap_release(layers);
    bl_scene_release(scene);
}

static void run(int argc, char **argv) {
    words scenes = read_arguments(&render_verb, argc, argv, (const flag *[]){flags, scene_flags, NULL});
    if (!scenes.count) die("render needs a scene file; see `backlight render --help`");
    if (output && scenes.count > 1) die("--output names one picture, but there are %zu scenes", scenes.count);
    for (size_t i = 0; i < scenes.count && !interrupted(); i++) render_file(scenes.items[i]);
}

const verb render_verb = {
    .name = "render",
    .summary = "Render a scene to a picture",
    .usage = "[OPTION]... SCENE.xml...",
    .details = "The extension chooses the format: .exr, .png, .jpg, .pfm or .hdr. The picture has\n"
               "the same bits at any thread count. Ctrl-C writes the picture so far. An EXR also\n"
               "gets the integrator's AOVs, by name.",
    .run = run,
};
