/* Spectra as colours in linear sRGB, where one that is out of gamut loses its negative parts. A reflectance
 * is lit by D65, sRGB's white; light is taken as it is. Either has a luminance of 1 if it is 1 everywhere. */
#pragma once

#include "plugins/spectrum.h"

#include <stddef.h>

bl_vec3 bl_rgb_of_function(double (*spectrum)(const void *user, double nm), const void *user,
                           bool reflectance);
/* It is linear between its rising wavelengths, and 0 beyond them. */
bl_vec3 bl_rgb_of_spectrum(const double *nm, const double *values, size_t count, bool reflectance);
