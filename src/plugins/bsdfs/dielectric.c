/* A smooth boundary between two clear media. The normal points to the exterior. Radiance that crosses it
 * scales by the square of the indices' ratio: Veach, "Non-symmetric Scattering in Light Transport
 * Algorithms", EGWR 1996. */
#include "plugins/fresnel.h"
#include "plugins/plugin.h"

#define FIELDS(X) \
    X(BL_PARAM, float, eta, 0, "int_ior / ext_ior", .low = BL_LEAST_ETA, .high = BL_GREATEST_ETA, \
      .refusal = "it bends rays, and path replay holds their directions fixed") \
    X(BL_DERIVED, float, inverse_eta, 0, "1 / eta") \
    X(BL_CHILD, bl_texture, specular_reflectance, 1, "Tints reflections", BL_UNIT_RANGE, .optional = true) \
    X(BL_CHILD, bl_texture, specular_transmittance, 1, "Tints refractions", BL_UNIT_RANGE, .optional = true)
BL_RECORD(dielectric, FIELDS);

static bl_bsdf_sample sample(const dielectric *m, const bl_hit *hit, bl_vec3 u) {
    bl_spectrum reflectance = bl_texture_or_white(m->specular_reflectance, hit);
    bl_spectrum transmittance = bl_texture_or_white(m->specular_transmittance, hit);
    bl_vec3 wi = hit->wi;
    float entering = m->eta, leaving = m->inverse_eta;
    float eta = wi.z >= 0 ? entering : leaving, inverse = wi.z >= 0 ? leaving : entering;
    float c = fabsf(wi.z), fresnel = bl_fresnel(c, eta);
    bl_vec3 refracted = (bl_vec3){wi.x, wi.y, copysignf(bl_refracted_cosine(c, eta), wi.z)} * -inverse;
    bool reflects = u.x < fresnel;
    return (bl_bsdf_sample){.wo = reflects ? bl_reflect(wi) : refracted,
                            .weight = reflects ? reflectance : transmittance * (inverse * inverse),
                            .pdf = reflects ? fresnel : 1 - fresnel,
                            .eta = reflects ? 1 : eta,
                            .delta = true};
}

static void configure(bl_object *object, bl_reading *r) {
    ((dielectric *)object->record)->eta = bl_ask_eta(r, 1.5046F); /* BK7 */
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    dielectric *m = object->record;
    m->inverse_eta = 1 / m->eta;
}

static void save(const bl_object *object, bl_writing *w) {
    bl_write_eta(w, ((dielectric *)object->record)->eta);
}

BL_DELTA_BSDF_METHODS(dielectric, sample)
BL_PLUGIN(bsdf, dielectric, .doc = "Smooth glass or water", .transmits = true, .configure = configure,
          .update = update, .save = save);
