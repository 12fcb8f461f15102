/* The formulas of geometry and optics that the plugins use, for programs to use too. */
#include "plugins/fresnel.h"
#include "render/entries/entry.h"

typedef struct tangents {
    bl_vec3 s, t;
} tangents;

BL_ENTRY(tangents, frame_around, bl_vec3 n) {
    bl_frame frame = bl_frame_around(n);
    return (tangents){frame.s, frame.t};
}

BL_ENTRY(float, luminance, bl_vec3 rgb) { return bl_luminance(rgb); }
BL_ENTRY(bl_vec3, reflect, bl_vec3 wi, bl_vec3 m) { return bl_reflect_at(wi, m); }

typedef struct crossing {
    float reflectance, cosine; /* of the refracted ray, on the other side */
    float eta, inverse_eta;    /* the index beyond the surface over that before it */
} crossing;

/* A negative cosine arrives from inside. */
BL_ENTRY(crossing, fresnel, float cosine, float inner_eta) {
    float eta = cosine >= 0 ? inner_eta : 1 / inner_eta, c = fabsf(cosine);
    float beyond = copysignf(bl_refracted_cosine(c, eta) / eta, -cosine);
    return (crossing){eta == 1 ? 0 : bl_fresnel(c, eta), beyond, eta, 1 / eta};
}

BL_ENTRY(float, fresnel_conductor, float cosine, float eta, float k) {
    return bl_fresnel_conductor(cosine, eta, k);
}

/* The midpoint rule, from the thinner side, where the reflectance is smooth. What passes one way passes the
 * other way too, but for the change of solid angle. */
BL_ENTRY(float, fresnel_diffuse, float eta) {
    enum { STEPS = 256 };
    float mean = 0;
    for (int i = 0; i < STEPS; i++) {
        float c = ((float)i + 0.5f) / STEPS;
        mean += bl_fresnel(c, bl_max(eta, 1 / eta)) * (2 * c / STEPS);
    }
    return eta >= 1 ? mean : 1 - (1 - mean) * eta * eta;
}
