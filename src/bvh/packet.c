/* Traces similar rays as a packet: nodes are tested once for all of them, by interval arithmetic.
 * Rays of one octant meet leaves in one order, and each tests a leaf's box for itself, so it finds
 * exactly the hit that it would alone. A packet that does not pay is left to the stream. */
#define LANES NATIVE_LANES
#include "bvh/intersect.h"

#include <math.h>

enum {
    BUNDLES = BL_BVH_FLIGHT / LANES,
    MOST_STEPS = 4 * BL_BVH_FLIGHT, /* by then single rays would have been faster */
};

/* One vector of rays. A lane without a ray has a negative limit and the course of another, so that it
 * widens no interval. */
typedef struct bundle {
    course course;
    floats limit, u, v;
    ints triangle; /* the offset of its leaf plus its place there, or 0 */
} bundle;

typedef struct interval {
    float low, high;
} interval;

typedef struct packet {
    bundle bundles[BUNDLES];
    uint32_t octant, axes[3];
    /* No ray meets a plane sooner than (p - origin[0]) × slope[0], or later than the same with [1]. */
    float origin[3][2], slope[3][2];
    interval from[3], shear[2];
} packet;

/* Of one field over all bundles, given that of the first. */
INLINE interval interval_of(const floats *first) {
    floats low = *first, high = low;
    for (size_t i = 1; i < BUNDLES; i++) {
        floats values = LOAD(floats, (const char *)first + i * sizeof(bundle));
        low = LESSER(low, values);
        high = GREATER(high, values);
    }
    return (interval){least(low), most(high)};
}

/* The margins exceed the rounding errors of a single ray's box test. */
INLINE bool bound_axis(packet *p, uint32_t axis, interval origin) {
    interval slope = interval_of(&p->bundles->course.slope[axis]);
    float margin = 0x1p-21F * BL_MAX(-origin.low, origin.high);
    bool back = slope.low < 0;
    p->octant |= (uint32_t)back << axis;
    p->origin[axis][back] = origin.high + margin;
    p->origin[axis][!back] = origin.low - margin;
    p->slope[axis][0] = (back ? slope.high : slope.low) * BL_BVH_NEAR_SLACK * BL_BVH_NEAR_SLACK;
    p->slope[axis][1] = (back ? slope.low : slope.high) / BL_BVH_NEAR_SLACK;
    return back == (slope.high < 0);
}

/* False unless all rays are sound, and share an octant and a longest axis. Ray `model` has a positive limit.
 */
static bool gather(packet *p, const bl_bvh_query *query, size_t first, size_t model) {
    ints alike = -1;
    for (size_t i = 0; i < BUNDLES; i++) {
        bundle *b = &p->bundles[i];
        floats ray[BL_RAY_LIMIT], limit = load_column(query, BL_RAY_LIMIT, first + i * LANES);
        UNROLLED(c, BL_RAY_LIMIT) {
            floats spare = query->rays[c * query->stride + model];
            ray[c] = limit > 0 ? load_column(query, c, first + i * LANES) : spare;
        }
        b->course = aim(ray + BL_RAY_ORIGIN, ray + BL_RAY_DIRECTION);
        b->limit = limit > 0 ? limit : (floats)-1;
        b->triangle = 0;
        b->u = b->v = 0;
        alike &= b->course.sound & (b->course.axes[2] == p->bundles->course.axes[2][0]);
    }
    if (BITS(alike == 0)) return false;
    p->octant = 0;
    for (int k = 0; k < 3; k++) {
        p->axes[k] = (uint32_t)p->bundles->course.axes[k][0];
        p->from[k] = interval_of(&p->bundles->course.from[k]);
        if (k < 2) p->shear[k] = interval_of(&p->bundles->course.shear[k]);
        if (!bound_axis(p, p->axes[k], p->from[k])) return false;
    }
    return true;
}

/* Pushes the offset of the node plus the place of each child that some ray may reach. */
INLINE uint32_t *visit_node(const packet *p, const bl_bvh_node *node, uint32_t link, float limit,
                            uint32_t *top) {
    float8 near = 0, far = limit;
    UNROLLED(axis, 3) {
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
    UNROLLED(axis, 3) {
        uint32_t back = p->octant >> axis & 1;
        s = clip(s, node->planes[axis][back][child], node->planes[axis][!back][child], b->course.slope[axis],
                 b->course.intercept[axis]);
    }
    return s.near * BL_BVH_NEAR_SLACK <= s.far;
}

/* An interval for each triangle of a leaf. */
typedef struct intervals {
    float8 low, high;
} intervals;

INLINE intervals spread(interval a) { return (intervals){a.low, a.high}; }
INLINE intervals minus(intervals a, intervals b) { return (intervals){a.low - b.high, a.high - b.low}; }

INLINE intervals times(intervals a, intervals b) {
    float8 p = a.low * b.low, q = a.low * b.high, r = a.high * b.low, s = a.high * b.high;
    return (intervals){LESSER(LESSER(p, q), LESSER(r, s)), GREATER(GREATER(p, q), GREATER(r, s))};
}

/* The triangles that some ray may be inside. This is `cross` on intervals, operation for operation.
 * Rounding is monotonic, so the intervals hold the very numbers that each ray would compute. */
INLINE uint32_t sift(const packet *p, const bl_bvh_triangles *leaf) {
    intervals x[3], y[3];
    UNROLLED(k, 3) {
        intervals offset[3];
        UNROLLED(axis, 3) {
            float8 corner = LOAD(float8, leaf->vertices[p->axes[axis]][k]);
            offset[axis] = minus((intervals){corner, corner}, spread(p->from[axis]));
        }
        x[k] = minus(offset[0], times(spread(p->shear[0]), offset[2]));
        y[k] = minus(offset[1], times(spread(p->shear[1]), offset[2]));
    }
    uint32_t front = 0xff, back = 0xff;
    UNROLLED(k, 3) {
        int a = (k + 2) % 3, b = (k + 1) % 3;
        intervals weight = minus(times(x[a], y[b]), times(y[a], x[b]));
        front &= BITS(weight.high >= 0);
        back &= BITS(weight.low <= 0);
    }
    return front | back;
}

INLINE void visit_triangle(const packet *p, bundle *b, ints active, const bl_bvh_triangles *leaf,
                           uint32_t triangle) {
    floats corners[3][3];
    UNROLLED(axis, 3) {
        UNROLLED(k, 3) corners[axis][k] = leaf->vertices[p->axes[axis]][k][triangle % BL_BVH_WIDTH];
    }
    crossing c = cross(corners, b->course.from, b->course.shear);
    if (!BITS(active & is_inside(&c))) return;
    hits h = locate(&c, b->course.shear[2], b->limit);
    ints found = active & h.found;
    b->limit = found ? h.t : b->limit;
    b->u = found ? h.u : b->u;
    b->v = found ? h.v : b->v;
    b->triangle = found ? (ints)(int32_t)triangle : b->triangle;
}

/* False if a ray reaches a leaf that holds no triangles. */
INLINE bool visit_leaf(packet *p, const bl_bvh *bvh, const bl_bvh_node *parent, uint32_t child) {
    ints active[BUNDLES];
    uint32_t reached = 0, link = parent->links[child];
    for (int i = 0; i < BUNDLES; i++) {
        active[i] = reach_child(p, &p->bundles[i], parent, child);
        reached |= (uint32_t)(BITS(active[i]) != 0) << i;
    }
    if (!reached) return true;
    if (bl_bvh_kind_of(link) != BL_BVH_TRIANGLES) return false;
    const bl_bvh_triangles *leaf = bl_bvh_follow(bvh, link);
    EACH(place, sift(p, leaf)) {
        uint32_t triangle = link - BL_BVH_TRIANGLES + (uint32_t)place;
        EACH(i, reached) visit_triangle(p, &p->bundles[i], active[i], leaf, triangle);
    }
    return true;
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
        if (!visit_leaf(p, bvh, parent, child)) return false;
        limit = farthest_limit(p);
    }
    return true;
}

static void report(const packet *p, const bl_bvh *bvh, const bl_bvh_query *query, uint32_t first) {
    for (uint32_t i = 0; i < BL_BVH_FLIGHT; i++) {
        const bundle *b = &p->bundles[i / LANES];
        uint32_t lane = i % LANES, triangle = (uint32_t)b->triangle[lane], k = triangle % BL_BVH_WIDTH;
        if (!triangle) continue;
        const bl_bvh_triangles *leaf = bl_bvh_follow(bvh, triangle);
        write_hit(query, first + i,
                  (uint32_t[]){bvh->members[leaf->shape[k]].id, leaf->primitive[k], word_of(b->limit[lane]),
                               word_of(b->u[lane]), word_of(b->v[lane]), (uint32_t)BL_BVH_MISS});
    }
}

bool FOR_THIS_ISA(bl_bvh_packet)(const bl_bvh *bvh, const bl_bvh_query *query, uint32_t first, uint64_t live,
                                 uint32_t *stack) {
    packet p;
    if (!gather(&p, query, first, first + (size_t)__builtin_ctzll(live)) || !walk(&p, bvh, stack))
        return false;
    report(&p, bvh, query, first);
    return true;
}
