/* Scenes and rays for the tests of the BVH, and the judge: brute force in double precision. */
#pragma once

#include "bvh/bvh.h"
#include "support/harness.h"

#define MISS ((uint32_t)BL_BVH_MISS)

/* A processor that lacks one of these runs the next best. */
#define EACH_ISA(isa) \
    for (const char *const *isa = (const char *[]){"avx512", "avx2", "portable", 0}; *isa; isa++)

/* Shapes and their tree. A shape's id is `first_id` plus its place. Boxes hold balls. */
typedef struct world {
    bl_bvh_shape shapes[40];
    size_t count;
    uint32_t first_id;
    const struct world *group; /* the one that its instances show */
    bl_bvh *bvh;
    uint64_t seed;
} world;

/* Each returns the new shape's positions or boxes. Random shapes lie about the cube [-1, 1]³. */
float *add_triangles(world *w, uint32_t count, double size);
float *add_closed_mesh(world *w, uint32_t rings, double radius, double centre);
float *add_balls(world *w, uint32_t count, double radius);
void add_instance(world *w, const world *group);

void build(world *w, const char *isa);
void clear(world *w);

enum { STRIDE = 520 };

typedef struct batch {
    uint32_t count;
    float rays[BL_RAY_COLUMNS][STRIDE];
    uint32_t hits[BL_HIT_COLUMNS][STRIDE];
} batch;

void add_ray(batch *b, const float origin[3], const float direction[3], float limit);
/* Rays of any length and limit, some skipped and some with zeros in their direction. */
void add_random_rays(batch *b, uint32_t count, uint64_t *seed);
/* Rays from about one point, `spread` radians apart. */
void add_camera_rays(batch *b, uint32_t count, double spread, uint64_t *seed);

/* Fails unless both walks that kernels use give the answers that the query has. */
void check_walks(const world *w, const bl_bvh_query *query);
/* Also checks that, and that nothing is written but the hits asked for. */
void trace(const world *w, batch *b, bool any, bool coherent);
void check_same_hit(const batch *a, uint32_t i, const batch *b, uint32_t k);
/* Traces in every mode, fails on any disagreement with brute force, and returns the number of hits. */
uint32_t judge(const world *w, batch *b);
