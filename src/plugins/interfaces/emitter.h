/* Emitters. A plugin needs `eval` and `sample`, and `pdf` if rays can hit it; the rest have defaults. */
#pragma once

#include "plugins/interfaces/texture.h"

/* An emitter's `flags`, as Mitsuba's EmitterFlags. */
enum bl_emitter_flags {
    BL_EMITTER_DELTA_POSITION = 1 << 0,
    BL_EMITTER_DELTA_DIRECTION = 1 << 1,
    BL_EMITTER_INFINITE = 1 << 2,
    BL_EMITTER_SURFACE = 1 << 3,
    BL_EMITTER_VARYING = 1 << 4,
};

/* The radiance that arrives from it, or for a delta the irradiance. */
bl_spectrum bl_emitter_eval(bl_emitter emitter, bl_light light) BL_NAMED("emitter.eval");
bl_light_sample bl_emitter_draw(bl_emitter emitter, bl_vec3 from, bl_vec2 u) BL_NAMED("emitter.sample");
float bl_emitter_pdf(bl_emitter emitter, bl_vec3 from, bl_light light) BL_NAMED("emitter.pdf");
float bl_emitter_sampling_weight(bl_emitter emitter) BL_NAMED("emitter.sampling_weight");

/* Each with its eval, sharing one switch: a light that is sampled, and the density of one that was hit.
 * A ray that meets a delta gets zeros. */
typedef struct bl_illumination {
    bl_light_sample sample;
    bl_spectrum radiance;
} bl_illumination;

typedef struct bl_emission {
    bl_spectrum radiance;
    float pdf;
} bl_emission;

bl_illumination bl_emitter_illuminate(bl_emitter emitter, bl_vec3 from, bl_vec2 u)
    BL_NAMED("emitter.illuminate");
bl_emission bl_emitter_meet(bl_emitter emitter, bl_vec3 from, bl_light light) BL_NAMED("emitter.meet");

/* A ray that leaves the light, clear of its surface, and the power it carries over its density. */
typedef struct bl_emitted_ray {
    bl_ray ray;
    bl_spectrum weight;
} bl_emitted_ray;

bl_emitted_ray bl_emitter_emit(bl_emitter emitter, bl_vec2 u_position, bl_vec2 u_direction)
    BL_NAMED("emitter.emit");

/* bl_spectrum eval(const record *m, const bl_light *light)
 * bl_light_sample sample(const record *m, bl_vec3 from, bl_vec2 u)
 * float pdf(const record *m, bl_vec3 from, const bl_light *light) */
#define BL_EMITTER_METHODS(record, eval_, sample_, pdf_) \
    BL_SAMPLED_EMITTER_METHODS(record, eval_, sample_) \
    BL_METHOD(float, pdf, record m, bl_vec3 from, bl_light light) { return pdf_(&m, from, &light); }

/* For a light that no ray can hit. */
#define BL_DELTA_EMITTER_METHODS(record, eval_, sample_) \
    BL_SAMPLED_EMITTER_METHODS(record, eval_, sample_) \
    BL_METHOD(bl_emission, meet, record m, bl_vec3 from, bl_light light) { \
        (void)m, (void)from, (void)light; \
        return (bl_emission){0}; \
    }

#define BL_SAMPLED_EMITTER_METHODS(record, eval_, sample_) \
    BL_SAMPLING_WEIGHT_METHOD(record) \
    BL_METHOD(bl_spectrum, eval, record m, bl_light light) { return eval_(&m, &light); } \
    BL_METHOD(bl_light_sample, sample, record m, bl_vec3 from, bl_vec2 u) { return sample_(&m, from, u); }

#define BL_SAMPLING_WEIGHT_METHOD(record) \
    BL_METHOD(float, sampling_weight, record m) { return m.sampling_weight; }

/* bl_emitted_ray emit(const record *m, bl_vec2 u_position, bl_vec2 u_direction) */
#define BL_EMIT_METHOD(record, emit_) \
    BL_METHOD(bl_emitted_ray, emit, record m, bl_vec2 u_position, bl_vec2 u_direction) { \
        return emit_(&m, u_position, u_direction); \
    }
