/* The nearest and the furthest point of a mesh, and the tests for being inside one that use no rays. */
#include "array/launch/builtins/spatial.h"

#define PI 3.14159265F

typedef struct mesh_point {
    int32_t found;
    float sign;
    int32_t face;
    float u, v;
} mesh_point;

/* --- The search --- */

typedef enum goal { NEAREST, NEAREST_SIGNED, FURTHEST } goal;

/* It finds the least cost: a squared distance, negated when the furthest is wanted. */
typedef struct search {
    goal goal;
    vector point;
    float tolerance; /* within which distances count as equal */
    float best;
    float bound; /* what costs more cannot matter */
    uint32_t face;
    vector normal; /* the weighted sum of those of the faces that are equally near */
} search;

static float cost_of_box(const search *s, const bl_flat_box *box) {
    vector lower = bl_walk_vector_at(box->lower), upper = bl_walk_vector_at(box->upper);
    if (s->goal == FURTHEST) return -square(most(s->point - lower, upper - s->point));
    return distance_to_box(lower, upper, s->point);
}

static foot furthest_corner(triangle t, vector p) {
    return nearer((foot){{1, 0, 0}, -square(p - t.a)},
                  nearer((foot){{0, 1, 0}, -square(p - t.b)}, (foot){{0, 0, 1}, -square(p - t.c)}));
}

static foot foot_for(goal g, triangle t, vector p) {
    return g == FURTHEST ? furthest_corner(t, p) : foot_on(t, p);
}

/* Its normal would be noise. */
static bool is_sliver(triangle t) {
    float edges = square(t.b - t.a) + square(t.c - t.a) + square(t.c - t.b);
    return !(sqrtf(square(normal_of(t))) > 1e-6F * edges);
}

/* The angle that the triangle fills round a point of it (Bærentzen and Aanæs, "Signed Distance Computation
 * Using the Angle Weighted Pseudonormal", 2005). */
static float angle_round(triangle t, vector weights, float tolerance) {
    vector p = blend(t, weights), ab = t.b - t.a, bc = t.c - t.b, ca = t.a - t.c;
    float close = tolerance * tolerance, area = sqrtf(square(normal_of(t)));
    bool at_a = square(p - t.a) <= close, at_b = square(p - t.b) <= close, at_c = square(p - t.c) <= close;
    if (at_a | at_b | at_c) return atan2f(area, -(at_a ? dot(ca, ab) : at_b ? dot(ab, bc) : dot(bc, ca)));
    vector heights = weights * area; /* above each edge, times its length */
    vector margins = heights * heights - close * (vector){square(bc), square(ca), square(ab)};
    bool on_edge = (margins.x <= 0) | (margins.y <= 0) | (margins.z <= 0);
    return on_edge ? PI : 2 * PI;
}

static void weigh_normal(search *s, triangle t, foot f) {
    float distance = sqrtf(f.distance), before = sqrtf(s->best);
    vector share = unit(normal_of(t)) * angle_round(t, f.weights, s->tolerance);
    s->normal = distance < before - s->tolerance ? share : s->normal + share;
    float reach = fminf(distance, before) + s->tolerance;
    s->bound = reach * reach;
}

static void visit(search *s, const bl_flat_triangle *row) {
    triangle t = triangle_in(row);
    foot f = foot_for(s->goal, t, s->point);
    if (!(f.distance <= s->bound) | is_sliver(t)) return;
    if (s->goal == NEAREST_SIGNED) weigh_normal(s, t, f);
    else s->bound = f.distance;
    if (f.distance < s->best) s->best = f.distance, s->face = row->primitive;
}

/* The branches that wait, with their costs, which may have become too high by their turn. */
typedef struct waiting {
    uint32_t link;
    float cost;
} waiting;

static uint32_t choose(const search *s, waiting *stack, uint32_t *height, bl_flat_fork fork) {
    waiting a = {fork.links[0], cost_of_box(s, &fork.boxes[0])};
    waiting b = {fork.links[1], cost_of_box(s, &fork.boxes[1])};
    waiting first = b.cost < a.cost ? b : a, second = b.cost < a.cost ? a : b;
    if (second.cost <= s->bound) stack[(*height)++] = second;
    return first.cost <= s->bound ? first.link : BL_FLAT_NOTHING;
}

static void run(search *s, uint32_t object) {
    const uint32_t *tree = tree_of(object, -1);
    waiting stack[BL_FLAT_STACK];
    uint32_t link = 0, height = 0;
    for (bool going = is_there(object); going;) {
        uint32_t kind = link & BL_FLAT_KIND_MASK;
        const uint32_t *record = tree + (link - kind);
        if (kind == BL_FLAT_FORK) link = choose(s, stack, &height, *(const bl_flat_fork *)record);
        if (kind == BL_FLAT_TRIANGLE) {
            bl_flat_triangle row = *(const bl_flat_triangle *)record;
            visit(s, &row);
            link = row.next;
        }
        while ((link == BL_FLAT_NOTHING) & (height > 0)) {
            waiting next = stack[--height];
            link = next.cost <= s->bound ? next.link : BL_FLAT_NOTHING;
        }
        going = link != BL_FLAT_NOTHING;
    }
}

static mesh_point find(uint32_t object, goal g, vector point, float limit, float tolerance) {
    float cost = detachf(g == FURTHEST ? -limit * limit : limit * limit);
    search s = {g, detach_vector(point), detachf(tolerance), cost, cost, BL_FLAT_NOTHING, 0};
    run(&s, object);
    if (s.face == BL_FLAT_NOTHING) return (mesh_point){0};
    triangle t = face_of(object, BL_SPATIAL_POINTS, (int32_t)s.face);
    vector weights = foot_for(g, t, point).weights;
    float sign = g != NEAREST_SIGNED ? 0 : dot(s.normal, point - blend(t, weights)) > 0 ? 1 : -1;
    return (mesh_point){true, sign, (int32_t)s.face, weights.x, weights.y};
}

BUILTIN(mesh_point, mesh_points, nearest, uint32_t object, vector point, float limit) {
    return find(object, NEAREST, point, limit, 0);
}

BUILTIN(mesh_point, mesh_points, nearest_signed, uint32_t object, vector point, float limit, float epsilon) {
    const bl_forest *forest = structure_of(object);
    return find(object, NEAREST_SIGNED, point, limit, epsilon * forest->mean_edge);
}

BUILTIN(mesh_point, mesh_points, furthest, uint32_t object, vector point, float limit) {
    return find(object, FURTHEST, point, limit, 0);
}

/* --- Winding numbers --- */

BUILTIN(bool, mesh_points, has_dipoles, uint32_t object) {
    return ((const bl_forest *)structure_of(object))->has_dipoles;
}

/* Van Oosterom and Strackee, "The Solid Angle of a Plane Triangle", 1983. */
static float solid_angle(triangle t, vector p) {
    vector a = unit(t.a - p), b = unit(t.b - p), c = unit(t.c - p);
    return 2 * atan2f(dot(a, cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
}

/* A branch counts as its dipole from `accuracy` times its diameter away. */
BUILTIN(float, mesh_points, winding_number, uint32_t object, vector point, float accuracy) {
    const uint32_t *tree = tree_of(object, -1);
    vector p = detach_vector(point);
    float angle = 0;
    for (tour t = tour_begin(object); tour_goes_on(t);) {
        if (tour_is_at_leaf(t)) {
            bl_flat_triangle row = tour_take_triangle(&t, tree);
            angle += solid_angle(triangle_in(&row), p);
        } else {
            bl_dipole d =
                ((const bl_dipole *)(tree + tour_fork(t, tree)->notes[BL_NOTE_DIPOLES]))[t.branch & 1];
            vector towards = bl_walk_vector_at(d.centre) - p;
            float distance = sqrtf(square(towards));
            bool is_far = distance > 2 * accuracy * d.radius;
            angle +=
                is_far ? dot(towards, bl_walk_vector_at(d.moment)) / (distance * distance * distance) : 0;
            tour_pass(&t, tree, !is_far);
        }
    }
    return angle / (4 * PI);
}
