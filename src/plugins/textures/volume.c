/* What a volume holds at the point being shaded. */
#include "plugins/plugin.h"

#define FIELDS(X) \
    X(BL_CHILD, bl_volume, volume, 0, "The volume", .required = true) \
    X(BL_FIXED, uint32_t, three, 0, "It is a grid of three channels")
BL_RECORD(volume_texture, FIELDS);

BL_METHOD(bl_spectrum, eval, volume_texture m, bl_hit hit) { return bl_volume_eval(m.volume, hit.p); }
BL_METHOD(float, number, volume_texture m, bl_hit hit) { return bl_volume_number(m.volume, hit.p); }

BL_METHOD(bl_vec3, vector, volume_texture m, bl_hit hit) {
    if (!bl_is_mono() && !bl_is_spectral()) return bl_volume_eval(m.volume, hit.p).xyz;
    if (!m.three) return bl_volume_number(m.volume, hit.p);
    return (bl_vec3){bl_volume_channel(m.volume, hit.p, 0), bl_volume_channel(m.volume, hit.p, 1),
                     bl_volume_channel(m.volume, hit.p, 2)};
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    const bl_object *volume = BL_SLOT(object, volume)->child;
    const uint32_t *channels = bl_object_words(volume, "channels");
    if (channels && *channels != 1 && *channels != 3)
        bl_throw(BL_INVALID, "a texture needs a volume of 1 or 3 channels, not %u", *channels);
    ((volume_texture *)object->record)->three = channels && *channels == 3;
    object->mean = volume->mean;
}

BL_PLUGIN(texture, volume, .doc = "A texture in three dimensions", .varies = true, .update = update);
