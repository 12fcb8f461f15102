/* Rays in a scene. Shapes cross as their ids. */
#include "plugins/interfaces/geometry.h"
#include "render/entries/meeting.h"

static bl_ray unless_idle(bl_ray ray, bool active) {
    return (bl_ray){ray.origin, ray.direction, active ? ray.limit : 0};
}

typedef struct traced {
    bl_meeting meeting;
    uint32_t index; /* of the shape, or else its instance, among the scene's */
} traced;

BL_ENTRY(traced, trace, bl_ray ray, bool active) {
    bl_contact c = bl_scene_trace(unless_idle(ray, active));
    if (c.body == BL_NONE) return (traced){.meeting.crossing.t = INFINITY};
    bool placed = c.instance != BL_NONE;
    uint32_t instance = placed ? bl_scene_body(c.instance).shape_id : 0;
    return (traced){{bl_scene_body(c.body).shape_id, instance, c.primitive, c.crossing},
                    placed ? c.instance : c.body};
}

BL_ENTRY(bool, occluded, bl_ray ray, bool active) { return bl_scene_occluded(unless_idle(ray, active)); }
