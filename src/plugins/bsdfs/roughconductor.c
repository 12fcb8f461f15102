/* A rough metal, on the normal's side only: Torrance and Sparrow, "Theory for Off-Specular Reflection from
 * Roughened Surfaces", JOSA 1967.
 *     f = F D G / 4 cos θi cos θo */
#include "plugins/bsdfs/rough.h"

#define FIELDS(X) \
    BL_POLARISES(X) \
    BL_ROUGHNESS_FIELDS(X) \
    BL_METAL_FIELDS(X) \
    X(BL_CHILD, bl_texture, specular_reflectance, 1, "A tint", BL_UNIT_RANGE, .optional = true)
BL_RECORD(roughconductor, FIELDS);

typedef struct metal {
    bl_facets facets;
    bl_spectrum eta, k, tint;
} metal;

static metal metal_at(const roughconductor *m, const bl_hit *hit) {
    return (metal){BL_FACETS_AT(m, hit), bl_texture_eval(m->eta, *hit), bl_texture_eval(m->k, *hit),
                   bl_texture_or_white(m->specular_reflectance, hit)};
}

static bl_bsdf_value eval(const roughconductor *m, const bl_hit *hit, metal here, bl_vec3 wo) {
    (void)m;
    if (!bl_wants(hit, BL_LOBE_GLOSSY_REFLECTION, 0)) return (bl_bsdf_value){0};
    bl_glint g = bl_reflected_glint(here.facets, hit->wi, wo);
    return (bl_bsdf_value){here.tint * bl_fresnel_metal(g.cosine, here.eta, here.k) * g.value, g.pdf};
}

static bl_bsdf_sample sample(const roughconductor *m, const bl_hit *hit, metal here, bl_vec3 u) {
    bl_vec3 wo = bl_reflect_at(hit->wi, bl_facets_sample(here.facets, hit->wi, u.yz));
    return bl_weighed((bl_bsdf_sample){.wo = wo, .eta = 1, .lobe = BL_LOBE_GLOSSY_REFLECTION},
                      eval(m, hit, here, wo), true);
}

BL_METHOD(bl_mueller, mueller, roughconductor m, bl_hit hit, bl_vec3 wo) {
    metal here = metal_at(&m, &hit);
    bl_glint g = bl_reflected_glint(here.facets, hit.wi, wo);
    float value = bl_wants(&hit, BL_LOBE_GLOSSY_REFLECTION, 0) ? g.value : 0;
    return bl_reflection_at(g.m, bl_route_to(&hit, wo), here.eta, here.k, here.tint * value);
}

static void configure(bl_object *object, bl_reading *r) {
    bl_ask_metal(r, BL_SLOT(object, eta), BL_SLOT(object, k));
    BL_SET_COMPONENTS(object, BL_LOBE_GLOSSY_REFLECTION | BL_LOBE_FRONT |
                                  bl_ask_roughness(r, BL_SLOT(object, alpha)));
}

BL_BSDF_METHODS(roughconductor, metal_at, eval, sample)
BL_PLUGIN(bsdf, roughconductor, .doc = "A rough or brushed metal",
          .also = "`material` (\"none\") names a metal", .configure = configure);
