/* backlight params */
#include "cli.h"

static void run(int argc, char **argv) {
    words arguments = read_arguments(&params_verb, argc, argv, (const flag *[]){scene_flags, NULL});
    bl_scene *scene = load_scene(only_scene(&params_verb, arguments));
    show_params(scene, NULL, bl_scene_param_count(scene), true);
    bl_scene_release(scene);
}

const verb params_verb = {
    .name = "params",
    .summary = "List a scene's parameters",
    .usage = "[OPTION]... SCENE.xml",
    .details = "Each line has a key, its shape, whether it is differentiable, and its value.\n"
               "`backlight fit --param KEY` takes the differentiable ones.",
    .run = run,
};
