/* Participating media. A plugin needs the methods down to `sample_phase`; the rest have defaults. */
#pragma once

#include "plugins/interfaces/bsdf.h"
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

/* --- Following a ray --- */

typedef struct bl_flight_plan {
    bl_stretch within;   /* not empty, and from 0 on */
    bool collides;       /* it ends at a collision. Otherwise it only measures the transmittance */
    bl_spectrum chances; /* that each channel is the one whose σt the collision follows. They sum to 1 */
    float caution;       /* from 0 to 1/2: about the least chance of a collision, however thin the medium */
    float u;             /* a random number, and a seed for any more */
    uint32_t seed;
} bl_flight_plan;

typedef struct bl_flight {
    float distance;
    float rate;          /* 0 if nothing was hit. Else the σt that the chance of the collision went by */
    bl_spectrum weight;  /* the transmittance over the chance of this end, and at a collision times `rate` */
    bl_spectrum chances; /* given this end */
} bl_flight;

/* Its derivatives mean nothing. */
bl_flight bl_medium_track(bl_medium medium, bl_ray ray, bl_flight_plan how) BL_NAMED("medium.track");

/* How many points estimate the derivative of the optical depth along such a length. */
uint32_t bl_medium_probes(bl_medium medium, float length) BL_NAMED("medium.probes");

/* σs times the phase function's value, along two directions. It is what path replay differentiates. */
bl_responses bl_medium_respond(bl_medium medium, bl_speck at, bl_vec3 light, bl_vec3 next)
    BL_NAMED("medium.respond");

/* A bound on a volume that has no voxels. The default is right for one that is the same everywhere. */
float bl_volume_ceiling(bl_volume volume) BL_NAMED("volume.ceiling");
