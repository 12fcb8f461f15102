/* Traces a stream of unrelated rays. Many are in flight, and each takes one step in turn, without
 * branches: while one waits for memory or for its own last result, the processor works on the others. */
#define LANES 8
#include "bvh/intersect.h"

#include <math.h>

/* Besides links, a stack holds BL_BVH_NOTHING at its bottom, and this under the links of a group. */
enum { LEAVE_GROUP = BL_BVH_NOTHING + 1, IDLE };

enum { FEWEST_CANDIDATES = 32 }; /* rays at the caller's boxes wait for so many, while others can move */

typedef struct stream {
    const bl_bvh *bvh;
    bl_bvh_query query;
    bl_bvh_scratch *scratch;
    uint32_t block; /* of BL_BVH_FLIGHT rays: the next to be opened */
    uint64_t fresh; /* the rays of the block before it that have yet to start */
} stream;

#define EACH(slot, set) \
    for (uint64_t rest = (set), slot; rest && (slot = (uint64_t)__builtin_ctzll(rest), true); \
         rest &= rest - 1)

INLINE uint64_t rays_at(const bl_bvh_scratch *scratch, uint8_t kind) {
    typedef VECTOR(uint8_t, BL_BVH_FLIGHT) kinds;
    return BITS(LOAD(kinds, scratch->kinds) == kind);
}

/* False if the ray is one that misses everything. */
INLINE bool aim(bl_bvh_ray *ray, float4 origin, float4 direction) {
    float4 size = ABS(direction), slope = SLOPE(direction), intercept = -origin * slope;
    uint32_t octant = BITS((int4)direction < 0) & 7;
    uint32_t z = size.z > BL_MAX(size.x, size.y) ? 2 : size.y > size.x, x = 9 >> 2 * z & 3, y = 3 - x - z;
    ray->origin = origin;
    ray->direction = direction;
    memcpy(ray->slope, &slope, sizeof ray->slope);
    memcpy(ray->intercept, &intercept, sizeof ray->intercept);
    ray->octant = octant;
    uint32_t entry = 0x804000 + (octant * 0x4081 & 0x10101) * 32;
    STORE(uint32_t, ray->entry, entry);
    STORE(uint32_t, ray->exit, entry ^ 0x202020);
    const float *o = (const float *)&ray->origin, *d = (const float *)&ray->direction;
    uint32_t axes[3] = {x, y, z};
    for (int i = 0; i < 3; i++) {
        ray->axes[i] = (uint8_t)(axes[i] * 96);
        ray->from[i] = o[axes[i]];
        ray->shear[i] = i < 2 ? d[axes[i]] * ray->slope[z] : ray->slope[z];
    }
    return (BITS((ABS(origin) <= BL_BVH_RANGE) & (size <= BL_BVH_RANGE)) == 15) &
           (BITS(size >= 1 / BL_BVH_RANGE) != 0);
}

INLINE float4 read_vector(const bl_bvh_query *query, int column, uint32_t index) {
    const float *x = query->rays + column * query->stride + index;
    return (float4){x[0], x[query->stride], x[2 * query->stride], 0};
}

INLINE bool aim_in_world(const stream *s, bl_bvh_ray *ray) {
    ray->tree = s->bvh;
    ray->words = s->bvh->words;
    ray->instance = (uint32_t)BL_BVH_MISS;
    return aim(ray, read_vector(&s->query, BL_RAY_ORIGIN, ray->index),
               read_vector(&s->query, BL_RAY_DIRECTION, ray->index));
}

/* Sends a ray to the link under `top`, and starts fetching the record there. */
INLINE void pop(bl_bvh_scratch *scratch, size_t slot, uint32_t *top) {
    bl_bvh_ray *ray = &scratch->rays[slot];
    uint32_t link = *--top;
    const char *record = (const char *)(ray->words + (link & ~(uint32_t)BL_BVH_KIND_MASK));
    ray->top = top;
    ray->at = record;
    scratch->kinds[slot] = (uint8_t)bl_bvh_kind_of(link);
    for (size_t line = 0; line < 5; line++) __builtin_prefetch(record + 64 * line);
}

/* Drops the links whose boxes begin beyond a ray's new limit, so that `pop` never has to look. */
INLINE uint32_t *cull(const bl_bvh_ray *ray) {
    const ints lanes = {0, 1, 2, 3, 4, 5, 6, 7};
    uint32_t *kept = ray->bottom, *next = ray->bottom;
    do {
        floats far = lanes < (int32_t)(ray->top - next) ? (floats)ray->limit : (floats)-1;
        kept = push(kept, LOAD(uint8, next), LOAD(floats, next + BL_BVH_NEARS), far);
    } while ((next += LANES) < ray->top);
    return kept;
}

INLINE void visit_node(bl_bvh_scratch *scratch, size_t slot, bool any) {
    bl_bvh_ray *ray = &scratch->rays[slot];
    const bl_bvh_node *node = ray->at;
    const char *planes = ray->at;
    span s = {0, ray->limit};
    for (int axis = 0; axis < 3; axis++)
        s = clip(s, LOAD(floats, planes + ray->entry[axis]), LOAD(floats, planes + ray->exit[axis]),
                 ray->slope[axis], ray->intercept[axis]);
    uint8 links = LOAD(uint8, node->links);
    floats near = s.near * NEAR_SLACK;
    pop(scratch, slot,
        any ? push_links(ray->top, links, near, s.far)
            : push_in_order(ray->top, links, near, s.far, node->orders[ray->octant]));
}

INLINE crossing cross_triangles(const bl_bvh_ray *ray) {
    floats corners[3][3];
    for (int axis = 0; axis < 3; axis++)
        for (int k = 0; k < 3; k++)
            corners[axis][k] = LOAD(floats, (const char *)ray->at + ray->axes[axis] + k * sizeof(floats));
    return cross(corners, (floats[]){ray->from[0], ray->from[1], ray->from[2]},
                 (floats[]){ray->shear[0], ray->shear[1]});
}

INLINE float least(floats values) {
    float4 four = LESSER(values.lo, values.hi);
    four = LESSER(four, four.zwxy);
    return BL_MIN(four.x, four.y);
}

/* Takes a hit, and returns the top of what is left of the stack. */
INLINE uint32_t *accept(const stream *s, bl_bvh_ray *ray, uint32_t shape, uint32_t primitive, float t,
                        float u, float v, bool any) {
    uint32_t id = ray->tree->members[shape].id;
    if (any) {
        s->query.hits[BL_HIT_SHAPE * s->query.stride + ray->index] = id;
        return ray->bottom + 1;
    }
    write_hit(&s->query, ray->index,
              (uint32_t[]){id, primitive, word_of(t), word_of(u), word_of(v), ray->instance});
    ray->limit = t;
    return cull(ray);
}

INLINE void visit_triangles(const stream *s, uint64_t set, bool any) {
    bl_bvh_scratch *scratch = s->scratch;
    hits found[BL_BVH_FLIGHT];
    uint64_t lucky = 0;
    EACH(slot, set) {
        const bl_bvh_ray *ray = &scratch->rays[slot];
        crossing c = cross_triangles(ray);
        hits h = locate(&c, ray->shear[2], ray->limit);
        if (!any) found[slot].u = h.u, found[slot].v = h.v;
        found[slot].t = h.found ? h.t : (floats)INFINITY;
        lucky |= (uint64_t)(BITS(h.found) != 0) << slot;
    }
    EACH(slot, lucky) {
        bl_bvh_ray *ray = &scratch->rays[slot];
        const bl_bvh_triangles *leaf = ray->at;
        const hits *h = &found[slot];
        float t = least(h->t);
        int i = __builtin_ctz(BITS(h->t == t));
        ray->top = accept(s, ray, leaf->shape[i], leaf->primitive[i], t, any ? 0 : ((const float *)&h->u)[i],
                          any ? 0 : ((const float *)&h->v)[i], any);
    }
    EACH(slot, set) pop(scratch, slot, scratch->rays[slot].top);
}

static bl_status visit_boxes(const stream *s, uint64_t set) {
    if (!s->query.intersect)
        return bl_fail(BL_INVALID, "a ray reached a box, but the query has no `intersect`");
    bl_bvh_candidates *c = &s->scratch->candidates;
    uint32_t n = 0;
    EACH(slot, set) {
        const bl_bvh_ray *ray = &s->scratch->rays[slot];
        const bl_bvh_box *box = ray->at;
        for (int axis = 0; axis < 3; axis++) {
            c->rays[BL_RAY_ORIGIN + axis][n] = ray->origin[axis];
            c->rays[BL_RAY_DIRECTION + axis][n] = ray->direction[axis];
        }
        c->rays[BL_RAY_LIMIT][n] = ray->limit;
        c->hits[BL_HIT_SHAPE][n] = ray->tree->members[box->shape].id;
        c->hits[BL_HIT_PRIMITIVE][n] = box->primitive;
        c->hits[BL_HIT_INSTANCE][n++] = ray->instance;
    }
    c->count = n;
    BL_TRY(s->query.intersect(s->query.user, c));
    n = 0;
    EACH(slot, set) {
        bl_bvh_ray *ray = &s->scratch->rays[slot];
        const bl_bvh_box *box = ray->at;
        float t = LOAD(float, &c->hits[BL_HIT_T][n]), u = LOAD(float, &c->hits[BL_HIT_U][n]),
              v = LOAD(float, &c->hits[BL_HIT_V][n++]);
        bool hit = t > 0 && t < ray->limit;
        pop(s->scratch, slot,
            hit ? accept(s, ray, box->shape, box->primitive, t, u, v, s->query.any) : ray->top);
    }
    return BL_OK;
}

/* The direction is not normalised, so t means the same in both spaces. */
static void enter_group(const stream *s, size_t slot) {
    bl_bvh_ray *ray = &s->scratch->rays[slot];
    const bl_bvh_instance *instance = ray->at;
    const bl_bvh_member *member = &s->bvh->members[instance->shape];
    const float(*m)[4] = instance->to_group;
    float4 origin = {m[0][3], m[1][3], m[2][3], 0}, direction = 0;
    for (int c = 0; c < 3; c++) {
        float4 column = {m[0][c], m[1][c], m[2][c], 0};
        origin += column * ray->origin[c];
        direction += column * ray->direction[c];
    }
    ray->tree = member->group;
    ray->words = member->group->words;
    ray->instance = member->id;
    ray->top[0] = LEAVE_GROUP;
    ray->top[BL_BVH_NEARS] = 0;
    ray->top[1] = BL_BVH_NODE; /* the root */
    pop(s->scratch, slot, ray->top + 1 + aim(ray, origin, direction));
}

static void leave_group(const stream *s, size_t slot) {
    bl_bvh_ray *ray = &s->scratch->rays[slot];
    aim_in_world(s, ray);
    pop(s->scratch, slot, ray->top);
}

/* Finds more rays to start, a block at a time. Those with no positive limit are never looked at again. */
INLINE bool find_fresh(stream *s) {
    const bl_bvh_query *query = &s->query;
    while (!s->fresh) {
        size_t first = (size_t)s->block * BL_BVH_FLIGHT;
        if (first >= query->count) return false;
        s->block++;
        for (size_t i = 0; i < BL_BVH_FLIGHT; i += LANES)
            s->fresh |= (uint64_t)BITS(load_column(query, BL_RAY_LIMIT, first + i) > 0) << i;
        if (s->fresh && query->coherent && !query->any)
            s->fresh &= ~FOR_THIS_ISA(bl_bvh_packets)(s->bvh, query, (uint32_t)first, s->scratch->stacks);
    }
    return true;
}

INLINE void start_ray(stream *s, size_t slot) {
    bl_bvh_ray *ray = &s->scratch->rays[slot];
    if (!find_fresh(s)) {
        s->scratch->kinds[slot] = IDLE;
        return;
    }
    ray->index = (s->block - 1) * BL_BVH_FLIGHT + (uint32_t)__builtin_ctzll(s->fresh);
    s->fresh &= s->fresh - 1;
    ray->limit = s->query.rays[BL_RAY_LIMIT * s->query.stride + ray->index];
    ray->at = s->bvh->words;
    ray->top = ray->bottom + 1;
    ray->bottom[0] = BL_BVH_NOTHING;
    ray->bottom[BL_BVH_NEARS] = 0;
    s->scratch->kinds[slot] = aim_in_world(s, ray) ? BL_BVH_NODE : BL_BVH_NOTHING;
}

/* Stacks lie as close as the tree allows, to share pages. An odd count of cache lines spreads them over
 * the cache's sets. The first is for packets. */
static void share_stacks(const bl_bvh *bvh, bl_bvh_scratch *scratch) {
    size_t need = bvh->stack_need + bvh->group_stack_need + 2 + LANES, room = ((need + 15) / 16 | 1) * 16;
    size_t flight = BL_MIN(BL_BVH_FLIGHT, BL_BVH_STACK_ROOM / room - 1);
    memset(scratch->kinds, IDLE, BL_BVH_FLIGHT);
    memset(scratch->kinds, BL_BVH_NOTHING, flight);
    for (size_t slot = 0; slot < flight; slot++)
        scratch->rays[slot].bottom = scratch->stacks + (slot + 1) * room;
}

INLINE bl_status run(stream *s, bool any) {
    bl_bvh_scratch *scratch = s->scratch;
    for (uint64_t busy; (busy = ~rays_at(scratch, IDLE));) {
        EACH(slot, rays_at(scratch, BL_BVH_NOTHING)) start_ray(s, slot);
        EACH(slot, rays_at(scratch, BL_BVH_NODE)) visit_node(scratch, slot, any);
        visit_triangles(s, rays_at(scratch, BL_BVH_TRIANGLES), any);
        EACH(slot, rays_at(scratch, LEAVE_GROUP)) leave_group(s, slot);
        EACH(slot, rays_at(scratch, BL_BVH_INSTANCE)) enter_group(s, slot);
        uint64_t boxed = rays_at(scratch, BL_BVH_BOX);
        if (boxed == busy || __builtin_popcountll(boxed) >= FEWEST_CANDIDATES) BL_TRY(visit_boxes(s, boxed));
    }
    return BL_OK;
}

bl_status FOR_THIS_ISA(bl_bvh_trace)(const bl_bvh *bvh, const bl_bvh_query *query, bl_bvh_scratch *scratch) {
    stream s = {.bvh = bvh, .query = *query, .scratch = scratch};
    for (uint32_t i = 0; i < s.query.count; i++)
        s.query.hits[BL_HIT_SHAPE * s.query.stride + i] = (uint32_t)BL_BVH_MISS;
    share_stacks(bvh, scratch);
    return query->any ? run(&s, true) : run(&s, false);
}
