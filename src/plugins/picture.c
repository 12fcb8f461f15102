/* A picture's file as an array of texels. */
#include "plugins/host.h"

#include "base/memory.h"

#include <backlight/image.h>

/* Methods find a texel by a 32-bit index, from coordinates that are floats. */
enum { LONGEST_SIDE = UINT16_MAX, MOST_TEXELS = 1 << 27 };

static void copy_texels(bl_slot *slot, const bl_image *image, bl_uint2 size, uint32_t margin) {
    size_t step = image->channels >= 3;
    for (size_t y = 0; y < size.y; y++) {
        const float *row = image->pixels + BL_MIN(y, image->height - 1) * image->width * image->channels;
        float *to = (float *)slot->data + (y * slot->width + margin) * slot->channels;
        for (size_t x = 0; x < size.x; x++) {
            const float *from = row + BL_MIN(x, image->width - 1) * image->channels;
            for (size_t c = 0; c < slot->channels; c++) *to++ = from[c * step];
        }
    }
}

static bl_status take_image(bl_slot *slot, const bl_image *image, bl_uint2 size, bl_picture_form form) {
    if (size.x > LONGEST_SIDE || size.y > LONGEST_SIDE || (size_t)size.x * size.y > MOST_TEXELS)
        return bl_fail(BL_UNSUPPORTED, "a texture has at most %d texels, and %d along a side", MOST_TEXELS,
                       LONGEST_SIDE);
    slot->width = size.x + 2 * form.margin;
    slot->channels = form.coloured || image->channels >= 3 ? 3 : 1;
    slot->count = (size_t)size.y * slot->width * slot->channels;
    float *texels = slot->data = BL_ALLOC(float, slot->count);
    if (!texels) return BL_NO_MEMORY;
    copy_texels(slot, image, size, form.margin);
    for (size_t i = 0; i < slot->count; i++)
        if (!isfinite(texels[i]))
            return bl_fail(BL_INVALID, "the pixel at (%zu, %zu) is not finite",
                           i / slot->channels % slot->width - form.margin, i / slot->channels / slot->width);
    return BL_OK;
}

bl_uint2 bl_load_picture(bl_slot *slot, const char *path, bl_picture_form form) {
    bl_image *image = NULL;
    bl_must(bl_image_read(&image, path, &(bl_image_read_options){.raw = form.raw}));
    bl_uint2 size = {BL_MAX(image->width, form.least.x), BL_MAX(image->height, form.least.y)};
    bl_status status = take_image(slot, image, size, form);
    bl_image_release(image);
    if (status != BL_OK) bl_throw(status, "%s: %s", path, bl_last_error());
    return size;
}
