#include "plugins/integrators/integrator.h"
#include "plugins/interfaces/motion.h"
#include "plugins/interfaces/polarisation.h"

#define FIELDS(X) BL_POLARISES(X) BL_HIDE_EMITTERS(X)
BL_RECORD(depth, FIELDS);

BL_METHOD(bl_estimate, sample, depth m, bl_ray ray, bl_random random) {
    (void)m, (void)random;
    bl_contact contact = bl_scene_trace(ray);
    bool found = contact.body != BL_NONE;
    float distance = bl_moving() && found ? bl_scene_sliding(ray, contact).hit.distance : contact.crossing.t;
    return (bl_estimate){.radiance = found ? distance : 0, .alpha = found};
}

BL_PLUGIN(integrator, depth, .doc = "The distance to the nearest surface, as grey. It hides no light's shape",
          .also = BL_INTEGRATOR_ALSO, .motion = BL_MOTION_INTERIOR, .configure = bl_integrator_configure);
