/* Colours in kernel C. Plugins are compiled once. How many channels count is a constant of the generated
 * code, and the arithmetic on the others is dropped, since nothing reads it. So a channel that does not count
 * may hold anything, and only what is here may look across channels. Hooks cannot call what needs the mode:
 * they have their object's `variant`. */
#pragma once

#include "plugins/kernel.h"
#include "plugins/variant.h"

/* One grey, red, green and blue, or the values at the path's four wavelengths. */
typedef float bl_spectrum __attribute__((ext_vector_type(4)));

enum { BL_MAX_CHANNELS = 4 };

bl_variant bl_this_variant(void) BL_NAMED("bl.variant");

static inline bool bl_is_mono(void) { return bl_this_variant().colour == BL_MONO; }
static inline bool bl_is_spectral(void) { return bl_this_variant().colour == BL_SPECTRAL; }
static inline bool bl_polarised(void) { return bl_this_variant().polarised; }
static inline uint32_t bl_channel_count(void) { return bl_is_mono() ? 1 : bl_is_spectral() ? 4 : 3; }

/* A spectrum of `f`, a function or macro of a float, for each channel. */
#define BL_PER_CHANNEL(f, s) ((bl_spectrum){f((s).x), f((s).y), f((s).z), f((s).w)})

/* Zeros in the channels that do not count. Give a "backward." method its adjoints so, or it works on all
 * four.
 */
static inline bl_spectrum bl_counted(bl_spectrum s) {
    return (bl_spectrum){s.x, bl_is_mono() ? 0 : s.y, bl_is_mono() ? 0 : s.z, bl_is_spectral() ? s.w : 0};
}

/* `k` is below bl_channel_count. */
static inline float bl_channel(bl_spectrum s, uint32_t k) {
    float last = bl_is_spectral() && k == 3 ? s.w : s.z;
    return bl_is_mono() || k == 0 ? s.x : k == 1 ? s.y : last;
}

static inline float bl_spectrum_sum(bl_spectrum s) {
    float three = s.x + s.y + s.z;
    return bl_is_mono() ? s.x : bl_is_spectral() ? three + s.w : three;
}

static inline float bl_spectrum_mean(bl_spectrum s) { return bl_spectrum_sum(s) / (float)bl_channel_count(); }

static inline float bl_spectrum_largest(bl_spectrum s) {
    float three = bl_largest(s.xyz);
    return bl_is_mono() ? s.x : bl_is_spectral() ? bl_max(three, s.w) : three;
}

static inline bool bl_is_nonzero(bl_spectrum s) {
    s = bl_counted(s);
    return (s.x != 0) | (s.y != 0) | (s.z != 0) | (s.w != 0);
}

static inline bl_spectrum bl_spectrum_abs(bl_spectrum s) { return BL_PER_CHANNEL(fabsf, s); }
static inline bl_spectrum bl_spectrum_exp(bl_spectrum s) { return BL_PER_CHANNEL(expf, s); }
static inline bl_spectrum bl_detach_spectrum(bl_spectrum s) { return BL_PER_CHANNEL(bl_detach, s); }

/* --- Wavelengths, in nm, of which only spectral mode has any ---
 * A kernel sets them once, outside any branch or loop, and they hold for all that it calls from there on. An
 * entry gets those of its call. They have no gradient. */

void bl_set_wavelengths(bl_spectrum nm) BL_NAMED("bl.set_wavelengths");
bl_spectrum bl_wavelengths(void) BL_NAMED("bl.wavelengths");

/* --- From linear sRGB --- */

static inline float bl_luminance(bl_vec3 rgb) {
    return bl_dot(rgb, (bl_vec3){0.212671f, 0.715160f, 0.072169f});
}

/* What the colour is of. That matters only to its spectrum. */
enum bl_colour_use {
    BL_AS_REFLECTANCE, /* it stays within 0 and 1 if the colour does */
    BL_AS_AMOUNT,      /* such as a density: twice the colour has twice the spectrum */
    BL_AS_LIGHT,       /* the same, times daylight */
};

bl_spectrum bl_upsample(bl_vec3 rgb, uint32_t use) BL_NAMED("colour.upsample");

static inline bl_spectrum bl_spectrum_of(bl_vec3 rgb, uint32_t use) {
    if (bl_is_spectral()) return bl_upsample(rgb, use);
    return bl_is_mono() ? (bl_spectrum)bl_luminance(rgb) : rgb.xyzx;
}

/* --- To linear sRGB --- */

/* What each wavelength adds to red, green and blue. */
typedef struct bl_observer {
    bl_spectrum red, green, blue;
} bl_observer;

bl_observer bl_observer_now(void) BL_NAMED("colour.observer");
bl_spectrum bl_film_weights(void) BL_NAMED("colour.film_weights");
float bl_visible_luminance(bl_spectrum s) BL_NAMED("colour.luminance");

/* The colour of light that has been divided by the density of its wavelengths, as a sensor's weight does. */
static inline bl_vec3 bl_rgb_of(bl_spectrum s) {
    if (!bl_is_spectral()) return bl_is_mono() ? s.xxx : s.xyz;
    bl_observer o = bl_observer_now();
    return (bl_vec3){bl_spectrum_sum(s * o.red), bl_spectrum_sum(s * o.green), bl_spectrum_sum(s * o.blue)};
}

/* The transpose of that. */
static inline bl_spectrum bl_rgb_adjoint(bl_vec3 rgb) {
    if (bl_is_mono()) return (bl_spectrum){rgb.x + rgb.y + rgb.z, 0, 0, 0};
    if (!bl_is_spectral()) return (bl_spectrum){rgb.x, rgb.y, rgb.z, 0};
    bl_observer o = bl_observer_now();
    return o.red * rgb.x + o.green * rgb.y + o.blue * rgb.z;
}

/* The sensor's spectral response over the density of the wavelengths. It is part of a camera ray's weight,
 * but an integrator needs it for colours among its extras. */
static inline bl_spectrum bl_wavelength_weights(void) {
    return bl_is_spectral() ? bl_film_weights() : (bl_spectrum)1;
}

/* As Mitsuba's `luminance`, which for wavelengths is the mean of ȳ times the values. */
static inline float bl_spectrum_luminance(bl_spectrum s) {
    return bl_is_spectral() ? bl_visible_luminance(s) : bl_is_mono() ? s.x : bl_luminance(s.xyz);
}
