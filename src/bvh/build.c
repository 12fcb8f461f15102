/* Builds a tree: lists the primitives, has them split, and lays the result out eight wide. */
#include "bvh/build.h"

#include "base/memory.h"

#include <string.h>
#include <sys/mman.h>

enum { ITEMS_PER_TASK = 4096, NODES_PER_TASK = 64 };

#define WORDS(type) (sizeof(type) / sizeof(uint32_t))

/* Huge pages spare a build most of its page faults, and rays their TLB misses. Only advice. */
static void *allocate_large(size_t count, size_t size) {
    char *memory = bl_alloc(count, size);
#ifdef MADV_HUGEPAGE
    const size_t page = (size_t)2 << 20, bytes = count * size, skip = -(uintptr_t)memory % page;
    if (memory && bytes >= skip + page) madvise(memory + skip, (bytes - skip) / page * page, MADV_HUGEPAGE);
#endif
    return memory;
}

static bl_status bound_items(void *user, size_t task, uint32_t worker) {
    (void)worker;
    const bl_bvh_draft *draft = user;
    size_t first = task * ITEMS_PER_TASK, end = BL_MIN(first + ITEMS_PER_TASK, draft->root.count);
    uint32_t shape = item_shape(draft->items[first]), primitive = item_primitive(draft->items[first]);
    for (size_t i = first; i < end; i++, primitive++) {
        for (; primitive == primitives_in(&draft->shapes[shape]); shape++) primitive = 0;
        bounds b = bl_bvh_bound(&draft->shapes[shape], primitive);
        /* What cannot be hit still gets a place, as a refit may bring it back. */
        if (!in_range(b.lower)) b = (bounds){0, 0};
        draft->items[i] = make_item(b, shape, primitive);
    }
    return BL_OK;
}

static bl_status list_items(bl_bvh_draft *draft, size_t shape_count, bl_pool *pool) {
    size_t total = 0;
    for (size_t s = 0; s < shape_count; s++) total += primitives_in(&draft->shapes[s]);
    if (BL_MAX(total, shape_count) > BL_BVH_MOST_ITEMS)
        return bl_fail(BL_UNSUPPORTED, "%zu primitives in %zu shapes are too many for one tree", total,
                       shape_count);
    draft->root.count = (uint32_t)total;
    draft->items = allocate_large(total, sizeof(bl_bvh_item));
    if (!draft->items) return BL_NO_MEMORY;
    size_t tasks = 0; /* each task's first item tells it where to begin */
    for (size_t s = 0, start = 0; s < shape_count; start += primitives_in(&draft->shapes[s++]))
        for (size_t i; (i = tasks * ITEMS_PER_TASK) < start + primitives_in(&draft->shapes[s]); tasks++)
            draft->items[i] = make_item(no_bounds(), (uint32_t)s, (uint32_t)(i - start));
    return bl_pool_run(pool, tasks, bound_items, draft);
}

/* The branches that become the children of one wide node. */
typedef struct family {
    bl_bvh_branch *children[BL_BVH_WIDTH];
    uint32_t count;
} family;

/* Adds what `branch` becomes in so many slots, and returns their order for each octant.
 * Recurses at most eight deep. */
static uint8 gather(family *f, bl_bvh_branch *branch, int slots) {
    int share = branch->share[slots - 1];
    uint32_t first = f->count;
    if (!share) {
        f->children[f->count] = branch;
        return f->count++;
    }
    uint8 lower = gather(f, &branch->halves[0], share);
    uint32_t middle = f->count;
    uint8 upper = gather(f, &branch->halves[1], slots - share);
    const uint8 octants = {0, 1, 2, 3, 4, 5, 6, 7};
    return (octants >> branch->axis & 1) != 0 ? lower | upper << 4 * (middle - first)
                                              : upper | lower << 4 * (f->count - middle);
}

typedef struct planned_node {
    bl_bvh_branch *branch;
    uint32_t waiting; /* the most links on a ray's stack as it enters */
} planned_node;

/* What is left of an item once it has its place. */
typedef struct name {
    uint32_t shape, primitive;
} name;

typedef struct plan {
    const bl_bvh_draft *draft;
    name *names;
    bl_bvh *bvh;
    planned_node *nodes;
    size_t capacity, leaf_words;
} plan;

static bl_status plan_node(plan *p, bl_bvh_branch *branch, uint32_t waiting) {
    BL_TRY(BL_RESERVE(p->nodes, p->capacity, p->bvh->node_count + 1));
    p->nodes[p->bvh->node_count++] = (planned_node){branch, waiting};
    return BL_OK;
}

/* Until the nodes are counted, links to leaves count from the first leaf. */
static void plan_leaf(plan *p, bl_bvh_branch *leaf) {
    static const size_t words[] = {[BL_BVH_TRIANGLES] = WORDS(bl_bvh_triangles),
                                   [BL_BVH_BOX] = WORDS(bl_bvh_box),
                                   [BL_BVH_INSTANCE] = WORDS(bl_bvh_instance)};
    bl_bvh_kind kind = BL_BVH_TRIANGLES;
    if (leaf->count == 1) kind = kind_of_shape(&p->draft->shapes[p->names[leaf->first].shape]);
    leaf->link = (uint32_t)p->leaf_words + kind;
    p->leaf_words += words[kind];
}

/* Gives each record its place, breadth first. */
static bl_status plan_records(plan *p, bl_bvh_branch *root) {
    bl_bvh *bvh = p->bvh;
    BL_TRY(plan_node(p, root, 0));
    for (size_t n = 0; n < bvh->node_count; n++) {
        family f = {0};
        gather(&f, p->nodes[n].branch, BL_BVH_WIDTH);
        uint32_t waiting = p->nodes[n].waiting + f.count;
        bvh->stack_need = BL_MAX(bvh->stack_need, waiting);
        for (uint32_t i = 0; i < f.count; i++) {
            bl_bvh_branch *child = f.children[i];
            child->link = (uint32_t)(bvh->node_count * WORDS(bl_bvh_node));
            if (child->halves) BL_TRY(plan_node(p, child, waiting - 1));
            else plan_leaf(p, child);
        }
    }
    bvh->word_count = bvh->node_count * WORDS(bl_bvh_node) + p->leaf_words;
    if (bvh->word_count > UINT32_MAX)
        return bl_fail(BL_UNSUPPORTED, "a tree of %u primitives needs more than 16 GiB", root->count);
    bvh->words = allocate_large(bvh->word_count, sizeof(uint32_t));
    return bvh->words ? BL_OK : BL_NO_MEMORY;
}

static void write_leaf(void *record, bl_bvh_kind kind, const name *names, uint32_t count) {
    if (kind == BL_BVH_BOX) *(bl_bvh_box *)record = (bl_bvh_box){names->shape, names->primitive};
    if (kind == BL_BVH_INSTANCE) ((bl_bvh_instance *)record)->shape = names->shape;
    if (kind != BL_BVH_TRIANGLES) return;
    bl_bvh_triangles *leaf = record;
    for (uint32_t i = 0; i < BL_BVH_WIDTH; i++) {
        leaf->shape[i] = i < count ? names[i].shape : BL_BVH_UNUSED;
        leaf->primitive[i] = i < count ? names[i].primitive : 0;
    }
}

static void write_node(const plan *p, size_t n) {
    bl_bvh_node *node = (bl_bvh_node *)p->bvh->words + n;
    family f = {0};
    uint8 orders = gather(&f, p->nodes[n].branch, BL_BVH_WIDTH);
    for (uint32_t i = f.count; i < BL_BVH_WIDTH; i++) {
        node->links[i] = BL_BVH_NOTHING;
        orders |= i << 4 * i;
    }
    STORE(uint8, node->orders, orders);
    for (uint32_t i = 0; i < f.count; i++) {
        const bl_bvh_branch *child = f.children[i];
        node->links[i] = child->link;
        if (child->halves) continue;
        node->links[i] += (uint32_t)(p->bvh->node_count * WORDS(bl_bvh_node));
        write_leaf(bl_bvh_follow(p->bvh, node->links[i]), bl_bvh_kind_of(node->links[i]),
                   p->names + child->first, child->count);
    }
}

static bl_status write_nodes(void *user, size_t task, uint32_t worker) {
    (void)worker;
    const plan *p = user;
    size_t end = BL_MIN((task + 1) * NODES_PER_TASK, p->bvh->node_count);
    for (size_t n = task * NODES_PER_TASK; n < end; n++) write_node(p, n);
    return BL_OK;
}

static bl_status name_items(void *user, size_t task, uint32_t worker) {
    (void)worker;
    const plan *p = user;
    size_t end = BL_MIN((task + 1) * ITEMS_PER_TASK, p->draft->root.count);
    for (size_t i = task * ITEMS_PER_TASK; i < end; i++)
        p->names[i] = (name){item_shape(p->draft->items[i]), item_primitive(p->draft->items[i])};
    return BL_OK;
}

/* The items' bounds go before the tree comes, as this is the peak of a large scene's memory. */
static bl_status lay_out(bl_bvh *bvh, bl_bvh_draft *draft, bl_pool *pool) {
    size_t count = draft->root.count;
    plan p = {.draft = draft, .names = allocate_large(count, sizeof(name)), .bvh = bvh};
    if (!p.names) return BL_NO_MEMORY;
    bl_status status = bl_pool_run(pool, (count + ITEMS_PER_TASK - 1) / ITEMS_PER_TASK, name_items, &p);
    bl_free(draft->items);
    draft->items = NULL;
    if (status == BL_OK) status = plan_records(&p, &draft->root);
    size_t tasks = (bvh->node_count + NODES_PER_TASK - 1) / NODES_PER_TASK;
    if (status == BL_OK) status = bl_pool_run(pool, tasks, write_nodes, &p);
    bl_free(p.nodes);
    bl_free(p.names);
    return status;
}

static bl_status build_structure(bl_bvh *bvh, const bl_bvh_shape *shapes, bl_pool *pool) {
    uint32_t threads = bl_pool_threads(pool);
    bl_bvh_draft draft = {.shapes = shapes, .workers = BL_ALLOC(struct bl_bvh_worker, threads)};
    if (!draft.workers) return BL_NO_MEMORY;
    bl_status status = list_items(&draft, bvh->member_count, pool);
    if (status == BL_OK) status = bl_bvh_split(&draft, pool);
    if (status == BL_OK) status = lay_out(bvh, &draft, pool);
    for (uint32_t i = 0; i < threads; i++) bl_arena_clear(&draft.workers[i].branches);
    bl_free(draft.workers);
    bl_free(draft.items);
    return status;
}

bl_status bl_bvh_build(bl_bvh **out, const bl_bvh_shape *shapes, size_t count, const char *isa,
                       bl_pool *pool) {
    *out = NULL;
    BL_TRY(bl_bvh_check_shapes(shapes, count));
    bl_bvh *bvh = BL_ALLOC(bl_bvh, 1);
    if (!bvh) return BL_NO_MEMORY;
    static _Atomic uint64_t builds;
    bvh->build = ++builds;
    bvh->trace = bl_bvh_choose_trace(isa);
    bvh->members = BL_ALLOC(bl_bvh_member, count);
    bvh->member_count = count;
    bl_status status = bvh->members ? build_structure(bvh, shapes, pool) : BL_NO_MEMORY;
    if (status == BL_OK) status = bl_bvh_fill(bvh, shapes, pool);
    bvh->built_cost = bvh->cost;
    if (status == BL_OK) *out = bvh;
    else bl_bvh_free(bvh);
    return status;
}

bl_status bl_bvh_copy(bl_bvh **out, const bl_bvh *bvh) {
    bl_bvh *copy = *out = BL_ALLOC(bl_bvh, 1);
    if (!copy) return BL_NO_MEMORY;
    *copy = *bvh;
    copy->words = allocate_large(bvh->word_count, sizeof(uint32_t));
    copy->members = BL_ALLOC(bl_bvh_member, bvh->member_count);
    if (!copy->words || !copy->members) {
        bl_bvh_free(copy);
        *out = NULL;
        return BL_NO_MEMORY;
    }
    memcpy(copy->words, bvh->words, bvh->word_count * sizeof(uint32_t));
    memcpy(copy->members, bvh->members, bvh->member_count * sizeof(bl_bvh_member));
    return BL_OK;
}

void bl_bvh_free(bl_bvh *bvh) {
    if (!bvh) return;
    bl_free(bvh->words);
    bl_free(bvh->members);
    bl_free(bvh);
}
