#include "render/entries/entry.h"

BL_ENTRY(bl_spectrum, eval, uint32_t id, bl_vec3 p) { return bl_volume_eval(bl_volume_of(id), p); }
BL_ENTRY(float, number, uint32_t id, bl_vec3 p) { return bl_volume_number(bl_volume_of(id), p); }

BL_ENTRY(float, channel, uint32_t id, bl_vec3 p, uint32_t channel) {
    return bl_volume_channel(bl_volume_of(id), p, channel);
}
