/* A smooth boundary between two clear media. The normal points to the exterior. */
#include "plugins/bsdfs/bsdf.h"

#define FIELDS(X) \
    BL_POLARISES(X) \
    BL_GLASS_FIELDS(X) \
    BL_ETA_FIELD(X, .moves = BL_MOVES_SHADING) \
    X(BL_DERIVED, float, inverse_eta, 0, "1 / eta")
BL_RECORD(dielectric, FIELDS);

static bl_bsdf_sample sample(dielectric m, bl_hit hit, bl_vec3 u) {
    bl_spectrum reflectance = bl_texture_or_white(m.specular_reflectance, &hit);
    bl_spectrum transmittance = bl_texture_or_white(m.specular_transmittance, &hit);
    bl_vec3 wi = hit.wi;
    float eta = wi.z >= 0 ? m.eta : m.inverse_eta, inverse = wi.z >= 0 ? m.inverse_eta : m.eta;
    float c = fabsf(wi.z), fresnel = bl_fresnel(c, eta);
    bl_vec3 refracted = (bl_vec3){wi.x, wi.y, copysignf(bl_refracted_cosine(c, eta), wi.z)} * -inverse;
    bool passing = bl_wants(&hit, BL_LOBE_DELTA_TRANSMISSION, 1);
    float chance = bl_chance_of_first(fresnel, bl_wants(&hit, BL_LOBE_DELTA_REFLECTION, 0), passing);
    bool reflects = bl_picks(u.x, chance);
    bl_bsdf_sample s = {.wo = reflects ? bl_reflect(wi) : refracted,
                        .eta = reflects ? 1 : eta,
                        .lobe = reflects ? BL_LOBE_DELTA_REFLECTION : BL_LOBE_DELTA_TRANSMISSION,
                        .component = !reflects};
    return bl_delta(s, reflects ? reflectance : transmittance * bl_crossing_scale(&hit, inverse),
                    reflects ? fresnel : 1 - fresnel,
                    reflects  ? chance
                    : passing ? 1 - chance
                              : 0);
}

BL_METHOD(bl_bsdf_sample, sample, dielectric m, bl_hit hit, bl_vec3 u) { return sample(m, hit, u); }

BL_METHOD(bl_mueller, mueller_delta, dielectric m, bl_hit hit, bl_vec3 u) {
    bl_bsdf_sample s = sample(m, hit, u);
    float eta = hit.wi.z >= 0 ? m.eta : m.inverse_eta;
    bl_spectrum reflectance = bl_texture_or_white(m.specular_reflectance, &hit);
    bl_spectrum transmittance =
        bl_texture_or_white(m.specular_transmittance, &hit) * bl_crossing_scale(&hit, 1 / eta);
    bool reflects = s.lobe == BL_LOBE_DELTA_REFLECTION;
    return bl_boundary_at((bl_vec3){0, 0, 1}, bl_route_to(&hit, s.wo), fabsf(hit.wi.z), eta, reflects,
                          reflects ? reflectance : transmittance);
}

static void derive(dielectric *m) { m->inverse_eta = 1 / m->eta; }

static void configure(bl_object *object, bl_reading *r) {
    ((dielectric *)object->record)->eta = bl_ask_eta(r, 1.5046F); /* BK7 */
    BL_SET_COMPONENTS(object, BL_LOBE_DELTA_REFLECTION | BL_LOBE_BOTH_SIDES,
                      BL_LOBE_DELTA_TRANSMISSION | BL_LOBE_BOTH_SIDES | BL_LOBE_NON_SYMMETRIC);
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    derive(object->record);
}

BL_DERIVE_METHOD(dielectric, derive)
BL_PLUGIN(bsdf, dielectric, .doc = "Smooth glass or water",
          .also = "`int_ior` (\"bk7\") and `ext_ior` (\"air\"), each a number or a name, give `eta`",
          .configure = configure, .update = update, .save = bl_save_eta);
