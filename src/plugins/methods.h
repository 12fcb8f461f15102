/* The macros by which a plugin exports its functions as the methods of interfaces.h. `m` is its record. */
#pragma once

#include "plugins/interfaces.h"

#ifdef BL_KERNEL
#define BL_METHOD(result, name, ...) \
    result bl_method_##name(__VA_ARGS__) BL_NAMED("method." #name); \
    result bl_method_##name(__VA_ARGS__)
#else
#define BL_METHOD(result, name, ...) __attribute__((unused)) static result bl_method_##name(__VA_ARGS__)
#endif

/* bl_spectrum eval(const record *m, const bl_hit *hit) */
#define BL_TEXTURE_METHODS(record, eval_) \
    BL_METHOD(bl_spectrum, eval, record m, bl_hit hit) { return eval_(&m, &hit); }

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

/* bl_surface surface(const record *m, const bl_ray *ray, uint32_t primitive, bl_crossing crossing)
 * bl_light_sample sample(const record *m, bl_vec3 from, bl_vec2 u)
 * float pdf(const record *m, bl_vec3 from, const bl_light *light) */
#define BL_SHAPE_METHODS(record, surface_, sample_, pdf_) \
    BL_METHOD(bl_surface, surface, record m, bl_ray ray, uint32_t primitive, bl_crossing crossing) { \
        return surface_(&m, &ray, primitive, crossing); \
    } \
    BL_METHOD(bl_light_sample, sample, record m, bl_vec3 from, bl_vec2 u) { return sample_(&m, from, u); } \
    BL_METHOD(float, pdf, record m, bl_vec3 from, bl_light light) { return pdf_(&m, from, &light); }

/* bl_crossing intersect(const record *m, const bl_ray *ray, uint32_t primitive) */
#define BL_INTERSECT_METHOD(record, intersect_) \
    BL_METHOD(bl_crossing, intersect, record m, bl_ray ray, uint32_t primitive) { \
        return intersect_(&m, &ray, primitive); \
    }

/* bl_ray ray(const record *m, bl_vec2 position) */
#define BL_SENSOR_METHODS(record, ray_) \
    BL_METHOD(bl_ray, ray, record m, bl_vec2 position) { return ray_(&m, position); }

/* float eval(const record *m, float x) */
#define BL_FILTER_METHODS(record, eval_) \
    BL_METHOD(float, eval, record m, float x) { return eval_(&m, x); }
