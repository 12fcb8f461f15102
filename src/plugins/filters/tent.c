/* Falls in a straight line to zero at its radius. */
#include "plugins/plugin.h"

#define FIELDS(X) X(BL_PARSED, float, radius, 1, "In pixels", .low = 0.01f, .high = 128)
BL_RECORD(tent, FIELDS);

static float eval(const tent *m, float x) { return bl_max(1 - fabsf(x) * (1 / m->radius), 0); }

BL_FILTER_METHODS(tent, eval)
BL_PLUGIN(filter, tent, .doc = "A triangle");
