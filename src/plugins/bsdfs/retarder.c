/* A wave plate. Its delay falls off with the cosine of incidence, which is an approximation. */
#include "plugins/bsdfs/sheet.h"

#define FIELDS(X) \
    BL_POLARISES(X) \
    X(BL_CHILD, bl_texture, theta, 0, "Degrees from the tangent to the fast axis, anticlockwise") \
    X(BL_CHILD, bl_texture, delta, 90, "The slow axis's delay, in degrees") \
    BL_SHEET_FIELDS(X)
BL_RECORD(retarder, FIELDS);

static bl_mueller filter(const retarder *m, const bl_hit *hit, bl_spectrum transmittance) {
    bl_spectrum theta = bl_radians_at(m->theta, hit);
    bl_mueller plate = bl_linear_retarder(bl_radians_at(m->delta, hit) * fabsf(hit->wi.z));
    return bl_in_sheet(bl_mueller_scaled(plate, transmittance), BL_PER_CHANNEL(cosf, theta),
                       BL_PER_CHANNEL(sinf, theta), hit);
}

BL_SHEET_METHODS(retarder, filter, 1)
BL_PLUGIN(bsdf, retarder, .doc = "A wave plate", .configure = bl_sheet_configure);
