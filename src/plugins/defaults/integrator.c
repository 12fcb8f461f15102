#include "plugins/defaults/default.h"
#include "plugins/interfaces/motion.h"
#include "plugins/interfaces/polarisation.h"

BL_DEFAULT(void, integrator, backward, bl_integrator self, bl_ray ray, bl_random random,
           bl_estimate adjoint) {
    if (bl_moving()) bl_integrator_moving_backward(self, ray, random, adjoint);
    else bl_integrator_sample_backward(self, ray, random, adjoint);
}

BL_DEFAULT(void, integrator, moving_backward, bl_integrator self, bl_ray ray, bl_random random,
           bl_estimate adjoint) {
    bl_integrator_sample_backward(self, ray, random, adjoint);
}

BL_DEFAULT(void, integrator, spread_backward, bl_integrator self, bl_random random) {
    bl_integrator_spread_taped(self, random);
}

BL_DEFAULT(bl_stokes_estimate, integrator, stokes, bl_integrator self, bl_ray ray, bl_random random,
           bl_vec3 axis) {
    (void)axis;
    bl_estimate e = bl_integrator_sample(self, ray, random);
    return (bl_stokes_estimate){{{e.radiance}}, e.alpha};
}
