/* What phase functions share. μ is the cosine of the angle by which light turns, so 1 is straight on. */
#pragma once

#include "plugins/interfaces/phase.h"
#include "plugins/plugin.h"
#include "plugins/warp.h"

static inline float bl_turn_cosine(const bl_speck *at, bl_vec3 wo) { return -bl_dot(at->wi, wo); }

/* The direction at that μ, and `u` of the way round. */
static inline bl_vec3 bl_turned_by(const bl_speck *at, float mu, float u) {
    bl_frame frame = bl_frame_around(at->wi);
    bl_vec2 ring = bl_on_circle(u) * bl_safe_sqrt((1 - mu) * (1 + mu));
    return bl_to_world(&frame, (bl_vec3){ring.x, ring.y, -mu});
}

static inline void bl_one_component(bl_object *object, uint32_t flags) {
    object->flags = object->components[0] = flags;
    object->component_count = 1;
}
