/* The methods that differ in polarised variants. */
#include "plugins/interfaces/polarisation.h"
#include "render/entries/entry.h"
#include "render/entries/sequence.h"

BL_ENTRY(bl_mueller, eval, uint32_t id, bl_hit hit, bl_vec3 wo) {
    return bl_bsdf_mueller(bl_bsdf_of(id), hit, wo);
}

/* Of the sample that "bsdf.sample" gives. */
BL_ENTRY(bl_mueller, weight, uint32_t id, bl_hit hit, bl_vec3 u) {
    bl_bsdf bsdf = bl_bsdf_of(id);
    bl_bsdf_sample s = bl_bsdf_draw(bsdf, hit, u);
    if (!(s.pdf > 0)) return (bl_mueller){0};
    return bl_mueller_scaled(bl_mueller_response(bsdf, &hit, u, &s), 1 / s.pdf);
}

BL_ENTRY(bl_mueller, transparency, uint32_t id, bl_hit hit) {
    return bl_bsdf_mueller_through(bl_bsdf_of(id), hit);
}

/* Of the radiance that "integrator.sample" gives. */
BL_ENTRY(bl_stokes, stokes, uint32_t integrator, uint32_t sampler, bl_sequence_place place, bl_ray ray) {
    return bl_stokes_along(bl_integrator_of(integrator), ray, bl_random_at(bl_sampler_of(sampler), place),
                           bl_stokes_axis(-ray.direction))
        .light;
}
