/* Burley's material (disney.h): a diffuse base with a sheen, GGX facets that reflect as a dielectric or a
 * metal and may refract, and a clear coat. From inside there are only the facets. That side is mirrored, so
 * that wi is above the surface. */
#include "plugins/bsdfs/disney.h"

#define FIELDS(X) \
    BL_AMOUNT_FIELD(X, metallic, "From a dielectric to a metal") \
    BL_DISNEY_FIELDS(X) \
    BL_AMOUNT_FIELD(X, clearcoat, "A second, colourless highlight") \
    X(BL_CHILD, bl_texture, clearcoat_gloss, 0, "From satin to gloss", BL_UNIT_RANGE) \
    X(BL_FIXED, uint32_t, by_eta, 0, "The scene gives `eta`, not `specular`") \
    X(BL_VALUE, float, specular, 0.5, "The reflectance at normal incidence, over 0.08", BL_UNIT_RANGE) \
    X(BL_VALUE, float, eta, 1.5, "Or the index of refraction", .low = BL_LEAST_ETA, .high = BL_GREATEST_ETA) \
    BL_RATE_FIELD(X, clearcoat_sampling_rate, "Scales the coat's share of the samples") \
    BL_RATE_FIELD(X, main_specular_sampling_rate, "The facets' share") \
    BL_RATE_FIELD(X, diffuse_reflectance_sampling_rate, "The base's share") \
    X(BL_DERIVED, float, index, 0, "η, from whichever is given")
BL_RECORD(principled, FIELDS);

typedef struct material {
    bl_disney base;
    bl_amount metallic, coat;
    bl_facets facets;
    bl_vec3 wi;
    bool inside;
    float eta, coat_alpha2;
    float opaque, glass; /* the parts of the surface that are diffuse, and that refract */
    bool wants_diffuse, wants_coat, wants_reflection, wants_refraction;
    float diffuse_chance, coat_chance, facet_chance;
} material;

/* The diffuse lobe is component 0, and the others follow in this order, as far as they are used. */
static uint32_t refraction_component(const principled *m) { return m->used & BL_BIT(clearcoat) ? 2 : 1; }

static uint32_t reflection_component(const principled *m) {
    return refraction_component(m) + (m->used & BL_BIT(spec_trans) ? 1 : 0);
}

static void share_samples(material *s, const principled *m, const bl_hit *hit) {
    s->wants_diffuse = !s->inside & bl_wants(hit, BL_LOBE_DIFFUSE_REFLECTION, 0);
    s->wants_coat = s->coat.used & !s->inside & bl_wants(hit, BL_LOBE_GLOSSY_REFLECTION, 1);
    s->wants_refraction =
        s->base.spec_trans.used & bl_wants(hit, BL_LOBE_GLOSSY_TRANSMISSION, refraction_component(m));
    s->wants_reflection = bl_wants(hit, BL_LOBE_GLOSSY_REFLECTION, reflection_component(m));
    float diffuse = s->wants_diffuse ? bl_max(s->opaque, m->least) * m->diffuse_reflectance_sampling_rate : 0;
    float coat = s->wants_coat ? bl_max(0.25f * s->coat.value, m->least) * m->clearcoat_sampling_rate : 0;
    float facets = s->wants_reflection || s->wants_refraction ? m->main_specular_sampling_rate : 0;
    if (s->inside) facets = bl_max(s->glass, m->least) > 0 ? 1 : 0;
    float scale = 1 / bl_max(diffuse + coat + facets, FLT_MIN);
    s->diffuse_chance = diffuse * scale, s->coat_chance = coat * scale, s->facet_chance = facets * scale;
}

static material material_at(const principled *m, const bl_hit *hit) {
    material s = {BL_DISNEY_AT(m, hit), BL_AMOUNT(m, metallic, hit), BL_AMOUNT(m, clearcoat, hit),
                  .wi = hit->wi};
    s.facets = bl_disney_facets(&s.base, s.base.roughness);
    s.inside = s.base.spec_trans.used & (hit->wi.z < 0);
    if (s.inside) s.wi.z = -s.wi.z;
    s.eta = s.inside ? 1 / m->index : m->index;
    if (s.coat.used) s.coat_alpha2 = bl_square(0.1f - 0.099f * bl_texture_number(m->clearcoat_gloss, *hit));
    s.opaque = (1 - s.metallic.value) * (1 - s.base.spec_trans.value);
    s.glass = (1 - s.metallic.value) * s.base.spec_trans.value;
    share_samples(&s, m, hit);
    return s;
}

/* At a sampled facet of that reflectance. */
static float refraction_chance(const principled *m, const material *s, float fresnel) {
    float glass = s->inside ? 1 : bl_max(s->glass, m->least);
    return bl_chance_of_first(glass * (1 - fresnel), s->wants_refraction, s->wants_reflection);
}

/* The coat's D is GTR with γ = 1, and its G that of GGX at α = 1/4. */
static bl_bsdf_value coat_lobe(const material *s, bl_vec3 wo, bl_glint g) {
    float a2 = s->coat_alpha2;
    float d = (a2 - 1) / (BL_PI * logf(a2) * (g.m.x * g.m.x + g.m.y * g.m.y + a2 * g.m.z * g.m.z));
    bl_facets shadowing = {BL_GGX, true, 0.25f};
    float unblocked = bl_facets_unmasked(shadowing, s->wi) * bl_facets_unmasked(shadowing, wo);
    return (bl_bsdf_value){bl_schlick(0.04f, g.cosine, s->eta) *
                               (0.25f * s->coat.value * d * unblocked * wo.z),
                           0.25f * d * g.m.z / g.cosine};
}

static bl_vec3 coat_facet(const material *s, bl_vec2 u) {
    float a2 = s->coat_alpha2, sine2 = (expf(logf(a2) * (1 - u.x)) - a2) / (1 - a2);
    bl_vec2 ring = bl_on_circle(u.y) * bl_safe_sqrt(sine2);
    return (bl_vec3){ring.x, ring.y, bl_safe_sqrt(1 - sine2)};
}

/* Each of a solid's two faces takes the root of its colour. The offset keeps the slope at black finite. */
static float face_root(float c) { return sqrtf(bl_max(0, c) + 1e-12f); }
static bl_spectrum face_colour(bl_spectrum c) { return BL_PER_CHANNEL(face_root, c); }

static bl_bsdf_value facet_lobes(const principled *m, const bl_hit *hit, const material *s, bool passes,
                                 bl_glint g) {
    float fresnel = bl_fresnel(g.cosine, s->eta), chance = refraction_chance(m, s, fresnel);
    bl_spectrum part = bl_mix(bl_disney_fresnel(&s->base, fresnel, g.cosine, s->eta),
                              bl_schlick(s->base.colour, g.cosine, s->eta), s->metallic);
    if (s->inside) part = s->glass * fresnel;
    if (passes)
        part = face_colour(s->base.colour) * (s->glass * (1 - fresnel) * bl_crossing_scale(hit, 1 / s->eta));
    if (!(passes ? s->wants_refraction : s->wants_reflection)) return (bl_bsdf_value){0};
    return (bl_bsdf_value){part * g.value, s->facet_chance * (passes ? chance : 1 - chance) * g.pdf};
}

static bl_bsdf_value eval(const principled *m, const bl_hit *hit, material s, bl_vec3 wo) {
    if (s.inside) wo.z = -wo.z;
    bool refracts = s.base.spec_trans.used;
    bl_glint g = refracts ? bl_any_glint(s.facets, s.wi, wo, s.eta) : bl_reflected_glint(s.facets, s.wi, wo);
    bl_bsdf_value sum = facet_lobes(m, hit, &s, refracts & (wo.z < 0), g);

    float lambert = s.wants_diffuse ? bl_lambert(s.wi, wo) : 0;
    sum.value += bl_disney_diffuse(&s.base, fabsf(s.wi.z), fabsf(wo.z), g.cosine) * (s.opaque * lambert);
    sum.pdf += s.diffuse_chance * lambert;
    if (s.base.sheen.used)
        sum.value += bl_disney_sheen(&s.base, g.cosine) * ((1 - s.metallic.value) * BL_PI * lambert);

    if (s.wants_coat & (bl_min(s.wi.z, wo.z) > 0)) {
        bl_bsdf_value coat = coat_lobe(&s, wo, g);
        sum.value += coat.value;
        sum.pdf += s.coat_chance * coat.pdf;
    }
    return sum;
}

static bl_bsdf_sample sample(const principled *m, const bl_hit *hit, material s, bl_vec3 u) {
    bool diffuse = u.x < s.diffuse_chance,
         coat = s.coat.used & !diffuse & (u.x < s.diffuse_chance + s.coat_chance);
    bl_vec3 facet = coat ? coat_facet(&s, u.yz) : bl_facets_sample(s.facets, s.wi, u.yz);
    float fresnel = bl_fresnel(fabsf(bl_dot(s.wi, facet)), s.eta);
    bool passes = s.wants_refraction & !diffuse & !coat &
                  (u.x > 1 - s.facet_chance * refraction_chance(m, &s, fresnel));
    bl_vec3 wo = diffuse  ? bl_cosine_direction(u.yz)
                 : passes ? bl_refract_at(s.wi, facet, s.eta)
                          : bl_reflect_at(s.wi, facet);
    bool valid = passes ? (wo.z < 0) & (fresnel < 1) : wo.z > 0;
    if (s.inside) wo.z = -wo.z;
    bl_bsdf_sample drawn = {.wo = wo,
                            .eta = passes ? s.eta : 1,
                            .lobe = diffuse  ? BL_LOBE_DIFFUSE_REFLECTION
                                    : passes ? BL_LOBE_GLOSSY_TRANSMISSION
                                             : BL_LOBE_GLOSSY_REFLECTION,
                            .component = diffuse  ? 0
                                         : coat   ? 1
                                         : passes ? refraction_component(m)
                                                  : reflection_component(m)};
    return bl_weighed(drawn, eval(m, hit, s, wo), valid);
}

/* Glass needs η ≠ 1, and the root has no slope at 0, so both are nudged off it. */
static void derive(principled *m) {
    bool refracts = m->used & BL_BIT(spec_trans);
    float specular = bl_within(m->specular, 0, 12) + (m->specular > 0 ? 0 : refracts ? 1e-3f : 1e-7f);
    m->index =
        m->by_eta ? m->eta + (refracts && m->eta == 1 ? 1e-3f : 0) : 2 / (1 - sqrtf(0.08f * specular)) - 1;
}

static void configure(bl_object *object, bl_reading *r) {
    bl_forbid_both(r, "specular", "eta");
    bool by_eta = ((principled *)object->record)->by_eta = bl_ask(r, "eta") != NULL;
    (by_eta ? BL_SLOT(object, specular) : BL_SLOT(object, eta))->hidden = true;
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    principled *m = object->record;
    bl_check_eta(m->eta);
    m->used |= bl_used_amounts(object, BL_DISNEY_BITS | BL_BIT(metallic) | BL_BIT(clearcoat));
    m->least =
        bl_least_chance(bl_fitted_amounts(object, BL_BIT(metallic) | BL_BIT(spec_trans) | BL_BIT(clearcoat)));
    derive(m);
    uint32_t facets = BL_LOBE_BOTH_SIDES | (m->used & BL_BIT(anisotropic) ? BL_LOBE_ANISOTROPIC : 0);
    BL_SET_COMPONENTS(object, BL_LOBE_DIFFUSE_REFLECTION | BL_LOBE_FRONT);
    if (m->used & BL_BIT(clearcoat)) bl_add_component(object, BL_LOBE_GLOSSY_REFLECTION | BL_LOBE_FRONT);
    if (m->used & BL_BIT(spec_trans))
        bl_add_component(object, BL_LOBE_GLOSSY_TRANSMISSION | BL_LOBE_NON_SYMMETRIC | facets);
    bl_add_component(object, BL_LOBE_GLOSSY_REFLECTION | facets);
}

BL_BSDF_METHODS(principled, material_at, eval, sample)
BL_METHOD(bl_spectrum, albedo, principled m, bl_hit hit) { return bl_texture_eval(m.base_color, hit); }
BL_DERIVE_METHOD(principled, derive)
BL_PLUGIN(bsdf, principled, .doc = "Disney's material, from matte to metal and glass",
          .also = "Give `specular` or `eta`, and only that one has a key", .configure = configure,
          .update = update);
