/* Spectra as colours in linear sRGB, where one that is out of gamut loses its negative parts. A reflectance
 * is lit by D65, sRGB's white; light is taken as it is. Either has a luminance of 1 if it is 1 everywhere. */
#pragma once

#include "plugins/object.h"
#include "plugins/spectrum.h"

#include <stddef.h>

bl_vec3 bl_rgb_of_function(double (*spectrum)(const void *user, double nm), const void *user,
                           bool reflectance);

/* A spectrum that is linear between its rising wavelengths, and 0 beyond them. */
typedef struct bl_samples {
    const float *nm, *values;
    size_t count;
    size_t stride; /* of the wavelengths */
} bl_samples;

bl_vec3 bl_rgb_of_samples(bl_samples samples, bool reflectance);
bool bl_is_evenly_spaced(const double *nm, size_t count);

/* Tells a texture that a plain colour implies, before it is loaded, what that is the colour of. */
static inline void bl_set_colour_use(bl_object *texture, uint32_t use) {
    if (texture->variant.colour == BL_SPECTRAL) *(uint32_t *)bl_object_words(texture, "use") = use;
}

static inline void bl_need_wavelengths(float first, float last) {
    if (!(first < last))
        bl_throw(BL_INVALID, "a spectrum's wavelengths must rise, unlike %g and %g", first, last);
}
