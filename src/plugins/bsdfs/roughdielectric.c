/* A rough boundary between two clear media: Walter et al. 2007, equations 20 and 21. The normal points to the
 * exterior. What comes from inside is mirrored, so that wi is above the surface. */
#include "plugins/bsdfs/rough.h"

#define FIELDS(X) \
    BL_ROUGHNESS_FIELDS(X) \
    BL_GLASS_FIELDS(X) \
    BL_ETA_FIELD(X) \
    X(BL_SWITCH, uint32_t, polarizing, false, "Polarise as the facets do; Mitsuba's only depolarises", \
      BL_BOOLEAN)
BL_RECORD(roughdielectric, FIELDS);

typedef struct boundary {
    bl_facets facets, sampled;
    bl_vec3 wi;
    float eta;
    bl_spectrum reflectance, transmittance;
    bool reflecting, passing;
} boundary;

static boundary boundary_at(const roughdielectric *m, const bl_hit *hit) {
    boundary b = {.facets = BL_FACETS_AT(m, hit),
                  .wi = bl_on_side_of(hit->wi, hit->wi),
                  .eta = hit->wi.z < 0 ? 1 / m->eta : m->eta,
                  .reflectance = bl_texture_or_white(m->specular_reflectance, hit),
                  .reflecting = bl_wants(hit, BL_LOBE_GLOSSY_REFLECTION, 0),
                  .passing = bl_wants(hit, BL_LOBE_GLOSSY_TRANSMISSION, 1)};
    b.transmittance = bl_texture_or_white(m->specular_transmittance, hit) * bl_crossing_scale(hit, 1 / b.eta);
    /* Section 5.3: a wider lobe bounds the weights at grazing angles. */
    b.sampled = b.facets;
    if (!m->sample_visible) b.sampled.alpha *= 1.2f - 0.2f * sqrtf(b.wi.z);
    return b;
}

/* Of reflecting, or else of passing, at a facet of that reflectance. */
static float chance_of(const boundary *b, bool reflects, float fresnel) {
    float chance = bl_chance_of_first(fresnel, b->reflecting, b->passing);
    return reflects ? chance : 1 - chance;
}

static bl_bsdf_value eval(const roughdielectric *m, const bl_hit *hit, boundary b, bl_vec3 wo) {
    (void)m;
    wo = bl_on_side_of(wo, hit->wi);
    bool reflects = wo.z > 0;
    if (!(reflects ? b.reflecting : b.passing)) return (bl_bsdf_value){0};
    bl_glint g = bl_any_glint(b.facets, b.wi, wo, b.eta);
    float fresnel = bl_fresnel(g.cosine, b.eta);
    return (bl_bsdf_value){(reflects ? b.reflectance : b.transmittance) *
                               (g.value * (reflects ? fresnel : 1 - fresnel)),
                           bl_any_glint(b.sampled, b.wi, wo, b.eta).pdf * chance_of(&b, reflects, fresnel)};
}

static bl_bsdf_sample sample(const roughdielectric *m, const bl_hit *hit, boundary b, bl_vec3 u) {
    bl_vec3 facet = bl_facets_sample(b.sampled, b.wi, u.yz);
    float cosine = bl_dot(b.wi, facet), fresnel = bl_fresnel(fabsf(cosine), b.eta);
    bool reflects = bl_picks(u.x, chance_of(&b, true, fresnel));
    bl_vec3 wo = reflects ? bl_reflect_at(b.wi, facet) : bl_refract_at(b.wi, facet, b.eta);
    bl_bsdf_sample s = {.wo = bl_on_side_of(wo, hit->wi),
                        .eta = reflects ? 1 : b.eta,
                        .lobe = reflects ? BL_LOBE_GLOSSY_REFLECTION : BL_LOBE_GLOSSY_TRANSMISSION,
                        .component = !reflects};
    /* A choice has no gradient, so that of its chance moves from the pdf to the weight. */
    bl_bsdf_value along = eval(m, hit, b, s.wo);
    float chance = chance_of(&b, reflects, fresnel);
    along.pdf *= bl_detach(chance) / chance;
    return bl_weighed(s, along, (cosine > 0) & (reflects ? wo.z > 0 : (wo.z < 0) & (fresnel < 1)));
}

BL_METHOD(bl_mueller, mueller, roughdielectric m, bl_hit hit, bl_vec3 wo) {
    boundary b = boundary_at(&m, &hit);
    if (!m.polarizing) return bl_depolariser(eval(&m, &hit, b, wo).value);
    bool reflects = wo.z * hit.wi.z > 0;
    bl_glint g = bl_any_glint(b.facets, b.wi, bl_on_side_of(wo, hit.wi), b.eta);
    float value = (reflects ? b.reflecting : b.passing) ? g.value : 0;
    return bl_boundary_at(bl_on_side_of(g.m, hit.wi), bl_route_to(&hit, wo), g.cosine, b.eta, reflects,
                          (reflects ? b.reflectance : b.transmittance) * value);
}

static void configure(bl_object *object, bl_reading *r) {
    ((roughdielectric *)object->record)->eta = bl_ask_eta(r, 1.5046F); /* BK7 */
    uint32_t both = BL_LOBE_BOTH_SIDES | bl_ask_roughness(r, BL_SLOT(object, alpha));
    BL_SET_COMPONENTS(object, BL_LOBE_GLOSSY_REFLECTION | both,
                      BL_LOBE_GLOSSY_TRANSMISSION | BL_LOBE_NON_SYMMETRIC | both);
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    float eta = ((roughdielectric *)object->record)->eta;
    bl_check_eta(eta);
    if (eta == 1) bl_throw(BL_INVALID, "a rough boundary needs indices of refraction that differ");
}

BL_BSDF_METHODS(roughdielectric, boundary_at, eval, sample)
BL_PLUGIN(bsdf, roughdielectric, .doc = "Frosted glass",
          .also = "`int_ior` (\"bk7\") and `ext_ior` (\"air\"), each a number or a name, give `eta`",
          .configure = configure, .update = update, .save = bl_save_eta);
