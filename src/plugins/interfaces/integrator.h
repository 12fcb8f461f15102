/* Integrators. */
#pragma once

#include "plugins/interfaces/sampler.h"

enum { BL_MAX_EXTRAS = 28 };

/* What one ray gives. Only the extras that the integrator names (integrators/aovs.h) are computed. */
typedef struct bl_estimate {
    bl_spectrum radiance;
    float alpha;
    float extras[BL_MAX_EXTRAS];
} bl_estimate;

/* Its values by number, from red on, and so the bits of a set of them. */
enum { BL_VALUE_ALPHA = 3, BL_VALUE_EXTRAS = 4, BL_VALUE_COUNT = BL_VALUE_EXTRAS + BL_MAX_EXTRAS };

/* An integrator object's flags. */
enum bl_integrator_flags {
    BL_INTEGRATOR_SPREADS = 1 << 0,      /* the picture is the sum of what `sample` and `spread` give */
    BL_INTEGRATOR_GATHERS = 1 << 1,      /* in place of a radiance it has its members' pictures */
    BL_INTEGRATOR_ENTERS_MEDIA = 1 << 8, /* see integrators/boundary.h */
    BL_INTEGRATOR_PROJECTS = 1 << 9,     /* its derivatives have edge terms: see integrators/projective.h */
};

/* The compiler's derivative of this is the picture's. So whatever chooses a direction, and any density, has
 * to be detached, and a zero must not end the work while bl_differentiating. */
bl_estimate bl_integrator_sample(bl_integrator integrator, bl_ray ray, bl_random random)
    BL_NAMED("integrator.sample");

/* Adds `adjoint` times that derivative to the gradients. The default keeps a tape. */
void bl_integrator_backward(bl_integrator integrator, bl_ray ray, bl_random random, bl_estimate adjoint)
    BL_NAMED("integrator.backward");
/* For an integrator that has a way of its own only while geometry moves. */
void bl_integrator_moving_backward(bl_integrator integrator, bl_ray ray, bl_random random,
                                   bl_estimate adjoint) BL_NAMED("integrator.moving_backward");

/* Follows one path from the lights, and gives the film what it sees of that by bl_film_add. */
void bl_integrator_spread(bl_integrator integrator, bl_random random) BL_NAMED("integrator.spread");

/* Adds to the gradients what the film's adjoint asks of that. The default keeps a tape. */
void bl_integrator_spread_backward(bl_integrator integrator, bl_random random)
    BL_NAMED("integrator.spread_backward");
void bl_integrator_spread_taped(bl_integrator integrator, bl_random random)
    BL_NAMED("backward.integrator.spread");

/* The compiler's derivatives of `sample`. */
typedef struct bl_moving_estimate {
    bl_estimate value, tangent;
} bl_moving_estimate;

bl_moving_estimate bl_integrator_sample_forward(bl_integrator integrator, bl_ray ray, bl_random random)
    BL_NAMED("forward.integrator.sample");
bl_estimate bl_integrator_sample_backward(bl_integrator integrator, bl_ray ray, bl_random random,
                                          bl_estimate adjoint) BL_NAMED("backward.integrator.sample");
