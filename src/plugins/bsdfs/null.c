/* No surface at all: light goes straight on. */
#include "plugins/bsdfs/bsdf.h"

#define FIELDS(X) X(BL_FIXED, uint32_t, unused, 0, "A record cannot be empty")
BL_RECORD(null, FIELDS);

BL_METHOD(bl_bsdf_sample, sample, null m, bl_hit hit, bl_vec3 u) {
    (void)m, (void)u;
    return (bl_bsdf_sample){.wo = -hit.wi,
                            .weight = 1,
                            .pdf = bl_wants(&hit, BL_LOBE_NULL, 0) ? 1 : 0,
                            .eta = 1,
                            .delta = true,
                            .lobe = BL_LOBE_NULL};
}

BL_METHOD(bl_spectrum, transparency, null m, bl_hit hit) {
    (void)m, (void)hit;
    return 1;
}

static void configure(bl_object *object, bl_reading *r) {
    (void)r;
    BL_SET_COMPONENTS(object, BL_LOBE_NULL | BL_LOBE_BOTH_SIDES);
}

BL_PLUGIN(bsdf, null, .doc = "An invisible surface", .configure = configure);
