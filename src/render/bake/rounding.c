/* The silhouette term probes a gap to either side of an edge. Faces that are seen edge-on
 * crowd into that gap unless they are far larger, and their edges then count one jump several times. */
#include "render/bake/rounding.h"

#include "plugins/mesh/mesh.h"
#include "render/scene/geometry.h"
#include "render/seen.h"

/* Faces of so many gaps leave a scanned mesh's term about 5% too large. */
#define LEAST_GAPS 150

static bl_vec3 eye_of(const bl_object *sensor) {
    if (sensor->plugin->finds_members && sensor->member_count) sensor = sensor->members[0];
    const bl_transform *pose = bl_object_words(sensor, "to_world");
    return pose ? bl_column(pose, 3) : (bl_vec3)0;
}

/* By its mean face, and its first vertex. */
static bool is_too_fine(const bl_object *shape, const bl_object *instance, bl_vec3 eye) {
    const bl_mesh *m = shape->record;
    if (shape->plugin->fields != bl_mesh_fields || !(m->area > 0)) return false;
    bl_vec3 p = bl_vec3_of(*(const bl_float3 *)bl_mesh_outline(shape).positions);
    float side = sqrtf(2 * m->area / (float)m->face_count);
    if (instance) {
        const bl_transform *pose = bl_object_words(instance, "to_world");
        p = bl_transform_point(pose, p);
        side *= bl_length(bl_transform_vector(pose, (bl_vec3)1)) / sqrtf(3);
    }
    return side < LEAST_GAPS * bl_gap_at(p, bl_length(p - eye));
}

void bl_warn_of_rounding(const bl_baker *k) {
    static atomic_bool said;
    const bl_object *integrator = k->recipe->given[BL_KIND_integrator],
                    *sensor = k->recipe->given[BL_KIND_sensor];
    if (said || !sensor || !(integrator->flags & BL_INTEGRATOR_PROJECTS)) return;
    if (*(const int32_t *)bl_object_words(integrator, "sppp") == 0) return;
    for (uint32_t i = 0; i < k->out->edged.count; i++) {
        bl_object *const *bodies = k->out->geometry->bodies;
        const bl_edged *row = &k->out->edged.items[i];
        const bl_object *instance = row->placed.instance == BL_NONE ? NULL : bodies[row->placed.instance];
        if (row->moves && is_too_fine(bodies[row->placed.body], instance, eye_of(sensor)) &&
            !atomic_exchange(&said, true))
            bl_log(BL_LOG_WARNING,
                   "a moving mesh's faces are so small, for their distance from the camera and the origin, "
                   "that rounding makes the derivative by its silhouette unreliable; use fewer faces, or "
                   "bring it nearer");
    }
}
