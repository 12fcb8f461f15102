/* What rays can ask of a scene's shapes. */
#pragma once

#include "plugins/interfaces/shape.h"

/* A light, and the chance that it is the one sampled. */
typedef struct bl_light_choice {
    bl_emitter emitter;
    float chance;
    uint32_t id; /* the emitter's */
} bl_light_choice;

/* A shape with what covers it. The scene's own shapes come first, and then the members of its groups. */
typedef struct bl_body {
    bl_shape shape;
    bl_bsdf bsdf;
    bl_light_choice light;
    uint32_t shape_id;
} bl_body;

typedef struct bl_contact {
    uint32_t body, primitive; /* the body is BL_NONE for a miss */
    bl_crossing crossing;
    uint32_t instance; /* the body that places this one, or BL_NONE */
} bl_contact;

/* These two are where a loop is cut into a wavefront, so call them on its every trip. A ray whose limit
 * is 0 costs next to nothing. The direction of a shadow ray may have any length. No gradient passes. */
bl_contact bl_scene_trace(bl_ray ray) BL_NAMED("scene.trace");
bool bl_scene_occluded(bl_ray ray) BL_NAMED("scene.occluded");

bl_body bl_scene_body(uint32_t body) BL_NAMED("scene.body");

/* A contact, ready to be shaded. */
typedef struct bl_spot {
    bl_body body;
    bl_hit hit;
    float error; /* as a bl_surface's */
} bl_spot;

/* The contact must not be a miss. */
bl_spot bl_scene_surface(bl_ray ray, bl_contact contact) BL_NAMED("scene.surface");

/* The frame round a normal whose first axis leans as `tangent` does, if that says anything. */
static inline bl_frame bl_frame_along(bl_vec3 n, bl_vec3 tangent) {
    bl_vec3 s = tangent - n * bl_dot(n, tangent);
    float square = bl_dot(s, s);
    bool usable = square > 0x1p-120f;
    s = usable ? s * (1 / sqrtf(usable ? square : 1)) : bl_frame_around(n).s;
    return (bl_frame){s, bl_cross(n, s), n};
}

static inline bl_hit bl_hit_on(const bl_surface *s, bl_vec3 direction, bool tangents) {
    bl_frame frame =
        tangents ? bl_frame_along(s->shading_normal, s->dp_du) : bl_frame_around(s->shading_normal);
    return (bl_hit){.p = s->p,
                    .n = s->n,
                    .frame = frame,
                    .uv = s->uv,
                    .wi = bl_to_local(&frame, -direction),
                    .dp_du = s->dp_du,
                    .dp_dv = s->dp_dv};
}
