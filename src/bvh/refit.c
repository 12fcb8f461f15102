/* Reads shapes: checks them, and fills a tree's vertices, transforms and boxes from them. */
#include "bvh/build.h"

#include <float.h>
#include <stdatomic.h>

enum { NODES_PER_TASK = 64 };

/* Inverts an affine map by cofactors. False if the result is not finite. */
static bool invert(float out[3][4], const float m[3][4]) {
    double adjugate[3][3], determinant = 0;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++)
            adjugate[c][r] = (double)m[(r + 1) % 3][(c + 1) % 3] * m[(r + 2) % 3][(c + 2) % 3] -
                             (double)m[(r + 1) % 3][(c + 2) % 3] * m[(r + 2) % 3][(c + 1) % 3];
    for (int c = 0; c < 3; c++) determinant += m[0][c] * adjugate[c][0];
    for (int r = 0; r < 3; r++) {
        const double *row = adjugate[r];
        for (int c = 0; c < 4; c++) {
            double value = c < 3 ? row[c] : -(row[0] * m[0][3] + row[1] * m[1][3] + row[2] * m[2][3]);
            if (!(fabs(value / determinant) <= FLT_MAX)) return false;
            out[r][c] = (float)(value / determinant);
        }
    }
    return true;
}

static bl_status check_instance(const bl_bvh_shape *shape) {
    float inverse[3][4];
    if (shape->group->has_instances)
        return bl_fail(BL_UNSUPPORTED, "shape %u is an instance of a group that has instances", shape->id);
    if (!invert(inverse, shape->to_world))
        return bl_fail(BL_INVALID, "shape %u is an instance whose transform has no inverse", shape->id);
    return BL_OK;
}

static bl_status check_mesh(const bl_bvh_shape *shape) {
    if (shape->count == 0) return BL_OK;
    if (!shape->positions || !shape->faces)
        return bl_fail(BL_INVALID, "shape %u has neither triangles nor boxes", shape->id);
    uint32_t highest = 0;
    for (size_t i = 0; i < (size_t)3 * shape->count; i++) highest = BL_MAX(highest, shape->faces[i]);
    if (highest >= shape->vertex_count)
        return bl_fail(BL_INVALID, "shape %u uses vertex %u of %u", shape->id, highest, shape->vertex_count);
    return BL_OK;
}

bl_status bl_bvh_check_shapes(const bl_bvh_shape *shapes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (kind_of_shape(&shapes[i]) == BL_BVH_INSTANCE) BL_TRY(check_instance(&shapes[i]));
        if (kind_of_shape(&shapes[i]) == BL_BVH_TRIANGLES) BL_TRY(check_mesh(&shapes[i]));
    }
    return BL_OK;
}

static void set_child_bounds(bl_bvh_node *node, int i, bounds box) {
    for (int axis = 0; axis < 3; axis++) {
        node->planes[axis][0][i] = box.lower[axis];
        node->planes[axis][1][i] = box.upper[axis];
    }
}

INLINE bounds read_triangle(float4 corners[3], const bl_bvh_shape *shape, size_t face) {
    for (int k = 0; k < 3; k++)
        corners[k] = point_at(shape->positions + (size_t)3 * shape->faces[3 * face + k]);
    return bound_points(corners, 3);
}

/* The boxes in the group's root, placed one by one, fit more tightly than their union would. */
static bounds bound_instance(const bl_bvh_shape *shape) {
    const bl_bvh_node *root = bl_bvh_follow(shape->group, 0);
    const float(*m)[4] = shape->to_world;
    float4 ends[2 * BL_BVH_WIDTH];
    int count = 0;
    for (int i = 0; i < BL_BVH_WIDTH; i++) {
        bounds box = child_bounds(root, i);
        if (is_empty(box)) continue;
        float4 lower = {m[0][3], m[1][3], m[2][3], 0}, upper = lower;
        for (int c = 0; c < 3; c++) {
            float4 column = {m[0][c], m[1][c], m[2][c], 0};
            lower += LESSER(column * box.lower[c], column * box.upper[c]);
            upper += GREATER(column * box.lower[c], column * box.upper[c]);
        }
        ends[count++] = lower;
        ends[count++] = upper;
    }
    return bound_points(ends, count);
}

bounds bl_bvh_bound(const bl_bvh_shape *shape, uint32_t primitive) {
    float4 corners[3];
    if (shape->group) return bound_instance(shape);
    if (!shape->boxes) return read_triangle(corners, shape, primitive);
    const float *box = shape->boxes + (size_t)6 * primitive;
    return bound_points((float4[]){point_at(box), point_at(box + 3)}, 2);
}

typedef struct filling {
    bl_bvh *bvh;
    const bl_bvh_shape *shapes;
    atomic_size_t lost; /* primitives that no ray can hit */
} filling;

static bounds fill_triangles(filling *f, bl_bvh_triangles *leaf) {
    bounds all = no_bounds();
    for (int i = 0; i < BL_BVH_WIDTH; i++) {
        float4 corners[3] = {0};
        bool used = leaf->shape[i] != BL_BVH_UNUSED;
        bounds box =
            used ? read_triangle(corners, &f->shapes[leaf->shape[i]], leaf->primitive[i]) : no_bounds();
        if (is_empty(box)) corners[0] = corners[1] = corners[2] = NAN;
        if (is_empty(box) && used) f->lost++;
        for (int axis = 0; axis < 3; axis++)
            for (int k = 0; k < 3; k++) leaf->vertices[axis][k][i] = corners[k][axis];
        all = join(all, box);
    }
    return all;
}

static bounds fill_box(filling *f, const bl_bvh_box *leaf) {
    bounds box = bl_bvh_bound(&f->shapes[leaf->shape], leaf->primitive);
    if (is_empty(box)) f->lost++;
    return box;
}

static bounds node_bounds(const bl_bvh_node *node) {
    bounds all = no_bounds();
    for (int i = 0; i < BL_BVH_WIDTH; i++) all = join(all, child_bounds(node, i));
    return all;
}

static bounds fill_instance(filling *f, bl_bvh_instance *leaf) {
    const bl_bvh_shape *shape = &f->shapes[leaf->shape];
    invert(leaf->to_group, shape->to_world);
    bounds box = bound_instance(shape);
    if (is_empty(box) && !is_empty(node_bounds(bl_bvh_follow(shape->group, 0)))) f->lost++;
    return box;
}

static bounds fill_leaf(filling *f, uint32_t link) {
    void *record = bl_bvh_follow(f->bvh, link);
    switch (bl_bvh_kind_of(link)) {
    case BL_BVH_TRIANGLES: return fill_triangles(f, record);
    case BL_BVH_BOX: return fill_box(f, record);
    case BL_BVH_INSTANCE: return fill_instance(f, record);
    default: return no_bounds();
    }
}

static bl_status fill_leaves(void *user, size_t task, uint32_t worker) {
    (void)worker;
    filling *f = user;
    bl_bvh_node *nodes = bl_bvh_follow(f->bvh, 0);
    size_t end = BL_MIN((task + 1) * NODES_PER_TASK, f->bvh->node_count);
    for (size_t n = task * NODES_PER_TASK; n < end; n++)
        for (int i = 0; i < BL_BVH_WIDTH; i++)
            set_child_bounds(&nodes[n], i, pad(fill_leaf(f, nodes[n].links[i])));
    return BL_OK;
}

static void fill_nodes(bl_bvh *bvh) {
    bl_bvh_node *nodes = bl_bvh_follow(bvh, 0);
    for (size_t n = bvh->node_count; n-- > 0;)
        for (int i = 0; i < BL_BVH_WIDTH; i++)
            if (bl_bvh_kind_of(nodes[n].links[i]) == BL_BVH_NODE)
                set_child_bounds(&nodes[n], i, node_bounds(bl_bvh_follow(bvh, nodes[n].links[i])));
}

static double area_of(bounds box) {
    float4 side = box.upper - box.lower;
    return is_empty(box) ? 0 : (double)side.x * side.y + (double)side.y * side.z + (double)side.z * side.x;
}

static bl_bvh_cost cost_of(const bl_bvh *bvh) {
    const bl_bvh_node *nodes = bl_bvh_follow(bvh, 0);
    double all = 0, ratios = 0, root = area_of(node_bounds(nodes));
    for (size_t n = 0; n < bvh->node_count; n++) {
        double children = 0, own = area_of(node_bounds(&nodes[n]));
        for (int i = 0; i < BL_BVH_WIDTH; i++) children += area_of(child_bounds(&nodes[n], i));
        all += children;
        ratios += own > 0 ? children / own : 0;
    }
    return (bl_bvh_cost){root > 0 ? all / root : 0, ratios / (double)bvh->node_count};
}

bool bl_bvh_is_worn(const bl_bvh *bvh) {
    return bvh->cost.whole > 1.5 * bvh->built_cost.whole || bvh->cost.local > 1.2 * bvh->built_cost.local;
}

static void fill_members(bl_bvh *bvh, const bl_bvh_shape *shapes) {
    for (size_t i = 0; i < bvh->member_count; i++) {
        const bl_bvh_shape *shape = &shapes[i];
        bvh->members[i] =
            (bl_bvh_member){shape->id, primitives_in(shape), kind_of_shape(shape), shape->group};
        if (!shape->group) continue;
        bvh->has_instances = true;
        bvh->group_stack_need = BL_MAX(bvh->group_stack_need, shape->group->stack_need);
    }
}

bl_status bl_bvh_fill(bl_bvh *bvh, const bl_bvh_shape *shapes, bl_pool *pool) {
    filling f = {.bvh = bvh, .shapes = shapes};
    BL_TRY(bl_pool_run(pool, (bvh->node_count + NODES_PER_TASK - 1) / NODES_PER_TASK, fill_leaves, &f));
    fill_nodes(bvh);
    fill_members(bvh, shapes);
    bvh->cost = cost_of(bvh);
    if (f.lost)
        bl_log(BL_LOG_WARNING, "no ray will hit %zu primitives whose coordinates are NaN or beyond %g",
               (size_t)f.lost, BL_BVH_RANGE);
    return BL_OK;
}

bl_status bl_bvh_refit(bl_bvh *bvh, const bl_bvh_shape *shapes, size_t count, bl_pool *pool) {
    if (count != bvh->member_count)
        return bl_fail(BL_INVALID, "cannot refit a tree of %zu shapes to %zu", bvh->member_count, count);
    for (size_t i = 0; i < count; i++)
        if (bvh->members[i].kind != kind_of_shape(&shapes[i]) ||
            bvh->members[i].count != primitives_in(&shapes[i]))
            return bl_fail(BL_INVALID, "cannot refit shape %u: its kind or size has changed", shapes[i].id);
    BL_TRY(bl_bvh_check_shapes(shapes, count));
    return bl_bvh_fill(bvh, shapes, pool);
}
