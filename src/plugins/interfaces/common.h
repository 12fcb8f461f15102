/* What the interfaces share.
 *
 * A call to "kind.method" takes a reference and then the arguments. The specialiser turns it into a switch
 * over the classes of that kind, each arm of which is the plugin's own "method.method", taking its record in
 * place of the reference. For a plugin that lacks the method, "default.kind.method" of plugins/defaults is
 * called with the reference; without that either, the results are zeros. Everything goes by value.
 *
 * "backward.kind.method" also takes an adjoint for each result, and adds to the gradients.
 * "forward.kind.method" gives the results and then a tangent for each. Both hold the arguments fixed. */
#pragma once

#include "plugins/spectrum.h"

/* Refers to an object: which class, and where its record lies. Only the specialiser looks inside.
 * bl_shape_of(id) and its kin find the object that has that id, or none. */
#define BL_REFERENCE(kind) \
    typedef struct bl_##kind { \
        uint32_t key, index; \
    } bl_##kind; \
    bl_##kind bl_##kind##_of(uint32_t id) BL_NAMED("bl.reference." #kind)

BL_REFERENCE(texture);
BL_REFERENCE(volume);
BL_REFERENCE(bsdf);
BL_REFERENCE(emitter);
BL_REFERENCE(shape);
BL_REFERENCE(sensor);
BL_REFERENCE(filter);
BL_REFERENCE(sampler);
BL_REFERENCE(integrator);
BL_REFERENCE(medium);
BL_REFERENCE(phase);

#define BL_NONE UINT32_MAX
#define BL_GIVEN UINT32_MAX /* as a constant id: the object that the render or the call is about */
#define BL_HAS(reference) ((reference).key != BL_NONE)

/* Exports a function as a method. Its first parameter is the plugin's record. */
#ifdef BL_KERNEL
#define BL_METHOD(result, name, ...) \
    result bl_method_##name(__VA_ARGS__) BL_NAMED("method." #name); \
    result bl_method_##name(__VA_ARGS__)
#else
#define BL_METHOD(result, name, ...) __attribute__((unused)) static result bl_method_##name(__VA_ARGS__)
#endif

/* void derive(record *m) fills in derived fields from the others, and the `update` hook should call it.
 * While a value of the record needs a gradient it also runs before every method, which carries that through.
 */
#define BL_DERIVE_METHOD(record, derive_) \
    BL_METHOD(record, derive, record m) { \
        derive_(&m); \
        return m; \
    }

/* It hits what lies at 0 < t < limit. The direction has unit length. */
typedef struct bl_ray {
    bl_vec3 origin, direction;
    float limit;
} bl_ray;

/* Which lobes of a BSDF are asked for. Zeros ask for all, on a path from the camera. */
typedef struct bl_lobes {
    uint32_t skipped;    /* bl_lobe_flags */
    uint32_t only;       /* one more than the number of a component, or 0 */
    uint32_t from_light; /* the path carries importance */
} bl_lobes;

/* A point being shaded. */
typedef struct bl_hit {
    bl_vec3 p, n;   /* n is the geometric normal */
    bl_frame frame; /* around the shading normal. If a BSDF is anisotropic, s follows dp_du */
    bl_vec2 uv;
    bl_vec3 wi; /* back along the ray, in the frame */
    bl_vec3 dp_du, dp_dv;
    uint32_t shape_id, primitive; /* for the shape's attributes, as is the next */
    bl_vec2 within;
    float distance; /* along the ray; 0 at a sample of a light */
    bl_lobes lobes;
} bl_hit;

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

/* A sphere round all the scene's shapes; the unit sphere where there is no scene. */
typedef struct bl_bounds {
    bl_float3 centre;
    float radius;
} bl_bounds;

bl_bounds bl_scene_bounds(void) BL_NAMED("scene.bounds");
