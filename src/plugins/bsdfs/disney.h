/* What the principled BSDFs share: Burley, "Physically Based Shading at Disney", 2012, and "Extending the
 * Disney BRDF to a BSDF with Integrated Subsurface Scattering", 2015. */
#pragma once

#include "plugins/bsdfs/bsdf.h"
#include "plugins/microfacet.h"

/* The amount of a feature. It costs nothing until it is given a value other than 0, or needs a gradient. */
#define BL_AMOUNT_FIELD(X, name, doc) X(BL_CHILD, bl_texture, name, 0, doc, BL_UNIT_RANGE)

#define BL_RATE_FIELD(X, name, doc) \
    X(BL_VALUE, float, name, 1, doc, BL_NOT_NEGATIVE, .refusal = "it only steers the sampling")

#define BL_DISNEY_FIELDS(X) \
    X(BL_FIXED, uint32_t, used, 0, "A bit for each amount that is in use, at its field's number") \
    X(BL_FIXED, float, least, 0, "The least share of the samples that a lobe's amount gives it") \
    X(BL_CHILD, bl_texture, base_color, 0.5, "The colour", BL_UNIT_RANGE) \
    X(BL_CHILD, bl_texture, roughness, 0.5, "The square root of the facets' α", BL_UNIT_RANGE) \
    BL_AMOUNT_FIELD(X, anisotropic, "Stretches highlights along the tangent") \
    BL_AMOUNT_FIELD(X, spec_trans, "From opaque to glass") \
    BL_AMOUNT_FIELD(X, spec_tint, "Gives reflections the base's hue") \
    BL_AMOUNT_FIELD(X, sheen, "A glow at grazing angles, as of cloth") \
    BL_AMOUNT_FIELD(X, sheen_tint, "Gives the sheen the base's hue") \
    BL_AMOUNT_FIELD(X, flatness, "Imitates scattering beneath the surface")

#define BL_BIT(name) (1U << BL_NUMBER_OF_##name)
#define BL_DISNEY_BITS \
    (BL_BIT(anisotropic) | BL_BIT(spec_trans) | BL_BIT(spec_tint) | BL_BIT(sheen) | BL_BIT(sheen_tint) | \
     BL_BIT(flatness))

/* Of the amounts whose bits are given, those that are in use, and those that need a gradient. */
uint32_t bl_used_amounts(const bl_object *object, uint32_t bits);
uint32_t bl_fitted_amounts(const bl_object *object, uint32_t bits);

typedef struct bl_amount {
    bool used; /* a constant in generated code */
    float value;
} bl_amount;

#define BL_AMOUNT(m, name, hit) bl_amount_of((m)->used &BL_BIT(name), (m)->name, hit)

static inline bl_amount bl_amount_of(bool used, bl_texture texture, const bl_hit *hit) {
    return (bl_amount){used, used ? bl_texture_number(texture, *hit) : 0};
}

static inline bl_spectrum bl_mix(bl_spectrum none, bl_spectrum full, bl_amount amount) {
    return amount.used ? none + (full - none) * amount.value : none;
}

typedef struct bl_disney {
    bl_spectrum colour;
    float roughness;
    bl_amount anisotropic, spec_trans, spec_tint, sheen, sheen_tint, flatness;
} bl_disney;

#define BL_DISNEY_AT(m, hit) \
    (bl_disney) { \
        bl_texture_eval((m)->base_color, *(hit)), bl_texture_number((m)->roughness, *(hit)), \
            BL_AMOUNT(m, anisotropic, hit), BL_AMOUNT(m, spec_trans, hit), BL_AMOUNT(m, spec_tint, hit), \
            BL_AMOUNT(m, sheen, hit), BL_AMOUNT(m, sheen_tint, hit), BL_AMOUNT(m, flatness, hit) \
    }

static inline bl_facets bl_disney_facets(const bl_disney *d, float roughness) {
    float alpha = roughness * roughness, aspect = sqrtf(1 - 0.9f * d->anisotropic.value);
    return (bl_facets){BL_GGX, true, {bl_max(alpha / aspect, 1e-3f), bl_max(alpha * aspect, 1e-3f)}};
}

/* The colour at a luminance of 1. */
static inline bl_spectrum bl_hue(bl_spectrum colour) {
    float luminance = bl_spectrum_luminance(colour);
    return luminance > 0 ? colour * (1 / luminance) : (bl_spectrum)1;
}

/* (1 - cos θ)⁵ */
static inline float bl_grazing(float cosine) {
    float x = bl_max(1 - cosine, 0);
    return bl_square(x * x) * x;
}

/* Schlick's reflectance, from that at normal incidence. It takes the angle in the rarer medium. */
static inline bl_spectrum bl_schlick(bl_spectrum head_on, float cosine, float eta) {
    return head_on +
           (1 - head_on) * bl_grazing(eta >= 1 ? cosine : bl_refracted_cosine(cosine, eta) * (1 / eta));
}

/* A dielectric's reflectance `fresnel`, tinted. */
static inline bl_spectrum bl_disney_fresnel(const bl_disney *d, float fresnel, float cosine, float eta) {
    return bl_mix(fresnel, bl_schlick(bl_hue(d->colour) * bl_square((eta - 1) / (eta + 1)), cosine, eta),
                  d->spec_tint);
}

/* π f of the diffuse lobe, for cosines of wi and wo with the normal, and of either with their half vector.
 * `flatness` leads to Burley's form of Hanrahan and Krueger's single scattering. */
static inline bl_spectrum bl_disney_diffuse(const bl_disney *d, float in, float out, float half) {
    float fi = bl_grazing(in), fo = bl_grazing(out), retro = 2 * d->roughness * half * half;
    float matte = (1 - 0.5f * fi) * (1 - 0.5f * fo) + retro * (fi + fo + fi * fo * (retro - 1));
    float edge = 0.5f * retro - 1;
    float flat = 1.25f * ((1 + edge * fi) * (1 + edge * fo) * (1 / bl_max(in + out, 1e-20f) - 0.5f) + 0.5f);
    return d->colour * bl_mix(matte, flat, d->flatness);
}

/* f of the sheen. */
static inline bl_spectrum bl_disney_sheen(const bl_disney *d, float half) {
    return bl_mix(1, bl_hue(d->colour), d->sheen_tint) * (d->sheen.value * bl_grazing(half));
}
