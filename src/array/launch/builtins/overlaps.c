/* The items of a tree that a box, a sphere or a ray touches, one at a time. */
#include "array/launch/builtins/spatial.h"

/* The Python side knows these numbers. A ball is a sphere that must touch a triangle itself, not its box. */
typedef enum probe_kind { BOX, SPHERE, BALL, RAY } probe_kind;

typedef struct probe {
    uint32_t object;
    int32_t root;
    probe_kind kind;
    vector a, b; /* a box's corners, a sphere's centre, or a ray's start and direction */
    float radius;
} probe;

typedef struct progress {
    tour tour;
    int32_t item; /* -1 at the end */
} progress;

BUILTIN(tour, overlaps, begin, uint32_t object) { return tour_begin(object); }

/* An int, so that tests join without a branch. */
static int is_below(vector a, vector b) { return (a.x <= b.x) & (a.y <= b.y) & (a.z <= b.z); }

/* Exact for a ray that lies in a face's plane, since the boxes of items are not padded. */
static bool ray_touches(const probe *p, vector lower, vector upper, float limit) {
    vector slope = 1 / p->b, from = lower - p->radius - p->a, to = upper + p->radius - p->a;
    float near = 0, far = limit;
    bool possible = true;
    for (int axis = 0; axis < 3; axis++) {
        bool parallel = fabsf(slope[axis]) == INFINITY, forward = slope[axis] > 0;
        possible &=
            parallel ? (from[axis] <= 0) & (to[axis] >= 0) : (from[axis] <= to[axis]) & !isnan(slope[axis]);
        near = parallel ? near : bl_walk_greater(near, (forward ? from[axis] : to[axis]) * slope[axis]);
        far = parallel ? far : bl_walk_lesser(far, (forward ? to[axis] : from[axis]) * slope[axis]);
    }
    return possible & (near <= far);
}

static bool touches(const probe *p, vector lower, vector upper, float limit) {
    if (p->kind == BOX) return is_below(p->a, upper) & is_below(lower, p->b);
    if (p->kind == RAY) return ray_touches(p, lower, upper, limit);
    return is_below(lower, upper) & (distance_to_box(lower, upper, p->a) <= p->radius * p->radius);
}

static int32_t test_triangle(const probe *p, bl_flat_triangle row, float limit) {
    triangle t = triangle_in(&row);
    bool found = p->kind == BALL ? foot_on(t, p->a).distance <= p->radius * p->radius
                                 : touches(p, least(t.a, least(t.b, t.c)), most(t.a, most(t.b, t.c)), limit);
    return found ? (int32_t)(row.shape + row.primitive) : -1;
}

static int32_t test_box(const probe *p, const bl_flat_other *row, float limit) {
    int32_t item = (int32_t)(row->shape + row->primitive);
    const float *lowers = read_only(p->object + BL_SPATIAL_POINTS);
    const float *uppers = read_only(p->object + BL_SPATIAL_VELOCITIES);
    vector lower = bl_walk_vector_at(lowers + 3 * item), upper = bl_walk_vector_at(uppers + 3 * item);
    return touches(p, lower, upper, limit) ? item : -1;
}

BUILTIN(progress, overlaps, next, probe p, tour t, float limit) {
    const uint32_t *tree = tree_of(p.object, p.root);
    int32_t item = -1;
    while (tour_goes_on(t) & (item < 0)) {
        if (!tour_is_at_leaf(t)) {
            bl_flat_box box = tour_box(t, tree);
            tour_pass(&t, tree,
                      touches(&p, bl_walk_vector_at(box.lower), bl_walk_vector_at(box.upper), limit));
        }
        uint32_t kind = t.leaf & BL_FLAT_KIND_MASK;
        if (kind == BL_FLAT_TRIANGLE) item = test_triangle(&p, tour_take_triangle(&t, tree), limit);
        if (kind == BL_FLAT_BOX) {
            item = test_box(&p, (const bl_flat_other *)(tree + (t.leaf - kind)), limit);
            t.leaf = BL_FLAT_NOTHING;
        }
    }
    return (progress){t, item};
}
