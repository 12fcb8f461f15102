#include "plugins/integrators/walk.h"

#define FIELDS(X) BL_WALK_FIELDS(X, 6)
BL_RECORD(prb, FIELDS);
BL_WALK_METHODS(prb, false)
BL_PLUGIN(integrator, prb,
          .doc = "The same as `path`, but for its default depth, and that a sky adds no alpha",
          .configure = bl_walk_configure);
