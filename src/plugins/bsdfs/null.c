/* No surface at all: light goes straight on. */
#include "plugins/bsdfs/bsdf.h"

#define FIELDS(X) X(BL_FIXED, uint32_t, unused, 0, "A record cannot be empty")
BL_RECORD(null, FIELDS);

BL_METHOD(bl_bsdf_sample, sample, null m, bl_hit hit, bl_vec3 u) {
    (void)m, (void)u;
    return bl_straight_on(&hit, 1);
}

BL_METHOD(bl_spectrum, transparency, null m, bl_hit hit) {
    (void)m, (void)hit;
    return 1;
}

BL_METHOD(bl_mueller, mueller_delta, null m, bl_hit hit, bl_vec3 u) {
    (void)m, (void)hit, (void)u;
    return bl_absorber(1);
}

BL_METHOD(bl_mueller, mueller_through, null m, bl_hit hit) {
    (void)m, (void)hit;
    return bl_absorber(1);
}

static void configure(bl_object *object, bl_reading *r) {
    (void)r;
    BL_SET_COMPONENTS(object, BL_LOBE_NULL | BL_LOBE_BOTH_SIDES);
}

BL_PLUGIN(bsdf, null, .doc = "An invisible surface", .configure = configure);
