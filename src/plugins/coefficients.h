/* In spectral mode Mitsuba's parameters hold a, b and c of a sigmoid of a λ² + b λ + c, and ours the colour.
 */
#pragma once

#include "plugins/plugin.h"

/* b is -2 a times the wavelength of a peak or a dip, which is hundreds of nm, and c is what offsets them. */
static inline bool bl_looks_like_coefficients(bl_float3 v) {
    return v.x * v.y < 0 && fabsf(v.y) > 200 * fabsf(v.x) && fabsf(v.z) > 50 * fabsf(v.y);
}

/* Judges by a few of them, as a fit comes here at each step. */
static inline void bl_warn_of_coefficients(const bl_float3 *colours, size_t count) {
    size_t seen = 0, suspect = 0;
    for (size_t i = 0; i < count; i += count / 16 + 1, seen++)
        suspect += bl_looks_like_coefficients(colours[i]);
    if (4 * suspect > seen)
        bl_log(BL_LOG_WARNING,
               "a colour looks like Mitsuba's sigmoid coefficients, but is taken as linear sRGB: "
               "assign the colour, or what srgb_model_fetch gives here");
}
