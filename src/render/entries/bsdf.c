#include "render/entries/entry.h"

/* Callers with no branches of their own rely on a weight of zero where there is no sample. */
static bl_bsdf_sample cleaned(bl_bsdf_sample s) {
    if (!(s.pdf > 0)) s.weight = 0, s.pdf = 0;
    return s;
}

BL_ENTRY(bl_bsdf_value, eval, uint32_t id, bl_hit hit, bl_vec3 wo) {
    return bl_bsdf_eval(bl_bsdf_of(id), hit, wo);
}

BL_ENTRY(bl_bsdf_sample, sample, uint32_t id, bl_hit hit, bl_vec3 u) {
    return cleaned(bl_bsdf_draw(bl_bsdf_of(id), hit, u));
}

BL_ENTRY(bl_scattering, scatter, uint32_t id, bl_hit hit, bl_vec3 wo, bl_vec3 u) {
    bl_scattering s = bl_bsdf_scatter(bl_bsdf_of(id), hit, wo, u);
    return (bl_scattering){s.light, cleaned(s.next)};
}

BL_ENTRY(bl_spectrum, albedo, uint32_t id, bl_hit hit) { return bl_bsdf_albedo(bl_bsdf_of(id), hit); }
BL_ENTRY(bl_spectrum, transparency, uint32_t id, bl_hit hit) {
    return bl_bsdf_transparency(bl_bsdf_of(id), hit);
}
BL_ENTRY(bl_frame, frame, uint32_t id, bl_hit hit) { return bl_bsdf_frame(bl_bsdf_of(id), hit); }
