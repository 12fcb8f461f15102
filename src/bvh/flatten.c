/* A wide node's children lie in the order of the binary tree that they came from, so cutting that list where
 * the surface area heuristic likes best gives much the same forks again. The build bounds the recursion. */
#include "bvh/flatten.h"

#include "base/memory.h"
#include "bvh/build.h"
#include "bvh/flat.h"

typedef struct subtree {
    uint32_t link;
    uint32_t depth; /* the most links that a ray has waiting within it */
} subtree;

typedef struct flat_group {
    const bl_bvh *tree;
    subtree root;
} flat_group;

typedef struct flattener {
    uint32_t *words;
    size_t count, capacity;
    flat_group *groups;
    size_t group_count, group_capacity;
} flattener;

/* Those of a node that a ray can hit. */
typedef struct child {
    bounds box;
    uint32_t link;
} child;

static uint32_t append(flattener *f, const void *record, size_t size) {
    size_t at = f->count;
    f->count += size / sizeof(uint32_t);
    if (f->count > INT32_MAX / sizeof(uint32_t))
        bl_throw(BL_UNSUPPORTED, "the scene has too many primitives for rays traced from arrays");
    bl_must(BL_RESERVE(f->words, f->capacity, f->count));
    memcpy(f->words + at, record, size);
    return (uint32_t)at;
}

static uint32_t list_children(child *children, const bl_bvh_node *node) {
    uint32_t count = 0;
    for (int i = 0; i < BL_BVH_WIDTH; i++)
        if (!is_empty(child_bounds(node, i)))
            children[count++] = (child){child_bounds(node, i), node->links[i]};
    return count;
}

static bounds bound(const child *children, uint32_t count) {
    bounds box = no_bounds();
    for (uint32_t i = 0; i < count; i++) box = join(box, children[i].box);
    return box;
}

static double cost(const child *children, uint32_t count) {
    bounds box = bound(children, count);
    float4 size = box.upper - box.lower;
    return (double)(size.x * size.y + size.y * size.z + size.z * size.x) * count;
}

static uint32_t best_cut(const child *children, uint32_t count) {
    uint32_t best = count;
    double least = INFINITY;
    for (uint32_t cut = 1; cut < count; cut++) {
        double sum = cost(children, cut) + cost(children + cut, count - cut);
        if (sum < least) least = sum, best = cut;
    }
    return best;
}

static uint32_t add_triangles(flattener *f, const bl_bvh *tree, const bl_bvh_triangles *leaf) {
    uint32_t link = BL_FLAT_NOTHING;
    for (int i = 0; i < BL_BVH_WIDTH && leaf->shape[i] != BL_BVH_UNUSED; i++) {
        bl_flat_triangle row = {.shape = tree->members[leaf->shape[i]].id, leaf->primitive[i], link};
        for (int k = 0; k < 3; k++)
            for (int axis = 0; axis < 3; axis++) row.corners[k][axis] = leaf->vertices[axis][k][i];
        link = append(f, &row, sizeof row) + BL_FLAT_TRIANGLE;
    }
    return link;
}

static uint32_t add_other(flattener *f, const bl_bvh *tree, const bl_bvh_box *leaf) {
    bl_flat_other row = {.shape = tree->members[leaf->shape].id, .primitive = leaf->primitive};
    return append(f, &row, sizeof row) + BL_FLAT_BOX;
}

static subtree add_node(flattener *f, const bl_bvh *tree, uint32_t link);

static subtree add_group(flattener *f, const bl_bvh *tree) {
    for (size_t i = f->group_count; i-- > 0;)
        if (f->groups[i].tree == tree) return f->groups[i].root;
    subtree root = add_node(f, tree, 0);
    bl_must(BL_RESERVE(f->groups, f->group_capacity, f->group_count + 1));
    f->groups[f->group_count++] = (flat_group){tree, root};
    return root;
}

static subtree add_instance(flattener *f, const bl_bvh *tree, const bl_bvh_instance *leaf) {
    const bl_bvh_member *member = &tree->members[leaf->shape];
    subtree group = add_group(f, member->group);
    bl_flat_instance row = {.shape = member->id, .root = group.link};
    memcpy(row.to_group, leaf->to_group, sizeof row.to_group);
    return (subtree){append(f, &row, sizeof row) + BL_FLAT_INSTANCE, group.depth};
}

static subtree add_child(flattener *f, const bl_bvh *tree, uint32_t link) {
    const void *record = bl_bvh_follow(tree, link);
    switch (bl_bvh_kind_of(link)) {
    case BL_BVH_TRIANGLES: return (subtree){add_triangles(f, tree, record), 0};
    case BL_BVH_BOX: return (subtree){add_other(f, tree, record), 0};
    case BL_BVH_INSTANCE: return add_instance(f, tree, record);
    default: return add_node(f, tree, link);
    }
}

static subtree add_fork(flattener *f, const bl_bvh *tree, const child *children, uint32_t count) {
    bl_flat_fork fork = {0};
    uint32_t at = append(f, &fork, sizeof fork), cut = best_cut(children, count), depth = 0;
    for (int side = 0; side < 2; side++) {
        const child *part = side ? children + cut : children;
        uint32_t size = side ? count - cut : cut;
        subtree below = size > 1 ? add_fork(f, tree, part, size)
                        : size   ? add_child(f, tree, part->link)
                                 : (subtree){BL_FLAT_NOTHING, 0};
        bounds box = bound(part, size);
        fork.boxes[side] =
            (bl_flat_box){{box.lower.x, box.lower.y, box.lower.z}, {box.upper.x, box.upper.y, box.upper.z}};
        fork.links[side] = below.link;
        depth = BL_MAX(depth, below.depth + 1);
    }
    memcpy(f->words + at, &fork, sizeof fork);
    return (subtree){at + BL_FLAT_FORK, depth};
}

static subtree add_node(flattener *f, const bl_bvh *tree, uint32_t link) {
    child children[BL_BVH_WIDTH];
    uint32_t count = list_children(children, bl_bvh_follow(tree, link));
    return add_fork(f, tree, children, count);
}

typedef struct job {
    flattener flattener;
    const bl_bvh *tree;
} job;

static void flatten(void *argument) {
    job *j = argument;
    uint32_t depth = add_node(&j->flattener, j->tree, 0).depth;
    if (depth > BL_FLAT_STACK)
        bl_throw(BL_UNSUPPORTED, "the scene's tree is %u deep, and rays traced from arrays can go down %d",
                 depth, BL_FLAT_STACK);
}

bl_status bl_bvh_flatten(uint32_t **words, size_t *count, const bl_bvh *bvh) {
    job j = {.tree = bvh};
    bl_status status = bl_protect(flatten, &j);
    bl_free(j.flattener.groups);
    if (status != BL_OK) bl_free(j.flattener.words);
    *words = status == BL_OK ? j.flattener.words : NULL;
    *count = j.flattener.count;
    return status;
}
