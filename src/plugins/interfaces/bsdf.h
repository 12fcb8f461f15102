/* BSDFs. Directions have unit length, leave the surface, and are in the hit's frame. */
#pragma once

#include "plugins/interfaces/texture.h"

/* The lobes that are not deltas. A lobe that is only black must still have a density, or its gradient
 * would be lost. */
typedef struct bl_bsdf_value {
    bl_spectrum value; /* with the cosine of wo */
    float pdf;         /* per solid angle */
} bl_bsdf_value;

typedef struct bl_bsdf_sample {
    bl_vec3 wo;
    bl_spectrum weight; /* value / pdf */
    float pdf;          /* for a delta lobe, the chance of choosing it. 0: there is no sample */
    float eta;          /* the index beyond the surface over that before it, or 1 for a reflection */
    bool delta;
    uint32_t lobe, component; /* its bl_lobe_flags, and its number among the BSDF's */
} bl_bsdf_sample;

bl_bsdf_value bl_bsdf_eval(bl_bsdf bsdf, bl_hit hit, bl_vec3 wo) BL_NAMED("bsdf.eval");
/* u.x chooses the lobe, and u.yz the direction. */
bl_bsdf_sample bl_bsdf_draw(bl_bsdf bsdf, bl_hit hit, bl_vec3 u) BL_NAMED("bsdf.sample");

/* Both at once, so that they share one switch and their texture lookups. */
typedef struct bl_scattering {
    bl_bsdf_value light;
    bl_bsdf_sample next;
} bl_scattering;

bl_scattering bl_bsdf_scatter(bl_bsdf bsdf, bl_hit hit, bl_vec3 wo, bl_vec3 u) BL_NAMED("bsdf.scatter");

/* The values, with cosines, towards `wo` and along the direction that `u` samples, which is held fixed.
 * It is what path replay differentiates. */
typedef struct bl_responses {
    bl_spectrum light, next;
} bl_responses;

bl_responses bl_bsdf_respond(bl_bsdf bsdf, bl_hit hit, bl_vec3 wo, bl_vec3 u) BL_NAMED("bsdf.respond");

/* The diffuse colour, as a denoiser wants it. */
bl_spectrum bl_bsdf_albedo(bl_bsdf bsdf, bl_hit hit) BL_NAMED("bsdf.albedo");
/* What passes straight through, unscattered. */
bl_spectrum bl_bsdf_transparency(bl_bsdf bsdf, bl_hit hit) BL_NAMED("bsdf.transparency");

/* local look_up(const record *m, const bl_hit *hit)
 * bl_bsdf_value eval(const record *m, const bl_hit *hit, local here, bl_vec3 wo)
 * bl_bsdf_sample sample(const record *m, const bl_hit *hit, local here, bl_vec3 u)
 * `local` is any type. It holds what the other two share, such as textures, so that those are read once. */
#define BL_BSDF_METHODS(record, look_up_, eval_, sample_) \
    BL_METHOD(bl_bsdf_value, eval, record m, bl_hit hit, bl_vec3 wo) { \
        return eval_(&m, &hit, look_up_(&m, &hit), wo); \
    } \
    BL_METHOD(bl_bsdf_sample, sample, record m, bl_hit hit, bl_vec3 u) { \
        return sample_(&m, &hit, look_up_(&m, &hit), u); \
    } \
    BL_METHOD(bl_scattering, scatter, record m, bl_hit hit, bl_vec3 wo, bl_vec3 u) { \
        __auto_type here = look_up_(&m, &hit); \
        return (bl_scattering){eval_(&m, &hit, here, wo), sample_(&m, &hit, here, u)}; \
    } \
    BL_METHOD(bl_responses, respond, record m, bl_hit hit, bl_vec3 wo, bl_vec3 u) { \
        __auto_type here = look_up_(&m, &hit); \
        bl_bsdf_sample s = sample_(&m, &hit, here, u); \
        bl_spectrum smooth = eval_(&m, &hit, here, bl_detach3(s.wo)).value; \
        return (bl_responses){eval_(&m, &hit, here, wo).value, s.delta ? s.weight * s.pdf : smooth}; \
    }

/* For a BSDF whose lobes are all deltas.
 * bl_bsdf_sample sample(const record *m, const bl_hit *hit, bl_vec3 u) */
#define BL_DELTA_BSDF_METHODS(record, sample_) \
    BL_METHOD(bl_bsdf_sample, sample, record m, bl_hit hit, bl_vec3 u) { return sample_(&m, &hit, u); } \
    BL_METHOD(bl_scattering, scatter, record m, bl_hit hit, bl_vec3 wo, bl_vec3 u) { \
        (void)wo; \
        return (bl_scattering){.next = sample_(&m, &hit, u)}; \
    } \
    BL_METHOD(bl_responses, respond, record m, bl_hit hit, bl_vec3 wo, bl_vec3 u) { \
        (void)wo; \
        bl_bsdf_sample s = sample_(&m, &hit, u); \
        return (bl_responses){.next = s.weight * s.pdf}; \
    }
