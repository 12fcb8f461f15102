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
