/* Choosing wavelengths, in kernel C. */
#pragma once

#include "plugins/cie.h"
#include "plugins/interfaces/texture.h"

/* D65 at the path's wavelengths, with a luminance of 1. */
bl_spectrum bl_daylight(void) BL_NAMED("colour.daylight");

/* Those of a path. bl_wavelength_weights is the factor for its radiance. */
bl_spectrum bl_film_wavelengths(float u) BL_NAMED("colour.film_wavelengths");

/* A `specfilm` has three of its bands in place of red, green and blue. */
typedef struct bl_bands {
    bl_observer observer;
    bool given;
} bl_bands;

bl_bands bl_texture_bands(bl_texture texture) BL_NAMED("texture.bands");

/* A texture's own way to choose wavelengths, and its density for each of the path's. The default is even over
 * the visible ones. */
bl_spectrum bl_texture_wavelengths(bl_texture texture, bl_spectrum u) BL_NAMED("texture.wavelengths");
bl_spectrum bl_texture_density(bl_texture texture, bl_spectrum nm) BL_NAMED("texture.density");

static inline bl_spectrum bl_even_density(bl_spectrum nm, float first, float last) {
    return ((nm >= first) & (nm <= last)) ? (bl_spectrum)(1 / (last - first)) : (bl_spectrum)0;
}

/* For a record with `wavelength_min` and `wavelength_max`. */
#define BL_EVEN_WAVELENGTH_METHODS(record) \
    BL_METHOD(bl_spectrum, wavelengths, record m, bl_spectrum u) { \
        return m.wavelength_min + (m.wavelength_max - m.wavelength_min) * u; \
    } \
    BL_METHOD(bl_spectrum, density, record m, bl_spectrum nm) { \
        return bl_even_density(nm, m.wavelength_min, m.wavelength_max); \
    }

static inline float bl_fraction(float x) { return x > 1 ? x - 1 : x; }

/* Four evenly spaced numbers from one (Wilkie et al., "Hero Wavelength Spectral Sampling", EGSR 2014). */
static inline bl_spectrum bl_shifted(float u) {
    bl_spectrum shifted = u + (bl_spectrum){0, 0.25f, 0.5f, 0.75f};
    return BL_PER_CHANNEL(bl_fraction, shifted);
}

/* The density sech²(a (λ - b)) over the visible wavelengths, of Radziszewski, Boryczko and Alda, "An Improved
 * Technique for Full Spectral Rendering", 2009. Its integral is a tanh, which runs between these two. */
#define BL_VISIBLE_A 0.0072f
#define BL_VISIBLE_B 538.0f
#define BL_VISIBLE_LOW (-0.85691063f)
#define BL_VISIBLE_SPAN 1.82750197f

static inline float bl_visible_wavelength(float u) {
    float tanh = BL_VISIBLE_LOW + BL_VISIBLE_SPAN * u;
    return BL_VISIBLE_B + logf((1 + tanh) / (1 - tanh)) * (0.5f / BL_VISIBLE_A);
}

/* One over the density. */
static inline float bl_visible_weight(float nm) {
    float e = expf(2 * BL_VISIBLE_A * (nm - BL_VISIBLE_B));
    return (e + 2 + 1 / e) * (0.25f * BL_VISIBLE_SPAN / BL_VISIBLE_A);
}
