#include "plugins/wavelengths.h"
#include "render/entries/entry.h"

BL_ENTRY(bl_spectrum, eval, uint32_t id, bl_hit hit) { return bl_texture_eval(bl_texture_of(id), hit); }
BL_ENTRY(float, number, uint32_t id, bl_hit hit) { return bl_texture_number(bl_texture_of(id), hit); }
BL_ENTRY(bl_vec3, vector, uint32_t id, bl_hit hit) { return bl_texture_vector(bl_texture_of(id), hit); }
BL_ENTRY(bl_vec2, slope, uint32_t id, bl_hit hit) { return bl_texture_slope(bl_texture_of(id), hit); }

BL_ENTRY(bl_spectrum, wavelengths, uint32_t id, bl_spectrum u) {
    return bl_texture_wavelengths(bl_texture_of(id), u);
}

BL_ENTRY(bl_spectrum, density, uint32_t id, bl_spectrum nm) {
    return bl_texture_density(bl_texture_of(id), nm);
}
