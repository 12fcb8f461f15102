/* Pictures of linear floats, to and from bitmaps. */
#include <backlight/image.h>

#include "base/memory.h"
#include "formats/image_codec.h"

#include <math.h>
#include <string.h>
#include <strings.h>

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

static bl_bitmap as_bitmap(const bl_image *image) {
    return (bl_bitmap){.width = image->width,
                       .height = image->height,
                       .channels = image->channels,
                       .component = BL_COMPONENT_F32,
                       .data = image->pixels};
}

/* --- Reading --- */

static bool has_one_layer(const bl_bitmap *b) {
    const char *first = bl_bitmap_name(b, 0);
    for (uint32_t c = 1; c < b->channels; c++) {
        const char *name = bl_bitmap_name(b, c);
        size_t length = bl_layer_length(name);
        if (length != bl_layer_length(first) || strncmp(name, first, length) != 0) return false;
    }
    return true;
}

/* By what Blender and compositors call the finished picture. */
static bool is_finished_red(const char *name) {
    static const char *const endings[] = {"Combined.R", "beauty.R", "rgba.R"};
    for (size_t i = 0, length = strlen(name); i < BL_COUNT(endings); i++)
        if (length >= strlen(endings[i]) && !strcasecmp(name + length - strlen(endings[i]), endings[i]))
            return true;
    return false;
}

/* A name in the layer that holds the picture. */
static const char *picture_layer(const bl_bitmap *b) {
    if (has_one_layer(b)) return bl_bitmap_name(b, 0);
    if (bl_bitmap_find(b, "", 'R') >= 0 || bl_bitmap_find(b, "", 'Y') >= 0) return "";
    for (uint32_t c = 0; c < b->channels; c++)
        if (is_finished_red(bl_bitmap_name(b, c))) return bl_bitmap_name(b, c);
    return "";
}

/* If the layer has all these letters, names those channels by them alone. */
static bool pick(const char **names, const bl_bitmap *b, const char *layer, const char *const *letters) {
    for (const char *const *l = letters; *l; l++)
        if (bl_bitmap_find(b, layer, **l) < 0) return false;
    for (; *letters; letters++) names[bl_bitmap_find(b, layer, **letters)] = *letters;
    return true;
}

#define PICK(...) pick(names, b, layer, (const char *const[]){__VA_ARGS__, NULL})

/* Names the picture's channels and gives their number, or 0. The others get empty names. */
static uint32_t find_picture(const char **names, const bl_bitmap *b) {
    for (uint32_t c = 0; c < b->channels; c++) names[c] = b->channels == 1 ? "Y" : "";
    if (b->channels == 1) return 1;
    const char *layer = picture_layer(b);
    uint32_t colours = PICK("R", "G", "B") || PICK("X", "Y", "Z") ? 3 : PICK("Y");
    return colours ? colours + PICK("A") : 0;
}

static bl_status take_picture(bl_image **out, bl_bitmap *b, const char *path, bool raw) {
    const char **names = BL_ARENA_ARRAY(bl_bitmap_arena(b), const char *, b->channels);
    if (!names) return BL_NO_MEMORY;
    uint32_t count = find_picture(names, b);
    if (!count)
        return bl_fail(BL_UNSUPPORTED,
                       "%s: of its %u channels, \"%s\" to \"%s\", none are plain R, G and B, or Y", path,
                       b->channels, bl_bitmap_name(b, 0), bl_bitmap_name(b, b->channels - 1));
    if (b->component == BL_COMPONENT_U32)
        return bl_fail(BL_UNSUPPORTED, "%s: the channel \"%s\" holds integers, which are no colours", path,
                       bl_bitmap_name(b, 0));
    if (count < b->channels)
        bl_log(BL_LOG_WARNING, "%s: only %u of its %u channels are read, those of the layer \"%.*s\"", path,
               count, b->channels, (int)BL_MAX(bl_layer_length(picture_layer(b)), 1) - 1, picture_layer(b));
    BL_TRY(bl_image_new(out, b->width, b->height, count));
    (*out)->half = b->component == BL_COMPONENT_F16;
    (*out)->clipped = b->component == BL_COMPONENT_U8 || b->component == BL_COMPONENT_U16;
    bl_bitmap target = as_bitmap(*out);
    target.premultiplied = b->premultiplied;
    b->names = names;
    b->srgb &= !raw;
    return bl_bitmap_convert(&target, b);
}

static bl_status to_image(bl_image **out, bl_bitmap *bitmap, const char *path, bool raw) {
    bl_status status = take_picture(out, bitmap, path, raw);
    bl_bitmap_release(bitmap);
    if (status != BL_OK) bl_image_release(*out), *out = NULL;
    return status;
}

bl_status bl_image_read(bl_image **out, const char *path, const bl_image_read_options *options) {
    bool raw = options && options->raw;
    bl_bitmap *bitmap = NULL;
    *out = NULL;
    BL_TRY(bl_bitmap_read_as(&bitmap, path, raw));
    return to_image(out, bitmap, path, raw);
}

bl_status bl_image_decode(bl_image **out, bl_image_input in) {
    bl_bitmap *bitmap = NULL;
    *out = NULL;
    BL_TRY(bl_bitmap_decode_as(&bitmap, in));
    return to_image(out, bitmap, in.path, in.raw);
}

/* --- Writing --- */

static void warn_of_overflow(const bl_image *image) {
    size_t count = 0, values = (size_t)image->width * image->height * image->channels;
    for (size_t i = 0; i < values; i++)
        count += fabsf(image->pixels[i]) >= 65520; /* it rounds up from there */
    if (count)
        bl_log(BL_LOG_WARNING,
               "%zu values are infinite as 16-bit floats; a film's component_format can be \"float32\"",
               count);
}

bl_status bl_image_write(const bl_image *image, const char *path) {
    BL_TRY(check_shape(image->width, image->height, image->channels));
    bl_bitmap floats = as_bitmap(image), *halves = NULL;
    const char *extension = strrchr(path, '.');
    if (!image->half || !extension || strcasecmp(extension, ".exr") != 0)
        return bl_bitmap_write(&floats, path, NULL);
    warn_of_overflow(image);
    BL_TRY(bl_bitmap_new(&halves, image->width, image->height, image->channels, BL_COMPONENT_F16));
    bl_status status = bl_bitmap_convert(halves, &floats);
    if (status == BL_OK) status = bl_bitmap_write(halves, path, NULL);
    bl_bitmap_release(halves);
    return status;
}
