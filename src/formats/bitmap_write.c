/* Choosing a file's format, and fitting a bitmap to what that holds. */
#include "formats/image_codec.h"

#include "base/file.h"

#include <backlight/image.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define TYPE(name) (1U << BL_COMPONENT_##name)

typedef struct writer {
    const char *extension;
    bl_file_format format;
    bl_image_encoder *encode;
    uint32_t types;
    enum { COLOUR, COLOUR_OR_GREY, ALPHA_TOO, ANY } channels;
} writer;

static const writer writers[] = {
    {".exr", BL_FILE_EXR, bl_exr_encode, TYPE(F16) | TYPE(F32) | TYPE(U32), ANY},
    {".png", BL_FILE_PNG, bl_png_encode, TYPE(U8) | TYPE(U16), ALPHA_TOO},
    {".jpg", BL_FILE_JPEG, bl_jpeg_encode, TYPE(U8), COLOUR_OR_GREY},
    {".jpeg", BL_FILE_JPEG, bl_jpeg_encode, TYPE(U8), COLOUR_OR_GREY},
    {".pfm", BL_FILE_PFM, bl_pfm_encode, TYPE(F32), COLOUR_OR_GREY},
    {".hdr", BL_FILE_HDR, bl_hdr_encode, TYPE(F32), COLOUR},
    {".rgbe", BL_FILE_HDR, bl_hdr_encode, TYPE(F32), COLOUR},
    {".ppm", BL_FILE_PPM, bl_ppm_encode, TYPE(U8) | TYPE(U16), COLOUR},
};

static bl_status find_writer(const writer **out, const char *path, const bl_bitmap_write_options *options) {
    const char *extension = strrchr(path, '.');
    bl_file_format format = options ? options->format : BL_FILE_AUTO;
    for (size_t i = 0; i < BL_COUNT(writers); i++) {
        *out = &writers[i];
        if (format ? format == writers[i].format : extension && !strcasecmp(extension, writers[i].extension))
            return BL_OK;
    }
    if (format) return bl_fail(BL_UNSUPPORTED, "cannot write %s: that format is only read", path);
    return bl_fail(BL_UNSUPPORTED,
                   "cannot write %s: a picture's name ends in .exr, .png, .jpg, .pfm, .hdr or .ppm", path);
}

static bool has(const bl_bitmap *b, char letter) { return bl_bitmap_find(b, "", letter) >= 0; }

/* Y, YA, RGB or RGBA. */
static uint32_t usual_channels(const writer *w, const bl_bitmap *b, const char *path) {
    uint32_t colours = has(b, 'R') || has(b, 'X') ? 3 : 1, alpha = has(b, 'A');
    if (alpha && w->channels != ALPHA_TOO)
        bl_log(BL_LOG_WARNING, "%s: this format has no alpha channel, so that is left out", path);
    if (b->channels > colours + alpha + has(b, 'W'))
        bl_log(BL_LOG_WARNING, "%s: only EXR holds all %u channels, so some are left out", path, b->channels);
    return w->channels == COLOUR ? 3 : colours + (alpha && w->channels == ALPHA_TOO);
}

/* The nearest form that the format holds, without data. */
static bl_bitmap fitting_form(const writer *w, const bl_bitmap *b, const char *path) {
    bl_bitmap form = *b;
    if (!(w->types >> b->component & 1)) {
        form.srgb = w->types & TYPE(U8);
        form.component = form.srgb ? BL_COMPONENT_U8 : BL_COMPONENT_F32;
    }
    if (w->channels != ANY) form.channels = usual_channels(w, b, path), form.names = NULL;
    return form;
}

static bool is_same_form(const bl_bitmap *a, const bl_bitmap *b) {
    bool same = a->component == b->component && a->channels == b->channels;
    for (uint32_t c = 0; same && c < a->channels; c++)
        same = !strcmp(bl_bitmap_name(a, c), bl_bitmap_name(b, c));
    return same;
}

static bl_status encode(bl_text *out, const writer *w, const bl_bitmap *b, const char *path,
                        const bl_bitmap_write_options *options) {
    BL_TRY(bl_bitmap_check(b));
    bl_bitmap form = fitting_form(w, b, path), *room = NULL;
    bl_status status = BL_OK;
    if (!is_same_form(&form, b)) {
        BL_TRY(bl_bitmap_new(&room, form.width, form.height, form.channels, form.component));
        form.data = room->data;
        status = bl_bitmap_convert(&form, b);
    }
    if (status == BL_OK) status = w->encode(out, &form, options ? options->quality : 0);
    if (out->status != BL_OK) status = bl_fail_no_memory();
    if (status != BL_OK) bl_set_error("cannot write %s: %s", path, bl_last_error());
    bl_bitmap_release(room);
    return status;
}

bl_status bl_bitmap_write(const bl_bitmap *bitmap, const char *path, const bl_bitmap_write_options *options) {
    const writer *w = NULL;
    BL_TRY(find_writer(&w, path, options));
    bl_text file = {0};
    bl_status status = encode(&file, w, bitmap, path, options);
    if (status == BL_OK) status = bl_file_write(path, file.data, file.size);
    bl_text_clear(&file);
    return status;
}

bl_status bl_bitmap_encode(const bl_bitmap *bitmap, const bl_bitmap_write_options *options,
                           bl_status (*take)(void *user, const void *bytes, size_t size), void *user) {
    const writer *w = NULL;
    if (!options || !options->format)
        return bl_fail(BL_INVALID, "a picture without a file name needs a format");
    BL_TRY(find_writer(&w, "<memory>", options));
    bl_text file = {0};
    bl_status status = encode(&file, w, bitmap, "<memory>", options);
    if (status == BL_OK) status = take(user, file.data, file.size);
    bl_text_clear(&file);
    return status;
}

/* Why bl_file_write would fail, as an errno, or 0. It replaces a file, so it is the folder that counts. */
static int obstacle(const char *path) {
    struct stat about;
    char target[PATH_MAX];
    bool exists = stat(path, &about) == 0;
    if (!exists && errno != ENOENT) return errno;
    if (exists && S_ISDIR(about.st_mode)) return EISDIR;
    if (exists && !S_ISREG(about.st_mode)) return access(path, W_OK) ? errno : 0;
    if (!exists || !realpath(path, target)) snprintf(target, sizeof target, "%s", path);
    return access(dirname(target), W_OK | X_OK) ? errno : 0;
}

bl_status bl_image_check_path(const char *path) {
    const writer *format = NULL;
    BL_TRY(find_writer(&format, path, NULL));
    int cause = obstacle(path);
    return cause ? bl_fail(BL_IO, "cannot write %s: %s", path, strerror(cause)) : BL_OK;
}
