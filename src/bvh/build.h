/* What the steps of a build share. split.c sorts primitives into a binary tree, build.c lays that out
 * eight wide, and refit.c fills in all that depends on positions. */
#pragma once

#include "base/arena.h"
#include "bvh/layout.h"
#include "bvh/vector.h"

#include <math.h>

/* Past the first depth, ranges are halved whatever that costs, which bounds all recursion and stacks. */
enum { BL_BVH_SAH_DEPTH = 48, BL_BVH_MOST_DEPTH = BL_BVH_SAH_DEPTH + 32 };

typedef struct bounds {
    float4 lower, upper;
} bounds;

static inline bounds no_bounds(void) { return (bounds){INFINITY, -INFINITY}; }
static inline bounds join(bounds a, bounds b) {
    return (bounds){LESSER(a.lower, b.lower), GREATER(a.upper, b.upper)};
}

static inline bool is_empty(bounds box) { return box.lower.x > box.upper.x; }

static inline bounds child_bounds(const bl_bvh_node *node, int i) {
    return (bounds){{node->planes[0][0][i], node->planes[1][0][i], node->planes[2][0][i], 0},
                    {node->planes[0][1][i], node->planes[1][1][i], node->planes[2][1][i], 0}};
}

static inline bool in_range(float4 point) { return BITS(ABS(point) <= BL_BVH_RANGE) == 15; }
static inline float4 point_at(const float *xyz) { return (float4){xyz[0], xyz[1], xyz[2], 0}; }

/* Widens a box by more than the box and triangle tests can err at its coordinates. The error that grows
 * with distance is covered by BL_BVH_NEAR_SLACK. */
static inline bounds pad(bounds box) {
    if (is_empty(box)) return box;
    float4 reach = GREATER(ABS(box.lower), ABS(box.upper));
    float margin = BL_BVH_PADDING * BL_MAX(reach.x, BL_MAX(reach.y, reach.z));
    return (bounds){box.lower - margin, box.upper + margin};
}

static inline bounds bound_points(const float4 *points, int count) {
    bounds box = no_bounds();
    for (int i = 0; i < count; i++) {
        if (!in_range(points[i])) return no_bounds();
        box = join(box, (bounds){points[i], points[i]});
    }
    return box;
}

static inline bl_bvh_kind kind_of_shape(const bl_bvh_shape *shape) {
    if (shape->group) return BL_BVH_INSTANCE;
    return shape->boxes ? BL_BVH_BOX : BL_BVH_TRIANGLES;
}

static inline uint32_t primitives_in(const bl_bvh_shape *shape) { return shape->group ? 1 : shape->count; }

/* A primitive's bounds, with the numbers of its shape and itself in their fourth lanes. There they are
 * added to the bits of 1.0: as subnormal floats they would slow down all arithmetic on the vectors. */
typedef bounds bl_bvh_item;

enum { BL_BVH_MOST_ITEMS = 1 << 29, BL_BVH_BITS_OF_ONE = 0x3f800000 };

static inline bl_bvh_item make_item(bounds box, uint32_t shape, uint32_t primitive) {
    box.lower.w = __builtin_bit_cast(float, shape + BL_BVH_BITS_OF_ONE);
    box.upper.w = __builtin_bit_cast(float, primitive + BL_BVH_BITS_OF_ONE);
    return box;
}

static inline uint32_t item_shape(bl_bvh_item item) { return ((int4)item.lower).w - BL_BVH_BITS_OF_ONE; }
static inline uint32_t item_primitive(bl_bvh_item item) { return ((int4)item.upper).w - BL_BVH_BITS_OF_ONE; }

/* A node of the binary tree. A leaf has up to eight triangles, or one primitive of another kind. */
typedef struct bl_bvh_branch {
    struct bl_bvh_branch *halves; /* the lower and the upper along `axis`; NULL in a leaf */
    uint32_t first, count;        /* its items */
    float area;
    uint32_t link; /* where it is laid out, if it becomes a record */
    /* Given i + 1 slots of a wide node: the least total area of the wide nodes that it then needs,
     * and how many slots go to the lower half, or 0 if it stays whole. */
    float cost[BL_BVH_WIDTH - 1];
    uint8_t share[BL_BVH_WIDTH];
    uint8_t axis;
} bl_bvh_branch;

typedef struct bl_bvh_draft {
    const bl_bvh_shape *shapes;
    bl_bvh_item *items;
    bl_bvh_branch root;
    struct bl_bvh_worker {
        _Alignas(64) bl_arena branches;
    } *workers;
} bl_bvh_draft;

/* Reorders the root's items and grows the binary tree over them. */
bl_status bl_bvh_split(bl_bvh_draft *draft, bl_pool *pool);

bl_status bl_bvh_check_shapes(const bl_bvh_shape *shapes, size_t count);
/* Empty if the primitive leaves BL_BVH_RANGE or has a NaN. */
bounds bl_bvh_bound(const bl_bvh_shape *shape, uint32_t primitive);
/* Refits to shapes that are known to be sound. */
bl_status bl_bvh_fill(bl_bvh *bvh, const bl_bvh_shape *shapes, bl_pool *pool);

bl_bvh_trace_fn *bl_bvh_choose_trace(const char *isa);
