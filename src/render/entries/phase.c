#include "plugins/interfaces/phase.h"
#include "plugins/microflake.h"
#include "render/entries/entry.h"

BL_ENTRY(bl_phase_value, eval, uint32_t id, bl_speck at, bl_vec3 wo) {
    return bl_phase_eval(bl_phase_of(id), at, wo);
}

BL_ENTRY(bl_phase_sample, sample, uint32_t id, bl_speck at, bl_vec3 u) {
    return bl_phase_draw(bl_phase_of(id), at, u);
}

BL_ENTRY(float, projected_area, uint32_t id, bl_speck at) {
    return bl_phase_projected_area(bl_phase_of(id), at);
}

BL_ENTRY(float, flake_area, bl_symmetric s, bl_vec3 w) { return bl_flake_area(s, w); }
BL_ENTRY(float, flake_density, bl_symmetric s, bl_vec3 m) { return bl_flake_density(s, m); }
BL_ENTRY(bl_vec3, flake_draw, bl_symmetric s, bl_vec3 wi, bl_vec2 u) { return bl_flake_draw(s, wi, u); }
