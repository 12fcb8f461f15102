#include "plugins/integrators/volumetric.h"

#define FIELDS(X) BL_POLARISES(X) BL_PATH_FIELDS(X, -1)
BL_RECORD(volpathmis, FIELDS);
BL_VOLUMETRIC_METHODS(volpathmis, .opaque_sky = true)
BL_PLUGIN(
    integrator, volpathmis,
    .doc =
        "The same as `volpath`, which already weighs the channels of a coloured extinction against each other",
    .also = BL_INTEGRATOR_ALSO, .configure = bl_volumetric_configure);
