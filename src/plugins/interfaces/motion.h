/* Points of the scene with their derivatives by geometry. docs/geometry-gradients.md says which moves how. */
#pragma once

#include "plugins/interfaces/emitter.h"
#include "plugins/interfaces/geometry.h"

/* Whether some parameter that moves a path needs a gradient. It is a constant in generated code. */
bool bl_moving(void) BL_NAMED("scene.moving");

/* A point that is glued to a shape. */
typedef struct bl_patch {
    bl_vec3 p;
    bl_vec3 area; /* the geometric normal times the area element, at any constant scale */
    bl_vec2 uv;
} bl_patch;

/* The patch where the ray met the shape. A shape without this method has no points of its own: its patch
 * stays on the ray, and fills a constant solid angle from the ray's origin. */
bl_patch bl_shape_patch(bl_shape shape, bl_ray ray, uint32_t primitive, bl_crossing crossing)
    BL_NAMED("shape.patch");
/* The patch at `light`, which bl_shape_draw gave for `u`. */
bl_patch bl_shape_drawn_patch(bl_shape shape, bl_light light, bl_vec2 u) BL_NAMED("shape.drawn_patch");

/* A sample of a light again, with derivatives. `factor` is 1, with that of the solid angle which it fills. */
typedef struct bl_glued_light {
    bl_light light;
    float factor;
} bl_glued_light;

bl_glued_light bl_emitter_glue(bl_emitter emitter, bl_vec3 from, bl_vec2 u) BL_NAMED("emitter.glue");

/* These take a contact that is no miss. The first ignores the ray's derivative. */
bl_patch bl_scene_glued(bl_ray ray, bl_contact contact) BL_NAMED("scene.glued");
/* As bl_scene_surface, with the derivatives of a point that stays on the ray. */
bl_spot bl_scene_sliding(bl_ray ray, bl_contact contact) BL_NAMED("scene.sliding");

/* The sensor's ray with its derivative. `first`, which may be a miss, is what it met, and `random` is at any
 * dimension of its sample. */
bl_ray bl_film_aim(bl_ray ray, bl_contact first, bl_random random) BL_NAMED("scene.film_aim");

/* `value`, with the derivative of `twin`, which equals it but for rounding. */
static inline float bl_moved(float value, float twin) {
    return bl_detach(value) + (isfinite(twin) ? twin - bl_detach(twin) : 0);
}

static inline bl_vec3 bl_moved3(bl_vec3 value, bl_vec3 twin) {
    return (bl_vec3){bl_moved(value.x, twin.x), bl_moved(value.y, twin.y), bl_moved(value.z, twin.z)};
}

/* 1, with the derivative of the logarithm. */
static inline float bl_relative(float x) { return bl_moved(1, x / bl_detach(x)); }

/* The unit direction towards a patch, and the `factor` of a bl_glued_light. */
typedef struct bl_link {
    bl_vec3 direction;
    float distance, factor;
} bl_link;

static inline bl_link bl_link_to(const bl_patch *patch, bl_vec3 from) {
    bl_vec3 offset = patch->p - from;
    float square = bl_max(bl_dot(offset, offset), 0x1p-100f), distance = sqrtf(square);
    bl_vec3 direction = offset * (1 / distance);
    return (bl_link){direction, distance, bl_relative(bl_dot(patch->area, direction) / square)};
}
