#include "plugins/integrators/walk.h"

#define FIELDS(X) BL_WALK_FIELDS(X, -1)
BL_RECORD(path, FIELDS);
BL_WALK_METHODS(path, true)
BL_PLUGIN(integrator, path, .doc = "A path tracer, differentiated by path replay",
          .configure = bl_walk_configure);
