/* The cubic that interpolates its samples. */
#include "plugins/plugin.h"

#include "plugins/filters/cubic.h"

#define FIELDS(X) X(BL_HOST, float, radius, 2, "In pixels")
BL_RECORD(catmullrom, FIELDS);

static float eval(const catmullrom *m, float x) {
    (void)m;
    return bl_cubic_filter(x, 0, 0.5f);
}

BL_FILTER_METHODS(catmullrom, eval)
BL_PLUGIN(filter, catmullrom, .doc = "A sharp cubic, with some ringing");
