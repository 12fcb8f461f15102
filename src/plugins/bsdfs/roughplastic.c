/* A matte base under a rough coat, on the normal's side only. T and Fi of coat.h have no closed form, and are
 * integrated on the host. While α or η is fitted so are their derivatives, which carry the gradient. */
#include "plugins/bsdfs/coat.h"
#include "plugins/bsdfs/rough.h"

enum { NODES = 64 }; /* of T, evenly spaced in the cosine */

#define FIELDS(X) \
    BL_FACET_FIELDS(X) \
    X(BL_FIXED, uint32_t, fitted, 0, "Whether there are derivatives") \
    X(BL_DERIVED, bl_block, entering, 0, "T. Like the next, a value and its derivatives in α and η") \
    BL_PLASTIC_FIELDS(X) \
    X(BL_DERIVED, bl_float3, internal, 0, "Fi") \
    X(BL_VALUE, float, alpha, 0.1, "The coat's roughness", BL_ALPHA_RANGE) \
    BL_ETA_FIELD(X)
BL_RECORD(roughplastic, FIELDS);

/* The differences are zero, but their gradients are not. */
static float attached(const roughplastic *m, const bl_float3 *x) {
    return m->fitted ? x->x + x->y * (m->alpha - bl_detach(m->alpha)) + x->z * (m->eta - bl_detach(m->eta))
                     : x->x;
}

static float entering(const roughplastic *m, float cosine) {
    float x = bl_clamp(cosine, 0, 1) * (NODES - 1), node = bl_min(floorf(x), NODES - 2);
    const bl_float3 *at = (const bl_float3 *)bl_block_data(m->entering) + (int32_t)node;
    float below = attached(m, at);
    return below + (attached(m, at + 1) - below) * (x - node);
}

/* What does not depend on wo. */
typedef struct layers {
    bl_spectrum tint, base;
    bl_facets facets;
    bl_layer_chances chance;
} layers;

static layers layers_at(const roughplastic *m, const bl_hit *hit) {
    bl_spectrum rho = bl_texture_eval(m->diffuse_reflectance, *hit);
    float t = entering(m, hit->wi.z), internal = attached(m, &m->internal);
    bl_spectrum base = rho * (t / (m->eta * m->eta * (m->nonlinear ? 1 : 1 - internal)));
    if (m->nonlinear) base /= 1 - rho * internal;
    return (layers){bl_texture_or_white(m->specular_reflectance, hit), base,
                    bl_facets_of(m->distribution, m->sample_visible, m->alpha, m->alpha),
                    bl_layer_chances_at(hit, BL_LOBE_GLOSSY_REFLECTION, t, m->preference)};
}

static bl_bsdf_value eval(const roughplastic *m, const bl_hit *hit, layers l, bl_vec3 wo) {
    bl_glint g = bl_reflected_glint(l.facets, hit->wi, wo);
    float coat = bl_wants(hit, BL_LOBE_GLOSSY_REFLECTION, 0) ? g.value * bl_fresnel(g.cosine, m->eta) : 0;
    float lambert = bl_wants(hit, BL_LOBE_DIFFUSE_REFLECTION, 1) ? bl_lambert(hit->wi, wo) : 0;
    return (bl_bsdf_value){l.tint * coat + l.base * (lambert * entering(m, wo.z)),
                           g.pdf * l.chance.coat + lambert * l.chance.base};
}

static bl_bsdf_sample sample(const roughplastic *m, const bl_hit *hit, layers l, bl_vec3 u) {
    bool coat = bl_picks(u.x, l.chance.coat);
    bl_vec3 wo =
        coat ? bl_reflect_at(hit->wi, bl_facets_sample(l.facets, hit->wi, u.yz)) : bl_cosine_direction(u.yz);
    bl_bsdf_sample s = {.wo = wo,
                        .eta = 1,
                        .lobe = coat ? BL_LOBE_GLOSSY_REFLECTION : BL_LOBE_DIFFUSE_REFLECTION,
                        .component = !coat};
    return bl_weighed(s, eval(m, hit, l, wo), true);
}

/* --- The integrals over the facets --- */

enum { FACETS = 987, TURNS = 610 }; /* a Fibonacci lattice */

/* The normals with y > 0, which mirror the others, and their areas but for a common factor. */
typedef struct quadrature {
    bl_facets facets;
    bl_vec3 m[FACETS];
    float area[FACETS];
} quadrature;

/* Slopes of α tan t, evenly spaced in t, reach into the long tail of GGX. */
static void spread_facets(quadrature *q, bl_facets facets) {
    q->facets = facets;
    for (int i = 0; i < FACETS; i++) {
        float r = tanf((i + 0.5F) * (BL_PI / 2 / FACETS)), slope = facets.alpha.x * r;
        bl_vec2 turn = bl_on_circle((i * TURNS % FACETS + 0.5F) / (2 * FACETS));
        bl_vec3 m = q->m[i] = bl_normalise((bl_vec3){slope * turn.x, slope * turn.y, 1});
        q->area[i] = bl_facets_density(facets, m) * slope * m.z * m.z * m.z * (1 + r * r);
    }
}

/* The part of the light that passes, or else that is reflected, and which no other facet blocks. */
static double leaving(const quadrature *q, float cosine, float eta, bool passes) {
    bl_vec3 wi = {bl_safe_sqrt(1 - cosine * cosine), 0, cosine};
    double sum = 0, seen = 0;
    for (int i = 0; i < FACETS; i++) {
        float c = bl_dot(wi, q->m[i]);
        if (c <= 0 || q->area[i] == 0) continue;
        bl_vec3 wo = passes ? bl_refract_at(wi, q->m[i], eta) : bl_reflect_at(wi, q->m[i]);
        float part = passes ? 1 - bl_fresnel(c, eta) : bl_fresnel(c, eta);
        seen += c * q->area[i];
        sum += c * q->area[i] * part * bl_facets_masking(q->facets, wo, q->m[i]);
    }
    return sum / seen;
}

/* Gives T at the nodes, and then Fi. That is a plain mean over the nodes, as in Mitsuba. */
static void integrate(double out[NODES + 1], const roughplastic *m, float alpha, float eta) {
    quadrature q;
    spread_facets(&q, bl_facets_of(m->distribution, true, alpha, alpha));
    out[NODES] = 0;
    for (int i = 0; i < NODES; i++) {
        float cosine = bl_max((float)i / (NODES - 1), 1e-6F);
        out[i] = leaving(&q, cosine, eta, true);
        out[NODES] += 2 * cosine * leaving(&q, cosine, 1 / eta, false) / NODES;
    }
}

/* Central differences, with steps wide enough to smooth the quadrature's kinks at total reflection. */
static void differentiate(double out[NODES + 1], const roughplastic *m, float d_alpha, float d_eta) {
    double before[NODES + 1];
    integrate(before, m, m->alpha - d_alpha, m->eta - d_eta);
    integrate(out, m, m->alpha + d_alpha, m->eta + d_eta);
    for (int i = 0; i <= NODES; i++) out[i] = (out[i] - before[i]) / (2 * (d_alpha + d_eta));
}

static void tabulate(roughplastic *m, bl_float3 *table) {
    double value[NODES + 1], by_alpha[NODES + 1] = {0}, by_eta[NODES + 1] = {0};
    integrate(value, m, m->alpha, m->eta);
    if (m->fitted) {
        differentiate(by_alpha, m, 0.05F * bl_max(m->alpha, 1e-4F), 0);
        differentiate(by_eta, m, 0, 0.01F * m->eta);
    }
    for (int i = 0; i <= NODES; i++)
        *(i < NODES ? &table[i] : &m->internal) =
            (bl_float3){(float)value[i], (float)by_alpha[i], (float)by_eta[i]};
}

static void update(bl_object *object, const bl_slot *edited) {
    roughplastic *m = object->record;
    const bl_slot *alpha = BL_SLOT(object, alpha), *eta = BL_SLOT(object, eta);
    bool fitted = bl_slot_is_fitted(alpha) || bl_slot_is_fitted(eta);
    if (bl_is_stale(alpha, edited) || bl_is_stale(eta, edited) || fitted != m->fitted) {
        bl_check_eta(m->eta);
        m->fitted = fitted;
        tabulate(m, bl_slot_renew(BL_SLOT(object, entering), (size_t)3 * NODES, sizeof(float)));
    }
    m->preference = bl_coat_preference(BL_SLOT(object, specular_reflectance)->child,
                                       BL_SLOT(object, diffuse_reflectance)->child);
}

static void configure(bl_object *object, bl_reading *r) {
    ((roughplastic *)object->record)->eta = bl_ask_eta(r, 1.49F); /* polypropylene */
    BL_SET_COMPONENTS(object, BL_LOBE_GLOSSY_REFLECTION | BL_LOBE_FRONT,
                      BL_LOBE_DIFFUSE_REFLECTION | BL_LOBE_FRONT);
}

BL_BSDF_METHODS(roughplastic, layers_at, eval, sample)
BL_METHOD(bl_spectrum, albedo, roughplastic m, bl_hit hit) {
    return bl_texture_eval(m.diffuse_reflectance, hit);
}
BL_PLUGIN(
    bsdf, roughplastic, .doc = "A matte colour under a rough coat",
    .also = "`int_ior` (\"polypropylene\") and `ext_ior` (\"air\"), each a number or a name, give `eta`",
    .configure = configure, .update = update, .save = bl_save_eta);
