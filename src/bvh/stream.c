/* Traces a stream of unrelated rays. Many are in flight, and each takes one step in turn, without
 * branches: while one waits for memory or for its own last result, the processor works on the others. */
#define LANES 8
#include "bvh/intersect.h"

#include <math.h>

/* Besides links, a stack holds BL_BVH_NOTHING at its bottom, and this under the links of a group. */
enum { LEAVE_GROUP = BL_BVH_NOTHING + 1, UNUSED };

enum { FEWEST_CANDIDATES = 32 }; /* rays at the caller's boxes wait for so many, while others can move */

typedef struct stream {
    const bl_bvh *bvh;
    bl_bvh_query query;
    uint32_t block; /* of BL_BVH_FLIGHT rays: the next to be opened */
    uint64_t fresh; /* the rays of the block before it that have yet to start */
} stream;

typedef bl_bvh_scratch flight;

INLINE uint64_t rays_at(const flight *f, uint8_t kind) {
    typedef VECTOR(uint8_t, BL_BVH_FLIGHT) kinds;
    return BITS(LOAD(kinds, f->kinds) == kind);
}

/* Sends a ray to the newest link on its stack, and starts fetching the record there. */
INLINE void pop(flight *f, size_t slot) {
    uint32_t link = *--f->top[slot];
    const char *record = (const char *)(f->words[slot] + (link & ~(uint32_t)BL_BVH_KIND_MASK));
    f->at[slot] = record;
    f->kinds[slot] = (uint8_t)bl_bvh_kind_of(link);
    UNROLLED(line, 5) __builtin_prefetch(record + 64 * line);
}

/* Drops the links whose boxes begin beyond a ray's new limit, so that `pop` never has to look. */
INLINE void cull(flight *f, size_t slot) {
    const ints lanes = {0, 1, 2, 3, 4, 5, 6, 7};
    uint32_t *kept = f->bottom[slot], *next = kept, *top = f->top[slot];
    do {
        floats far = lanes < (int32_t)(top - next) ? (floats)f->limit[slot] : (floats)-1;
        kept = push(kept, LOAD(uint8, next), LOAD(floats, next + BL_BVH_NEARS), far);
    } while ((next += LANES) < top);
    f->top[slot] = kept;
}

INLINE void visit_node(flight *f, size_t slot, bool any) {
    const bl_bvh_node *node = f->at[slot];
    const char *planes = f->at[slot];
    span s = {0, f->limit[slot]};
    UNROLLED(axis, 3) {
        size_t entry = f->entry[axis][slot];
        s = clip(s, LOAD(floats, planes + entry), LOAD(floats, planes + (entry ^ sizeof(floats))),
                 f->slope[axis][slot], f->intercept[axis][slot]);
    }
    uint8 links = LOAD(uint8, node->links);
    floats near = s.near * BL_BVH_NEAR_SLACK;
    f->top[slot] = any ? push_links(f->top[slot], links, near, s.far)
                       : push_in_order(f->top[slot], links, near, s.far, node->orders[f->octant[slot]]);
}

INLINE hits test_triangles(const flight *f, size_t slot) {
    floats corners[3][3], from[3];
    UNROLLED(axis, 3) {
        const char *coordinates = (const char *)f->at[slot] + f->corners[axis][slot];
        UNROLLED(k, 3) corners[axis][k] = LOAD(floats, coordinates + k * sizeof(floats));
        from[axis] = f->from[axis][slot];
    }
    crossing c = cross(corners, from, (floats[]){f->shear[0][slot], f->shear[1][slot]});
    return locate(&c, f->shear[2][slot], f->limit[slot]);
}

INLINE void accept(const stream *s, flight *f, size_t slot, bl_bvh_box what, const float tuv[3], bool any) {
    uint32_t id = f->tree[slot]->members[what.shape].id;
    if (any) {
        s->query.hits[BL_HIT_SHAPE * s->query.stride + f->index[slot]] = id;
        f->top[slot] = f->bottom[slot] + 1;
        return;
    }
    write_hit(&s->query, f->index[slot],
              (uint32_t[]){id, what.primitive, word_of(tuv[0]), word_of(tuv[1]), word_of(tuv[2]),
                           f->instance[slot]});
    f->limit[slot] = tuv[0];
    cull(f, slot);
}

/* Whether a ray hits cannot be predicted, so those that do are dealt with in a loop of their own. */
INLINE void visit_triangles(const stream *s, flight *f, uint64_t set, bool any) {
    _Alignas(floats) float found[BL_BVH_FLIGHT][3][LANES];
    uint64_t lucky = 0;
    EACH(slot, set) {
        hits h = test_triangles(f, slot);
        STORE(floats, found[slot][0], h.found ? h.t : (floats)INFINITY);
        if (!any) STORE(floats, found[slot][1], h.u), STORE(floats, found[slot][2], h.v);
        lucky |= (uint64_t)(BITS(h.found) != 0) << slot;
    }
    EACH(slot, lucky) {
        const bl_bvh_triangles *leaf = f->at[slot];
        floats t = LOAD(floats, found[slot][0]);
        int i = __builtin_ctz(BITS(t == least(t)));
        float tuv[3] = {0};
        if (!any) UNROLLED(k, 3) tuv[k] = found[slot][k][i];
        accept(s, f, slot, (bl_bvh_box){leaf->shape[i], leaf->primitive[i]}, tuv, any);
    }
    EACH(slot, set) pop(f, slot);
}

static void list_candidates(flight *f, uint64_t set) {
    bl_bvh_candidates *c = &f->candidates;
    uint32_t n = 0;
    EACH(slot, set) {
        const bl_bvh_box *box = f->at[slot];
        UNROLLED(axis, 3) {
            c->rays[BL_RAY_ORIGIN + axis][n] = f->origin[axis][slot];
            c->rays[BL_RAY_DIRECTION + axis][n] = f->direction[axis][slot];
        }
        c->rays[BL_RAY_LIMIT][n] = f->limit[slot];
        c->hits[BL_HIT_SHAPE][n] = f->tree[slot]->members[box->shape].id;
        c->hits[BL_HIT_PRIMITIVE][n] = box->primitive;
        c->hits[BL_HIT_INSTANCE][n++] = f->instance[slot];
    }
    c->count = n;
}

static bl_status visit_boxes(const stream *s, flight *f, uint64_t set) {
    if (!s->query.intersect)
        return bl_fail(BL_INVALID, "a ray reached a box, but the query has no `intersect`");
    list_candidates(f, set);
    BL_TRY(s->query.intersect(s->query.user, &f->candidates));
    uint32_t n = 0;
    EACH(slot, set) {
        float tuv[3];
        UNROLLED(k, 3) tuv[k] = LOAD(float, &f->candidates.hits[BL_HIT_T + k][n]);
        if (tuv[0] > 0 && tuv[0] < f->limit[slot])
            accept(s, f, slot, *(const bl_bvh_box *)f->at[slot], tuv, s->query.any);
        pop(f, slot);
        n++;
    }
    return BL_OK;
}

/* Aims the rays in `set`, which have new origins and directions. Their neighbours come out as they were. */
INLINE void aim_rays(flight *f, uint64_t set) {
    uint64_t sound = 0;
    for (uint64_t left = set, i; left; left &= ~((uint64_t)0xff << i)) {
        i = (uint64_t)__builtin_ctzll(left) / LANES * LANES;
        floats origin[3], direction[3];
        UNROLLED(k, 3) origin[k] = LOAD(floats, &f->origin[k][i]);
        UNROLLED(k, 3) direction[k] = LOAD(floats, &f->direction[k][i]);
        course c = aim(origin, direction);
        uint8 octant = 0;
        UNROLLED(k, 3) {
            uint8 back = (uint8)direction[k] >> 31;
            octant |= back << k;
            STORE(uint8, &f->entry[k][i], (2 * k + back) * (uint32_t)sizeof(floats));
            STORE(ints, &f->corners[k][i], c.axes[k] * (int32_t)sizeof(floats[3]));
            STORE(floats, &f->slope[k][i], c.slope[k]);
            STORE(floats, &f->intercept[k][i], c.intercept[k]);
            STORE(floats, &f->from[k][i], c.from[k]);
            STORE(floats, &f->shear[k][i], c.shear[k]);
        }
        STORE(uint8, &f->octant[i], octant);
        sound |= (uint64_t)BITS(c.sound) << i;
    }
    EACH(slot, set & ~sound) pop(f, slot); /* skips the root */
}

/* Sends a ray to the root of a tree, with a mark on its stack for when it is through. */
INLINE void descend(flight *f, size_t slot, uint32_t *top, uint32_t mark) {
    top[0] = mark;
    top[BL_BVH_NEARS] = 0;
    f->top[slot] = top + 1;
    f->at[slot] = f->words[slot];
    f->kinds[slot] = BL_BVH_NODE;
}

INLINE void place_in_world(const stream *s, flight *f, size_t slot) {
    const float *ray = s->query.rays + f->index[slot];
    UNROLLED(axis, 3) {
        f->origin[axis][slot] = ray[(BL_RAY_ORIGIN + axis) * s->query.stride];
        f->direction[axis][slot] = ray[(BL_RAY_DIRECTION + axis) * s->query.stride];
    }
    f->tree[slot] = s->bvh;
    f->words[slot] = s->bvh->words;
    f->instance[slot] = (uint32_t)BL_BVH_MISS;
}

/* The direction is not normalised, so t means the same in both spaces. */
INLINE void enter_group(const stream *s, flight *f, size_t slot) {
    const bl_bvh_instance *instance = f->at[slot];
    const bl_bvh_member *member = &s->bvh->members[instance->shape];
    const float(*m)[4] = instance->to_group;
    float4 origin = {m[0][3], m[1][3], m[2][3], 0}, direction = 0;
    UNROLLED(c, 3) {
        float4 column = {m[0][c], m[1][c], m[2][c], 0};
        origin += column * f->origin[c][slot];
        direction += column * f->direction[c][slot];
    }
    UNROLLED(axis, 3) f->origin[axis][slot] = origin[axis], f->direction[axis][slot] = direction[axis];
    f->tree[slot] = member->group;
    f->words[slot] = member->group->words;
    f->instance[slot] = member->id;
    descend(f, slot, f->top[slot], LEAVE_GROUP);
}

/* Returns the rays that have changed space. */
static uint64_t cross_instances(const stream *s, flight *f) {
    uint64_t leaving = rays_at(f, LEAVE_GROUP);
    EACH(slot, leaving) place_in_world(s, f, slot), pop(f, slot);
    uint64_t entering = rays_at(f, BL_BVH_INSTANCE);
    EACH(slot, entering) enter_group(s, f, slot);
    return leaving | entering;
}

/* Whether a block's rays all pass the box around the tree by, as a camera's do around a lone object. Most
 * other blocks are told by their first vector. */
INLINE bool all_pass_by(const stream *s, size_t first) {
    const bl_bvh_node *root = bl_bvh_follow(s->bvh, 0);
    float lower[3], upper[3];
    UNROLLED(k, 3) lower[k] = least(LOAD(floats, root->planes[k][0]));
    UNROLLED(k, 3) upper[k] = most(LOAD(floats, root->planes[k][1]));
    for (size_t i = first; i < first + BL_BVH_FLIGHT; i += LANES) {
        floats ray[BL_RAY_COLUMNS];
        UNROLLED(c, BL_RAY_COLUMNS) ray[c] = load_column(&s->query, c, i);
        course c = aim(ray + BL_RAY_ORIGIN, ray + BL_RAY_DIRECTION);
        span in = {0, ray[BL_RAY_LIMIT]};
        UNROLLED(k, 3) {
            ints back = c.slope[k] < 0;
            floats low = lower[k], high = upper[k];
            in = clip(in, back ? high : low, back ? low : high, c.slope[k], c.intercept[k]);
        }
        if (BITS(c.sound & (in.near * BL_BVH_NEAR_SLACK <= in.far))) return false;
    }
    return true;
}

/* Finds more rays to start, a block at a time. Those with no positive limit are never looked at again. */
INLINE bool find_fresh(stream *s, flight *f) {
    const bl_bvh_query *query = &s->query;
    while (!s->fresh) {
        size_t first = (size_t)s->block * BL_BVH_FLIGHT;
        if (first >= query->count) return false;
        s->block++;
        for (size_t i = 0; i < BL_BVH_FLIGHT; i += LANES)
            s->fresh |= (uint64_t)BITS(load_column(query, BL_RAY_LIMIT, first + i) > 0) << i;
        if (s->fresh && query->coherent && !query->any &&
            (all_pass_by(s, first) ||
             FOR_THIS_ISA(bl_bvh_packet)(s->bvh, query, (uint32_t)first, s->fresh, f->stacks)))
            s->fresh = 0;
    }
    return true;
}

/* Fills the free slots while there are rays, and returns those that it has filled. */
INLINE uint64_t start_rays(stream *s, flight *f) {
    uint64_t started = 0;
    EACH(slot, rays_at(f, BL_BVH_NOTHING)) {
        if (!find_fresh(s, f)) break;
        started |= (uint64_t)1 << slot;
        uint32_t index = (s->block - 1) * BL_BVH_FLIGHT + (uint32_t)__builtin_ctzll(s->fresh);
        s->fresh &= s->fresh - 1;
        f->index[slot] = index;
        f->limit[slot] = s->query.rays[BL_RAY_LIMIT * s->query.stride + index];
        place_in_world(s, f, slot);
        descend(f, slot, f->bottom[slot], BL_BVH_NOTHING);
    }
    return started;
}

/* Stacks lie as close as the tree allows, to share pages. An odd count of cache lines spreads them over
 * the cache's sets. The first is for packets. Returns the slots that have one. */
static uint64_t share_stacks(const bl_bvh *bvh, flight *f) {
    size_t need = bvh->stack_need + bvh->group_stack_need + 2 + LANES, room = ((need + 15) / 16 | 1) * 16;
    size_t slots = BL_MIN(BL_BVH_FLIGHT, BL_BVH_STACK_ROOM / room - 1);
    memset(f->kinds, UNUSED, BL_BVH_FLIGHT);
    memset(f->kinds, BL_BVH_NOTHING, slots);
    for (size_t slot = 0; slot < slots; slot++) f->bottom[slot] = f->stacks + (slot + 1) * room;
    return rays_at(f, BL_BVH_NOTHING);
}

INLINE bl_status run(stream *s, flight *f, bool any) {
    uint64_t slots = share_stacks(s->bvh, f);
    for (;;) {
        uint64_t moved = s->bvh->has_instances ? cross_instances(s, f) : 0;
        moved |= start_rays(s, f);
        uint64_t busy = slots & ~rays_at(f, BL_BVH_NOTHING);
        if (!busy) return BL_OK;
        aim_rays(f, moved);
        /* Two loops, because one long chain from box to prefetch leaves less for the processor to overlap. */
        uint64_t at_nodes = rays_at(f, BL_BVH_NODE);
        EACH(slot, at_nodes) visit_node(f, slot, any);
        EACH(slot, at_nodes) pop(f, slot);
        visit_triangles(s, f, rays_at(f, BL_BVH_TRIANGLES), any);
        uint64_t boxed = rays_at(f, BL_BVH_BOX);
        if (boxed == busy || __builtin_popcountll(boxed) >= FEWEST_CANDIDATES)
            BL_TRY(visit_boxes(s, f, boxed));
    }
}

bl_status FOR_THIS_ISA(bl_bvh_trace)(const bl_bvh *bvh, const bl_bvh_query *query, bl_bvh_scratch *scratch) {
    stream s = {.bvh = bvh, .query = *query};
    if (query->count == 0) return BL_OK;
    memset(query->hits + BL_HIT_SHAPE * query->stride, BL_BVH_MISS, query->count * sizeof(uint32_t));
    return query->any ? run(&s, scratch, true) : run(&s, scratch, false);
}
