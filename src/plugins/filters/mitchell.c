/* Any of Mitchell and Netravali's cubics. They recommend those with B + 2 C = 1. */
#include "plugins/plugin.h"

#include "plugins/filters/cubic.h"

#define FIELDS(X) \
    X(BL_PARSED, float, B, 1.0 / 3, "More blurs") \
    X(BL_PARSED, float, C, 1.0 / 3, "More rings") \
    X(BL_HOST, float, radius, 2, "In pixels")
BL_RECORD(mitchell, FIELDS);

static float eval(const mitchell *m, float x) { return bl_cubic_filter(x, m->B, m->C); }

BL_FILTER_METHODS(mitchell, eval)
BL_PLUGIN(filter, mitchell, .doc = "A cubic that trades blur against ringing");
