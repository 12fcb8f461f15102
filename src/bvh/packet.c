/* Traces similar rays as a packet: nodes are tested once for all of them, by interval arithmetic.
 * Rays of one octant meet leaves in one order, and each tests a leaf's box for itself, so it finds
 * exactly the hit that it would alone. A packet that does not pay is left to the stream. */
#define LANES NATIVE_LANES
#include "bvh/intersect.h"

#include <math.h>

enum {
    PACKET_RAYS = 64,
    BUNDLES = PACKET_RAYS / LANES,
    MOST_STEPS = 4 * PACKET_RAYS, /* by then single rays would have been faster */
};

/* One vector of rays, as in bl_bvh_ray. Lanes without a ray have a negative limit. */
typedef struct bundle {
    floats slope[3], intercept[3], from[3], shear[3];
    floats limit, u, v;
    ints triangle; /* the offset of its leaf plus its place there, or 0 */
} bundle;

typedef struct packet {
    bundle bundles[BUNDLES];
    uint32_t octant, axes[3];
    /* No ray meets a plane sooner than (p - origin[0]) × slope[0], or later than the same with [1]. */
    float origin[3][2], slope[3][2];
} packet;

INLINE float most(floats values) { return __builtin_reduce_max(values); }
INLINE float least(floats values) { return __builtin_reduce_min(values); }

/* The least and greatest of the values so far. */
typedef struct range {
    floats low, high;
} range;

INLINE void widen(range *r, floats values, ints live) {
    r->low = live ? LESSER(r->low, values) : r->low;
    r->high = live ? GREATER(r->high, values) : r->high;
}

/* The margins exceed the rounding errors of a single ray's box test. */
INLINE bool bound_axis(packet *p, int axis, range origins, range slopes) {
    float low = least(origins.low), high = most(origins.high), margin = 0x1p-21F * BL_MAX(-low, high);
    float slope[2] = {least(slopes.low), most(slopes.high)};
    bool back = slope[0] < 0;
    p->octant |= (uint32_t)back << axis;
    p->origin[axis][back] = high + margin;
    p->origin[axis][!back] = low - margin;
    p->slope[axis][0] = slope[back] * NEAR_SLACK * NEAR_SLACK;
    p->slope[axis][1] = slope[!back] / NEAR_SLACK;
    return back == (slope[1] < 0);
}

/* False unless there are rays, and all share an octant and a longest axis. */
static bool gather(packet *p, const bl_bvh_query *query, size_t first) {
    const range none = {INFINITY, -INFINITY};
    range origins[3] = {none, none, none}, slopes[3] = {none, none, none};
    uint32_t longest = 0; /* a bit for each axis that is some ray's longest */
    for (size_t i = 0; i < BUNDLES; i++) {
        bundle *b = &p->bundles[i];
        floats o[3], d[3], size[3], limit = load_column(query, BL_RAY_LIMIT, first + i * LANES);
        ints live = limit > 0;
        for (int axis = 0; axis < 3; axis++) {
            o[axis] = load_column(query, BL_RAY_ORIGIN + axis, first + i * LANES);
            d[axis] = load_column(query, BL_RAY_DIRECTION + axis, first + i * LANES);
            size[axis] = ABS(d[axis]);
            live &= (ABS(o[axis]) <= BL_BVH_RANGE) & (size[axis] <= BL_BVH_RANGE);
            b->slope[axis] = SLOPE(d[axis]);
            b->intercept[axis] = -o[axis] * b->slope[axis];
        }
        live &= GREATER(GREATER(size[0], size[1]), size[2]) >= 1 / BL_BVH_RANGE;
        ints z = size[2] > GREATER(size[0], size[1]), y = ~z & (size[1] > size[0]);
        longest |= (BITS(live & ~y & ~z) != 0) | (BITS(live & y) != 0) << 1 | (BITS(live & z) != 0) << 2;
        if (longest & (longest - 1)) return false;
        for (uint32_t k = 0; k < 3; k++) p->axes[k] = (longest / 2 + 1 + k) % 3;
        for (int k = 0; k < 3; k++) {
            widen(&origins[k], o[k], live);
            widen(&slopes[k], b->slope[k], live);
            b->from[k] = o[p->axes[k]];
            b->shear[k] = k < 2 ? d[p->axes[k]] * b->slope[p->axes[2]] : b->slope[p->axes[2]];
        }
        b->limit = live ? limit : (floats)-1;
        b->triangle = 0;
        b->u = b->v = 0;
    }
    p->octant = 0;
    for (int axis = 0; axis < 3; axis++)
        if (!longest || !bound_axis(p, axis, origins[axis], slopes[axis])) return false;
    return true;
}

/* Pushes the offset of the node plus the place of each child that some ray may reach. */
INLINE uint32_t *visit_node(const packet *p, const bl_bvh_node *node, uint32_t link, float limit,
                            uint32_t *top) {
    float8 near = 0, far = limit;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t back = p->octant >> axis & 1;
        float8 entry = (LOAD(float8, node->planes[axis][back]) - p->origin[axis][0]) * p->slope[axis][0];
        float8 exit = (LOAD(float8, node->planes[axis][!back]) - p->origin[axis][1]) * p->slope[axis][1];
        near = GREATER(near, entry);
        far = LESSER(far, exit);
    }
    return push_in_order(top, link + (uint8){0, 1, 2, 3, 4, 5, 6, 7}, near, far, node->orders[p->octant]);
}

INLINE ints reach_child(const packet *p, const bundle *b, const bl_bvh_node *node, uint32_t child) {
    span s = {0, b->limit};
    for (int axis = 0; axis < 3; axis++) {
        uint32_t back = p->octant >> axis & 1;
        s = clip(s, node->planes[axis][back][child], node->planes[axis][!back][child], b->slope[axis],
                 b->intercept[axis]);
    }
    return s.near * NEAR_SLACK <= s.far;
}

INLINE void visit_triangles(const packet *p, bundle *b, ints active, const bl_bvh_triangles *leaf,
                            uint32_t link) {
    for (uint32_t i = 0; i < BL_BVH_WIDTH && leaf->shape[i] != BL_BVH_UNUSED; i++) {
        floats corners[3][3];
        for (int axis = 0; axis < 3; axis++)
            for (int k = 0; k < 3; k++) corners[axis][k] = leaf->vertices[p->axes[axis]][k][i];
        crossing c = cross(corners, b->from, b->shear);
        if (!BITS(active & is_inside(&c))) continue;
        hits h = locate(&c, b->shear[2], b->limit);
        ints found = active & h.found;
        b->limit = found ? h.t : b->limit;
        b->u = found ? h.u : b->u;
        b->v = found ? h.v : b->v;
        b->triangle = found ? (ints)(int32_t)(link - BL_BVH_TRIANGLES + i) : b->triangle;
    }
}

INLINE float farthest_limit(const packet *p) {
    floats limit = 0;
    for (int i = 0; i < BUNDLES; i++) limit = GREATER(limit, p->bundles[i].limit);
    return most(limit);
}

/* False if the packet spreads too far, or reaches anything but triangles. */
static bool walk(packet *p, const bl_bvh *bvh, uint32_t *stack) {
    float limit = farthest_limit(p);
    uint32_t *top = visit_node(p, bl_bvh_follow(bvh, 0), 0, limit, stack);
    for (int steps = 0; top > stack;) {
        uint32_t place = *--top, child = place % BL_BVH_WIDTH;
        if (LOAD(float, top + BL_BVH_NEARS) > limit) continue;
        if (++steps > MOST_STEPS) return false;
        const bl_bvh_node *parent = bl_bvh_follow(bvh, place);
        uint32_t link = parent->links[child];
        if (bl_bvh_kind_of(link) == BL_BVH_NODE) {
            top = visit_node(p, bl_bvh_follow(bvh, link), link, limit, top);
            continue;
        }
        for (bundle *b = p->bundles; b < p->bundles + BUNDLES; b++) {
            ints active = reach_child(p, b, parent, child);
            if (!BITS(active)) continue;
            if (bl_bvh_kind_of(link) != BL_BVH_TRIANGLES) return false;
            visit_triangles(p, b, active, bl_bvh_follow(bvh, link), link);
        }
        limit = farthest_limit(p);
    }
    return true;
}

static void report(const packet *p, const bl_bvh *bvh, const bl_bvh_query *query, uint32_t first) {
    for (uint32_t i = 0; i < PACKET_RAYS; i++) {
        const bundle *b = &p->bundles[i / LANES];
        uint32_t lane = i % LANES, triangle = (uint32_t)b->triangle[lane], k = triangle % BL_BVH_WIDTH;
        if (!triangle) continue;
        const bl_bvh_triangles *leaf = bl_bvh_follow(bvh, triangle);
        write_hit(query, first + i,
                  (uint32_t[]){bvh->members[leaf->shape[k]].id, leaf->primitive[k], word_of(b->limit[lane]),
                               word_of(b->u[lane]), word_of(b->v[lane]), (uint32_t)BL_BVH_MISS});
    }
}

uint64_t FOR_THIS_ISA(bl_bvh_packets)(const bl_bvh *bvh, const bl_bvh_query *query, uint32_t first,
                                      uint32_t *stack) {
    uint64_t settled = 0;
    for (uint32_t i = 0; i < BL_BVH_FLIGHT; i += PACKET_RAYS) {
        packet p;
        if (!gather(&p, query, first + i) || !walk(&p, bvh, stack)) continue;
        report(&p, bvh, query, first + i);
        settled |= UINT64_MAX >> (64 - PACKET_RAYS) << i;
    }
    return settled;
}
