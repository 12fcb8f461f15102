#include "plugins/integrators/replay.h"

#define FIELDS(X) BL_POLARISES(X) BL_PATH_FIELDS(X, 6)
BL_RECORD(prb_basic, FIELDS);
BL_WALK_METHODS(prb_basic, .blind = true)
BL_PLUGIN(integrator, prb_basic, .doc = "The same as `prb`, but it finds lights only by chance",
          .also = BL_INTEGRATOR_ALSO, .motion = BL_MOTION_INTERIOR, .configure = bl_integrator_configure);
