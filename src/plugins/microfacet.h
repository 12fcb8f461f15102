/* Rough surfaces as mirrors too small to see: Walter et al., "Microfacet Models for Refraction through Rough
 * Surfaces", EGSR 2007, with the anisotropic forms of Heitz, "Understanding the Masking-Shadowing Function in
 * Microfacet-Based BRDFs", JCGT 2014. `m` is a facet's normal. */
#pragma once

#include "plugins/warp.h"

enum { BL_BECKMANN, BL_GGX };

typedef struct bl_facets {
    uint32_t type;
    bool visible; /* sampling draws only the facets that wi sees */
    bl_vec2 alpha;
} bl_facets;

static inline bl_facets bl_facets_of(uint32_t type, bool visible, float alpha_u, float alpha_v) {
    return (bl_facets){type, visible, {bl_max(alpha_u, 1e-4f), bl_max(alpha_v, 1e-4f)}};
}

/* D(m) */
static inline float bl_facets_density(bl_facets f, bl_vec3 m) {
    bl_vec2 inverse = 1 / f.alpha;
    float across = bl_square(m.x * inverse.x) + bl_square(m.y * inverse.y), z2 = m.z * m.z;
    float peak = BL_INV_PI * inverse.x * inverse.y;
    float d = f.type == BL_GGX ? peak / bl_square(across + z2) : peak * expf(-across / z2) / (z2 * z2);
    return d * m.z > 1e-20f ? d : 0;
}

/* G1(v), for a facet that faces v. Beckmann's is Walter's rational fit. */
static inline float bl_facets_unmasked(bl_facets f, bl_vec3 v) {
    float across = bl_square(v.x * f.alpha.x) + bl_square(v.y * f.alpha.y), z = fabsf(v.z);
    if (f.type == BL_GGX) return 2 * z / (z + sqrtf(across + z * z));
    float a = z / sqrtf(across);
    return a < 1.6f ? a * (3.535f + 2.181f * a) / (1 + a * (2.276f + 2.577f * a)) : 1;
}

/* G1(v, m) */
static inline float bl_facets_masking(bl_facets f, bl_vec3 v, bl_vec3 m) {
    return bl_dot(v, m) * v.z > 0 ? bl_facets_unmasked(f, v) : 0;
}

/* The density with which bl_facets_sample draws m. */
static inline float bl_facets_pdf(bl_facets f, bl_vec3 wi, bl_vec3 m) {
    return bl_facets_density(f, m) *
           (f.visible ? bl_facets_masking(f, wi, m) * fabsf(bl_dot(wi, m)) / wi.z : m.z);
}

/* --- Sampling. Each case gives a normal, of any length, of the surface whose α is 1. --- */

float bl_erf(float x) BL_NAMED("library.erf.f32");
float bl_erfinv(float x) BL_NAMED("library.erfinv.f32");

static inline bl_vec3 bl_any_facet(uint32_t type, bl_vec2 u) {
    bl_vec2 slope = bl_on_circle(u.y) * sqrtf(type == BL_GGX ? u.x / (1 - u.x) : -logf(1 - u.x));
    return (bl_vec3){slope.x, slope.y, 1};
}

/* Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", HPG 2023. */
static inline bl_vec3 bl_visible_ggx_facet(bl_vec3 v, bl_vec2 u) {
    float height = (1 - u.x) * (1 + v.z);
    bl_vec2 ring = bl_on_circle(u.y) * bl_safe_sqrt(1 - bl_square(height - v.z));
    return (bl_vec3){ring.x + v.x, ring.y + v.y, height};
}

/* Jakob, "An Improved Visible Normal Sampling Routine for the Beckmann Distribution", 2014. The slope x that
 * faces away from v has the density (1 - x tan θ) exp(-x²) up to cot θ. Its integral is nearly straight in
 * b = erf x, where Newton's method inverts it. The slope across is Gaussian. */
static inline bl_vec3 bl_visible_beckmann_facet(bl_vec3 v, bl_vec2 u) {
    const float edge = 1 - 1e-6f, inverse_root_pi = 0.56418958f;
    float sine2 = v.x * v.x + v.y * v.y, sine = sqrtf(bl_max(sine2, 1e-12f));
    float cotangent = v.z / sine, tangent = sine / bl_max(v.z, 1e-6f), top = bl_erf(cotangent) * edge;
    float goal = u.x * (1 + top + tangent * inverse_root_pi * expf(-cotangent * cotangent));
    float b = top - (1 + top) * sqrtf(1 - u.x);
    for (int i = 0; i < 3; i++) {
        float x = bl_erfinv(bl_clamp(b, -edge, top));
        b -= (1 + b + tangent * inverse_root_pi * expf(-x * x) - goal) / bl_max(1 - x * tangent, 1e-3f);
    }
    float along = -bl_erfinv(bl_clamp(b, -edge, top)), across = bl_erfinv((2 * u.y - 1) * edge);
    bl_vec2 turn = sine2 > 1e-12f ? v.xy / sine : (bl_vec2){1, 0};
    return (bl_vec3){turn.x * along - turn.y * across, turn.y * along + turn.x * across, 1};
}

static inline bl_vec3 bl_stretched(bl_facets f, bl_vec3 v) {
    return bl_normalise((bl_vec3){v.x * f.alpha.x, v.y * f.alpha.y, v.z});
}

/* wi is above the surface. */
static inline bl_vec3 bl_facets_sample(bl_facets f, bl_vec3 wi, bl_vec2 u) {
    if (!f.visible) return bl_stretched(f, bl_any_facet(f.type, u));
    bl_vec3 v = bl_stretched(f, wi);
    return bl_stretched(f, f.type == BL_GGX ? bl_visible_ggx_facet(v, u) : bl_visible_beckmann_facet(v, u));
}

/* --- Scattering, with wi above the surface --- */

/* The facet that turns wi into wo, and the lobe of such facets if they lost no light. */
typedef struct bl_glint {
    bl_vec3 m;
    float cosine; /* wi · m */
    float value;  /* with the cosine of wo */
    float pdf;    /* of wo, when m is sampled */
} bl_glint;

/* `spread` is (wi · m) |dm / dwo|. */
static inline bl_glint bl_glint_at(bl_facets f, bl_vec3 wi, bl_vec3 wo, bl_vec3 m, float spread, bool valid) {
    float cosine = bl_dot(wi, m), d = bl_facets_density(f, m) * spread;
    float seen = d * (bl_facets_unmasked(f, wi) / wi.z);
    if (!valid) return (bl_glint){.m = {0, 0, 1}, .cosine = 1};
    return (bl_glint){m, cosine, seen * bl_facets_unmasked(f, wo), f.visible ? seen : d * m.z / cosine};
}

static inline bl_glint bl_reflected_glint(bl_facets f, bl_vec3 wi, bl_vec3 wo) {
    return bl_glint_at(f, wi, wo, bl_normalise(wi + wo), 0.25f, (wi.z > 0) & (wo.z > 0));
}

/* Reflected or refracted, as wo lies. `eta` is the index below the surface over that above. */
static inline bl_glint bl_any_glint(bl_facets f, bl_vec3 wi, bl_vec3 wo, float eta) {
    bool reflected = wo.z > 0;
    bl_vec3 half = wi + wo * (reflected ? 1 : eta), m = bl_normalise(half) * copysignf(1, half.z);
    float in = bl_dot(wi, m), out = bl_dot(wo, m);
    float spread = reflected ? 0.25f : -eta * eta * in * out / bl_dot(half, half);
    return bl_glint_at(f, wi, wo, m, spread, (wi.z > 0) & (in > 0) & (out * wo.z > 0));
}
