/* Participating media. A plugin needs the methods down to `sample_phase`; the rest have defaults. */
#pragma once

#include "plugins/interfaces/phase.h"

/* A medium's `flags`. */
enum bl_medium_flags {
    BL_MEDIUM_HOMOGENEOUS = 1 << 0,
    BL_MEDIUM_SPECTRAL = 1 << 1, /* its "has_spectral_extinction", on which no picture depends */
    BL_MEDIUM_SAMPLES_LIGHTS = 1 << 2,
};

/* σt and σs, per unit of length. */
bl_spectrum bl_medium_extinction(bl_medium medium, bl_speck at) BL_NAMED("medium.extinction");
bl_spectrum bl_medium_scattering(bl_medium medium, bl_speck at) BL_NAMED("medium.scattering");
/* A bound on σt everywhere, for rays of that direction. */
bl_spectrum bl_medium_majorant(bl_medium medium, bl_speck at) BL_NAMED("medium.majorant");

/* Where the ray's whole line lies within its box, which may be from -∞ to ∞. Empty unless near <= far. */
typedef struct bl_stretch {
    float near, far;
} bl_stretch;

bl_stretch bl_medium_stretch(bl_medium medium, bl_ray ray) BL_NAMED("medium.stretch");

/* Those of its phase function. */
bl_phase_value bl_medium_eval_phase(bl_medium medium, bl_speck at, bl_vec3 wo) BL_NAMED("medium.eval_phase");
bl_phase_sample bl_medium_draw_phase(bl_medium medium, bl_speck at, bl_vec3 u)
    BL_NAMED("medium.sample_phase");

/* Whether paths take samples of the lights within it. */
bool bl_medium_samples_lights(bl_medium medium) BL_NAMED("medium.samples_lights");
