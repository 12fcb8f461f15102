/* A picture, from a file or from memory, as an array of texels. */
#include "plugins/reading.h"

#include "formats/srgb.h"

#include <backlight/image.h>

/* Methods find a texel by a 32-bit index, from coordinates that are floats. */
enum { LONGEST_SIDE = UINT16_MAX, MOST_TEXELS = 1 << 27 };

typedef struct conversion {
    bl_slot *slot;
    bl_picture_form form;
    bl_image from;
    bl_uint2 size;
    bl_array *source, *origins, *inside; /* for a picture with a gradient */
} conversion;

/* Where value `c` of the texel at (x, y) lies in the original. */
static size_t origin_of(const bl_image *from, size_t x, size_t y, size_t c) {
    size_t texel = BL_MIN(y, from->height - 1) * from->width + BL_MIN(x, from->width - 1);
    return texel * from->channels + (from->channels >= 3 ? c : 0);
}

static void copy_texels(const conversion *k, bool decode) {
    bl_slot *slot = k->slot;
    float *texels = bl_slot_renew(slot, (size_t)slot->height * slot->width * slot->channels, sizeof(float));
    for (size_t y = 0; y < k->size.y; y++) {
        float *to = texels + (y * slot->width + k->form.margin) * slot->channels;
        for (size_t x = 0; x < k->size.x; x++)
            for (size_t c = 0; c < slot->channels; c++) *to++ = k->from.pixels[origin_of(&k->from, x, y, c)];
    }
    for (size_t i = 0; decode && i < slot->count; i++) texels[i] = bl_srgb_to_linear(texels[i]);
}

/* The same copy, as an operation that carries the gradient. */
static void gather_source(conversion *k) {
    bl_slot *slot = k->slot;
    uint32_t *origins = NULL;
    bool *inside = NULL;
    bl_must(bl_array_allocate(&k->origins, (void **)&origins, BL_ARRAY_U32, slot->count));
    bl_must(bl_array_allocate(&k->inside, (void **)&inside, BL_ARRAY_BOOL, slot->count));
    for (size_t i = 0; i < slot->count; i++) {
        size_t texel = i / slot->channels, x = texel % slot->width - k->form.margin;
        inside[i] = x < k->size.x;
        origins[i] = (uint32_t)origin_of(&k->from, x, texel / slot->width, i % slot->channels);
    }
    bl_array *gathered = NULL;
    bl_must(bl_array_gather(&gathered, k->source, k->origins, k->inside));
    bl_slot_set_source(slot, gathered);
}

static void convert(void *argument) {
    conversion *k = argument;
    bl_slot *slot = k->slot;
    bl_uint2 size = k->size =
        (bl_uint2){BL_MAX(k->from.width, k->form.least.x), BL_MAX(k->from.height, k->form.least.y)};
    if (size.x > LONGEST_SIDE || size.y > LONGEST_SIDE || (size_t)size.x * size.y > MOST_TEXELS)
        bl_throw(BL_UNSUPPORTED, "a texture has at most %d texels, and %d along a side", MOST_TEXELS,
                 LONGEST_SIDE);
    bool decode = slot->srgb && !k->form.raw;
    if (decode && k->source) bl_throw(BL_UNSUPPORTED, "a picture with a gradient must be linear, not sRGB");
    slot->srgb = false;
    slot->rank = 3;
    slot->height = size.y;
    slot->width = size.x + 2 * k->form.margin;
    slot->channels = k->form.coloured || k->from.channels >= 3 ? 3 : 1;
    if (decode || !slot->array || slot->height != k->from.height || slot->width != k->from.width ||
        slot->channels != k->from.channels) {
        copy_texels(k, decode);
        if (k->source) gather_source(k);
    }
    size_t i = bl_first_not_finite(slot->data, slot->count);
    if (i < slot->count)
        bl_throw(BL_INVALID, "the pixel at (%zu, %zu) is not finite",
                 i / slot->channels % slot->width - k->form.margin, i / slot->channels / slot->width);
}

static bl_uint2 load_from_memory(bl_slot *slot, bl_picture_form form) {
    uint32_t channels = slot->rank == 2 ? 1 : slot->channels;
    if (slot->rank < 2 || slot->rank > 3 || channels > 4 || !slot->count)
        bl_throw(BL_INVALID, "a picture's tensor has a height, a width, and one to four channels");
    conversion k = {slot,
                    form,
                    {slot->width, slot->height, channels, .pixels = slot->data},
                    .source = bl_array_retain(slot->source)};
    bl_array *original = bl_array_retain(slot->array);
    bl_status status = bl_protect(convert, &k);
    bl_array_release(original), bl_array_release(k.source);
    bl_array_release(k.origins), bl_array_release(k.inside);
    bl_must(status);
    return k.size;
}

bl_uint2 bl_load_picture(bl_slot *slot, const char *path, bl_picture_form form) {
    if (!path) return load_from_memory(slot, form);
    bl_image *image = NULL;
    bl_must(bl_image_read(&image, path, &(bl_image_read_options){.raw = form.raw}));
    conversion k = {.slot = slot, .form = form, .from = *image};
    bl_status status = bl_protect(convert, &k);
    bl_image_release(image);
    if (status != BL_OK) bl_throw(status, "%s: %s", path, bl_last_error());
    return k.size;
}

void bl_ask_picture(bl_reading *r, bl_slot *slot) {
    bl_forbid_both(r, "filename", "bitmap");
    bl_forbid_both(r, "filename", "data");
    bl_forbid_both(r, "bitmap", "data");
    if (!bl_ask_tensor(r, "bitmap", slot) && !bl_ask_tensor(r, "data", slot)) bl_ask_file(r);
}
