#include "plugins/integrators/replay.h"

#define FIELDS(X) BL_POLARISES(X) BL_PATH_FIELDS(X, 6)
BL_RECORD(prb, FIELDS);
BL_WALK_METHODS(prb, .sees_through = false)
BL_PLUGIN(
    integrator, prb,
    .doc = "The same as `path`, but for its default depth, and that alpha is 1 where a ray meets any shape",
    .also = BL_INTEGRATOR_ALSO, .motion = BL_MOTION_INTERIOR, .configure = bl_integrator_configure);
