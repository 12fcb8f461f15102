#include "plugins/integrators/projective.h"
#include "plugins/integrators/replay.h"

#define FIELDS(X) BL_PATH_FIELDS(X, 6) BL_PROJECTIVE_FIELDS(X)
BL_RECORD(prb_projective, FIELDS);

static void configure(bl_object *object, bl_reading *r) {
    bl_integrator_configure(object, r);
    object->flags |= BL_INTEGRATOR_PROJECTS;
}

BL_WALK_METHODS(prb_projective, .sees_through = false)
BL_PLUGIN(integrator, prb_projective, .doc = "`prb`, with the edge terms of derivatives by geometry",
          .motion = BL_MOTION_WHOLE, .also = BL_INTEGRATOR_ALSO, .configure = configure);
