/* The ideal low-pass filter, cut off by the central lobe of a wider one: sinc(x) sinc(x / lobes). */
#include "plugins/plugin.h"

#define FIELDS(X) \
    X(BL_PARSED, uint32_t, lobes, 3, "On each side", .low = 1, .high = 16) \
    X(BL_HOST, float, radius, 0, "A pixel for each lobe")
BL_RECORD(lanczos, FIELDS);

static float eval(const lanczos *m, float x) {
    float lobes = (float)m->lobes, angle = BL_PI * bl_max(fabsf(x), 1e-4f);
    return fabsf(x) < lobes ? lobes * sinf(angle) * sinf(angle / lobes) / bl_square(angle) : 0;
}

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    lanczos *m = object->record;
    m->radius = (float)m->lobes;
}

BL_FILTER_METHODS(lanczos, eval)
BL_PLUGIN(filter, lanczos, .doc = "A windowed sinc: the sharpest, and it rings the most", .update = update);
