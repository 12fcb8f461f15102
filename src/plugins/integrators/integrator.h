/* What an integrator can ask of the scene, and the random numbers that it uses. */
#pragma once

#include "plugins/plugin.h"

/* A light, and the chance that it is the one sampled. */
typedef struct bl_light_choice {
    bl_emitter emitter;
    float chance;
} bl_light_choice;

/* A shape with what covers it. */
typedef struct bl_body {
    bl_shape shape;
    bl_bsdf bsdf;
    bl_light_choice light;
} bl_body;

typedef struct bl_contact {
    uint32_t body, primitive; /* the body is BL_NONE for a miss */
    bl_crossing crossing;
} bl_contact;

/* These two are where the loop is cut into a wavefront, so call them on its every trip. A ray whose limit
 * is 0 costs next to nothing. The direction of a shadow ray may have any length. */
bl_contact bl_scene_trace(bl_ray ray) BL_NAMED("scene.trace");
bool bl_scene_occluded(bl_ray ray) BL_NAMED("scene.occluded");

bl_body bl_scene_body(uint32_t body) BL_NAMED("scene.body");
/* Either emitter may be none. */
bl_light_choice bl_scene_environment(void) BL_NAMED("scene.environment");
bl_light_choice bl_scene_choose_light(bl_vec2 u) BL_NAMED("scene.choose_light");

/* "backward.f" is f, but also takes an adjoint for each of its results, and adds to the gradients. */
bl_spectrum bl_emitter_eval_backward(bl_emitter emitter, bl_light light, bl_spectrum adjoint)
    BL_NAMED("backward.emitter.eval");
bl_responses bl_bsdf_respond_backward(bl_bsdf bsdf, bl_hit hit, bl_vec3 wo, bl_vec3 u, bl_responses adjoint)
    BL_NAMED("backward.bsdf.respond");

/* Wellons's "lowbias32" mixer, with a key put in half way. */
static inline uint32_t bl_hash(uint32_t x, uint32_t key) {
    x = (x ^ x >> 16) * 0x7feb352dU;
    x = (x ^ x >> 15 ^ key) * 0x846ca68bU;
    return x ^ x >> 16;
}

/* In [0, 1). Each is a hash of a counter, so one that goes unused costs nothing. */
static inline float bl_next(bl_random *random) {
    random->counter += 0x9e3779b9U;
    return (float)(int32_t)(bl_hash(random->counter, random->stream) >> 8) * 0x1p-24f;
}

static inline bl_vec2 bl_next2(bl_random *random) {
    float x = bl_next(random);
    return (bl_vec2){x, bl_next(random)};
}

static inline bl_vec3 bl_next3(bl_random *random) {
    bl_vec2 xy = bl_next2(random);
    return (bl_vec3){xy.x, xy.y, bl_next(random)};
}
