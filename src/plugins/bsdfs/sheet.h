/* Optical filters: sheets that light passes straight through, from either side. */
#pragma once

#include "plugins/bsdfs/bsdf.h"

#define BL_SHEET_FIELDS(X) X(BL_CHILD, bl_texture, transmittance, 1, "Scales what passes", BL_UNIT_RANGE)

static inline bl_spectrum bl_radians_at(bl_texture degrees, const bl_hit *hit) {
    return bl_texture_eval(degrees, *hit) * (BL_PI / 180);
}

/* An element whose axis is (x, y, 0) in the sheet, as the light sees that. */
static inline bl_mueller bl_in_sheet(bl_mueller element, bl_spectrum x, bl_spectrum y, const bl_hit *hit) {
    bl_frame usual = bl_frame_around(bl_route_to(hit, -hit->wi).out);
    bl_rotation turn = bl_turn_towards(x * usual.s.x + y * usual.s.y, -(x * usual.t.x + y * usual.t.y));
    return bl_turn_both(element, turn, turn);
}

/* bl_mueller filter(const record *m, const bl_hit *hit, bl_spectrum transmittance)
 * `part` is what it passes of unpolarised light, at a transmittance of 1. */
#define BL_SHEET_METHODS(record, filter_, part) \
    BL_METHOD(bl_spectrum, transparency, record m, bl_hit hit) { \
        return bl_texture_eval(m.transmittance, hit) * (part); \
    } \
    BL_METHOD(bl_bsdf_sample, sample, record m, bl_hit hit, bl_vec3 u) { \
        (void)u; \
        return bl_straight_on(&hit, bl_texture_eval(m.transmittance, hit) * (part)); \
    } \
    BL_METHOD(bl_mueller, mueller_through, record m, bl_hit hit) { \
        return filter_(&m, &hit, bl_texture_eval(m.transmittance, hit)); \
    } \
    BL_METHOD(bl_mueller, mueller_delta, record m, bl_hit hit, bl_vec3 u) { \
        (void)u; \
        return filter_(&m, &hit, bl_texture_eval(m.transmittance, hit)); \
    }

static inline void bl_sheet_configure(bl_object *object, bl_reading *r) {
    (void)r;
    BL_SET_COMPONENTS(object, BL_LOBE_NULL | BL_LOBE_BOTH_SIDES);
}
