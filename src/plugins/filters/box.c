/* A sample counts for its own pixel alone. */
#include "plugins/plugin.h"

#define FIELDS(X) X(BL_HOST, float, radius, 0.5, "In pixels")
BL_RECORD(box, FIELDS);

static float eval(const box *m, float x) {
    (void)m;
    return x >= -0.5f && x < 0.5f ? 1 : 0;
}

BL_FILTER_METHODS(box, eval)
BL_PLUGIN(filter, box, .doc = "The plain mean of a pixel's samples");
