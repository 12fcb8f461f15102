/* What each kind of plugin does, as its callers see it.
 *
 * A call to "kind.method" takes a reference and then the arguments. The specialiser turns it into a switch
 * over the classes of that kind in the scene, each arm of which is the plugin's own method, taking its
 * record in place of the reference. A method that a plugin lacks gives zeros. Everything goes by value. */
#pragma once

#include "plugins/kernel.h"

/* Refers to an object: which class, and where its record lies. Only the specialiser looks inside. */
#define BL_REFERENCE(name) \
    typedef struct name { \
        uint32_t key, index; \
    } name

BL_REFERENCE(bl_texture);
BL_REFERENCE(bl_bsdf);
BL_REFERENCE(bl_emitter);
BL_REFERENCE(bl_shape);
BL_REFERENCE(bl_sensor);
BL_REFERENCE(bl_filter);
BL_REFERENCE(bl_integrator);

#define BL_NONE UINT32_MAX
#define BL_HAS(reference) ((reference).key != BL_NONE)

/* It hits what lies at 0 < t < limit. The direction has unit length. */
typedef struct bl_ray {
    bl_vec3 origin, direction;
    float limit;
} bl_ray;

/* A point being shaded. */
typedef struct bl_hit {
    bl_vec3 p, n;   /* n is the geometric normal */
    bl_frame frame; /* around the shading normal */
    bl_vec2 uv;
    bl_vec3 wi; /* back along the ray, in the frame */
} bl_hit;

/* --- Textures --- */

bl_spectrum bl_texture_eval(bl_texture texture, bl_hit hit) BL_NAMED("texture.eval");

static inline bl_spectrum bl_texture_or_white(bl_texture texture, const bl_hit *hit) {
    return BL_HAS(texture) ? bl_texture_eval(texture, *hit) : (bl_spectrum)1;
}

/* --- BSDFs. Directions have unit length, leave the surface, and are in the hit's frame. --- */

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

/* --- Emitters --- */

/* A point of a light, as seen from another point. Of one infinitely far away, only the direction counts. */
typedef struct bl_light {
    bl_vec3 direction; /* towards the light */
    float distance;
    bl_vec3 p, n; /* n is the shading normal, on whose side a surface emits */
    bl_vec2 uv;
} bl_light;

typedef struct bl_light_sample {
    bl_light light;
    float pdf; /* per solid angle, or 1 for a delta. 0: there is no sample */
    bool delta;
} bl_light_sample;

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

/* --- Shapes --- */

/* Where a ray meets a primitive. For a triangle, u and v weigh its second and third vertices. */
typedef struct bl_crossing {
    float t, u, v; /* t is infinite for a miss */
} bl_crossing;

typedef struct bl_surface {
    bl_vec3 p, n, shading_normal;
    bl_vec2 uv;
    float error; /* how far p and the shape's own test may be off, beyond the rounding of p itself */
} bl_surface;

/* Only for shapes that are not triangles. Here the direction may have any length. */
bl_crossing bl_shape_intersect(bl_shape shape, bl_ray ray, uint32_t primitive) BL_NAMED("shape.intersect");
bl_surface bl_shape_surface(bl_shape shape, bl_ray ray, uint32_t primitive, bl_crossing crossing)
    BL_NAMED("shape.surface");
/* A point of a shape that emits, and the density of that per solid angle. */
bl_light_sample bl_shape_draw(bl_shape shape, bl_vec3 from, bl_vec2 u) BL_NAMED("shape.sample");
float bl_shape_pdf(bl_shape shape, bl_vec3 from, bl_light light) BL_NAMED("shape.pdf");

/* --- Sensors and filters --- */

/* `position` runs from 0 to 1 across the whole film, of which the crop window is a part, from top left. */
bl_ray bl_sensor_ray(bl_sensor sensor, bl_vec2 position) BL_NAMED("sensor.ray");

/* The weight of a sample at `x` pixels from a pixel's centre, for -radius <= x <= radius and beyond. */
float bl_filter_eval(bl_filter filter, float x) BL_NAMED("filter.eval");

/* --- Integrators --- */

typedef struct bl_random {
    uint32_t stream, counter;
} bl_random;

typedef struct bl_estimate {
    bl_spectrum radiance;
    float alpha;
} bl_estimate;

bl_estimate bl_integrator_sample(bl_integrator integrator, bl_ray ray, bl_random random)
    BL_NAMED("integrator.sample");
/* Adds `adjoint` times the derivative of that radiance to the gradients. */
void bl_integrator_backward(bl_integrator integrator, bl_ray ray, bl_random random, bl_spectrum adjoint)
    BL_NAMED("integrator.backward");
