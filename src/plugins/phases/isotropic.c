/* Scatters evenly in all directions. */
#include "plugins/interfaces/phase.h"
#include "plugins/plugin.h"
#include "plugins/warp.h"

#define FIELDS(X) X(BL_HOST, uint32_t, unused, 0, "A record cannot be empty")
BL_RECORD(isotropic, FIELDS);

#define DENSITY (BL_INV_PI / 4)

static bl_phase_value eval(const isotropic *m, const bl_speck *at, bl_vec3 wo) {
    (void)m, (void)at, (void)wo;
    return (bl_phase_value){DENSITY, DENSITY};
}

static bl_phase_sample sample(const isotropic *m, const bl_speck *at, bl_vec3 u) {
    (void)m, (void)at;
    return (bl_phase_sample){bl_uniform_direction(u.zy), 1, DENSITY};
}

static void configure(bl_object *object, bl_reading *r) {
    (void)r;
    object->flags = object->components[0] = BL_PHASE_ISOTROPIC;
    object->component_count = 1;
}

BL_PHASE_METHODS(isotropic, eval, sample)
BL_PLUGIN(phase, isotropic, .doc = "Scatters evenly in all directions", .configure = configure);
