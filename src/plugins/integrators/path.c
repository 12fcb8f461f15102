#include "plugins/integrators/replay.h"

#define FIELDS(X) BL_POLARISES(X) BL_PATH_FIELDS(X, -1)
BL_RECORD(path, FIELDS);
BL_WALK_METHODS(path, .sees_through = true)
BL_PLUGIN(integrator, path, .doc = "A path tracer, differentiated by path replay", .also = BL_INTEGRATOR_ALSO,
          .motion = BL_MOTION_INTERIOR, .configure = bl_integrator_configure);
