/* A node stays a node. A leaf's triangles take its spare slots, or else make a node of their own, whose boxes
 * cost a card less than testing them all. */
#include "bvh/wide_plan.h"

#include "base/memory.h"
#include "bvh/build.h"

#include <string.h>

enum { BOX_FLOATS = 6, TRANSFORM_FLOATS = 12 };

/* A child of the node at that link, in the tree of that number. */
typedef struct bl_wide_source {
    uint32_t tree, link, child;
} bl_wide_source;

/* The outer tree, and then its groups. */
typedef struct forest {
    const bl_bvh **trees;
    size_t count, capacity;
} forest;

/* Instances of one group tend to follow each other, so the search begins at the end. */
static uint32_t number_of(const forest *f, const bl_bvh *tree) {
    for (size_t i = f->count; i-- > 0;)
        if (f->trees[i] == tree) return (uint32_t)i;
    return UINT32_MAX;
}

static bl_status list_trees(forest *f, const bl_bvh *bvh) {
    for (size_t i = 0; i <= bvh->member_count; i++) {
        const bl_bvh *tree = i ? bvh->members[i - 1].group : bvh;
        if (!tree || number_of(f, tree) != UINT32_MAX) continue;
        BL_TRY(BL_RESERVE(f->trees, f->capacity, f->count + 1));
        f->trees[f->count++] = tree;
    }
    return BL_OK;
}

static uint64_t latest_build(const bl_bvh *bvh) {
    uint64_t latest = bvh->build;
    for (size_t i = 0; i < bvh->member_count; i++)
        if (bvh->members[i].group) latest = BL_MAX(latest, bvh->members[i].group->build);
    return latest;
}

/* --- The children of one node --- */

typedef struct child {
    uint32_t kind, link;
    uint32_t index; /* of a triangle in its leaf, or of anything else in its node */
    float4 centre;
} child;

typedef struct family {
    child children[BL_WIDE_SLOTS];
    uint32_t count;
} family;

static uint32_t triangles_in(const bl_bvh_triangles *leaf) {
    uint32_t count = 0;
    while (count < BL_BVH_WIDTH && leaf->shape[count] != BL_BVH_UNUSED) count++;
    return count;
}

static void add_child(family *f, uint32_t kind, uint32_t link, uint32_t index, float4 centre) {
    f->children[f->count++] = (child){kind, link, index, in_range(centre) ? centre : (float4)0};
}

static void add_triangles(family *f, const bl_bvh *tree, uint32_t link) {
    const bl_bvh_triangles *leaf = bl_bvh_follow(tree, link);
    for (uint32_t i = 0, count = triangles_in(leaf); i < count; i++) {
        float4 sum = 0;
        for (int k = 0; k < 3; k++)
            sum += (float4){leaf->vertices[0][k][i], leaf->vertices[1][k][i], leaf->vertices[2][k][i], 0};
        add_child(f, BL_WIDE_PRIMITIVE, link, i, sum / 3);
    }
}

static void add_children(family *f, const bl_bvh *tree, const bl_bvh_node *node) {
    static const uint32_t kinds[] = {[BL_BVH_NODE] = BL_WIDE_NODE,
                                     [BL_BVH_TRIANGLES] = BL_WIDE_NODE,
                                     [BL_BVH_BOX] = BL_WIDE_PRIMITIVE,
                                     [BL_BVH_INSTANCE] = BL_WIDE_INSTANCE};
    uint32_t count = 0;
    while (count < BL_BVH_WIDTH && bl_bvh_kind_of(node->links[count]) != BL_BVH_NOTHING) count++;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t link = node->links[i], room = BL_WIDE_SLOTS - f->count - (count - i - 1);
        bounds box = child_bounds(node, (int)i);
        if (bl_bvh_kind_of(link) == BL_BVH_TRIANGLES && triangles_in(bl_bvh_follow(tree, link)) <= room)
            add_triangles(f, tree, link);
        else add_child(f, kinds[bl_bvh_kind_of(link)], link, i, (box.lower + box.upper) / 2);
    }
}

/* Again and again, the child that lies furthest towards the corner of a free slot takes it. */
static void assign_slots(child slots[BL_WIDE_SLOTS], family *f) {
    float4 mean = 0;
    for (uint32_t i = 0; i < f->count; i++) mean += f->children[i].centre / (float)f->count;
    while (f->count) {
        uint32_t chosen = 0, its_slot = 0;
        float furthest = -INFINITY;
        for (uint32_t i = 0; i < f->count; i++)
            for (uint32_t slot = 0; slot < BL_WIDE_SLOTS; slot++) {
                float4 d = f->children[i].centre - mean;
                float along = (slot & 1 ? d.x : -d.x) + (slot & 2 ? d.y : -d.y) + (slot & 4 ? d.z : -d.z);
                if (!slots[slot].kind && along > furthest) furthest = along, chosen = i, its_slot = slot;
            }
        slots[its_slot] = f->children[chosen];
        f->children[chosen] = f->children[--f->count];
    }
}

/* --- The records, breadth first --- */

typedef struct planner {
    bl_wide_plan *plan;
    const bl_bvh *bvh;
    forest forest;
    bl_wide_source *queue; /* by the nodes' numbers: the node or leaf that each stands for */
    size_t word_capacity, node_capacity, queue_capacity, source_capacity;
} planner;

static uint32_t append(planner *p, const void *record, size_t size) {
    bl_wide_plan *plan = p->plan;
    size_t at = plan->word_count;
    plan->word_count += size / sizeof(uint32_t);
    if (plan->word_count > INT32_MAX / sizeof(uint32_t))
        bl_throw(BL_UNSUPPORTED, "the scene has too many primitives for a card: its tree would pass 2 GiB");
    bl_must(BL_RESERVE(plan->words, p->word_capacity, plan->word_count));
    memcpy(plan->words + at, record, size);
    return (uint32_t)at;
}

static void append_node(planner *p, uint32_t tree, uint32_t link) {
    bl_wide_plan *plan = p->plan;
    size_t number = plan->node_count++;
    bl_must(BL_RESERVE(plan->nodes, p->node_capacity, plan->node_count));
    bl_must(BL_RESERVE(p->queue, p->queue_capacity, plan->node_count));
    p->queue[number] = (bl_wide_source){tree, link, 0};
    plan->nodes[number] = append(p, &(bl_wide_node){.number = (uint32_t)number}, sizeof(bl_wide_node));
}

static uint32_t ask_for(planner *p, bl_wide_source source, uint32_t floats) {
    bl_wide_plan *plan = p->plan;
    bl_must(BL_RESERVE(plan->sources, p->source_capacity, plan->source_count + 1));
    plan->sources[plan->source_count++] = source;
    plan->given_count += floats;
    return (uint32_t)plan->given_count - floats;
}

static void append_leaf(planner *p, bl_wide_source source, const child *c) {
    const bl_bvh *tree = p->forest.trees[source.tree];
    const void *record = bl_bvh_follow(tree, c->link);
    source.child = c->index;
    if (c->kind == BL_WIDE_INSTANCE) {
        const bl_bvh_member *member = &tree->members[((const bl_bvh_instance *)record)->shape];
        bl_wide_instance row = {
            {.shape = member->id, .root = number_of(&p->forest, member->group) * BL_WIDE_NODE_WORDS},
            .given = ask_for(p, source, BOX_FLOATS + TRANSFORM_FLOATS)};
        append(p, &row, sizeof row);
        return;
    }
    const bl_bvh_triangles *leaf = record;
    const bl_bvh_box *box = record;
    bool is_box = bl_bvh_kind_of(c->link) == BL_BVH_BOX;
    bl_wide_primitive row = {.shape = tree->members[is_box ? box->shape : leaf->shape[c->index]].id,
                             .primitive = is_box ? box->primitive : leaf->primitive[c->index],
                             .given = is_box ? ask_for(p, source, BOX_FLOATS) : BL_FLAT_NOTHING};
    append(p, &row, sizeof row);
}

static void append_children(planner *p, size_t number) {
    bl_wide_source source = p->queue[number];
    const bl_bvh *tree = p->forest.trees[source.tree];
    family f = {0};
    child slots[BL_WIDE_SLOTS] = {0};
    if (bl_bvh_kind_of(source.link) == BL_BVH_NODE) add_children(&f, tree, bl_bvh_follow(tree, source.link));
    else add_triangles(&f, tree, source.link);
    assign_slots(slots, &f);
    uint32_t first = (uint32_t)p->plan->word_count, kinds = 0;
    for (uint32_t slot = 0; slot < BL_WIDE_SLOTS; slot++) {
        kinds |= slots[slot].kind << slot;
        if (slots[slot].kind == BL_WIDE_NODE) append_node(p, source.tree, slots[slot].link);
        else if (slots[slot].kind) append_leaf(p, source, &slots[slot]);
    }
    bl_wide_node *node = (bl_wide_node *)(p->plan->words + p->plan->nodes[number]);
    node->first = first, node->kinds = kinds;
}

static void lay_out(void *argument) {
    planner *p = argument;
    bl_wide_plan *plan = p->plan;
    bl_must(list_trees(&p->forest, p->bvh));
    for (uint32_t tree = 0; tree < p->forest.count; tree++) append_node(p, tree, 0);
    uint32_t depths[2] = {0}; /* of the outer tree, and of the deepest group */
    for (size_t number = 0; number < plan->node_count;) {
        uint32_t level = ++plan->level_count;
        for (size_t end = plan->node_count; number < end; number++) {
            depths[p->queue[number].tree > 0] = level;
            append_children(p, number);
        }
        if (depths[0] + depths[1] > BL_WIDE_STACK)
            bl_throw(BL_UNSUPPORTED, "the scene's tree is more than %d deep, which is too much for a card",
                     BL_WIDE_STACK);
        plan->level_starts[level] = (uint32_t)number;
    }
}

bl_status bl_wide_plan_make(bl_wide_plan *out, const bl_bvh *bvh) {
    *out = (bl_wide_plan){.build = latest_build(bvh)};
    planner p = {.plan = out, .bvh = bvh};
    bl_status status = bl_protect(lay_out, &p);
    bl_free((void *)p.forest.trees);
    bl_free(p.queue);
    return status;
}

void bl_wide_plan_clear(bl_wide_plan *plan) {
    bl_free(plan->words);
    bl_free(plan->nodes);
    bl_free(plan->sources);
    *plan = (bl_wide_plan){0};
}

bool bl_wide_plan_fits(const bl_wide_plan *plan, const bl_bvh *bvh) {
    return plan->build == latest_build(bvh);
}

/* Gives where the next one's numbers go. */
static float *give(float *given, const bl_bvh *tree, bl_wide_source source) {
    const bl_bvh_node *node = bl_bvh_follow(tree, source.link);
    for (int i = 0; i < BOX_FLOATS; i++) *given++ = node->planes[i % 3][i / 3][source.child];
    uint32_t link = node->links[source.child];
    if (bl_bvh_kind_of(link) != BL_BVH_INSTANCE) return given;
    const bl_bvh_instance *leaf = bl_bvh_follow(tree, link);
    memcpy(given, leaf->to_group, sizeof leaf->to_group);
    return given + TRANSFORM_FLOATS;
}

bl_status bl_wide_plan_give(float *given, const bl_wide_plan *plan, const bl_bvh *bvh) {
    forest f = {0};
    bl_status status = list_trees(&f, bvh);
    for (size_t i = 0; status == BL_OK && i < plan->source_count; i++)
        given = give(given, f.trees[plan->sources[i].tree], plan->sources[i]);
    bl_free((void *)f.trees);
    return status;
}
