/* What shapes share. */
#pragma once

#include "plugins/plugin.h"

#define BL_MOVES_SHAPE .refusal = "it moves geometry, and path replay does not see edges move"

/* If the two points coincide, the direction is zero. */
static inline bl_light bl_light_at(const bl_surface *surface, bl_vec3 from) {
    bl_vec3 offset = surface->p - from;
    float distance = bl_length(offset);
    return (bl_light){offset * (1 / bl_max(distance, FLT_MIN)), distance, surface->p, surface->shading_normal,
                      surface->uv};
}
