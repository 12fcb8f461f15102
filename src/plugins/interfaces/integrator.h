/* Samplers and integrators. */
#pragma once

#include "plugins/interfaces/common.h"

typedef struct bl_random {
    uint32_t stream, counter;
} bl_random;

typedef struct bl_estimate {
    bl_spectrum radiance;
    float alpha;
} bl_estimate;

bl_estimate bl_integrator_sample(bl_integrator integrator, bl_ray ray, bl_random random)
    BL_NAMED("integrator.sample");
/* Adds `adjoint` times the derivative of that radiance to the gradients. */
void bl_integrator_backward(bl_integrator integrator, bl_ray ray, bl_random random, bl_spectrum adjoint)
    BL_NAMED("integrator.backward");
