#include "plugins/integrators/volumetric.h"

#define FIELDS(X) BL_POLARISES(X) BL_PATH_FIELDS(X, -1)
BL_RECORD(volpath, FIELDS);
BL_VOLUMETRIC_METHODS(volpath, .opaque_sky = true)
BL_PLUGIN(integrator, volpath, .doc = "A path tracer for media, differentiated by path replay",
          .also = BL_INTEGRATOR_ALSO, .configure = bl_volumetric_configure);
