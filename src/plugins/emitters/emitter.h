/* What emitters share. */
#pragma once

#include "plugins/endpoint.h"
#include "plugins/plugin.h"
#include "plugins/pose.h"

#define BL_SAMPLING_WEIGHT(X) \
    X(BL_VALUE, float, sampling_weight, 1, "How often it is sampled, beside the other lights", \
      BL_NOT_NEGATIVE, .refusal = "it changes the noise, and not the picture")

#define BL_EMISSION BL_NOT_NEGATIVE, .emissive = true
#define BL_MOVES_LIGHT .moves = BL_MOVES_EDGES

static inline bl_spectrum bl_emitted(bl_texture texture, const bl_light *light) {
    return bl_texture_eval(texture, (bl_hit){.p = light->p, .n = light->n, .uv = light->uv});
}

static inline bl_spectrum bl_emitted_at(bl_texture texture, const bl_surface *s) {
    return bl_emitted(texture, &(bl_light){.p = s->p, .n = s->shading_normal, .uv = s->uv});
}

/* --- A light at one point --- */

static inline bl_light_sample bl_point_sample(bl_vec3 from, bl_vec3 position, bl_vec3 axis) {
    bl_light light = bl_light_from(from, position, axis);
    return (bl_light_sample){light, light.distance > 0 ? 1 : 0, true};
}

/* From the light to the point that it shines on. `position` equals light->p, but has a gradient even where
 * the sample has lost its own. */
static inline bl_vec3 bl_beam(const bl_light *light, bl_vec3 position) {
    return light->p - position - light->direction * light->distance;
}

static inline float bl_inverse_square(bl_vec3 beam) {
    float square = bl_dot(beam, beam);
    return square > 0 ? 1 / square : 0;
}

/* --- A light infinitely far away --- */

static inline bl_emitted_ray bl_far_emit(bl_illumination lit, bl_vec2 u_position) {
    float area = BL_PI * bl_square(bl_scene_bounds().radius);
    return (bl_emitted_ray){bl_parallel_ray(-lit.sample.light.direction, u_position),
                            bl_over_pdf(lit.radiance * area, lit.sample.pdf)};
}

/* --- For the hooks --- */

/* For a light without a surface, on which a texture could lie. */
static inline void bl_need_one_colour(const bl_object *emitter, const bl_slot *slot) {
    if (bl_texture_varies(slot->child))
        bl_throw_at(BL_INVALID, slot->child->place, "the emitter \"%s\" needs one colour, not a %s",
                    emitter->plugin->name, slot->child->plugin->name);
}

static inline uint32_t bl_varying_flag(const bl_slot *slot) {
    return bl_texture_varies(slot->child) ? BL_EMITTER_VARYING : 0;
}

static inline void bl_need_volume(const bl_transform *to_world) {
    if (!isnormal(bl_pose_volume(to_world)))
        bl_throw(BL_INVALID, "the light's \"to_world\" is singular, or too large or small");
}
