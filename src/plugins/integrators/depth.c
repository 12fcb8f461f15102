#include "plugins/integrators/integrator.h"

BL_RECORD(depth, BL_HIDE_EMITTERS);

BL_METHOD(bl_estimate, sample, depth m, bl_ray ray, bl_random random) {
    (void)m, (void)random;
    bl_contact contact = bl_scene_trace(ray);
    bool found = contact.body != BL_NONE;
    return (bl_estimate){.radiance = found ? contact.crossing.t : 0, .alpha = found};
}

BL_PLUGIN(integrator, depth, .doc = "The distance to the nearest surface, as grey. It hides no light's shape",
          .also = BL_INTEGRATOR_ALSO, .configure = bl_integrator_configure);
