/* Rays against a mesh, and the tests for being inside one that use them. */
#include "array/launch/builtins/pcg.h"
#include "array/launch/builtins/spatial.h"

typedef struct ray_hit {
    int32_t found;
    float sign;
    int32_t face;
    float t, u, v;
    vector normal;
} ray_hit;

static bl_walk_hit search(uint32_t object, int32_t root, vector start, vector direction, float limit,
                          bool any) {
    bl_walk_ray ray = {detach_vector(start), detach_vector(direction), is_there(object) ? detachf(limit) : 0};
    return bl_walk_tree(tree_of(object, root), ray, (bl_walk_options){any, .touching = true});
}

static ray_hit first_hit(uint32_t object, int32_t root, vector start, vector direction, float limit) {
    bl_walk_hit hit = search(object, root, start, direction, limit, false);
    if (hit.shape == BL_FLAT_NOTHING) return (ray_hit){0};
    int32_t face = (int32_t)(hit.shape + hit.primitive);
    triangle t = face_of(object, BL_SPATIAL_POINTS, face);
    bl_walk_course course = bl_walk_aim(start, direction);
    bl_walk_crossing c = bl_walk_cross(&course, (vector[]){t.a, t.b, t.c});
    return (ray_hit){true, c.facing, face, c.tuv.x, 1 - c.tuv.y - c.tuv.z, c.tuv.y, unit(normal_of(t))};
}

BUILTIN(ray_hit, mesh_rays, first, uint32_t object, int32_t root, vector start, vector direction,
        float limit) {
    return first_hit(object, root, start, direction, limit);
}

BUILTIN(bool, mesh_rays, any, uint32_t object, int32_t root, vector start, vector direction, float limit) {
    return search(object, root, start, direction, limit, true).shape != BL_FLAT_NOTHING;
}

static int32_t count_hits(uint32_t object, int32_t root, vector start, vector direction) {
    if (!bl_walk_is_sound(start, direction)) return 0;
    const uint32_t *tree = tree_of(object, root);
    bl_walk_course course = bl_walk_aim(detach_vector(start), detach_vector(direction));
    int32_t count = 0;
    for (tour t = tour_begin(object); tour_goes_on(t);) {
        if (tour_is_at_leaf(t)) {
            bl_flat_triangle row = tour_take_triangle(&t, tree);
            count += bl_walk_meet_triangle(&course, &row).x >= 0;
        } else {
            bl_flat_box box = tour_box(t, tree);
            tour_pass(&t, tree, bl_walk_enter(&course, &box, INFINITY) < INFINITY);
        }
    }
    return count;
}

BUILTIN(int32_t, mesh_rays, count, uint32_t object, int32_t root, vector start, vector direction) {
    return count_hits(object, root, start, direction);
}

/* Inside if at least two of the rays along the axes first meet a back. Two that agree settle it. */
BUILTIN(float, mesh_rays, sign_by_vote, uint32_t object, vector point) {
    int32_t backs = 0, axis = 0;
    do {
        vector direction = {axis == 0, axis == 1, axis == 2};
        backs += first_hit(object, -1, detach_vector(point), direction, INFINITY).sign < 0;
        axis++;
    } while ((axis == 1) | ((axis == 2) & (backs == 1)));
    return backs >= 2 ? -1 : 1;
}

/* Inside if at least half of some rays near (1, 1, 1) cross it an odd number of times. */
BUILTIN(float, mesh_rays, sign_by_parity, uint32_t object, vector point, int32_t rays, float spread) {
    uint32_t state = 0;
    int32_t odd = 0;
    for (int32_t i = 0; i < rays; i++) {
        vector direction = 1;
        for (int axis = 0; axis < 3; axis++) direction[axis] += spread * (2 * next_float(&state) - 1);
        odd += count_hits(object, -1, point, direction) & 1;
    }
    return odd >= rays - odd ? -1 : 1;
}
