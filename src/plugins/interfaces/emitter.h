/* Emitters. */
#pragma once

#include "plugins/interfaces/texture.h"

/* The radiance that arrives from it, or for a delta the irradiance. */
bl_spectrum bl_emitter_eval(bl_emitter emitter, bl_light light) BL_NAMED("emitter.eval");
bl_light_sample bl_emitter_draw(bl_emitter emitter, bl_vec3 from, bl_vec2 u) BL_NAMED("emitter.sample");

/* Each with its eval, sharing one switch: a light that is sampled, and the density of one that was hit. */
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

/* A ray that leaves the light, and the power it carries over its density. */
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
    BL_DELTA_EMITTER_METHODS(record, eval_, sample_) \
    BL_METHOD(bl_emission, meet, record m, bl_vec3 from, bl_light light) { \
        return (bl_emission){eval_(&m, &light), pdf_(&m, from, &light)}; \
    }

/* For a light that no ray can hit. */
#define BL_DELTA_EMITTER_METHODS(record, eval_, sample_) \
    BL_METHOD(bl_spectrum, eval, record m, bl_light light) { return eval_(&m, &light); } \
    BL_METHOD(bl_light_sample, sample, record m, bl_vec3 from, bl_vec2 u) { return sample_(&m, from, u); } \
    BL_METHOD(bl_illumination, illuminate, record m, bl_vec3 from, bl_vec2 u) { \
        bl_light_sample s = sample_(&m, from, u); \
        return (bl_illumination){s, eval_(&m, &s.light)}; \
    }
