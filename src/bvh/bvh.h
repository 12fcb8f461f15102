/* Ray queries on the CPU, through a two-level bounding volume hierarchy. */
#pragma once

#include "base/pool.h"

typedef struct bl_bvh bl_bvh;

enum { BL_BVH_MISS = -1 }; /* the `shape` of a ray that hit nothing */

/* One shape: triangles, or boxes around primitives that the caller intersects, or an instance. */
typedef struct bl_bvh_shape {
    uint32_t id;            /* what hits report as `shape` */
    uint32_t count;         /* of triangles or boxes */
    const float *positions; /* triangles: x, y, z for each vertex */
    const uint32_t *faces;  /* triangles: three vertex numbers each, all below vertex_count */
    uint32_t vertex_count;
    const float *boxes;   /* the caller's primitives: lower x, y, z, then upper x, y, z */
    const bl_bvh *group;  /* an instance: a tree without instances, which must outlive this one */
    float to_world[3][4]; /* an instance's placement */
} bl_bvh_shape;

/* Copies what it needs. The tree is the same at any thread count. `isa` names the widest instructions
 * to use: "avx512", "avx2", or anything else for the portable code. */
bl_status bl_bvh_build(bl_bvh **out, const bl_bvh_shape *shapes, size_t count, const char *isa,
                       bl_pool *pool);
/* Updates the tree for the same shapes at new positions, keeping its structure. */
bl_status bl_bvh_refit(bl_bvh *bvh, const bl_bvh_shape *shapes, size_t count, bl_pool *pool);
/* Whether refits have made it so much worse than it was built that a new tree is worth its price. */
bool bl_bvh_is_worn(const bl_bvh *bvh);
bl_status bl_bvh_copy(bl_bvh **out, const bl_bvh *bvh);
void bl_bvh_free(bl_bvh *bvh);

/* Rays and hits lie in columns of 32-bit words: column c of ray i is words[c * stride + i]. */
enum {
    BL_RAY_ORIGIN = 0,    /* three floats */
    BL_RAY_DIRECTION = 3, /* three floats, not necessarily of unit length */
    BL_RAY_LIMIT = 6,     /* hits count for 0 < t < limit; a ray with limit <= 0 or a NaN anywhere misses */
    BL_RAY_COLUMNS = 7,
};

enum {
    BL_HIT_SHAPE, /* BL_BVH_MISS leaves the other columns undefined */
    BL_HIT_PRIMITIVE,
    BL_HIT_T,
    BL_HIT_U,        /* the weight of a triangle's second vertex */
    BL_HIT_V,        /* and of its third */
    BL_HIT_INSTANCE, /* the instance's id, or BL_BVH_MISS if there is none */
    BL_HIT_COLUMNS,
};

enum { BL_BVH_BATCH = 64 };

/* Rays that reached one of the caller's boxes, in that shape's space, with limits cut to the nearest hit
 * so far. `hits` arrives with shape and primitive. The callee sets t, u and v, with t infinite for a miss. */
typedef struct bl_bvh_candidates {
    uint32_t count;
    _Alignas(64) float rays[BL_RAY_COLUMNS][BL_BVH_BATCH];
    _Alignas(64) uint32_t hits[BL_HIT_COLUMNS][BL_BVH_BATCH];
} bl_bvh_candidates;

typedef struct bl_bvh_query {
    const float *rays;
    uint32_t *hits;
    size_t stride;
    uint32_t count;
    bool any;      /* only whether something is hit: writes just the shape column, with any shape hit */
    bool coherent; /* neighbouring rays are alike, as a camera's are */
    bl_status (*intersect)(void *user, bl_bvh_candidates *candidates);
    void *user;
} bl_bvh_query;

/* One thread's working memory for queries on any tree. */
typedef struct bl_bvh_scratch bl_bvh_scratch;
bl_status bl_bvh_scratch_new(bl_bvh_scratch **out);
void bl_bvh_scratch_free(bl_bvh_scratch *scratch);

/* Runs on the calling thread and allocates nothing. Triangles that share an edge leave no gap.
 * Fails only as `intersect` does. */
bl_status bl_bvh_trace(const bl_bvh *bvh, const bl_bvh_query *query, bl_bvh_scratch *scratch);
