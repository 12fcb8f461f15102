#include "plugins/interfaces/medium.h"
#include "render/entries/entry.h"

BL_ENTRY(bl_spectrum, extinction, uint32_t id, bl_speck at) {
    return bl_medium_extinction(bl_medium_of(id), at);
}

BL_ENTRY(bl_spectrum, scattering, uint32_t id, bl_speck at) {
    return bl_medium_scattering(bl_medium_of(id), at);
}

BL_ENTRY(bl_spectrum, majorant, uint32_t id, bl_speck at) { return bl_medium_majorant(bl_medium_of(id), at); }
BL_ENTRY(bl_stretch, stretch, uint32_t id, bl_ray ray) { return bl_medium_stretch(bl_medium_of(id), ray); }
