/* Lambert's law, on the normal's side only: f = ρ / π. */
#include "plugins/bsdfs/bsdf.h"

#define FIELDS(X) X(BL_CHILD, bl_texture, reflectance, 0.5, "The albedo, ρ", BL_UNIT_RANGE)
BL_RECORD(diffuse, FIELDS);

static bl_spectrum albedo(const diffuse *m, const bl_hit *hit) {
    return bl_texture_eval(m->reflectance, *hit);
}

static bl_bsdf_value eval(const diffuse *m, const bl_hit *hit, bl_spectrum rho, bl_vec3 wo) {
    (void)m;
    float pdf = bl_wants(hit, BL_LOBE_DIFFUSE_REFLECTION, 0) ? bl_lambert(hit->wi, wo) : 0;
    return (bl_bsdf_value){rho * pdf, pdf};
}

static bl_bsdf_sample sample(const diffuse *m, const bl_hit *hit, bl_spectrum rho, bl_vec3 u) {
    bl_vec3 wo = bl_cosine_direction(u.yz);
    return (bl_bsdf_sample){.wo = wo,
                            .weight = rho,
                            .pdf = eval(m, hit, rho, wo).pdf,
                            .eta = 1,
                            .lobe = BL_LOBE_DIFFUSE_REFLECTION};
}

static void configure(bl_object *object, bl_reading *r) {
    (void)r;
    BL_SET_COMPONENTS(object, BL_LOBE_DIFFUSE_REFLECTION | BL_LOBE_FRONT);
}

BL_BSDF_METHODS(diffuse, albedo, eval, sample)
BL_METHOD(bl_spectrum, albedo, diffuse m, bl_hit hit) { return albedo(&m, &hit); }
BL_PLUGIN(bsdf, diffuse, .doc = "A matte surface", .configure = configure);
