/* The walks of polarised light. They are in kernels/, where only a polarised scene pays to read them.
 *
 * The scalar path still makes every choice, and the matrices are carried beside it. Replay cannot divide by a
 * matrix, so the compiler differentiates these walks as they stand. */
#pragma once

#include "plugins/integrators/walk.h"
#include "plugins/interfaces/polarisation.h"

/* The product of a path's matrices so far, and the axis of the Stokes vector at its loose end. Carrying the
 * axis is safer than finding it again from the direction, as bl_stokes_axis jumps at z = 0. */
typedef struct bl_cascade {
    bl_mueller product;
    bl_vec3 axis; /* in the world */
} bl_cascade;

/* With a BSDF's matrix towards `wo`, times `scale`, at its loose end. */
bl_cascade bl_cascade_on(bl_cascade c, bl_hit hit, bl_vec3 wo, bl_mueller a, bl_spectrum scale)
    BL_NAMED("cascade.on");

/* That for the sample of the lights, and for that of the BSDF with its weight. The vertex must be detached.
 */
static inline bl_cascade bl_cascade_lit(bl_cascade c, const bl_vertex *v, bl_spectrum scale) {
    return bl_cascade_on(c, v->hit, v->wo, bl_bsdf_mueller(v->body.bsdf, v->hit, v->wo), scale);
}

static inline bl_cascade bl_cascade_next(bl_cascade c, const bl_vertex *v, float scale) {
    const bl_bsdf_sample *next = &v->scattering.next;
    return bl_cascade_on(c, v->hit, next->wo, bl_mueller_response(v->body.bsdf, &v->hit, v->u, next),
                         next->pdf > 0 ? scale / next->pdf : 0);
}

/* Adds what a path from the sensor makes of unpolarised light, which is all that emitters give. */
static inline void bl_add_light(bl_stokes *sum, const bl_cascade *c, bl_spectrum radiance) {
    for (int i = 0; i < 4; i++) sum->s[i] += c->product.m[i][0] * radiance;
}

/* As bl_integrator_stokes. The second is the mean of several. */
bl_stokes_estimate bl_walk_polarised(bl_walk_rules rules, bl_ray ray, bl_random random, bl_vec3 axis)
    BL_NAMED("walk.polarised");
bl_stokes_estimate bl_walks_polarised(bl_walk_rules rules, bl_ray ray, bl_random random, bl_vec3 axis,
                                      uint32_t count) BL_NAMED("walks.polarised");

/* The intensity is the same about any axis. */
static inline bl_estimate bl_intensity_of(bl_stokes_estimate e) {
    return (bl_estimate){.radiance = e.light.s[0], .alpha = e.alpha};
}
