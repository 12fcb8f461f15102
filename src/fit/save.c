/* A fit's folder, and the text files in it. */
#include "base/file.h"
#include "fit/state.h"
#include "formats/number.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bl_status join(char path[PATH_MAX], const char *folder, const char *name) {
    size_t length = strlen(folder);
    if (!length) return bl_fail(BL_INVALID, "the fit's folder has no name");
    if (snprintf(path, PATH_MAX, "%s%s%s", folder, folder[length - 1] == '/' ? "" : "/", name) >= PATH_MAX)
        return bl_fail(BL_IO, "the name of the fit's folder is too long");
    return BL_OK;
}

static bl_status write_and_clear(bl_text *text, const char *path) {
    bl_status status = text->status == BL_OK ? bl_file_write(path, text->data, text->size) : text->status;
    bl_text_clear(text);
    return status;
}

static void print_json_string(bl_text *text, const char *string) {
    bl_text_printf(text, "\"");
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        if (*c < ' ') bl_text_printf(text, "\\u%04x", *c);
        else bl_text_printf(text, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    }
    bl_text_printf(text, "\"");
}

static void print_json_value(bl_text *text, const bl_unknown *unknown, const float *values) {
    if (unknown->rank == 0) {
        bl_text_printf(text, "%s", bl_print_float(*values).text);
    } else if (unknown->rank >= 3) {
        char name[BL_TEXTURE_NAME_SIZE];
        bl_texture_file_name(name, unknown->key);
        if (unknown->rank == 4) memcpy(strrchr(name, '.'), ".vol", sizeof ".vol");
        print_json_string(text, name);
    } else {
        bl_text_printf(text, "[");
        for (size_t i = 0; i < unknown->count; i++)
            bl_text_printf(text, "%s%s", i ? ", " : "", bl_print_float(values[i]).text);
        bl_text_printf(text, "]");
    }
}

static bl_status write_params(const bl_fit *fit, const char *path) {
    bl_text text = {0};
    for (size_t i = 0; i < fit->info.param_count; i++) {
        const bl_unknown *unknown = &fit->unknowns[i];
        bl_text_printf(&text, "%c\n  ", i ? ',' : '{');
        print_json_string(&text, unknown->key);
        bl_text_printf(&text, ": ");
        print_json_value(&text, unknown, fit->state + unknown->values_at);
    }
    bl_text_printf(&text, "\n}\n");
    return write_and_clear(&text, path);
}

static bl_status write_losses(const bl_fit *fit, const char *path) {
    uint32_t steps = fit->curve.steps;
    uint64_t stride = bl_curve_stride(steps);
    bl_text text = {0};
    bl_text_printf(&text, "step,loss\n");
    for (uint32_t i = 0; i < bl_curve_count(steps); i++)
        bl_text_printf(&text, "%u,%s\n", (uint32_t)BL_MIN((i + 1) * stride, steps),
                       bl_print_float(fit->curve.losses[i]).text);
    return write_and_clear(&text, path);
}

static bl_status write_scene(const bl_fit *fit, const char *path) { return bl_scene_save(fit->scene, path); }

bl_status bl_fit_save(const bl_fit *fit, const char *folder) {
    /* The checkpoint is first: the rest can be made again from it. The textures precede the file that
     * names them. */
    static const struct {
        const char *name;
        bl_status (*write)(const bl_fit *fit, const char *path);
    } files[] = {{"checkpoint", bl_fit_write_checkpoint},
                 {"loss.csv", write_losses},
                 {"scene.xml", write_scene},
                 {"params.json", write_params},
                 {"report.png", bl_fit_write_report}};
    BL_TRY(bl_make_folders(folder));
    for (size_t i = 0; i < BL_COUNT(files); i++) {
        char path[PATH_MAX];
        BL_TRY(join(path, folder, files[i].name));
        BL_TRY(files[i].write(fit, path));
    }
    return BL_OK;
}

static bool holds(const char *folder, const char *name) {
    char path[PATH_MAX];
    return join(path, folder, name) == BL_OK && access(path, F_OK) == 0;
}

bl_status bl_fit_check_folder(const char *folder) {
    char scene[PATH_MAX];
    BL_TRY(join(scene, folder, "scene.xml"));
    BL_TRY(bl_make_folders(folder));
    if (access(folder, W_OK | X_OK)) return bl_fail(BL_IO, "cannot write in %s: %s", folder, strerror(errno));
    if (holds(folder, "scene.xml") && !holds(folder, "checkpoint") && !holds(folder, "loss.csv"))
        return bl_fail(BL_INVALID, "the fit would overwrite %s, which no fit wrote; choose another folder",
                       scene);
    return BL_OK;
}

bl_status bl_fit_resume(bl_fit *fit, const char *folder) {
    char path[PATH_MAX];
    BL_TRY(join(path, folder, "checkpoint"));
    if (access(path, F_OK) && errno == ENOENT) return BL_OK;
    return bl_fit_read_checkpoint(fit, path);
}
