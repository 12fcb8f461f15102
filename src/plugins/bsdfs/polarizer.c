/* A linear polariser. Seen aslant it absorbs along the projection of its absorbing axis: Korger et al., "The
 * polarization properties of a tilted polarizer", Optics Express 2013. */
#include "plugins/bsdfs/sheet.h"

#define FIELDS(X) \
    X(BL_CHILD, bl_texture, theta, 0, "Degrees from the tangent to the axis that passes, clockwise") \
    BL_SHEET_FIELDS(X) \
    X(BL_SWITCH, uint32_t, polarizing, true, "If not, it only halves the light", BL_BOOLEAN)
BL_RECORD(polarizer, FIELDS);

static bl_mueller filter(const polarizer *m, const bl_hit *hit, bl_spectrum transmittance) {
    if (!m->polarizing) return bl_absorber(transmittance * 0.5f);
    bl_spectrum theta = bl_radians_at(m->theta, hit);
    bl_mueller absorbing_along = bl_element(0, transmittance, (bl_complex){0});
    return bl_in_sheet(absorbing_along, BL_PER_CHANNEL(sinf, theta), BL_PER_CHANNEL(cosf, theta), hit);
}

BL_SHEET_METHODS(polarizer, filter, 0.5f)
BL_PLUGIN(bsdf, polarizer, .doc = "A linear polariser", .configure = bl_sheet_configure);
