/* A Gaussian, lowered so that it reaches zero at four deviations. */
#include "plugins/plugin.h"

#define FIELDS(X) \
    X(BL_PARSED, float, stddev, 0.5, "In pixels", .low = 0.01f, .high = 32) \
    X(BL_HOST, float, radius, 0, "Four deviations")
BL_RECORD(gaussian, FIELDS);

static float eval(const gaussian *m, float x) {
    const float log2_e = 1.44269504f, at_radius = 3.3546263e-4f; /* exp(-8) */
    return bl_max(exp2f(x * x * (-0.5f * log2_e / bl_square(m->stddev))) - at_radius, 0);
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    gaussian *m = object->record;
    m->radius = 4 * m->stddev;
}

BL_FILTER_METHODS(gaussian, eval)
BL_PLUGIN(filter, gaussian, .doc = "A bell", .update = update);
