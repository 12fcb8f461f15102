/* What the spatial queries share. An `object` is the number of its first resource (backlight/spatial.h).
 * One that is not there has only empty resources, and every search of it ends at once.
 *
 * Searches are detached. What they find is computed again from the live points, for its derivatives. */
#pragma once

#include "array/launch/builtins/common.h"
#include "array/spatial/layout.h"
#include "bvh/walk.h"

typedef bl_walk_vector vector;

const void *bl_resource(uint32_t number) __asm__("bl.resource");
const void *bl_buffer(uint32_t handle, uint32_t flags) __asm__("bl.buffer");
uint32_t bl_handle(const void *data) __asm__("bl.op.handle");
const float *bl_dual(const float *primal, const float *shadow) __asm__("bl.op.dual");
uint32_t bl_size(const void *data, uint32_t element_size) __asm__("bl.size");
vector detach_vector(vector v) __asm__("bl.op.detach.vector");

static inline float dot(vector a, vector b) { return DOT(a, b); }
static inline vector cross(vector a, vector b) { return CROSS(a, b); }
static inline float square(vector v) { return dot(v, v); }
static inline vector unit(vector v) { return square(v) > 0 ? v / sqrtf(square(v)) : 0; }

/* Each gives `b` if either is NaN. */
static inline vector least(vector a, vector b) { return a < b ? a : b; }
static inline vector most(vector a, vector b) { return a > b ? a : b; }

/* --- Resources --- */

/* Resources have consecutive handles. Loads from read-only memory join into rows, and need no tape. */
static inline const void *read_only(uint32_t resource) {
    return bl_buffer(bl_handle(bl_resource(0)) + resource, 1);
}
static inline const void *writable(uint32_t resource) {
    return bl_buffer(bl_handle(bl_resource(0)) + resource, 0);
}

static inline const void *structure_of(uint32_t object) { return read_only(object + BL_SPATIAL_STRUCTURE); }
static inline bool is_there(uint32_t object) { return bl_size(structure_of(object), sizeof(uint32_t)) > 0; }

/* That of a group's root, or for -1 of all the items. */
static inline const uint32_t *tree_of(uint32_t object, int32_t root) {
    const bl_forest *forest = structure_of(object);
    return (const uint32_t *)forest + forest->roots[root + 1].offset;
}

/* The point or velocity of a triangle's corner, with its derivative. */
static inline vector corner_of(uint32_t object, uint32_t resource, int32_t corner) {
    const int32_t *indices = read_only(object + BL_SPATIAL_INDICES);
    const float *values = bl_dual(read_only(object + resource), writable(object + resource + 1));
    return bl_walk_vector_at(values + 3 * indices[corner]);
}

/* --- Triangles --- */

typedef struct triangle {
    vector a, b, c;
} triangle;

static inline triangle face_of(uint32_t object, uint32_t resource, int32_t face) {
    return (triangle){corner_of(object, resource, 3 * face), corner_of(object, resource, 3 * face + 1),
                      corner_of(object, resource, 3 * face + 2)};
}

static inline triangle triangle_in(const bl_flat_triangle *row) {
    return (triangle){bl_walk_vector_at(row->corners[0]), bl_walk_vector_at(row->corners[1]),
                      bl_walk_vector_at(row->corners[2])};
}

static inline vector normal_of(triangle t) { return cross(t.b - t.a, t.c - t.a); }
static inline vector blend(triangle t, vector weights) {
    return t.a * weights.x + t.b * weights.y + t.c * weights.z;
}

typedef struct foot {
    vector weights; /* of the corners */
    float distance; /* squared */
} foot;

/* On the edge from the origin, whose ends have the first two weights. */
static inline foot foot_on_edge(vector edge, vector p) {
    float along = dot(p, edge), length = square(edge);
    float s = along <= 0 ? 0 : along >= length ? 1 : along / length;
    return (foot){{1 - s, s, 0}, square(p - edge * s)};
}

static inline foot nearer(foot a, foot b) { return b.distance < a.distance ? b : a; }

/* The nearest point: the projection to the plane if that is inside, and else the nearest on an edge. */
static inline foot foot_on(triangle t, vector p) {
    foot ab = foot_on_edge(t.b - t.a, p - t.a), bc = foot_on_edge(t.c - t.b, p - t.b);
    foot ca = foot_on_edge(t.a - t.c, p - t.c);
    foot edge = nearer(ab, nearer((foot){bc.weights.zxy, bc.distance}, (foot){ca.weights.yzx, ca.distance}));
    vector n = normal_of(t), turned = cross(p - t.a, n);
    float scale = 1 / square(n), v = -dot(turned, t.c - t.a) * scale, w = dot(turned, t.b - t.a) * scale;
    foot plane = {{1 - v - w, v, w}, square(p - t.a - (t.b - t.a) * v - (t.c - t.a) * w)};
    bool inside = (v >= 0) & (w >= 0) & (v + w <= 1);
    return inside ? plane : edge;
}

/* Squared. */
static inline float distance_to_box(vector lower, vector upper, vector p) {
    return square(most(0, most(lower - p, p - upper)));
}

/* --- Tours: walks in a fixed order, which need no stack and so can stop and go on --- */

typedef struct tour {
    uint32_t branch; /* the next one to test */
    uint32_t leaf;   /* the link to an item that comes first */
} tour;

static inline tour tour_begin(uint32_t object) {
    return (tour){is_there(object) ? 0 : BL_FLAT_NOTHING, BL_FLAT_NOTHING};
}

static inline bool tour_goes_on(tour t) { return (t.branch & t.leaf) != BL_FLAT_NOTHING; }
static inline bool tour_is_at_leaf(tour t) { return t.leaf != BL_FLAT_NOTHING; }
static inline const bl_flat_fork *tour_fork(tour t, const uint32_t *tree) {
    return (const bl_flat_fork *)(tree + (t.branch & ~1U));
}

static inline bl_flat_box tour_box(tour t, const uint32_t *tree) {
    return tour_fork(t, tree)->boxes[t.branch & 1];
}

/* Goes into the branch, or past it. */
static inline void tour_pass(tour *t, const uint32_t *tree, bool enters) {
    const bl_flat_fork *fork = tour_fork(*t, tree);
    uint32_t first = fork->links[0], second = fork->links[1], after = fork->notes[BL_NOTE_AFTER];
    bool is_second = t->branch & 1;
    uint32_t link = !enters ? BL_FLAT_NOTHING : is_second ? second : first;
    bool forks = (link & BL_FLAT_KIND_MASK) == BL_FLAT_FORK;
    *t = (tour){forks ? link : is_second ? after : t->branch + 1, forks ? BL_FLAT_NOTHING : link};
}

static inline bl_flat_triangle tour_take_triangle(tour *t, const uint32_t *tree) {
    bl_flat_triangle row = *(const bl_flat_triangle *)(tree + (t->leaf - BL_FLAT_TRIANGLE));
    t->leaf = row.next;
    return row;
}

/* Rays are traced only among triangles. */
static inline bl_walk_vector bl_walk_meet_other(uint32_t shape, uint32_t primitive, bl_walk_ray ray) {
    (void)shape, (void)primitive, (void)ray;
    return -1;
}
