/* What emitters share. */
#pragma once

#include "plugins/plugin.h"

#define BL_SAMPLING_WEIGHT(X) \
    X(BL_VALUE | BL_HOST, float, sampling_weight, 1, "How often it is sampled, beside the other lights", \
      BL_NOT_NEGATIVE, .refusal = "it changes the noise, and not the picture")

#define BL_EMISSION BL_NOT_NEGATIVE, .emissive = true
#define BL_MOVES_LIGHT .refusal = "it moves shadows and highlights, which path replay does not see"

static inline bl_spectrum bl_emitted(bl_texture texture, const bl_light *light) {
    return bl_texture_eval(texture, (bl_hit){.p = light->p, .n = light->n, .uv = light->uv});
}

static inline bl_light bl_far_light(bl_vec3 direction) {
    return (bl_light){.direction = direction, .distance = INFINITY};
}

/* For a light without a surface, on which a texture could lie. */
static inline void bl_need_one_colour(const bl_object *emitter, const bl_slot *slot) {
    if (slot->child->plugin->varies)
        bl_throw_at(BL_INVALID, slot->child->place, "the emitter \"%s\" needs one colour, not a %s",
                    emitter->plugin->name, slot->child->plugin->name);
}
