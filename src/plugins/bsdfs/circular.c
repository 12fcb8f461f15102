/* An ideal circular polariser, which is the same from every direction. */
#include "plugins/bsdfs/sheet.h"

#define FIELDS(X) \
    BL_POLARISES(X) \
    BL_SHEET_FIELDS(X) \
    X(BL_SWITCH, uint32_t, left_handed, false, "Pass left-handed light, and not right-handed", BL_BOOLEAN)
BL_RECORD(circular, FIELDS);

static bl_mueller filter(const circular *m, const bl_hit *hit, bl_spectrum transmittance) {
    (void)hit;
    return bl_circular_polariser(transmittance, m->left_handed ? -1 : 1);
}

BL_SHEET_METHODS(circular, filter, 0.5f)
BL_METHOD(bl_spectrum, albedo, circular m, bl_hit hit) { return bl_texture_eval(m.transmittance, hit); }
BL_PLUGIN(bsdf, circular, .doc = "A circular polariser", .configure = bl_sheet_configure);
