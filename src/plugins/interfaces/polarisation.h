/* What BSDFs and integrators do for polarised light. Each method has a default that depolarises, and a BSDF
 * that holds others passes theirs on. The scalar methods still choose the directions, so they give the
 * matrices' first entries. */
#pragma once

#include "plugins/interfaces/bsdf.h"
#include "plugins/interfaces/integrator.h"
#include "plugins/mueller.h"

/* A row for the table of a BSDF that makes polarised light, or of an integrator that is right when one does.
 * Without such a BSDF, bl_polarised() is false in any variant; with one, other integrators are refused. */
#define BL_POLARISES(X) X(BL_FIXED, uint32_t, polarizing, true, "It reckons with polarisation")

/* The matrices of a BSDF are for light that travels so, in the hit's frame. */
static inline bl_route bl_route_to(const bl_hit *hit, bl_vec3 wo) {
    return hit->lobes.from_light ? (bl_route){-hit->wi, wo} : (bl_route){-wo, hit->wi};
}

/* As the value that `eval` gives. */
bl_mueller bl_bsdf_mueller(bl_bsdf bsdf, bl_hit hit, bl_vec3 wo) BL_NAMED("bsdf.mueller");
/* The weight times the chance of the delta lobe that `u` draws. If it draws none, anything. */
bl_mueller bl_bsdf_mueller_delta(bl_bsdf bsdf, bl_hit hit, bl_vec3 u) BL_NAMED("bsdf.mueller_delta");
/* As `transparency`. */
bl_mueller bl_bsdf_mueller_through(bl_bsdf bsdf, bl_hit hit) BL_NAMED("bsdf.mueller_through");

/* As bl_response, for the sample `s` that `u` drew. */
static inline bl_mueller bl_mueller_response(bl_bsdf bsdf, const bl_hit *hit, bl_vec3 u,
                                             const bl_bsdf_sample *s) {
    return s->delta ? bl_bsdf_mueller_delta(bsdf, *hit, u) : bl_bsdf_mueller(bsdf, *hit, s->wo);
}

/* For those methods. They are in kernels/mueller.c, which only a polarised scene pays to read. Each result is
 * times `scale`. A normal may face either way, and `eta` is the index beyond the surface over that before it.
 */
bl_mueller bl_reflection_at(bl_vec3 n, bl_route p, bl_spectrum eta, bl_spectrum k, bl_spectrum scale)
    BL_NAMED("mueller.reflection");
/* Between clear media. `cosine` and `eta` may both be for light that goes the other way. */
bl_mueller bl_boundary_at(bl_vec3 n, bl_route p, float cosine, float eta, uint32_t reflects,
                          bl_spectrum scale) BL_NAMED("mueller.boundary");
/* As bl_mueller_to_world. */
bl_mueller bl_mueller_reframed(bl_mueller a, bl_frame frame, bl_route p, float scale)
    BL_NAMED("mueller.reframed");
bl_mueller bl_mueller_mix(bl_mueller a, bl_spectrum of_a, bl_mueller b, bl_spectrum of_b)
    BL_NAMED("mueller.mix");

typedef struct bl_stokes {
    bl_spectrum s[4];
} bl_stokes;

typedef struct bl_stokes_estimate {
    bl_stokes light;
    float alpha;
} bl_stokes_estimate;

/* As `sample`, about an axis of which only the part that is square to the ray counts. */
bl_stokes_estimate bl_integrator_stokes(bl_integrator integrator, bl_ray ray, bl_random random, bl_vec3 axis)
    BL_NAMED("integrator.stokes");

/* The same, at the cost of `sample` if nothing polarises. */
static inline bl_stokes_estimate bl_stokes_along(bl_integrator integrator, bl_ray ray, bl_random random,
                                                 bl_vec3 axis) {
    if (bl_polarised()) return bl_integrator_stokes(integrator, ray, random, axis);
    bl_estimate e = bl_integrator_sample(integrator, ray, random);
    return (bl_stokes_estimate){{{e.radiance}}, e.alpha};
}
