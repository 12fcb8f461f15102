/* Every random number is independent of the others. The integrators draw them. */
#include "plugins/plugin.h"

#define FIELDS(X) \
    X(BL_PARSED, uint32_t, sample_count, 4, "For each pixel", .low = 1, .high = INFINITY) \
    X(BL_DERIVED, uint32_t, seed, 0, "Another seed gives other noise")
BL_RECORD(independent, FIELDS);

static void configure(bl_object *object, bl_reading *r) {
    ((independent *)object->record)->seed = (uint32_t)bl_ask_integer(r, "seed", 0, 0, UINT32_MAX);
}

BL_HOST_PLUGIN(sampler, independent, .doc = "Plain random numbers", .configure = configure);
