/* Phase functions. A plugin needs `eval` and `sample`. Directions have unit length, are in world space, and
 * leave the point. */
#pragma once

#include "plugins/interfaces/texture.h"

/* A phase function's `flags`, as Mitsuba's PhaseFunctionFlags. */
enum bl_phase_flags {
    BL_PHASE_ISOTROPIC = 1 << 0,
    BL_PHASE_ANISOTROPIC = 1 << 1,
    BL_PHASE_MICROFLAKE = 1 << 2, /* it has a `projected_area` */
};

/* A point of a medium, as a ray finds it. */
typedef struct bl_speck {
    bl_vec3 p, wi; /* wi points back along the ray */
    uint32_t only; /* one more than the number of the phase function's component that is asked for, or 0 */
} bl_speck;

typedef struct bl_phase_value {
    bl_spectrum value;
    float pdf; /* per solid angle */
} bl_phase_value;

typedef struct bl_phase_sample {
    bl_vec3 wo;
    bl_spectrum weight; /* value / pdf */
    float pdf;          /* 0: no sample */
} bl_phase_sample;

/* Pictures differentiate its value, with `wo` held fixed. */
bl_phase_value bl_phase_eval(bl_phase phase, bl_speck at, bl_vec3 wo) BL_NAMED("phase.eval");
/* u.x chooses the component, and u.yz the direction. */
bl_phase_sample bl_phase_draw(bl_phase phase, bl_speck at, bl_vec3 u) BL_NAMED("phase.sample");
/* Of microflakes, seen along wi. It scales the medium's extinction, and is 1 by default. */
float bl_phase_projected_area(bl_phase phase, bl_speck at) BL_NAMED("phase.projected_area");

/* bl_phase_value eval(const record *m, const bl_speck *at, bl_vec3 wo)
 * bl_phase_sample sample(const record *m, const bl_speck *at, bl_vec3 u) */
#define BL_PHASE_METHODS(record, eval_, sample_) \
    BL_METHOD(bl_phase_value, eval, record m, bl_speck at, bl_vec3 wo) { return eval_(&m, &at, wo); } \
    BL_METHOD(bl_phase_sample, sample, record m, bl_speck at, bl_vec3 u) { return sample_(&m, &at, u); }
