#include "plugins/integrators/projective.h"
#include "plugins/integrators/replay.h"

#define FIELDS(X) \
    X(BL_SWITCH, int32_t, max_depth, 2, "Always 2") \
    X(BL_SWITCH, int32_t, rr_depth, 2, "Always 2") \
    BL_HIDE_EMITTERS(X) \
    BL_PROJECTIVE_FIELDS(X)
BL_RECORD(direct_projective, FIELDS);

/* As in Mitsuba, it takes the two depths so that one description serves both projective integrators. */
static void configure(bl_object *object, bl_reading *r) {
    direct_projective *m = object->record;
    bl_integrator_configure(object, r);
    object->flags |= BL_INTEGRATOR_PROJECTS;
    m->max_depth = m->rr_depth = 2;
}

BL_WALK_METHODS(direct_projective, .sees_through = false)
BL_PLUGIN(integrator, direct_projective, .doc = "`prb_projective` for light after at most one bounce",
          .motion = BL_MOTION_WHOLE, .also = BL_INTEGRATOR_ALSO, .configure = configure);
