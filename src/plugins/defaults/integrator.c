#include "plugins/defaults/default.h"

BL_DEFAULT(void, integrator, backward, bl_integrator self, bl_ray ray, bl_random random,
           bl_estimate adjoint) {
    bl_integrator_sample_backward(self, ray, random, adjoint);
}
