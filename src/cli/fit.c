/* backlight fit */
#include "cli.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const double SECONDS_BETWEEN_SAVES = 2;

static const char *folder = "fit";
static words target_paths;
static bl_fit_param *params;
static bl_fit_options options;
static bool resume;

static void read_rate(const flag *f, const char *value) {
    char *end;
    options.rate = strtof(value, &end);
    if (*end || !isfinite(options.rate) || options.rate <= 0)
        die("--%s needs a positive number, not \"%s\"", f->name, value);
}

static void read_smoothing(const flag *f, const char *value) {
    char *end;
    float weight = strtof(value, &end);
    if (end == value || *end || !isfinite(weight) || weight < 0)
        die("--%s needs a number that is not negative, not \"%s\"", f->name, value);
    options.smoothing = weight == 0 ? -1 : weight;
}

static void read_loss(const flag *f, const char *value) {
    const char *names[BL_LOSS_COUNT];
    for (options.loss = 0; options.loss < BL_LOSS_COUNT; options.loss++) {
        names[options.loss] = bl_loss_name(options.loss);
        if (strcmp(value, names[options.loss]) == 0) return;
    }
    die("there is no --%s \"%s\"; did you mean \"%s\"?", f->name, value,
        bl_nearest_name(value, names, BL_LOSS_COUNT));
}

/* start = number { "," number } */
static void read_start(bl_fit_param *param, const char *text) {
    float *start = need(calloc(strlen(text) / 2 + 1, sizeof(float)));
    param->start = start;
    for (const char *at = text;; at++) {
        char *end;
        float number = strtof(at, &end);
        if (end == at || (*end && *end != ','))
            die("the start of \"%s\" needs numbers between commas, not \"%s\"", param->key, text);
        start[param->start_count++] = number;
        if (!*(at = end)) return;
    }
}

static void read_param(const flag *f, const char *value) {
    (void)f;
    options.params = params = need(reallocarray(params, options.param_count + 1, sizeof *params));
    bl_fit_param *param = &params[options.param_count++];
    const char *equals = strrchr(value, '=');
    *param = (bl_fit_param){.key = equals ? need(strndup(value, equals - value)) : value};
    if (equals) read_start(param, equals + 1);
}

static const flag flags[] = {
    {0, "target", "FILE", "The picture to match; one for each sensor", read_words, &target_paths},
    {0, "param", "KEY[=START]", "A parameter to fit, or a glob; repeatable", read_param, NULL},
    {'o', "output", "FOLDER", "Write here (default: fit)", read_text, (void *)&folder},
    {0, "steps", "N", "Steps of Adam (default: 300)", read_count, &options.steps},
    {0, "spp", "N", "Samples for each pixel in a step (default: 8)", read_count, &options.samples},
    {0, "lr", "RATE", "Step size, relative to a value (default: 0.05)", read_rate, NULL},
    {0, "loss", "NAME", "l2 (the default), l1 or relative", read_loss, NULL},
    {0, "smooth", "LAMBDA", "How far a vertex's step spreads (default: 19)", read_smoothing, NULL},
    {0, "seed", "N", "Seed of the samples (default: 0)", read_whole, &options.seed},
    {0, "resume", NULL, "Go on from the checkpoint in FOLDER", read_switch, &resume},
    {0, "deterministic", NULL, "The same bits at any thread count", read_switch, &options.deterministic},
    {0},
};

static bool report_progress(void *user, double fraction) {
    const bl_fit_info *info = bl_fit_peek(*(bl_fit **)user);
    char note[64] = "";
    if (info->step) snprintf(note, sizeof note, "step %u/%u  loss %.4g", info->step, info->steps, info->loss);
    progress_show(fraction, note);
    return !interrupted();
}

static void start_fit(bl_fit **fit, bl_scene *scene) {
    bl_fit_target *targets = need(calloc(target_paths.count, sizeof *targets));
    for (size_t i = 0; i < target_paths.count; i++) {
        const char *path = target_paths.items[i];
        bl_image *image;
        must(bl_image_read(&image, path, NULL));
        targets[i] = (bl_fit_target){.image = image, .name = path, .clipped = image->clipped};
    }
    bl_fit_options whole = options;
    whole.targets = targets, whole.target_count = target_paths.count;
    whole.progress = report_progress, whole.user = (void *)fit;
    must(bl_fit_new(fit, scene, &whole));
    for (size_t i = 0; i < target_paths.count; i++) bl_image_release((bl_image *)targets[i].image);
    free(targets);
}

/* Saving over the scene that is being fitted would lose the start, which resuming needs. */
static void check_folder(const char *scene_path) {
    char *saved;
    if (asprintf(&saved, "%s/scene.xml", folder) < 0) die("out of memory");
    struct stat in, out;
    if (!stat(scene_path, &in) && !stat(saved, &out) && in.st_dev == out.st_dev && in.st_ino == out.st_ino)
        die("the fit would overwrite its own scene, %s; choose another folder", scene_path);
    free(saved);
    must(bl_fit_check_folder(folder));
}

/* Takes steps until the fit is done, stopped or fails, and saves whatever was achieved. */
static void take_steps(bl_fit *fit) {
    const bl_fit_info *info = bl_fit_peek(fit);
    uint32_t first = info->step, lines_apart = info->steps / 10 + (info->steps % 10 != 0);
    double save_at = seconds_now() + SECONDS_BETWEEN_SAVES;
    bl_status status = BL_OK;
    progress_begin((double)first / info->steps);
    while (!info->done && !interrupted() && (status = bl_fit_step(fit)) == BL_OK) {
        double now = seconds_now();
        bool due = now >= save_at && !info->done;
        if (!progress_is_shown() && (due || info->step == first + 1 || info->step % lines_apart == 0))
            say("step %u/%u  loss %.4g", info->step, info->steps, info->loss);
        if (!due) continue;
        must(bl_fit_save(fit, folder));
        /* However large the textures, saving takes at most a twentieth of the time. */
        save_at = now + fmax(SECONDS_BETWEEN_SAVES, 20 * (seconds_now() - now));
    }
    progress_end();
    bool failed = status != BL_OK && status != BL_CANCELLED;
    if (failed) say("backlight: %s", bl_last_error());
    if (info->step) must(bl_fit_save(fit, folder));
    if (failed && info->step) die("the fit is saved in %s as it was after step %u", folder, info->step);
    if (failed) die("%s is untouched", folder);
}

static void show_outcome(const bl_fit *fit, const bl_scene *scene) {
    const bl_fit_info *info = bl_fit_peek(fit);
    if (!info->step) {
        say("Stopped before the first step; %s is untouched.", folder);
    } else if (!info->done) {
        say("Stopped after step %u and saved in %s; add --resume to go on.", info->step, folder);
    } else {
        show_params(scene, info->params, info->param_count, false);
        printf("\nThe loss is %.4g after %u steps. See %s%sreport.png\n", info->loss, info->step, folder,
               folder[strlen(folder) - 1] == '/' ? "" : "/");
    }
}

static void run(int argc, char **argv) {
    words arguments = read_arguments(&fit_verb, argc, argv, (const flag *[]){flags, scene_flags, NULL});
    const char *scene_path = only_scene(&fit_verb, arguments);
    if (!target_paths.count) die("fit needs a --target picture for each sensor");
    if (!options.param_count) die("fit needs a --param; `backlight params %s` lists them", scene_path);
    bl_scene *scene = load_scene(scene_path);
    bl_fit *fit;
    start_fit(&fit, scene);
    check_folder(scene_path);
    if (resume) {
        must(bl_fit_resume(fit, folder));
        if (bl_fit_peek(fit)->step) say("Resuming after step %u.", bl_fit_peek(fit)->step);
        else say("There is no checkpoint in %s, so the fit starts afresh.", folder);
    }
    catch_interrupts();
    take_steps(fit);
    show_outcome(fit, scene);
    bl_fit_release(fit);
    bl_scene_release(scene);
}

const verb fit_verb = {
    .name = "fit",
    .summary = "Change parameters until the scene looks like a picture",
    .usage = "[OPTION]... SCENE.xml --target FILE --param KEY[=START]",
    .details = "START is one number, or several between commas; without it the scene's value is\n"
               "the start. FOLDER gets params.json, scene.xml, loss.csv, report.png and a\n"
               "checkpoint, every few seconds, at the end, and on Ctrl-C.\n\n"
               "  backlight fit room.xml --target photo.exr --param 'wall.*=0.5' -o fit",
    .run = run,
};
