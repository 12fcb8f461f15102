/* Burley's thin sheet (disney.h), alike on both sides: diffuse or glassy, and either reflects or lets light
 * through. What passes the glass is a reflection mirrored in the sheet, at a roughness that grows with η. */
#include "plugins/bsdfs/disney.h"

#define FIELDS(X) \
    BL_DISNEY_FIELDS(X) \
    X(BL_CHILD, bl_texture, diff_trans, 0, "At 1 half of the diffuse light passes, and at 2 all", .low = 0, \
      .high = 2) \
    X(BL_CHILD, bl_texture, eta, 1.5, "The index of refraction", .low = BL_LEAST_ETA, \
      .high = BL_GREATEST_ETA) \
    BL_RATE_FIELD(X, diffuse_reflectance_sampling_rate, "Scales that lobe's share of the samples") \
    BL_RATE_FIELD(X, diffuse_transmittance_sampling_rate, "Likewise") \
    BL_RATE_FIELD(X, specular_reflectance_sampling_rate, "Likewise") \
    BL_RATE_FIELD(X, specular_transmittance_sampling_rate, "Likewise")
BL_RECORD(principledthin, FIELDS);

/* The lobes that reflect, or those that transmit. */
typedef struct side {
    float diffuse, glass; /* the parts of the light that they are given */
    float diffuse_chance, glass_chance;
} side;

typedef struct sheet {
    bl_disney base;
    bl_vec3 wi; /* above the surface */
    float eta;
    side near, far;
} sheet;

static uint32_t component_of(const sheet *s, bool glass, bool passes) {
    return !glass ? passes : passes || !s->base.spec_trans.used ? 2 : 3;
}

static uint32_t lobe_of(bool glass, bool passes) {
    return glass ? (passes ? BL_LOBE_GLOSSY_TRANSMISSION : BL_LOBE_GLOSSY_REFLECTION)
                 : (passes ? BL_LOBE_DIFFUSE_TRANSMISSION : BL_LOBE_DIFFUSE_REFLECTION);
}

/* Its chances are not yet normalised. `through` is the part of the diffuse light that passes. */
static side side_of(const principledthin *m, const bl_hit *hit, const sheet *s, bl_amount through,
                    bool passes) {
    bl_amount glass = s->base.spec_trans;
    side lobes = {0};
    if ((through.used | !passes) & bl_wants(hit, lobe_of(false, passes), component_of(s, false, passes))) {
        lobes.diffuse = (1 - glass.value) * (passes ? through.value : 1 - through.value);
        lobes.diffuse_chance =
            bl_max(lobes.diffuse, m->least) *
            (passes ? m->diffuse_transmittance_sampling_rate : m->diffuse_reflectance_sampling_rate);
    }
    if (glass.used & bl_wants(hit, lobe_of(true, passes), component_of(s, true, passes))) {
        lobes.glass = glass.value;
        lobes.glass_chance =
            bl_max(0.5f * glass.value, m->least) *
            (passes ? m->specular_transmittance_sampling_rate : m->specular_reflectance_sampling_rate);
    }
    return lobes;
}

static sheet sheet_at(const principledthin *m, const bl_hit *hit) {
    sheet s = {BL_DISNEY_AT(m, hit), bl_on_side_of(hit->wi, hit->wi), .eta = bl_texture_number(m->eta, *hit)};
    bl_amount through = BL_AMOUNT(m, diff_trans, hit);
    through.value *= 0.5f;
    s.near = side_of(m, hit, &s, through, false);
    s.far = side_of(m, hit, &s, through, true);
    float total = s.near.diffuse_chance + s.near.glass_chance + s.far.diffuse_chance + s.far.glass_chance;
    float scale = 1 / bl_max(total, FLT_MIN);
    s.near.diffuse_chance *= scale, s.near.glass_chance *= scale;
    s.far.diffuse_chance *= scale, s.far.glass_chance *= scale;
    return s;
}

static bl_facets facets_of(const sheet *s, bool passes) {
    return bl_disney_facets(&s->base, s->base.roughness * (passes ? 0.65f * s->eta - 0.35f : 1));
}

static bl_bsdf_value eval(const principledthin *m, const bl_hit *hit, sheet s, bl_vec3 wo) {
    (void)m;
    wo = bl_on_side_of(wo, hit->wi);
    bool passes = wo.z < 0;
    side lobes = passes ? s.far : s.near;
    bl_vec3 above = bl_on_side_of(wo, wo);
    bl_glint g = bl_reflected_glint(facets_of(&s, passes), s.wi, above);

    bl_spectrum matte = bl_disney_diffuse(&s.base, s.wi.z, above.z, g.cosine);
    if (s.base.sheen.used) matte += bl_disney_sheen(&s.base, g.cosine) * BL_PI;
    float lambert = bl_lambert(s.wi, above);
    bl_bsdf_value sum = {(passes ? s.base.colour : matte) * (lobes.diffuse * lambert),
                         lobes.diffuse_chance * lambert};

    if (s.base.spec_trans.used & (bl_dot(wo, g.m) * wo.z > 0)) {
        float fresnel = bl_fresnel(g.cosine, s.eta);
        bl_spectrum part =
            passes ? s.base.colour * (1 - fresnel) : bl_disney_fresnel(&s.base, fresnel, g.cosine, s.eta);
        sum.value += part * (lobes.glass * g.value);
        sum.pdf += lobes.glass_chance * g.pdf;
    }
    return sum;
}

static bl_bsdf_sample sample(const principledthin *m, const bl_hit *hit, sheet s, bl_vec3 u) {
    float on_glass = s.near.glass_chance + s.far.glass_chance;
    bool glass = s.base.spec_trans.used & (u.x < on_glass);
    bool passes = u.x >= (glass ? s.near.glass_chance : on_glass + s.near.diffuse_chance);
    bl_vec3 facet = bl_facets_sample(facets_of(&s, passes), s.wi, u.yz);
    bl_vec3 above = glass ? bl_reflect_at(s.wi, facet) : bl_cosine_direction(u.yz);
    bl_vec3 wo = {above.x, above.y, passes ? -above.z : above.z};
    bl_bsdf_sample drawn = {.wo = bl_on_side_of(wo, hit->wi),
                            .eta = 1,
                            .lobe = lobe_of(glass, passes),
                            .component = component_of(&s, glass, passes)};
    return bl_weighed(drawn, eval(m, hit, s, drawn.wo),
                      !glass | ((above.z > 0) & (bl_dot(wo, facet) * wo.z > 0)));
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    principledthin *m = object->record;
    m->used |= bl_used_amounts(object, BL_DISNEY_BITS | BL_BIT(diff_trans));
    m->least = bl_least_chance(bl_fitted_amounts(object, BL_BIT(spec_trans) | BL_BIT(diff_trans)));
    uint32_t facets = BL_LOBE_BOTH_SIDES | (m->used & BL_BIT(anisotropic) ? BL_LOBE_ANISOTROPIC : 0);
    BL_SET_COMPONENTS(object, BL_LOBE_DIFFUSE_REFLECTION | BL_LOBE_BOTH_SIDES,
                      BL_LOBE_DIFFUSE_TRANSMISSION | BL_LOBE_BOTH_SIDES);
    if (m->used & BL_BIT(spec_trans)) bl_add_component(object, BL_LOBE_GLOSSY_TRANSMISSION | facets);
    bl_add_component(object, BL_LOBE_GLOSSY_REFLECTION | facets);
}

BL_BSDF_METHODS(principledthin, sheet_at, eval, sample)
BL_METHOD(bl_spectrum, albedo, principledthin m, bl_hit hit) { return bl_texture_eval(m.base_color, hit); }
BL_PLUGIN(bsdf, principledthin, .doc = "Disney's material for leaves, paper and other sheets",
          .update = update);
