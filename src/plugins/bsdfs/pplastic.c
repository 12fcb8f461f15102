/* A rough coat over a base that depolarises: Baek et al., "Simultaneous Acquisition of Polarimetric SVBRDF
 * and Normals", SIGGRAPH Asia 2018. With T for what a smooth coat lets through, f = F D G / 4 cos θi cos θo +
 * T(θo) ρ/π T(θi) */
#include "plugins/bsdfs/coat.h"
#include "plugins/bsdfs/rough.h"

#define FIELDS(X) \
    BL_POLARISES(X) \
    BL_ROUGHNESS_FIELDS(X) \
    X(BL_CHILD, bl_texture, diffuse_reflectance, 0.5, "The base's albedo, ρ", BL_UNIT_RANGE) \
    X(BL_CHILD, bl_texture, specular_reflectance, 1, "Tints the coat", BL_UNIT_RANGE, .optional = true) \
    X(BL_CHILD, bl_texture, eta, 0, "The coat's index of refraction; else int_ior / ext_ior", \
      .low = BL_LEAST_ETA, .high = BL_GREATEST_ETA, .optional = true) \
    X(BL_DERIVED, float, preference, 0, "For sampling the coat, between 0 and 1")
BL_RECORD(pplastic, FIELDS);

/* A layer that is not asked for is black. */
typedef struct layers {
    bl_facets facets;
    bl_spectrum tint, rho;
    float eta;
    bl_layer_chances chance;
} layers;

static layers layers_at(const pplastic *m, const bl_hit *hit) {
    bool coat = bl_wants(hit, BL_LOBE_GLOSSY_REFLECTION, 0),
         base = bl_wants(hit, BL_LOBE_DIFFUSE_REFLECTION, 1);
    return (layers){BL_FACETS_AT(m, hit), coat ? bl_texture_or_white(m->specular_reflectance, hit) : 0,
                    base ? bl_texture_eval(m->diffuse_reflectance, *hit) : 0, bl_texture_number(m->eta, *hit),
                    bl_layer_chances_at(hit, BL_LOBE_GLOSSY_REFLECTION, 0.5f, m->preference)};
}

static bl_bsdf_value eval(const pplastic *m, const bl_hit *hit, layers l, bl_vec3 wo) {
    (void)m;
    bl_glint g = bl_reflected_glint(l.facets, hit->wi, wo);
    float lambert = bl_lambert(hit->wi, wo);
    float passed = (1 - bl_fresnel(fabsf(hit->wi.z), l.eta)) * (1 - bl_fresnel(fabsf(wo.z), l.eta));
    return (bl_bsdf_value){l.tint * (bl_fresnel(g.cosine, l.eta) * g.value) + l.rho * (passed * lambert),
                           g.pdf * l.chance.coat + lambert * l.chance.base};
}

static bl_bsdf_sample sample(const pplastic *m, const bl_hit *hit, layers l, bl_vec3 u) {
    bool coat = bl_picks(u.x, l.chance.coat);
    bl_bsdf_sample s = {.wo = coat ? bl_reflect_at(hit->wi, bl_facets_sample(l.facets, hit->wi, u.yz))
                                   : bl_cosine_direction(u.yz),
                        .eta = 1,
                        .lobe = coat ? BL_LOBE_GLOSSY_REFLECTION : BL_LOBE_DIFFUSE_REFLECTION,
                        .component = !coat};
    return bl_weighed(s, eval(m, hit, l, s.wo), true);
}

/* The Stokes vector of unpolarised light that has left the coat that way. Transposed, it is the row that
 * gives the intensity of what enters. Its S1 is -sin² θ times something smooth, so it needs no axis head on.
 */
static bl_stokes crossing_coat(bl_vec3 forward, float eta) {
    bl_mueller passed = bl_specular_transmission(fabsf(forward.z), eta);
    passed = bl_turn_output(passed, bl_turn_from((bl_vec3){-forward.y, forward.x, 0}, forward));
    return (bl_stokes){{passed.m[0][0], passed.m[1][0], passed.m[2][0], 0}};
}

BL_METHOD(bl_mueller, mueller, pplastic m, bl_hit hit, bl_vec3 wo) {
    layers l = layers_at(&m, &hit);
    bl_route p = bl_route_to(&hit, wo);
    bl_glint g = bl_reflected_glint(l.facets, hit.wi, wo);
    bl_mueller coat = bl_reflection_at(g.m, p, l.eta, 0, l.tint * g.value);
    bl_stokes in = crossing_coat(p.in, l.eta), out = crossing_coat(p.out, l.eta);
    bl_spectrum base = l.rho * bl_lambert(hit.wi, wo);
    BL_EACH_ENTRY (i, j) coat.m[i][j] += out.s[i] * in.s[j] * base;
    return coat;
}

static void configure(bl_object *object, bl_reading *r) {
    bl_forbid_both(r, "eta", "int_ior");
    bl_forbid_both(r, "eta", "ext_ior");
    bl_slot *eta = BL_SLOT(object, eta);
    if (!eta->child) bl_adopt_child(r, eta, bl_imply_number(r, bl_ask_eta(r, 1.49F))); /* polypropylene */
    BL_SET_COMPONENTS(object,
                      BL_LOBE_GLOSSY_REFLECTION | BL_LOBE_FRONT | bl_ask_roughness(r, BL_SLOT(object, alpha)),
                      BL_LOBE_DIFFUSE_REFLECTION | BL_LOBE_FRONT);
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    ((pplastic *)object->record)->preference = bl_coat_preference(
        BL_SLOT(object, specular_reflectance)->child, BL_SLOT(object, diffuse_reflectance)->child);
}

BL_BSDF_METHODS(pplastic, layers_at, eval, sample)
BL_METHOD(bl_spectrum, albedo, pplastic m, bl_hit hit) { return bl_texture_eval(m.diffuse_reflectance, hit); }
BL_PLUGIN(
    bsdf, pplastic, .doc = "A matte colour under a rough coat, both of which polarise",
    .also = "`int_ior` (\"polypropylene\") and `ext_ior` (\"air\"), each a number or a name, give `eta`",
    .configure = configure, .update = update);
