/* Fresnel's equations for unpolarised light. `c` is the cosine of incidence, and is not negative. */
#pragma once

#include "plugins/spectrum.h"

static inline bl_vec3 bl_reflect(bl_vec3 wi) { return (bl_vec3){-wi.x, -wi.y, wi.z}; }

/* η cos θt, where η is the index beyond the surface over that before it. 0 if nothing passes. */
static inline float bl_refracted_cosine(float c, float eta) { return bl_safe_sqrt(eta * eta - 1 + c * c); }

static inline bl_vec3 bl_reflect_at(bl_vec3 wi, bl_vec3 m) { return m * (2 * bl_dot(wi, m)) - wi; }

/* Through a facet whose normal m faces wi. */
static inline bl_vec3 bl_refract_at(bl_vec3 wi, bl_vec3 m, float eta) {
    float c = bl_dot(wi, m);
    return (m * (c - bl_refracted_cosine(c, eta)) - wi) * (1 / eta);
}

/* The two amplitudes are brought over one denominator, as a division costs ten products. */
static inline float bl_fresnel(float c, float eta) {
    float g = bl_refracted_cosine(c, eta), h = eta * eta * c;
    float s = (c - g) * (h + g), p = (h - g) * (c + g), below = 2 * bl_square((c + g) * (h + g));
    return below > 0 ? bl_min((s * s + p * p) / below, 1) : 1;
}

/* For the index η + ik, with a + ib = √((η + ik)² - sin² θ). The lesser of a and b comes from ab = ηk, and
 * not from a root of its own, which at a perfect mirror's η = 0 would have no derivative. */
static inline float bl_fresnel_conductor(float c, float eta, float k) {
    float c2 = c * c, s2 = 1 - c2, real = eta * eta - k * k - s2, ab = eta * k;
    float norm = sqrtf(bl_max(real * real + 4 * ab * ab, 1e-16f)); /* a² + b² */
    float greater = sqrtf(0.5f * (norm + fabsf(real)));
    float cross = 2 * c * (real < 0 ? ab / greater : greater);
    float s = norm + c2, p = norm * c2 + s2 * s2;
    return (s - cross) * p / ((s + cross) * (p + cross * s2)); /* Rs (1 + Rp / Rs) / 2 */
}

static inline bl_spectrum bl_fresnel_metal(float c, bl_spectrum eta, bl_spectrum k) {
    return (bl_spectrum){bl_fresnel_conductor(c, eta.x, k.x), bl_fresnel_conductor(c, eta.y, k.y),
                         bl_fresnel_conductor(c, eta.z, k.z), bl_fresnel_conductor(c, eta.w, k.w)};
}
