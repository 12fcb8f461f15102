/* Emitters, as Mitsuba's methods see them. */
#include "render/entries/emitter.h"

/* What a ray gets where it ends. If it missed, or the point has no frame, `wi` is in the world. */
BL_ENTRY(bl_spectrum, eval, uint32_t id, float t, bl_vec3 p, bl_frame frame, bl_vec2 uv, bl_vec3 wi) {
    bool local = (t < INFINITY) & (bl_dot(frame.n, frame.n) > 0);
    bl_light light = {-(local ? bl_to_world(&frame, wi) : wi), t, p, local ? frame.n : (bl_vec3){0, 0, 1},
                      uv};
    return bl_emitter_meet(bl_emitter_of(id), p, light).radiance;
}

BL_ENTRY(bl_weighted_light, sample_direction, uint32_t id, bl_vec3 from, bl_vec2 u) {
    return bl_weigh_light(bl_emitter_illuminate(bl_emitter_of(id), from, u), from, 1);
}

BL_ENTRY(float, pdf_direction, uint32_t id, bl_vec3 from, bl_light light) {
    return bl_emitter_meet(bl_emitter_of(id), from, light).pdf;
}

/* The light of a delta depends on where `from` is, whether or not the sample still does. */
BL_ENTRY(bl_spectrum, eval_direction, uint32_t id, bl_vec3 from, bl_light_sample sample) {
    bl_light light = sample.light, seen = bl_light_from(from, light.p, light.n);
    light.direction = sample.delta ? seen.direction : light.direction;
    light.distance = sample.delta ? seen.distance : light.distance;
    return bl_emitter_eval(bl_emitter_of(id), light);
}

BL_ENTRY(bl_emitted_ray, sample_ray, uint32_t id, bl_vec2 u_position, bl_vec2 u_direction) {
    return bl_weigh_ray(bl_emitter_emit(bl_emitter_of(id), u_position, u_direction), 1);
}

BL_ENTRY(float, sampling_weight, uint32_t id) { return bl_emitter_sampling_weight(bl_emitter_of(id)); }
