#include "plugins/integrators/volumetric.h"

#define FIELDS(X) BL_POLARISES(X) BL_PATH_FIELDS(X, 6)
BL_RECORD(prbvolpath, FIELDS);
BL_VOLUMETRIC_METHODS(prbvolpath, .opaque_sky = false)
BL_PLUGIN(
    integrator, prbvolpath,
    .doc = "The same as `volpath`, but for its default depth, and that a sky does not count towards alpha",
    .also = BL_INTEGRATOR_ALSO, .configure = bl_volumetric_configure);
