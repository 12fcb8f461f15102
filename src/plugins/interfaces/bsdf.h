/* BSDFs. Directions have unit length, leave the surface, and are in the hit's frame. */
#pragma once

#include "plugins/interfaces/texture.h"

/* What a component of a BSDF does. The values are those of Mitsuba's BSDFFlags. */
typedef enum bl_lobe_flags {
    BL_LOBE_NULL = 0x1, /* passes straight through */
    BL_LOBE_DIFFUSE_REFLECTION = 0x2,
    BL_LOBE_DIFFUSE_TRANSMISSION = 0x4,
    BL_LOBE_GLOSSY_REFLECTION = 0x8,
    BL_LOBE_GLOSSY_TRANSMISSION = 0x10,
    BL_LOBE_DELTA_REFLECTION = 0x20,
    BL_LOBE_DELTA_TRANSMISSION = 0x40,
    BL_LOBE_ANISOTROPIC = 0x1000, /* the frame must follow dp_du */
    BL_LOBE_NON_SYMMETRIC = 0x4000,
    BL_LOBE_FRONT = 0x8000,
    BL_LOBE_BACK = 0x10000,

    BL_LOBE_BOTH_SIDES = BL_LOBE_FRONT | BL_LOBE_BACK,
    BL_LOBE_DELTA = BL_LOBE_NULL | BL_LOBE_DELTA_REFLECTION | BL_LOBE_DELTA_TRANSMISSION,
    BL_LOBE_SMOOTH = BL_LOBE_DIFFUSE_REFLECTION | BL_LOBE_DIFFUSE_TRANSMISSION | BL_LOBE_GLOSSY_REFLECTION |
                     BL_LOBE_GLOSSY_TRANSMISSION,
    BL_LOBE_TRANSMISSION = BL_LOBE_NULL | BL_LOBE_DIFFUSE_TRANSMISSION | BL_LOBE_GLOSSY_TRANSMISSION |
                           BL_LOBE_DELTA_TRANSMISSION,
} bl_lobe_flags;

/* Whether the caller asks for that component, which is a lobe of that type. In a picture it folds away. */
static inline bool bl_wants(const bl_hit *hit, uint32_t lobe, uint32_t component) {
    return !(hit->lobes.skipped & lobe) & ((hit->lobes.only == 0) | (hit->lobes.only == component + 1));
}

/* The lobes that are not deltas. A lobe that is only black must still have a density, or its gradient
 * would be lost. */
typedef struct bl_bsdf_value {
    bl_spectrum value; /* with the cosine of wo */
    float pdf;         /* per solid angle */
} bl_bsdf_value;

typedef struct bl_bsdf_sample {
    bl_vec3 wo;
    bl_spectrum weight; /* value / pdf */
    float pdf;          /* for a delta lobe, the chance of choosing it. 0: no sample, whatever the rest */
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
/* The frame in which it shades, which a normal map turns. */
bl_frame bl_bsdf_frame(bl_bsdf bsdf, bl_hit hit) BL_NAMED("bsdf.frame");

/* A delta lobe's value is its weight times its chance. `along` is what `eval` gives along the sample. */
static inline bl_spectrum bl_response(bl_bsdf_sample s, bl_bsdf_value along) {
    return s.delta ? s.weight * s.pdf : along.value;
}

/* A BSDF needs only the methods `sample` and, unless all its lobes are deltas, `eval`. These share more:
 *
 * local look_up(const record *m, const bl_hit *hit)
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
        bl_spectrum next = bl_response(s, eval_(&m, &hit, here, bl_detach3(s.wo))); \
        return (bl_responses){eval_(&m, &hit, here, wo).value, next}; \
    }
