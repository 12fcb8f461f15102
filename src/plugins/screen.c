/* The ways in which a scene gives a field of view. */
#include "plugins/screen.h"

#include "formats/number.h"
#include "plugins/plugin.h"

#include <string.h>

/* The focal length is that of a lens for 36 × 24 mm film. */
static bl_fov ask_focal_length(bl_reading *r) {
    if (bl_ask(r, "fov_axis"))
        bl_throw_at(BL_INVALID, bl_place_of(r, "fov_axis"), "\"fov_axis\" needs \"fov\"");
    const char *text = bl_ask_string(r, "focal_length", "50mm");
    double length = 0;
    const char *unit = bl_scan_double(&length, text);
    if (!unit || (*unit && strcmp(unit, "mm") != 0) || !(length > 0))
        bl_throw_at(BL_INVALID, bl_place_of(r, "focal_length"),
                    "the focal_length \"%s\" is not like \"50mm\"", text);
    return (bl_fov){hypot(36, 24) / length, BL_FOV_DIAGONAL};
}

bl_fov bl_ask_fov(bl_reading *r) {
    bl_forbid_both(r, "fov", "focal_length");
    if (!bl_ask(r, "fov")) return ask_focal_length(r);
    double fov = bl_ask_number(r, "fov", 0);
    if (fov <= 0 || fov >= 180)
        bl_throw_at(BL_INVALID, bl_place_of(r, "fov"), "\"fov\" is %g, and must lie between 0 and 180", fov);
    return (bl_fov){
        2 * tan(fov * M_PI / 360),
        bl_ask_choice(r, "fov_axis", BL_NAMES("x", "y", "diagonal", "smaller", "larger"), BL_FOV_X)};
}

double bl_fov_width(bl_fov fov, double aspect) {
    const double factors[] = {[BL_FOV_X] = 1,
                              [BL_FOV_Y] = aspect,
                              [BL_FOV_DIAGONAL] = aspect / hypot(aspect, 1),
                              [BL_FOV_SMALLER] = fmax(aspect, 1),
                              [BL_FOV_LARGER] = fmin(aspect, 1)};
    return fov.extent * factors[fov.axis];
}
