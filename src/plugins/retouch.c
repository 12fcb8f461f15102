#include "plugins/retouch.h"

#include "formats/image_codec.h"
#include "formats/model/model.h"
#include "plugins/reading.h"

#include <string.h>

/* The slot holds the size, the bytes and a zero. */
void bl_ask_encoded_picture(bl_reading *r, bl_slot *encoded) {
    int64_t index = bl_ask_integer(r, "image_index", -1, 0, INT32_MAX);
    if (index < 0) return;
    bl_place place = bl_place_of(r, "image_index");
    if (!r->object->path)
        bl_throw_at(BL_INVALID, place, "\"image_index\" needs the \"filename\" of a glTF file");
    const bl_model *model = bl_document_model(r->factory->document, r->object->path, BL_MODEL_GLTF);
    if (index >= model->pictures.count || model->pictures.items[index].name)
        bl_throw_at(BL_INVALID, place, "%s holds no image %lld within itself", model->path, (long long)index);
    const bl_model_picture *picture = &model->pictures.items[index];
    size_t *size = bl_slot_renew(encoded, (sizeof *size + picture->size) / 4 + 1, 4);
    memcpy(size + 1, picture->bytes, *size = picture->size);
}

typedef struct retouching {
    bl_slot *slot;
    bl_retouch how;
    bl_image *image;
} retouching;

static float value_of(const bl_image *image, const float *pixel, bl_channel_choice channel) {
    bool has_alpha = image->channels % 2 == 0;
    if (channel >= BL_ALPHA && has_alpha) return pixel[image->channels - 1];
    if (channel == BL_ALPHA) return 1;
    return pixel[image->channels < 3 ? 0 : channel == BL_OPACITY ? 1 : channel - BL_RED];
}

static void fill(void *argument) {
    const retouching *r = argument;
    const bl_image *image = r->image;
    const float factor[] = {r->how.factor.x, r->how.factor.y, r->how.factor.z};
    bool grey = image->channels < 3 && factor[0] == factor[1] && factor[1] == factor[2];
    uint32_t channels = r->how.channel || grey ? 1 : 3;
    size_t count = (size_t)image->width * image->height;
    float *out = bl_slot_renew(r->slot, count * channels, sizeof *out);
    r->slot->rank = 3, r->slot->height = image->height, r->slot->width = image->width,
    r->slot->channels = channels;
    for (size_t i = 0; i < count; i++)
        for (uint32_t c = 0; c < channels; c++) {
            bl_channel_choice channel = r->how.channel ? r->how.channel : BL_RED + c;
            float value = factor[c] * value_of(image, image->pixels + i * image->channels, channel);
            *out++ = r->how.cutoff > 0 ? (float)(value >= r->how.cutoff) : value;
        }
}

static bl_status read_picture(bl_image **out, const char *path, bl_retouch how) {
    const size_t *size = how.encoded->data;
    if (!size) return bl_image_read(out, path, &(bl_image_read_options){.raw = how.raw});
    return bl_image_decode(
        out, (bl_image_input){path, (const uint8_t *)(size + 1), *size, how.raw, .as_stored = true});
}

bool bl_load_retouched(bl_slot *slot, const char *path, bl_retouch how) {
    bool scaled = how.factor.x != 1 || how.factor.y != 1 || how.factor.z != 1;
    if (!scaled && !how.channel && how.cutoff == 0 && !how.encoded->data) return false;
    if (!path)
        bl_throw(BL_UNSUPPORTED, "\"channel\", \"factor\" and \"cutoff\" are only for a picture from a file");
    retouching r = {slot, how, NULL};
    bl_must(read_picture(&r.image, path, how));
    bl_status status = bl_protect(fill, &r);
    bl_image_release(r.image);
    bl_must(status);
    bl_slot_fill(how.encoded, NULL, 0);
    return true;
}
