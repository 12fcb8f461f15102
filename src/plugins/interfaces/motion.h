/* Points of the scene with their derivatives by geometry. docs/geometry-gradients.md says which moves how. */
#pragma once

#include "plugins/interfaces/bsdf.h"
#include "plugins/interfaces/emitter.h"
#include "plugins/interfaces/geometry.h"

/* Whether some parameter that moves a path needs a gradient. It is a constant in generated code. */
bool bl_moving(void) BL_NAMED("scene.moving");

/* A point that is glued to a shape. */
typedef struct bl_patch {
    bl_vec3 p;
    bl_vec3 area; /* the geometric normal times the area element, at any constant scale */
    bl_vec2 uv;   /* only of a drawn one */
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

/* bl_shape_retrace and bl_shape_surface in one switch, so that they share their reads. */
typedef struct bl_slid_surface {
    bl_surface surface;
    bl_crossing crossing;
} bl_slid_surface;

bl_slid_surface bl_shape_slide(bl_shape shape, bl_ray ray, uint32_t primitive, bl_crossing crossing)
    BL_NAMED("shape.slide");

/* As bl_bsdf_respond, but the direction that `u` samples may turn. A smooth lobe is evaluated along `next`,
 * which is that direction with the caller's derivative. A delta lobe gives its own. */
typedef struct bl_deflection {
    bl_spectrum light, next;
    bl_vec3 wo; /* of a delta lobe */
    bool delta;
} bl_deflection;

bl_deflection bl_bsdf_deflect(bl_bsdf bsdf, bl_hit hit, bl_vec3 wo, bl_vec3 next, bl_vec3 u)
    BL_NAMED("bsdf.deflect");

bl_light bl_detach_light(bl_light light) BL_NAMED("bl.op.detach.light");

/* `value`, with the derivative of `twin`, which equals it but for rounding. */
static inline float bl_moved(float value, float twin) {
    return bl_detach(value) + (isfinite(twin) ? twin - bl_detach(twin) : 0);
}

static inline bl_vec3 bl_moved3(bl_vec3 value, bl_vec3 twin) {
    return (bl_vec3){bl_moved(value.x, twin.x), bl_moved(value.y, twin.y), bl_moved(value.z, twin.z)};
}

static inline bl_spectrum bl_moved_spectrum(bl_spectrum value, bl_spectrum twin) {
    return (bl_spectrum){bl_moved(value.x, twin.x), bl_moved(value.y, twin.y), bl_moved(value.z, twin.z),
                         bl_moved(value.w, twin.w)};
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

static inline bl_glued_light bl_glued_to(bl_light light, const bl_patch *patch, bl_vec3 from) {
    bl_link link = bl_link_to(patch, from);
    return (bl_glued_light){{link.direction, link.distance, patch->p, light.n, patch->uv}, link.factor};
}

/* The patch of a shape, or of an instance's group, which `a` places. */
static inline bl_patch bl_map_patch(const bl_affine *a, bl_patch patch) {
    bl_frame cofactors = {bl_cross(a->y, a->z), bl_cross(a->z, a->x), bl_cross(a->x, a->y)};
    return (bl_patch){bl_map_point(a, patch.p), bl_to_world(&cofactors, patch.area), patch.uv};
}

/* The point where a ray meets a shape that `to_world` places, in the shape's own space. */
static inline bl_vec3 bl_own_point(const bl_affine *to_world, bl_ray ray, bl_crossing crossing) {
    return bl_detach3(bl_unmap_point(to_world, ray.origin + ray.direction * crossing.t));
}
