/* Rays in a scene. Shapes cross as their ids. */
#include "plugins/interfaces/geometry.h"
#include "render/entries/meeting.h"

static bl_ray unless_idle(bl_ray ray, bool active) {
    return (bl_ray){ray.origin, ray.direction, active ? ray.limit : 0};
}

BL_ENTRY(bl_meeting, trace, bl_ray ray, bool active) {
    bl_contact contact = bl_scene_trace(unless_idle(ray, active));
    if (contact.body == BL_NONE) return (bl_meeting){.crossing.t = INFINITY};
    return (bl_meeting){bl_scene_body(contact.body).shape_id,
                        contact.instance == BL_NONE ? 0 : bl_scene_body(contact.instance).shape_id,
                        contact.primitive, contact.crossing};
}

BL_ENTRY(bool, occluded, bl_ray ray, bool active) { return bl_scene_occluded(unless_idle(ray, active)); }
