/* What an integrator can ask of the scene, and the random numbers that it uses. */
#pragma once

#include "plugins/interfaces/geometry.h"
#include "plugins/plugin.h"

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
