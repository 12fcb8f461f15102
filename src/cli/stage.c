/* Loading a scene as the flags ask. They mean what the `mitsuba` command's do. */
#include "cli.h"

#include <backlight/extend.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static words defines, search_paths, plugin_files;
static const char *variant;
static bool profiles;
static bl_context_options context_options;
static bl_log_level quietest_shown = BL_LOG_WARNING;

static void read_define(const flag *f, const char *value) {
    if (!strchr(value, '=') || *value == '=') die("--%s needs NAME=VALUE, not \"%s\"", f->name, value);
    words_add(f->into, value);
}

bool is_folder(const char *path) {
    struct stat found;
    return stat(path, &found) == 0 && S_ISDIR(found.st_mode);
}

static void read_folders(const flag *f, const char *value) {
    while (*value) {
        size_t length = strcspn(value, ";");
        if (length) {
            const char *folder = need(strndup(value, length));
            if (!is_folder(folder)) say("backlight: warning: --%s %s is not a folder", f->name, folder);
            words_add(f->into, folder);
        }
        value += length + (value[length] == ';');
    }
}

static void read_verbose(const flag *f, const char *value) {
    (void)f, (void)value;
    if (quietest_shown > BL_LOG_DEBUG) quietest_shown--;
}

static void read_profile(const flag *f, const char *value) {
    (void)f, (void)value;
    if (!profiles) must(bl_profile_start());
    profiles = true;
}

void show_profile(void) {
    if (!profiles) return;
    bl_profile *profile;
    must(bl_profile_stop(&profile));
    fputs(profile->text, stderr);
    bl_profile_release(profile);
}

const flag scene_flags[] = {
    {'D', "define", "NAME=VALUE", "Give $NAME in the scene a value", read_define, &defines},
    {'a', "append", "DIR;DIR...", "Also look in these folders for the scene's files", read_folders,
     &search_paths},
    {0, "plugin", "FILE.c", "Compile this plugin, so that the scene can name it", read_words, &plugin_files},
    {'m', "mode", "VARIANT", "rgb (default), mono, spectral, or a variant such as cuda_rgb", read_text,
     (void *)&variant},
    {'t', "threads", "N", "Use N threads (default: one for each core)", read_count, &context_options.threads},
    {0, "profile", NULL, "Show at the end where the time went", read_profile, NULL},
    {'v', "verbose", NULL, "Say what is going on; twice says more", read_verbose, NULL},
    {0},
};

static void show_message(void *user, bl_log_level level, const char *message) {
    (void)user;
    if (level >= quietest_shown) say("%s%s", level == BL_LOG_WARNING ? "backlight: warning: " : "", message);
}

bl_scene *load_scene(const char *path) {
    bl_set_log(show_message, NULL);
    for (size_t i = 0; i < plugin_files.count; i++) must(bl_load_plugin(NULL, plugin_files.items[i]));
    bl_context *context;
    must(bl_context_new(&context, &context_options));
    bl_load_options options = {.defines = defines.items,
                               .define_count = defines.count,
                               .search_paths = search_paths.items,
                               .search_path_count = search_paths.count,
                               .variant = variant};
    bl_scene *scene;
    must(bl_scene_load(&scene, context, path, &options));
    bl_context_release(context);
    return scene;
}

const char *only_scene(const verb *v, words arguments) {
    if (arguments.count == 0) die("%s needs a scene file; see `backlight %s --help`", v->name, v->name);
    if (arguments.count > 1)
        die("%s takes one scene file, but got both %s and %s", v->name, arguments.items[0],
            arguments.items[1]);
    return arguments.items[0];
}
