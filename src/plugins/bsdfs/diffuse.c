/* Lambert's law, on the normal's side only: f = ρ / π. */
#include "plugins/plugin.h"
#include "plugins/warp.h"

#define FIELDS(X) X(BL_CHILD, bl_texture, reflectance, 0.5, "The albedo, ρ", BL_UNIT_RANGE)
BL_RECORD(diffuse, FIELDS);

static bl_spectrum albedo(const diffuse *m, const bl_hit *hit) {
    return bl_texture_eval(m->reflectance, *hit);
}

static bl_bsdf_value eval(const diffuse *m, const bl_hit *hit, bl_spectrum rho, bl_vec3 wo) {
    (void)m;
    float pdf = bl_min(hit->wi.z, wo.z) > 0 ? wo.z * BL_INV_PI : 0;
    return (bl_bsdf_value){rho * pdf, pdf};
}

static bl_bsdf_sample sample(const diffuse *m, const bl_hit *hit, bl_spectrum rho, bl_vec3 u) {
    (void)m;
    bl_vec3 wo = bl_cosine_direction(u.yz);
    return (bl_bsdf_sample){.wo = wo, .weight = rho, .pdf = hit->wi.z > 0 ? wo.z * BL_INV_PI : 0, .eta = 1};
}

BL_BSDF_METHODS(diffuse, albedo, eval, sample)
BL_PLUGIN(bsdf, diffuse, .doc = "A matte surface");
