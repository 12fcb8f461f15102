/* Pictures, and which format a file is in. */
#include "formats/image_codec.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* Those without a decoder are here to be refused by name. */
static const struct {
    const char *signature, *name;
    bl_status (*decode)(bl_image_input *in);
} readers[] = {
    {"v/1\1", "EXR", bl_exr_decode},
    {"\x89PNG", "PNG", bl_png_decode},
    {"\xff\xd8\xff", "JPEG", bl_jpeg_decode},
    {"PF", "PFM", bl_pfm_decode},
    {"Pf", "PFM", bl_pfm_decode},
    {"#?", "Radiance HDR", bl_hdr_decode},
    {"BM", "BMP", NULL},
    {"GIF8", "GIF", NULL},
    {"II*", "TIFF", NULL},
    {"MM", "TIFF", NULL},
    {"RIFF", "WebP", NULL},
    {"P5", "PGM", NULL},
    {"P6", "PPM", NULL},
};

typedef struct writer {
    const char *extension;
    bl_status (*encode)(bl_text *out, const bl_image *image);
    bool alpha;
} writer;

static const writer writers[] = {
    {".exr", bl_exr_encode, true},    {".png", bl_png_encode, true},  {".jpg", bl_jpeg_encode, false},
    {".jpeg", bl_jpeg_encode, false}, {".pfm", bl_pfm_encode, false}, {".hdr", bl_hdr_encode, false},
    {".rgbe", bl_hdr_encode, false},
};

static bl_status check_shape(uint32_t width, uint32_t height, uint32_t channels) {
    if (!width || !height || !channels || channels > 4)
        return bl_fail(BL_INVALID, "a picture cannot have %ux%u pixels of %u channels", width, height,
                       channels);
    return BL_OK;
}

bl_status bl_image_new(bl_image **out, uint32_t width, uint32_t height, uint32_t channels) {
    *out = NULL;
    BL_TRY(check_shape(width, height, channels));
    bl_image *image = BL_ALLOC(bl_image, 1);
    if (!image) return BL_NO_MEMORY;
    *image = (bl_image){.width = width, .height = height, .channels = channels};
    image->pixels = bl_alloc((size_t)width * height, channels * sizeof(float));
    if (image->pixels) *out = image;
    else bl_free(image);
    return *out ? BL_OK : BL_NO_MEMORY;
}

void bl_image_release(bl_image *image) {
    if (image) bl_free(image->pixels);
    bl_free(image);
}

bl_status bl_image_claim(bl_image_input *in, int64_t width, int64_t height, uint32_t channels,
                         double least_bytes) {
    long long w = width, h = height;
    if (w < 1 || h < 1) return bl_fail(BL_INVALID, "the header gives a size of %lldx%lld pixels", w, h);
    if (least_bytes > (double)in->size)
        return bl_fail(BL_INVALID, "the header promises %lldx%lld pixels, but the file ends at byte %zu", w,
                       h, in->size);
    if (w > BL_MAX_IMAGE_PIXELS / h)
        return bl_fail(BL_UNSUPPORTED, "%lldx%lld is more than the limit of 2^30 pixels", w, h);
    return bl_image_new(&in->image, (uint32_t)w, (uint32_t)h, channels);
}

static bl_status decode(bl_image_input *in) {
    if (!in->size) return bl_fail(BL_INVALID, "the file is empty");
    for (size_t i = 0; i < BL_COUNT(readers); i++) {
        if (strncmp((const char *)in->data, readers[i].signature, strlen(readers[i].signature)) != 0)
            continue;
        if (readers[i].decode) return readers[i].decode(in);
        return bl_fail(BL_UNSUPPORTED, "%s pictures are not supported; convert it to PNG or EXR",
                       readers[i].name);
    }
    return bl_fail(BL_INVALID, "it is not an EXR, PNG, JPEG, PFM or Radiance HDR picture");
}

bl_status bl_image_read(bl_image **out, const char *path, const bl_image_read_options *options) {
    bl_text file = {0};
    bl_status status = bl_file_read(&file, path);
    bl_image_input in = {path, (const uint8_t *)file.data, file.size, options && options->raw, NULL};
    if (status == BL_OK && (status = decode(&in)) != BL_OK) {
        bl_place_error((bl_place){.file = path});
        bl_image_release(in.image);
    }
    bl_text_clear(&file);
    *out = status == BL_OK ? in.image : NULL;
    return status;
}

static bl_status find_writer(const writer **out, const char *path) {
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < BL_COUNT(writers); i++) {
        *out = &writers[i];
        if (!strcasecmp(extension, writers[i].extension)) return BL_OK;
    }
    return bl_fail(BL_UNSUPPORTED, "cannot write %s: a picture's name ends in .exr, .png, .jpg, .pfm or .hdr",
                   path);
}

bl_status bl_image_write(const bl_image *image, const char *path) {
    const writer *format = NULL;
    BL_TRY(find_writer(&format, path));
    BL_TRY(check_shape(image->width, image->height, image->channels));
    if (!format->alpha && image->channels != bl_image_colours(image))
        bl_log(BL_LOG_WARNING, "%s: this format has no alpha channel, so that is left out", path);
    bl_text file = {0};
    bl_status status = format->encode(&file, image);
    if (file.status != BL_OK) status = bl_fail_no_memory();
    if (status == BL_OK) status = bl_file_write(path, file.data, file.size);
    else bl_set_error("cannot write %s: %s", path, bl_last_error());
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
    BL_TRY(find_writer(&format, path));
    int cause = obstacle(path);
    return cause ? bl_fail(BL_IO, "cannot write %s: %s", path, strerror(cause)) : BL_OK;
}
